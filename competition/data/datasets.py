"""Other reading comprehension sets: RACE, DREAM and MCTest."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Any

from competition.data import files, limits
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError


def _question(number: int, text: str, answers: Sequence[str], right: int | None) -> Question:
    limits.answers(answers, f"question {text:.40}")
    labels = (None if right is None else position == right for position in range(len(answers)))
    choices = (Answer(str(i), *pair) for i, pair in enumerate(zip(answers, labels)))
    return Question(str(number), text, tuple(choices))


def _position(letter: str | None) -> int | None:
    return None if letter is None else ascii_uppercase.find(letter.strip().upper() or "?")


def from_race_record(record: Any) -> Passage:
    limits.questions(record["questions"], f"passage {record['id']}")
    letters = record.get("answers") or [None] * len(record["questions"])
    rows = zip(record["questions"], record["options"], map(_position, letters), strict=True)
    questions = (_question(number, *row) for number, row in enumerate(rows))
    return Passage(str(record["id"]), record["article"], tuple(questions))


def from_race(path: Path, part: str) -> Iterator[Passage]:
    """RACE's archive or folder; with `part`, such as "train/middle", only the files under it."""
    passages = {}
    for name, content in files.files_within(path):
        file = PurePosixPath(name)
        wanted = file.suffix in (".txt", ".json") and not file.name.startswith(".")
        if wanted and set(PurePosixPath(part).parts) <= set(file.parts):
            try:
                passages[name] = from_race_record(json.loads(files.decode(content)))
            except (ValueError, LookupError, AttributeError) as error:
                raise UserError(f"{name} is not a RACE record; name one data file") from error
    return (passages[name] for name in sorted(passages))


def from_dream(document: Any) -> Iterator[Passage]:
    for turns, items, name in document:
        questions = []
        for number, item in enumerate(limits.questions(items, f"dialogue {name}")):
            choices, answer = item["choice"], item.get("answer")
            right = choices.index(answer) if answer in choices else None if answer is None else -1
            questions.append(_question(number, item["question"], choices, right))
        yield Passage(str(name), " ".join(turns), tuple(questions))


def from_mctest(text: str, key_file: files.File, labelled: bool) -> Iterator[Passage]:
    """The right answers are in a file of their own, and optional."""
    stories = [line.rstrip("\t\r").split("\t") for line in text.split("\n") if line.strip()]
    keys: list[Sequence[str | None]] = [[None] * 4] * len(stories)
    if key_file.exists():
        lines = files.read_text(key_file).splitlines()
        keys = [line.split() for line in lines if line.strip()]
    elif labelled:
        raise UserError(f"MCTest's right answers are in {key_file.name}; put that file beside it")
    if [len(key) for key in keys] != [4] * len(stories):
        raise UserError(f"{key_file.name} must hold {len(stories)} lines of four letters")
    for cells, key in zip(stories, keys):
        if len(cells) != 23:
            raise UserError(f"story {cells[0][:40]} has {len(cells)} columns; MCTest has 23")
        questions = []
        for number, letter in enumerate(key):
            asked, *answers = cells[3 + 5 * number : 8 + 5 * number]
            questions.append(
                _question(number, asked.split(": ", 1)[-1], answers, _position(letter))
            )
        story = cells[2].replace("\\newline", " ").replace("\\tab", " ")
        yield Passage(cells[0], story, tuple(questions))
