"""MCScript 1.0 and 2.0, as XML or as either spelling of xml2json."""

import io
import json
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

import defusedxml.ElementTree

from competition.data import limits
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError

TRUTH = {"true": True, "1": True, "false": False, "0": False, "": None}


def from_xml(data: bytes) -> Iterator[Passage]:
    data = data.lstrip()
    most = 2 * (limits.QUESTIONS_PER_PASSAGE + limits.ANSWERS_PER_PASSAGE)
    try:
        # Entities are declared before the root, so the safe but slow parser need go no further.
        next(defusedxml.ElementTree.iterparse(io.BytesIO(data), ["start"]))
        elements = 0
        for _, element in ElementTree.iterparse(io.BytesIO(data), ["end"]):
            elements += 1
            if elements > most:
                raise UserError(f"over the limit of {most:,} elements in a passage; split it")
            if element.tag == "instance":
                yield _passage(_as_json(element))
                element.clear()
                elements = 0
    except defusedxml.DefusedXmlException as error:
        raise UserError("it declares XML entities; write their text out in full") from error
    except ElementTree.ParseError as error:
        raise UserError(f"broken XML, {error}; mend it there") from error


def from_json(document: Any) -> Iterator[Passage]:
    return map(_passage, _many(document["data"]["instance"]))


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


def _passage(node: dict[str, Any]) -> Passage:
    number = _attribute(node, "id", "an instance")
    texts = [t if isinstance(t, str) else t.get("#text", "") for t in _many(node.get("text"))]
    if not "".join(texts).strip() and (node.get("questions") or node.get("question")):
        raise UserError(f"passage {number} has no text; add it")
    questions = (
        _question(question, f"passage {number}")
        for group in [*_many(node.get("questions")), node]
        for question in limits.questions(_many(group.get("question")), f"passage {number}")
    )
    return Passage(number, " ".join(texts), tuple(questions), node.get("@scenario", ""))


def _question(node: dict[str, Any], place: str) -> Question:
    number = _attribute(node, "id", f"{place}: a question")
    place += f", question {number}"
    answers = []
    for answer in limits.answers(_many(node.get("answer")), place):
        label = str(answer.get("@correct", "")).strip()
        if label.lower() not in TRUTH:
            raise UserError(f"{place}: correct={json.dumps(label)}; write True or False")
        name, text = (_attribute(answer, key, f"{place}: an answer") for key in ("id", "text"))
        answers.append(Answer(name, text, TRUTH[label.lower()]))
    text, first_label = _attribute(node, "text", place), 0 if "0" in [a.id for a in answers] else 1
    return Question(number, text, tuple(answers), node.get("@type", ""), first_label=first_label)
