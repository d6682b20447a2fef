"""Limits far above real use. Past one, input is refused at once and never cut."""

from features.runtime.errors import UserError

FILE_BYTES = 64 * 2**20
ARCHIVE_BYTES = 256 * 2**20  # unpacked
ARCHIVE_FILES = 50_000
QUESTIONS = 120_000  # in one file; all of RACE has 98,000
PASSAGE_CHARACTERS = 20_000
SHORT_CHARACTERS = 2_000  # a question or an answer
ASKED_CHARACTERS = 40_000  # all the questions and answers of a passage
QUESTIONS_PER_PASSAGE = 200
ANSWERS_PER_QUESTION = 26
ANSWERS_PER_PASSAGE = 1_000
MEMBERS = 100
FOLDS = 50


def at_most(limit: int, count: int, what: str, fix: str) -> None:
    if count > limit:
        raise UserError(f"{what}: {count:,} is over the limit of {limit:,}; {fix}")
