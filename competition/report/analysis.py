"""Where an ensemble does well and badly on one split."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from competition.scoring.sheet import Sheet
from competition.stored.results import Outcome
from features.records import is_labelled

AUXILIARIES = "is are was were do does did has have had can could will would should".split()
CALIBRATION_BINS = 20


def question_word(text: str) -> str:
    words = re.findall(r"[a-z]+", text.lower())
    if words and words[0].removesuffix("n") in [*AUXILIARIES, "ca"]:
        return "yes/no"
    asking = (w for w in words if w in ("what", "which", "who", "where", "when", "why", "how"))
    return next(asking, "other")


def analyse(outcome: Outcome, weights: Mapping[str, float]) -> dict[str, Any]:
    sheet = Sheet(outcome.passages)
    votes = np.array(list(outcome.votes.values()))  # [members, answers]
    choices = np.array([sheet.choices(vote) for vote in votes])
    analysis = {
        "members": list(outcome.votes),
        "agreement": [(choices == own).mean(1).tolist() for own in choices],
        "browser": _browser(outcome, sheet, votes),
    }
    if not is_labelled(outcome.passages):
        return analysis
    hits, confidence = (
        sheet.hits(outcome.ensemble),
        outcome.ensemble[sheet.choices(outcome.ensemble)],
    )
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    shares = np.array([weights[label] for label in outcome.votes])[:, None]
    growing = (votes * shares).cumsum(0) / shares.cumsum(0)
    groups = {
        "question word": [question_word(question.text) for _, question in sheet.asked],
        "type": [question.kind for _, question in sheet.asked],
        "scenario": [passage.scenario for passage, _ in sheet.asked],
    }
    return analysis | {
        "growth": [(size, sheet.hits(blend).mean()) for size, blend in enumerate(growing, 1)],
        "calibration": [
            (confidence[bins == b].mean(), hits[bins == b].mean()) for b in np.unique(bins)
        ],
        "groups": {title: _by_group(names, hits) for title, names in groups.items() if any(names)},
    }


def _by_group(names: Sequence[str], hits: np.ndarray) -> list[tuple[str, float, int]]:
    """Name, accuracy and size of each group, the weakest first."""
    distinct, groups = np.unique(np.array(names, object), return_inverse=True)
    sizes = np.bincount(groups)
    rows = zip(distinct, np.bincount(groups, hits) / sizes, sizes.tolist())
    return sorted(
        ((name or "unknown", share, size) for name, share, size in rows), key=lambda r: r[1]
    )


def _browser(outcome: Outcome, sheet: Sheet, votes: np.ndarray) -> dict[str, Any]:
    """The questions, most confident errors first, for the page's script."""
    chosen = sheet.choices(outcome.ensemble)
    percentages = np.rint(100 * np.vstack([outcome.ensemble, votes])).astype(int).T.tolist()
    questions = []
    for number in np.lexsort([-outcome.ensemble[chosen], sheet.correct[chosen]]):
        (passage, question), first = sheet.asked[number], sheet.firsts[number]
        questions.append(
            {
                "id": f"{passage.id},{question.id}",
                "passage": int(sheet.passages[number]),
                "text": question.text,
                "answers": [answer.text for answer in question.answers],
                "right": question.right,
                "chosen": int(chosen[number] - first),
                "votes": percentages[first : first + len(question.answers)],
            }
        )
    passages = [[passage.text, passage.scenario] for passage in outcome.passages]
    return {"members": list(outcome.votes), "passages": passages, "questions": questions}
