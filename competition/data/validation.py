"""Validate and normalise the passages of every reader."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from competition.data import limits
from features.records import Answer, Passage, Question, questions_of
from features.runtime.errors import UserError

# answer.txt has no quoting, and a spreadsheet would run an id that looks like a formula.
GOOD_ID = re.compile(r'-?\d{1,300}|(?![=+@-])[^,;"\x00-\x1f\x7f-\x9f]{1,300}')
TYPOGRAPHY = {"‘": "'", "’": "'", "“": '"', "”": '"', "\u200b": "", "\ufeff": ""}
TYPOGRAPHIC = re.compile("|".join(TYPOGRAPHY))


def tidy(text: str) -> str:
    """The same text however an editor spelled its spaces, quotes and accents."""
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode().decode())  # refuses lone surrogates
        text = TYPOGRAPHIC.sub(lambda match: TYPOGRAPHY[match[0]], text)
    return " ".join(text.replace("\0", " ").split())


def checked(source: Iterable[Passage]) -> list[Passage]:
    """The passages that have questions, tidied; labelled throughout or not at all."""
    passages = [_checked_passage(passage) for passage in limits.within(source) if passage.questions]
    if not passages:
        raise UserError("it holds no questions; see docs/data.md for the formats")
    _refuse_duplicate_ids([passage.id for passage in passages], "two passages")
    asked = questions_of(passages)
    labelled = any(a.correct is not None for _, question in asked for a in question.answers)
    for passage, question in asked if labelled else ():
        if (count := sum(bool(answer.correct) for answer in question.answers)) != 1:
            raise UserError(
                f"passage {passage.id}, question {question.id} has {count} right answers; "
                "mark exactly one"
            )
    return passages


def _refuse_duplicate_ids(ids: list[str], holders: str) -> None:
    if len(set(ids)) < len(ids):
        name = Counter(ids).most_common(1)[0][0]
        raise UserError(f"{holders} have the id {name}; give each its own")


def _id(name: str, place: str) -> str:
    if name.isascii() and name.isalnum() and len(name) < 300:  # most are, and this is faster
        return name
    if not GOOD_ID.fullmatch(name := tidy(name)):
        raise UserError(
            f"{place} id {name[:40]!r} cannot go into answer.txt; "
            'use 1 to 300 characters without , ; or " and start with none of = + - @'
        )
    return name


def _checked_passage(passage: Passage) -> Passage:
    name = _id(passage.id, "passage")
    place = f"passage {name}"
    questions = tuple(_checked_question(question, place) for question in passage.questions)
    _refuse_duplicate_ids([question.id for question in questions], f"{place}: two questions")
    return Passage(name, tidy(passage.text), questions, tidy(passage.scenario))


def _checked_question(question: Question, place: str) -> Question:
    name = _id(question.id, f"{place}: question")
    place += f", question {name}"
    if len(question.answers) < 2:
        raise UserError(f"{place} has {len(question.answers)} answers; give it at least two")
    # A file may mark only the right answer.
    label_if_unmarked = (
        None if all(answer.correct is None for answer in question.answers) else False
    )
    answers = tuple(
        _checked_answer(answer, label_if_unmarked, place) for answer in question.answers
    )
    _refuse_duplicate_ids([answer.id for answer in answers], f"{place}: two answers")
    text, kind = tidy(question.text), tidy(question.kind)
    if (name, text, kind, answers) == (question.id, question.text, question.kind, question.answers):
        return question  # most are clean already, and copying is slow
    return replace(question, id=name, text=text, answers=answers, kind=kind)


def _checked_answer(answer: Answer, wrong: bool | None, place: str) -> Answer:
    fields = _id(answer.id, f"{place}: answer"), tidy(answer.text), answer.correct or wrong
    return answer if fields == (answer.id, answer.text, answer.correct) else Answer(*fields)
