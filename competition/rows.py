"""Questions as Python users hold them: a row for each, in the user's order.

pandas takes half a second to import, which a single question should not wait for.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from competition.data import splits
from competition.data.checks import checked
from competition.report.metrics import measure
from competition.scoring.sheet import Sheet
from competition.stored.results import Outcome, Run
from features.records import Answer, Passage, Question, questions_of
from features.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas

Questions = Any  # a DataFrame, a path or a list of dicts


@dataclass(frozen=True)
class Rows:
    """Questions gathered by passage, and the way back to the rows that they came from."""

    passages: list[Passage]
    order: np.ndarray  # [questions], each one's row

    @classmethod
    def of(cls, questions: Questions, y: Any = None, labelled: bool = False) -> "Rows":
        from competition.data.frames import from_any

        return cls(*from_any(questions, y, labelled=labelled))

    def arrange(self, values: np.ndarray) -> np.ndarray:
        """[rows, ...] from [questions, ...]."""
        return values[np.argsort(self.order)]

    def table(self, outcome: Outcome) -> np.ndarray:
        """[rows, most answers], zero where there is no answer and NaN for a passage left out."""
        answered = {passage.id for passage in outcome.passages}
        asked = questions_of(self.passages)
        kept = np.array([[passage.id in answered] for passage, _ in asked])
        counts = np.array([[len(question.answers)] for _, question in asked])
        offered = np.arange(counts.max()) < counts
        table = np.where(offered, np.nan, 0.0)
        table[offered & kept] = outcome.ensemble
        return self.arrange(table)

    def choices(self, outcome: Outcome) -> np.ndarray:
        """[rows], the position of each chosen answer."""
        sheet = Sheet(self.passages)
        return self.arrange(sheet.choices(outcome.ensemble) - sheet.firsts)


def single(passage: str, question: str, answers: Sequence[str]) -> Passage:
    """One typed-in question, checked like any file's."""
    if isinstance(answers, str):
        raise UserError(f"the answers are one text, {answers[:40]!r}; pass a list of them")
    choices = tuple(Answer(str(number), str(text)) for number, text in enumerate(answers))
    return checked([Passage("0", passage, (Question("0", question, choices),))])[0]


def read(source: Questions, columns: Mapping[str, str] | None = None) -> "pandas.DataFrame":
    """A row for each question: passage_id, question_id, passage, question, answers and label."""
    from competition.data.frames import from_any, to_frame

    passages, _ = from_any(source, columns=columns)
    return to_frame(passages)


def folds(questions: Questions, count: int = 5) -> list[tuple[np.ndarray, np.ndarray]]:
    """The folds of `cv.py`, for scikit-learn's `cv=`: the rows to train on and to hold out."""
    rows = Rows.of(questions)
    fold_of = rows.arrange(splits.folds(rows.passages, count)[Sheet(rows.passages).passages])
    return [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(count)]


def scoreboard(run: Run, show_test: bool) -> "pandas.DataFrame":
    """A row for each scored split and system: accuracy, its 95% interval, and log loss."""
    import pandas

    metrics = measure(run, seconds=0)
    scores = [
        {"split": split, "system": label, **system[split]}
        for split in metrics["scored"]
        for label, system in metrics["systems"].items()
        if split in system and (show_test or split != "test")
    ]
    columns = ["split", "system", "accuracy", "low", "high", "log_loss"]
    return pandas.DataFrame(scores, columns=columns).set_index(["split", "system"])
