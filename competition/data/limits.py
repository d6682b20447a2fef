"""Limits far above real use. Past one, input is refused at once and never cut."""

import itertools
from collections.abc import Iterable, Sequence
from typing import TypeVar

from features.records import Passage
from features.runtime.errors import UserError
from features.runtime.tasks import check_deadline

T = TypeVar("T")

FILE_BYTES = 256 * 2**20  # RACE as one table, which repeats each passage, has 190 MB
ARCHIVE_BYTES = 256 * 2**20  # unpacked
ARCHIVE_FILES = 50_000
QUESTIONS = 250_000  # in one file; MedMCQA's training set has 183,000
PASSAGE_CHARACTERS = 20_000
QUESTION_CHARACTERS = 20_000  # MMLU puts whole passages into its questions
ANSWER_CHARACTERS = 10_000
ASKED_CHARACTERS = 40_000  # all the questions and answers of a passage
QUESTIONS_PER_PASSAGE = 200
ANSWERS_PER_QUESTION = 26
ANSWERS_PER_PASSAGE = 1_000
COLUMNS = 1_000
MEMBERS = 100
FOLDS = 50
SPLIT_PASSAGE = "give the passage again under another id, with the rest"


def at_most(limit: int, count: int, what: str, fix: str) -> None:
    if count > limit:
        raise UserError(f"{what}: {count:,} is over the limit of {limit:,}; {fix}")


def unpacked(size: int) -> None:
    at_most(ARCHIVE_BYTES, size, "unpacked bytes", "split it")


def columns(count: int) -> None:
    at_most(COLUMNS, count, "columns", "remove some")


def rows(source: Iterable[T]) -> list[T]:
    """A table's rows, read no further than the limit. One of them may be its header."""
    items = list(itertools.islice(source, QUESTIONS + 2))
    if len(items) > QUESTIONS + 1:
        raise UserError(f"it is over the limit of {QUESTIONS:,} rows; split the file")
    return items


def questions(items: Sequence[T], place: str) -> Sequence[T]:
    at_most(QUESTIONS_PER_PASSAGE, len(items), f"{place}, questions", SPLIT_PASSAGE)
    return items


def answers(items: Sequence[T], place: str) -> Sequence[T]:
    at_most(ANSWERS_PER_QUESTION, len(items), f"{place}, answers to a question", "offer fewer")
    return items


def within(source: Iterable[Passage]) -> list[Passage]:
    """The passages, read no further than the first that breaks a limit."""
    passages, total = [], 0
    for passage in source:
        check_deadline()
        place = f"passage {passage.id:.100}"
        total += len(questions(passage.questions, place))
        at_most(QUESTIONS, total, "questions", "split the file")
        count = sum(len(answers(question.answers, place)) for question in passage.questions)
        at_most(ANSWERS_PER_PASSAGE, count, f"{place}, answers", SPLIT_PASSAGE)
        at_most(PASSAGE_CHARACTERS, len(passage.text), f"{place}, characters", "shorten it")
        lengths = list(map(len, passage.texts[1:]))  # of the questions, then of the answers
        if sum(lengths) > ANSWER_CHARACTERS:  # or else no limit can be passed
            _check_lengths(lengths, len(passage.questions), place)
        passages.append(passage)
    return passages


def _check_lengths(lengths: list[int], question_count: int, place: str) -> None:
    longest_question = max(lengths[:question_count])
    longest_answer = max(lengths[question_count:], default=0)
    at_most(
        QUESTION_CHARACTERS, longest_question, f"{place}, characters in a question", "shorten it"
    )
    at_most(ANSWER_CHARACTERS, longest_answer, f"{place}, characters in an answer", "shorten it")
    at_most(ASKED_CHARACTERS, sum(lengths), f"{place}, characters asked", SPLIT_PASSAGE)
