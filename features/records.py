"""Passages, questions and answers, as read from any file."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace


@dataclass(frozen=True)
class Answer:
    id: str
    text: str
    correct: bool | None = None


@dataclass(frozen=True)
class Question:
    """One question and its answers.

    The fields from `row` on describe how a file held the question. They are left out of `repr`,
    so they are no part of a digest of the data.

    `group` and `fold` are the cells of the user's columns of those names, or None. They are kept
    for each question, because the questions of one passage may disagree about them.

    `columns` has the row's other columns as (name, text) pairs, for users' own models: call
    `dict` on it. A blank cell is "". It never includes a label column.
    """

    id: str
    text: str
    answers: tuple[Answer, ...]
    kind: str = ""  # MCScript's "text" or "commonsense", where known
    # Its place in a table, from 0. Gathering a table's rows by passage loses their order.
    row: int | None = field(default=None, compare=False, repr=False)
    # The positions in its row that hold no answer, though a later position does.
    blanks: tuple[int, ...] = field(default=(), repr=False)
    # The number, 0 or 1, that the file's labels or answer ids give the first answer, if any.
    first_label: int | None = field(default=None, compare=False, repr=False)
    group: str | None = field(default=None, repr=False)
    fold: str | None = field(default=None, repr=False)
    columns: tuple[tuple[str, str], ...] = field(default=(), repr=False)

    @property
    def positions(self) -> list[int]:
        """Each answer's position in its row, counting the blanks. Users see these positions."""
        width = len(self.answers) + len(self.blanks)
        return [position for position in range(width) if position not in self.blanks]

    @property
    def right(self) -> int | None:
        """The right answer's index in `answers`; None if the question is unlabelled."""
        return next((i for i, answer in enumerate(self.answers) if answer.correct), None)


@dataclass(frozen=True)
class Passage:
    id: str
    text: str  # empty if the questions stand alone
    questions: tuple[Question, ...]
    scenario: str = ""

    @property
    def texts(self) -> list[str]:
        """The passage, then its questions, then all their answers: the order of every array."""
        return [
            self.text,
            *(question.text for question in self.questions),
            *(answer.text for question in self.questions for answer in question.answers),
        ]

    def unlabelled(self) -> "Passage":
        questions = (
            replace(question, answers=tuple(Answer(a.id, a.text) for a in question.answers))
            for question in self.questions
        )
        return replace(self, questions=tuple(questions))


def questions_of(passages: Sequence[Passage]) -> list[tuple[Passage, Question]]:
    return [(passage, question) for passage in passages for question in passage.questions]


def rows_of(passages: Sequence[Passage]) -> list[int]:
    """For each of `questions_of`, its place in the file or table that it came from."""
    asked = enumerate(questions_of(passages))
    return [place if question.row is None else question.row for place, (_, question) in asked]


def first_label(passages: Sequence[Passage]) -> int | None:
    """The number, 0 or 1, that these passages' files give the first answer; None if unknown."""
    numbers = {question.first_label for _, question in questions_of(passages)} - {None}
    return numbers.pop() if len(numbers) == 1 else None


def is_labelled(passages: Sequence[Passage]) -> bool:
    return all(question.right is not None for _, question in questions_of(passages))


def wording(passages: Sequence[Passage]) -> list[tuple[list[str], list[int]]]:
    """All that features may see of the passages: no ids, kinds, scenarios or labels."""
    return [(p.texts, [len(question.answers) for question in p.questions]) for p in passages]
