"""People's own quizzes: one question to a row of CSV, TSV or JSON Lines."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from string import ascii_lowercase

from competition.data import files, limits
from competition.data.checks import tidy
from features.records import Answer, Passage, Question, questions_of
from features.runtime.errors import UserError

ANSWER_COLUMN = re.compile(r"(?:answer|option|choice)_?(\d+|[a-z])")
COLUMNS = "passage, question and answer_0, answer_1, ..."


@dataclass(frozen=True)
class Item:
    line: int
    cells: files.Row
    answers: list[tuple[str, str | None]]  # id and text; None for a column left blank


def _count_from(first: int) -> Callable[[str, Item], int | None]:
    return lambda label, _: (
        int(float(label)) - first if re.fullmatch(r"\d{1,9}(\.0*)?", label) else None
    )


def _by_letter(label: str, item: Item) -> int | None:
    return ascii_lowercase.find(label.lower()) if len(label) == 1 else None


def _by_text(label: str, item: Item) -> int | None:
    found = [
        i for i, (_, text) in enumerate(item.answers) if text and text.lower() == label.lower()
    ]
    return found[0] if len(found) == 1 else None


# The ways in which each label column may be meant.
LABEL_COLUMNS = {
    "label": (_count_from(0), _count_from(1), _by_letter, _by_text),
    "label_from_0": (_count_from(0),),
    "label_from_1": (_count_from(1),),
    "label_letter": (_by_letter,),
    "label_text": (_by_text,),
}


def from_table(text: str) -> Iterator[Passage]:
    def item(line: int, cells: files.Row) -> Item:
        if not cells["question"]:
            raise UserError(f"line {line}: the question is blank; fill it in or delete the row")
        columns = ((ANSWER_COLUMN.fullmatch(name), cell) for name, cell in cells.items())
        answers = [(match[1], cell or None) for match, cell in columns if match]
        return Item(line, cells, sorted(answers, key=lambda answer: (len(answer[0]), answer[0])))

    rows = files.table(text, lambda header: {"passage", "question"} <= set(header), COLUMNS)
    return _passages(item(*row) for row in rows)


def from_json_lines(text: str) -> Iterator[Passage]:
    lines = enumerate(io.StringIO(text, newline=None), 1)
    return _passages(_json_item(number, line) for number, line in lines if line.strip())


def _json_item(number: int, line: str) -> Item:
    place = f"line {number}"
    with suppress(ValueError, KeyError, TypeError, AttributeError):
        record = {files.column_name(name): value for name, value in json.loads(line).items()}
        texts = limits.answers(record.pop("answers"), place)
        pairs = zip(record.pop("answer_ids", range(len(texts))), texts, strict=True)
        answers = [(str(name), None if text is None else str(text)) for name, text in pairs]
        cells = {name: str(value).strip() for name, value in record.items() if value is not None}
        if isinstance(texts, list) and {"passage", "question"} <= cells.keys():
            return Item(number, cells, answers)
    raise UserError(f"{place}: write one JSON object with passage, question and a list of answers")


def to_json_lines(passages: Sequence[Passage]) -> str:
    records = (
        {
            "passage_id": passage.id,
            "question_id": question.id,
            "passage": passage.text,
            "question": question.text,
            "answers": [answer.text for answer in question.answers],
            "answer_ids": [answer.id for answer in question.answers],
            "label_from_0": question.right,
            "type": question.kind,
            "scenario": passage.scenario,
        }
        for passage, question in questions_of(passages)
    )
    return "".join(json.dumps(record) + "\n" for record in records)


def _passages(source: Iterable[Item]) -> Iterator[Passage]:
    groups: dict[str, list[Item]] = {}
    unnamed: dict[str, int] = {}
    for count, item in enumerate(source, 1):
        limits.at_most(limits.QUESTIONS, count, "questions", "split the file")
        cells = item.cells
        if cells.get("passage_id") == "":
            raise UserError(f"line {item.line}: passage_id is blank; fill it in on every row")
        name = cells.get("passage_id") or str(unnamed.setdefault(cells["passage"], len(unnamed)))
        group = groups.setdefault(name, [])
        group.append(item)
        limits.questions(group, f"passage {name}")
        text, first_text = cells["passage"], group[0].cells["passage"]
        if text not in ("", first_text) and tidy(text) != tidy(first_text):
            raise UserError(
                f"line {item.line}: passage {name} has another text on line {group[0].line}; "
                "give each passage an id of its own"
            )
    rights = _right_answers([item for group in groups.values() for item in group])
    for name, group in groups.items():
        questions = (_question(item, n, rights.get(item.line)) for n, item in enumerate(group))
        first = group[0].cells
        yield Passage(name, first["passage"], tuple(questions), first.get("scenario", ""))


def _question(item: Item, number: int, right: int | None) -> Question:
    answers = tuple(
        Answer(name, text, None if right is None else position == right)
        for position, (name, text) in enumerate(item.answers)
        if text is not None
    )
    cells = item.cells
    return Question(
        cells.get("question_id", str(number)), cells["question"], answers, cells.get("type", "")
    )


def _right_answers(items: list[Item]) -> dict[int, int]:
    """The right position by line, provided that the labels as a whole can mean only one thing."""
    rights: dict[int, int] = {}
    for column, readings in LABEL_COLUMNS.items():
        labelled = [item for item in items if item.cells.get(column)]
        attempts = [_follow(reading, column, labelled) for reading in readings]
        best = max(attempts, key=len)
        if len(best) < len(labelled):
            item = labelled[len(best)]
            raise UserError(
                f"line {item.line}: {column} {item.cells[column][:40]!r} names no answer; "
                "use numbers, letters or the answer's text, the same way on every row"
            )
        if any(len(attempt) == len(best) and attempt != best for attempt in attempts):
            raise UserError(
                f"the {column} column can be read in two ways, such as counting from 0 or from 1; "
                f"rename it to one of {', '.join(list(LABEL_COLUMNS)[1:])}"
            )
        rights.update(zip((item.line for item in labelled), best))
    return rights


def _follow(
    reading: Callable[[str, Item], int | None], column: str, items: list[Item]
) -> list[int]:
    """The positions that the labels give under one reading, up to the first that makes no sense."""
    positions = []
    for item in items:
        position = reading(item.cells[column], item)
        if position not in [i for i, (_, text) in enumerate(item.answers) if text is not None]:
            break
        positions.append(position)
    return positions
