"""Questions as Python users hold them: a row for each, in the user's order."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from string import ascii_lowercase, ascii_uppercase
from typing import TYPE_CHECKING, Any

import numpy as np

from competition.data import frames, readers, tables
from competition.data.choices import from_cell
from features.records import Passage, questions_of, rows_of
from features.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas

Questions = Any  # a DataFrame of any library, a path or a list of dicts


@dataclass(frozen=True)
class Rows:
    """Questions gathered by passage, and the way back to the rows that they came from."""

    passages: list[Passage]
    order: np.ndarray  # [questions], each one's row
    symbols: tuple[Any, ...] = ()  # what `y` called each position, if not a number: A to Z, say
    min_width: int = 0

    @classmethod
    def of(
        cls,
        questions: Questions,
        y: Any = None,
        labelled: bool = False,
        columns: Mapping[str, str] | None = None,
    ) -> "Rows":
        passages = frames.from_any(questions, y, columns, labelled)
        rows = cls(passages, np.array(rows_of(passages)))
        return rows if y is None else replace(rows, symbols=_symbols(frames.plain_cells(y), rows))

    @classmethod
    def single(
        cls, passage: Any, question: Any, answers: Any, others: Mapping[str, Any] | None = None
    ) -> "Rows":
        """One question, read as a row of a table. `table` gives a column for each given answer."""
        if isinstance(answers, Iterable) and not isinstance(answers, str | Mapping):
            answers = list(answers)
        record = frames.plain({"passage": passage, "question": question, "answers": answers})
        with readers.reading("the question"):
            choices = from_cell(record["answers"])
            if choices is None and isinstance(answers, str):
                raise UserError(f"the answers are one text, {answers[:40]!r}; pass a list of them")
            table = tables.from_records([(0, record)], "row")
            passages = readers.from_table(table, labelled=False, given={}, name="", in_python=True)
        cells = tuple(
            (name, tables.any_text(frames.plain(c))) for name, c in (others or {}).items()
        )
        passages = [
            replace(p, questions=(replace(p.questions[0], columns=cells),)) for p in passages
        ]
        return cls(passages, np.array([0]), min_width=len(choices.texts) if choices else 0)

    @property
    def width(self) -> int:
        """The number of answer positions in the widest row, blanks included."""
        widths = (len(q.answers) + len(q.blanks) for _, q in questions_of(self.passages))
        return max(self.min_width, *widths)

    @property
    def classes(self) -> np.ndarray:
        """[width], scikit-learn's `classes_`: the symbols that `y` used, or else the positions."""
        return np.array(self.symbols[: self.width]) if self.symbols else np.arange(self.width)

    def arrange(self, values: np.ndarray) -> np.ndarray:
        """[rows, ...] from [questions, ...]."""
        return values[np.argsort(self.order)]

    def table(self, probabilities: np.ndarray, width: int | None = None) -> np.ndarray:
        """[rows, at least `width`] from [answers]. It is zero where there is no answer."""
        counts = [len(question.answers) for _, question in questions_of(self.passages)]
        table = np.zeros((len(counts), max(self.width, width or 0)))
        table[np.repeat(self.order, counts), self._answer_positions()] = probabilities
        return table

    def positions(self, chosen: np.ndarray) -> np.ndarray:
        """[rows], the position in its row of each `chosen` [questions] index into all answers."""
        return self.arrange(self._answer_positions()[chosen])

    def _answer_positions(self) -> np.ndarray:
        """[answers], each one's position in its row."""
        return np.array([p for _, q in questions_of(self.passages) for p in q.positions])


def _symbols(y: list[Any], rows: Rows) -> tuple[Any, ...]:
    """The symbol of each position, if `y` is text that always calls a position the same."""
    questions = [question for _, question in questions_of(rows.passages)]
    used = {
        (question.positions[question.right], y[row])
        for question, row in zip(questions, rows.order)
        if question.right is not None
    }
    if not used or not all(isinstance(symbol, str | bool) for _, symbol in used):
        return ()
    numbers = [str(number) for number in range(len(ascii_uppercase) + 1)]
    first_answers = [answer.text for answer in questions[0].answers]
    as_used = [symbol for _, symbol in sorted(used, key=lambda pair: pair[0])]
    letters = [ascii_uppercase, ascii_lowercase]
    candidates: list[Sequence[Any]] = [
        *letters,
        numbers,
        numbers[1:],
        first_answers,
        as_used,
        (False, True),
    ]
    for series in candidates:
        if len(series) >= rows.width and used <= set(enumerate(series)):
            return tuple(series)
    return ()


def read(source: Questions, columns: Mapping[str, Any] | None = None) -> "pandas.DataFrame":
    """A row for each question: passage_id, question_id, passage, question, answers and label.

    Answer ids, type, scenario, group, fold and any other columns follow, if the source has them.
    """
    return frames.to_frame(frames.from_any(source, columns=columns))
