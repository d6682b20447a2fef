"""Ways to beat chance without reading: simple rules, and a reader that sees only part."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import NamedTuple

import numpy as np

from competition.audit.findings import (
    FAMILY_ALPHA,
    Finding,
    Level,
    p_above_chance,
    question_ids,
    share,
)
from competition.run import Predictions
from competition.scoring.metrics import QuestionIndex

MIN_LEAD = 0.02  # over chance; in a large data set a smaller lead is significant, but harmless
SERIOUS_GAP_CLOSED = 0.25  # of the way from chance to 100%
# Two questions in different folds each help to predict the other, so their errors are correlated.
# That up to doubles the variance of an out-of-fold accuracy on data without a signal.
OUT_OF_FOLD_VARIANCE = 2.0

# Each speaks first to someone who uses the data, and then to its authors.
ADVICE = {
    "position": "Shuffle each question's answers. Our models ignore their order; others may not.",
    "longest": "Judge a system against this score, not against chance. "
    "If the data is yours, write wrong answers that are as long as the right ones.",
    "overlap": "Judge a system against this score, not against chance. "
    "If the data is yours, let wrong answers reuse the text's words as much as right ones do.",
    "without_passage": "Only the gain over this score comes from reading the passage. "
    "If the data is yours, write wrong answers that are as plausible as the right ones.",
    "without_question": "Only the gain over this score comes from reading the question. "
    "If the data is yours, write wrong answers that are true but answer another question.",
}


class Baseline(NamedTuple):
    check: str
    description: str
    credit: np.ndarray  # [questions]; a tie between two answers counts half
    chance: np.ndarray  # [questions]
    variance_factor: float = 1.0


def find_shortcuts(
    full: Predictions, partial: Mapping[str, Predictions], units: np.ndarray
) -> list[Finding]:
    """`partial` has the reader's out-of-fold predictions by hidden part. `units` is [passages]."""
    index = QuestionIndex(full.passages)
    baselines = [*_positions(index), *_rules(index)]
    for part, predictions in partial.items():
        description, credit = f"Without the {part}, the reader", index.credit(predictions.ensemble)
        check, chance = f"without_{part}", index.chance
        baselines.append(Baseline(check, description, credit, chance, OUT_OF_FOLD_VARIANCE))

    # Bonferroni's correction counts every baseline, though each check reports only one: its most
    # significant or, if none is, its first.
    clearest: dict[str, tuple[Baseline, float]] = {}
    for baseline in baselines:
        p = len(baselines) * p_above_chance(
            baseline.credit, baseline.chance, units[index.passages], baseline.variance_factor
        )
        if baseline.check not in clearest or p < min(clearest[baseline.check][1], FAMILY_ALPHA):
            clearest[baseline.check] = baseline, p
    reader_credit = index.is_correct(full.ensemble)
    return [_finding(index, one, min(p, 1.0), reader_credit) for one, p in clearest.values()]


def _positions(index: QuestionIndex) -> list[Baseline]:
    """A baseline for each position, the one with the greatest lead over chance first."""
    positions = np.array([place for _, question in index.asked for place in question.positions])
    chosen = {
        f"the {_ordinal(place + 1)} answer": positions == place for place in np.unique(positions)
    }
    is_last = np.append(np.diff(index.questions) > 0, True)
    if len(np.unique(positions[is_last])) > 1:
        chosen["the last answer"] = is_last
    baselines = []
    for name, is_chosen in chosen.items():
        # A question without that position cannot be answered so, even by chance.
        chance = np.bincount(index.questions, is_chosen) * index.chance
        credit = is_chosen[index.correct].astype(float)
        baselines.append(Baseline("position", f"Always choosing {name}", credit, chance))
    return sorted(baselines, key=lambda one: (one.chance - one.credit).mean())


def _ordinal(number: int) -> str:
    endings = {1: "st", 2: "nd", 3: "rd"}
    return f"{number}{'th' if 10 < number < 20 else endings.get(number % 10, 'th')}"


def _rules(index: QuestionIndex) -> Iterator[Baseline]:
    """Each rule and its opposite, since a rule that is worse than chance is a shortcut too."""
    lengths = np.array([len(a.text) for _, question in index.asked for a in question.answers])
    overlaps = np.array(_overlaps(index))
    source = "passage" if any(passage.text for passage, _ in index.asked) else "question"
    for check, description, scores in [
        ("longest", "Choosing the longest answer", lengths),
        ("longest", "Choosing the shortest answer", -lengths),
        ("overlap", f"Choosing the answer that overlaps most with the {source}", overlaps),
        ("overlap", f"Choosing the answer that overlaps least with the {source}", -overlaps),
    ]:
        yield Baseline(check, description, index.credit(scores.astype(float)), index.chance)


def _overlaps(index: QuestionIndex) -> list[float]:
    """[answers], the share of each one's content words in its passage or, if none, its question."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    def content_words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.casefold())) - ENGLISH_STOP_WORDS

    overlaps = []
    for passage, question in index.asked:
        context = content_words(passage.text or question.text)
        for answer in question.answers:
            words = content_words(answer.text)
            overlaps.append(len(words & context) / max(1, len(words)))
    return overlaps


def _finding(
    index: QuestionIndex, baseline: Baseline, p: float, reader_credit: np.ndarray
) -> Finding:
    accuracy, chance = share(index, baseline.credit), float(baseline.chance.mean())
    lead, reader = accuracy.value - chance, float(reader_credit.mean())
    gap_closed = max(0.0, lead) / (1 - chance)
    level: Level = "ok"
    if p <= FAMILY_ALPHA and lead >= MIN_LEAD:
        level = "serious" if gap_closed >= SERIOUS_GAP_CLOSED else "warning"
    summary = (
        f"{baseline.description} scores {accuracy}; chance is {chance:.1%}, "
        f"and the full reader scores {reader:.1%}."
    )
    if level == "ok" and lead >= MIN_LEAD:
        summary += " With this many checks, that lead could be luck."
    reader_gain = index.difference(reader_credit - baseline.credit)
    return Finding.measured(
        baseline.check,
        "train",
        level,
        summary,
        accuracy,
        advice=ADVICE[baseline.check],
        impact=gap_closed,
        details={"chance": chance, "p": p, "reader": reader, "reader_gain": asdict(reader_gain)},
        questions=question_ids(index, np.flatnonzero(baseline.credit > baseline.chance)),
    )
