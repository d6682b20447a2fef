"""Questions as Python users hold them: a row for each, in the user's order.

pandas takes half a second to import, which a single question should not wait for.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from competition.data.validation import checked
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

    def table(self, probabilities: np.ndarray) -> np.ndarray:
        """[rows, most answers] from [answers]. It is zero where there is no answer."""
        counts = np.array([[len(question.answers)] for _, question in questions_of(self.passages)])
        offered = np.arange(counts.max()) < counts
        table = np.zeros(offered.shape)
        table[offered] = probabilities
        return self.arrange(table)

    def positions(self, chosen: np.ndarray) -> np.ndarray:
        """[rows], the position in its row of each `chosen` [questions] index into all answers."""
        asked = questions_of(self.passages)
        positions = np.concatenate([np.arange(len(question.answers)) for _, question in asked])
        return self.arrange(positions[chosen])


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
