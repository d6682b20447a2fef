"""Readers for the data sets that are not tables: MCScript, RACE, DREAM and MCTest."""

import io
import json
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from string import ascii_uppercase
from typing import Any
from xml.etree import ElementTree

import defusedxml.ElementTree

from competition.data import files, limits
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError

TRUTH = {"true": True, "1": True, "false": False, "0": False, "": None}
NOT_MCSCRIPT = (
    "XML must have MCScript's layout, with an <instance> element for each passage, and this has "
    "none; save the questions as a table, such as CSV or JSON Lines"
)

# MCScript 1.0 and 2.0, as XML or as either spelling of xml2json


def from_mcscript_xml(data: bytes) -> Iterator[Passage]:
    data = data.lstrip()
    most = 2 * (limits.QUESTIONS_PER_PASSAGE + limits.ANSWERS_PER_PASSAGE)
    try:
        # Entities are declared before the root, so the safe but slow parser need go no further.
        next(defusedxml.ElementTree.iterparse(io.BytesIO(data), ["start"]))
        elements, instances = 0, 0
        for _, element in ElementTree.iterparse(io.BytesIO(data), ["end"]):
            elements += 1
            if elements > most:
                if not instances and b"<instance" not in data:
                    raise UserError(NOT_MCSCRIPT)
                raise UserError(f"over the limit of {most:,} elements in a passage; split it")
            if element.tag == "instance":
                yield _mcscript_passage(_as_json(element))
                element.clear()
                elements, instances = 0, instances + 1
        if elements > 1 and not instances:
            raise UserError(NOT_MCSCRIPT)
    except defusedxml.DefusedXmlException as error:
        raise UserError("it declares XML entities; write their text out in full") from error
    except ElementTree.ParseError as error:
        raise UserError(f"broken XML, {error}; mend it there") from error


def from_mcscript_json(document: Any) -> Iterator[Passage]:
    return map(_mcscript_passage, _many(document["data"]["instance"]))


def _as_json(element: ElementTree.Element) -> dict[str, Any]:
    node: dict[str, Any] = {f"@{name}": value for name, value in element.attrib.items()}
    if element.tag == "text":
        return {"#text": "".join(element.itertext())}
    for child in element:
        node.setdefault(child.tag, []).append(_as_json(child))
    return node


def _many(value: Any) -> list[Any]:
    """xml2json writes an only child without its list, and no children as null."""
    return value if isinstance(value, list) else [value] if value else []


def _attribute(node: dict[str, Any], name: str, place: str) -> str:
    if node.get(f"@{name}") is None:
        raise UserError(f"{place} has no {name} attribute; add one")
    return str(node[f"@{name}"])


def _mcscript_passage(node: dict[str, Any]) -> Passage:
    number = _attribute(node, "id", "an instance")
    texts = [t if isinstance(t, str) else t.get("#text", "") for t in _many(node.get("text"))]
    if not "".join(texts).strip() and (node.get("questions") or node.get("question")):
        raise UserError(f"passage {number} has no text; add it")
    questions = (
        _mcscript_question(question, f"passage {number}")
        for group in [*_many(node.get("questions")), node]
        for question in limits.questions(_many(group.get("question")), f"passage {number}")
    )
    return Passage(number, " ".join(texts), tuple(questions), node.get("@scenario", ""))


def _mcscript_question(node: dict[str, Any], place: str) -> Question:
    number = _attribute(node, "id", f"{place}: a question")
    place += f", question {number}"
    answers = []
    for answer in limits.answers(_many(node.get("answer")), place):
        label = str(answer.get("@correct", "")).strip()
        if label.lower() not in TRUTH:
            raise UserError(f"{place}: correct={json.dumps(label)}; write True or False")
        name, text = (_attribute(answer, key, f"{place}: an answer") for key in ("id", "text"))
        answers.append(Answer(name, text, TRUTH[label.lower()]))
    text, ids = _attribute(node, "text", place), [answer.id for answer in answers]
    first_label = next((first for first in (0, 1) if str(first) in ids), None)
    return Question(number, text, tuple(answers), node.get("@type", ""), first_label=first_label)


# RACE, DREAM and MCTest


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
