"""Labels that are probably wrong: those that a reader that never saw them disagrees with."""

from typing import TYPE_CHECKING

import numpy as np

from competition.audit.findings import (
    FAMILY_ALPHA,
    Finding,
    Level,
    counted,
    p_above_chance,
    question_ids,
    share,
)
from competition.run import Predictions
from competition.scoring.metrics import SMALLEST_PROBABILITY, QuestionIndex

if TYPE_CHECKING:
    import pandas

CONFIDENT = 0.8  # the reader's probability for the answer that it suggests
COLUMNS = (
    "rank passage_id question_id question given_answer suggested_answer given_probability "
    "suggested_probability score given_answer_id suggested_answer_id passage"
).split()


def list_suspects(
    oof: Predictions, without_question: Predictions | None = None
) -> "pandas.DataFrame":
    """A row for each question where the reader prefers another answer, most suspect first."""
    import pandas

    index = QuestionIndex(oof.passages)
    given, suggested = np.flatnonzero(index.correct), index.choices(oof.ensemble)
    answers = [answer for _, question in index.asked for answer in question.answers]
    rows = []
    for rank, (number, score) in enumerate(_ranking(index, oof, without_question).items(), 1):
        passage, question = index.asked[number]
        pair = given[number], suggested[number]
        rows.append(
            [
                rank,
                passage.id,
                question.id,
                question.text,
                *(answers[answer].text for answer in pair),
                *(float(oof.ensemble[answer]) for answer in pair),
                score,
                *(answers[answer].id for answer in pair),
                passage.text,
            ]
        )
    return pandas.DataFrame(rows, columns=COLUMNS)


def find_suspects(
    oof: Predictions, units: np.ndarray, without_question: Predictions | None = None
) -> Finding:
    """How often the reader is confident of another answer. `units` is [passages]."""
    index = QuestionIndex(oof.passages)
    credit, chance = index.credit(oof.ensemble), index.chance
    if p_above_chance(credit, chance, units[index.passages]) > FAMILY_ALPHA:
        return Finding(
            "suspects",
            "train",
            "unchecked",
            "The reader does not clearly beat chance, so it cannot tell which labels are wrong.",
            "Add training data, or try another --model. If the data is large and not hard, "
            "check that the labels belong to their rows.",
        )

    confidence = oof.ensemble[index.choices(oof.ensemble)]
    is_suspect = (credit == 0) & (confidence >= CONFIDENT)
    numbers = [number for number in _ranking(index, oof, without_question) if is_suspect[number]]
    size = share(index, is_suspect)
    level: Level = "warning" if numbers else "ok"
    sure = f"The reader is at least {CONFIDENT:.0%} sure of another answer than the label"
    return Finding.measured(
        "suspects",
        "train",
        level,
        f"{sure} for {counted(len(numbers), 'training question')}, or {size}.",
        size,
        advice="suspects.csv lists every disagreement, most suspect first. Read from the top "
        "until most rows turn out to be labelled correctly. Check each before you change it, "
        f"since the reader agrees with only {credit.mean():.0%} of all labels.",
        impact=size.value,
        questions=question_ids(index, numbers),
    )


def _ranking(
    index: QuestionIndex, oof: Predictions, without_question: Predictions | None
) -> dict[int, float]:
    """The questions where another answer leads the label, with their scores, highest first.

        score = log(p(suggested) / p(label)), summed over the two runs

    The run without the question is a second opinion that costs nothing. It moves down the
    reader's own confident errors, and adds about zero where it can only guess.
    """
    suggested = index.choices(oof.ensemble)
    scores = np.zeros(len(suggested))
    for predictions in filter(None, [oof, without_question]):
        log_probabilities = np.log(predictions.ensemble.clip(SMALLEST_PROBABILITY))
        scores += log_probabilities[suggested] - log_probabilities[index.correct]
    numbers = np.flatnonzero(index.credit(oof.ensemble) == 0)
    return {int(n): float(scores[n]) for n in numbers[np.argsort(-scores[numbers], kind="stable")]}
