"""Copies within a file and between files, conflicting labels, and repeated answers."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from competition.audit.findings import Finding, Level, counted, question_ids, share
from competition.scoring.metrics import QuestionIndex
from features import duplicates
from features.records import Passage, Question

# By check, the share of a split's questions from which it is serious. Copies that agree never
# are, since the folds keep them together.
SERIOUS_SHARES = {
    "leak_from_train": 0.0,
    "leak_from_dev": 0.0,
    "conflicting_labels": 0.05,
    "repeated_answers": 0.05,
}
NOUNS = {"train": "training", "dev": "dev", "test": "test"}


def find_repeats(splits: Mapping[str, Sequence[Passage]]) -> Iterator[Finding]:
    """`splits` has "train" first, with all of its passages, and then "dev" and "test" if any."""
    indexes = {name: QuestionIndex(passages) for name, passages in splits.items()}
    together = duplicates.stories([p.texts for passages in splits.values() for p in passages])
    ends = np.cumsum([len(passages) for passages in splits.values()])
    stories = dict(zip(splits, np.split(together, ends[:-1])))  # each is [passages]

    if any(passage.text for passage in splits["train"]):
        yield _copies(splits["train"], indexes["train"], stories["train"])
    yield from _repeated_questions(indexes["train"])
    for name, index in indexes.items():
        yield _repeated_answers(name, index)
    for source, name in combinations(splits, 2):
        yield _leak(source, name, splits, indexes[name], stories)


def _copies(passages: Sequence[Passage], index: QuestionIndex, stories: np.ndarray) -> Finding:
    keyed = ((stories[number], number) for number, passage in enumerate(passages) if passage.text)
    groups = _repeated(keyed)
    copies = [number for group in groups for number in group]
    numbers = np.flatnonzero(np.isin(index.passages, copies))
    return _finding(
        "copies",
        "train",
        index,
        sorted(numbers, key=lambda number: stories[index.passages[number]]),
        problem=f"{len(copies):,} training passages are copies or near-copies of one another",
        passed="No training passage is a copy of another.",
        advice="Merge the copies, or keep them together in any split of your own, as cv does.",
        groups=[[passages[number].id for number in group] for group in groups],
    )


def _repeated_questions(index: QuestionIndex) -> Iterator[Finding]:
    """Those with the same passage, question and answers, in any order of the answers."""
    groups = _repeated(
        ((_plain(passage.text), _plain(question.text), *sorted(_answers(question))), number)
        for number, (passage, question) in enumerate(index.asked)
    )
    answers = [text for _, question in index.asked for text in _answers(question)]
    labels = [answers[number] for number in np.flatnonzero(index.correct)]  # [questions]
    agreeing: list[list[int]] = []
    conflicting: list[list[int]] = []
    for group in groups:
        has_one_label = len({labels[number] for number in group}) == 1
        (agreeing if has_one_label else conflicting).append(group)

    yield _finding(
        "conflicting_labels",
        "train",
        index,
        [number for group in conflicting for number in group],
        problem=f"Copies of {counted(len(conflicting), 'training question')} "
        "have conflicting labels",
        passed="No repeated training question has conflicting labels.",
        advice="Decide which label is right, and delete the other copies.",
        groups=[question_ids(index, group) for group in conflicting],
    )
    yield _finding(
        "repeated_questions",
        "train",
        index,
        [number for group in agreeing for number in group],
        problem=f"The training data repeats {counted(len(agreeing), 'question')} "
        "with the same passage, answers and label",
        passed="No training question is repeated with the same passage, answers and label.",
        advice="Keep one copy of each, or it counts several times in training and in scores.",
        groups=[question_ids(index, group) for group in agreeing],
    )


def _repeated_answers(split: str, index: QuestionIndex) -> Finding:
    numbers = [
        number
        for number, (_, question) in enumerate(index.asked)
        if len(set(_answers(question))) < len(question.answers)
    ]
    return _finding(
        "repeated_answers",
        split,
        index,
        numbers,
        problem=f"Some {NOUNS[split]} questions offer the same answer twice",
        passed=f"No {NOUNS[split]} question offers the same answer twice.",
        advice="Replace the repeated answer. If it is the right one, a system can only guess "
        "which copy counts.",
    )


def _leak(
    source: str,
    split: str,
    splits: Mapping[str, Sequence[Passage]],
    index: QuestionIndex,
    stories: Mapping[str, np.ndarray],
) -> Finding:
    """The passages of `split` that also occur in `source`."""
    originals = defaultdict(list)
    for passage, story in zip(splits[source], stories[source]):
        originals[story].append(passage.id)
    copies = {
        passage.id: originals[story]
        for passage, story in zip(splits[split], stories[split])
        if story in originals
    }
    noun = "passage" if any(passage.text for passage in splits[split]) else "question"
    advice = f"Remove these {noun}s from dev, or tuning on dev also tunes on test."
    if source == "train":
        advice = (
            f"Remove these {noun}s from the training data of any other system. "
            "Our commands leave them out, unless you pass --keep-overlap."
        )
    return _finding(
        f"leak_from_{source}",
        split,
        index,
        [number for number, (passage, _) in enumerate(index.asked) if passage.id in copies],
        problem=f"The {NOUNS[source]} data has {len(copies):,} of the "
        f"{counted(len(splits[split]), f'{split} {noun}')}",
        passed=f"No {split} {noun} is in the {NOUNS[source]} data.",
        advice=advice,
        copies=copies,
    )


def _finding(
    check: str,
    split: str,
    index: QuestionIndex,
    numbers: Sequence[int],
    problem: str,
    passed: str,
    advice: str,
    **details: Any,
) -> Finding:
    """`numbers` are the affected questions. Any at all are worth a warning."""
    size = share(index, np.isin(np.arange(len(index.asked)), numbers))
    level: Level = "ok"
    summary = passed
    if numbers:
        level = "serious" if size.value >= SERIOUS_SHARES.get(check, np.inf) else "warning"
        summary = f"{problem}. This affects {counted(len(numbers), 'question')}, or {size}."
    return Finding.measured(
        check,
        split,
        level,
        summary,
        size,
        advice=advice,
        impact=size.value,
        details=details,
        questions=question_ids(index, numbers),
    )


def _repeated(keyed: Iterable[tuple[Hashable, int]]) -> list[list[int]]:
    """For each key that occurs more than once, its numbers."""
    groups = defaultdict(list)
    for key, number in keyed:
        groups[key].append(number)
    return [group for group in groups.values() if len(group) > 1]


def _answers(question: Question) -> list[str]:
    return [_plain(answer.text) for answer in question.answers]


def _plain(text: str) -> str:
    """Without case, spaces or a final stop. Other signs stay, since -1.5 is not 15."""
    return text.casefold().replace(" ", "").rstrip(".?") or text
