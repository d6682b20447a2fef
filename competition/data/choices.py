"""Parse the answers of a row: from columns, a list, objects, or "(A) ... (B) ..." in one cell."""

import re
from collections.abc import Sequence
from string import ascii_lowercase, ascii_uppercase
from typing import Any, NamedTuple

from competition.data import limits
from competition.data.tables import Table, key, parse_cell, text, whole
from features.runtime.errors import UserError

POSITIONS = [str(position) for position in range(limits.ANSWERS_PER_QUESTION)]
ANSWER_COLUMN = re.compile(
    r"(?:(?:answer|option|choice|ending)(?:s(?=_))?)_?(\d\d?|[a-r]|(?<=_)[a-z])|([a-z])"
)
LATEST_START = "e"  # letters that start later, as F, G, H or x, y, z, are a series of their own
TRUTH_WORDS = {"true": True, "yes": True, "false": False, "no": False}

# The fields of answers that are objects.
TEXT_FIELDS = ("text", "choices", "answer", "option", "choice", "content")
ID_FIELDS = ("label", "id", "key")
FLAG_FIELDS = ("labels", "correct", "is_correct", "isCorrect")

# The marker of a first answer: (A), [A], A), A. or A:, with a or 1 in place of A.
FIRST_MARKER = re.compile(r"(?<!\S)(?:([(\[])([Aa1])([)\]])|()([Aa1])( ?\)|[.:](?=\s)))")


class Choices(NamedTuple):
    """The answers of one question, by position."""

    ids: Sequence[str]
    texts: Sequence[str | None]  # None where there is no answer
    named: bool = False  # whether the ids are the file's own names, which labels may then use
    flags: Sequence[Any] | None = None  # whether each is right, if the answers come marked

    @property
    def present(self) -> list[str]:
        return [text for text in self.texts if text]


def by_position(texts: Sequence[str | None], flags: Sequence[Any] | None = None) -> Choices:
    return Choices(POSITIONS[: len(texts)], texts, flags=flags)


def truth(cell: Any) -> bool | None:
    """What true, yes, 1 and their opposites mean; None for anything else."""
    return {"1": True, "0": False, **TRUTH_WORDS}.get(whole(text(cell)).lower())


def ending(column: str) -> str | None:
    """The id of the answers in a column such as answer_2, "Option B" or C."""
    match = ANSWER_COLUMN.fullmatch(key(column))
    return match[1] or match[2] if match else None


def slots(ids: Sequence[str], first: int) -> list[int] | None:
    """Where answers stand by their ids, from 0: c is third with or without a b.

    None unless the ids are all letters or all numbers, which count from `first`.
    """
    if all(name.isdecimal() and len(name) <= 2 for name in ids):
        positions = [int(name) - first for name in ids]
    else:
        positions = [ascii_lowercase.find(name.lower()) if len(name) == 1 else -1 for name in ids]
        if min(positions) > ascii_lowercase.index(LATEST_START):
            positions = [sorted(positions).index(position) for position in positions]
    return positions if min(positions) >= 0 and len(set(positions)) == len(ids) else None


def from_columns(table: Table, columns: Sequence[str]) -> list[Choices]:
    """For each row, the answers in columns of their own."""
    limits.answers(columns, "the header")
    endings = [ending(column) or "" for column in columns]
    named = all(endings)
    ids = endings if named else POSITIONS[: len(columns)]
    positions = slots(ids, first=0 if {"0", "00"}.intersection(ids) else 1)
    if positions is None:
        raise UserError(
            f"the answer columns {', '.join(columns)} are not one series; "
            "rename them so that all end in letters or all in numbers"
        )
    # A column that the series skips counts as a blank one, so labels go by name.
    id_at, column_at = dict(zip(positions, ids)), dict(zip(positions, columns))
    series = range(max(positions) + 1)
    ids = [id_at.get(position, "") for position in series]
    cells = ([cell or None for cell in table.texts(column_at.get(position))] for position in series)
    return [Choices(ids, texts, named) for texts in zip(*cells)]


def from_lists(table: Table, column: str, id_column: str | None = None) -> list[Choices]:
    """For each row, the answers that one cell holds."""
    rows = []
    for row, cell in enumerate(table.columns[column]):
        choices = from_cell(cell)
        if choices is None:
            raise UserError(
                f"{table.place(row)}: {column} is {str(cell)[:40]!r}; write a list of texts, "
                "objects with text and label, or (A) ... (B) ... with each letter once, "
                "or give each answer a column"
            )
        limits.answers(choices.texts, table.place(row))
        if id_column and isinstance(ids := parse_cell(table.columns[id_column][row]), list | tuple):
            choices = _with_ids(choices, parse_cell(cell), ids, key(id_column) != "answer_ids")
        if len(choices.ids) != len(choices.texts):
            raise UserError(f"{table.place(row)}: give each of the answers one id")
        rows.append(choices)
    return rows


def _with_ids(choices: Choices, cell: Any, ids: Sequence[Any], named: bool) -> Choices:
    """An empty text that has an id is an answer, as it can be in XML."""
    names, texts = [text(name) for name in ids], choices.texts
    if isinstance(cell, list | tuple) and len(cell) == len(names):
        texts = ["" if item == "" and name else t for item, name, t in zip(cell, names, texts)]
    return Choices(names, texts, named, choices.flags)


def is_nested(cell: Any) -> bool:
    return isinstance(parse_cell(cell), dict | list | tuple)


def from_cell(cell: Any) -> Choices | None:
    """The answers in one cell; None if it has no known form."""
    match parse_cell(cell):
        case str(written):
            question, choices = split_inline(written) or ("", None)
            return None if question else choices
        case [dict() as first, *others] if all(isinstance(item, dict) for item in others):
            return _from_fields(
                {name: [item.get(name) for item in (first, *others)] for name in first}
            )
        case [*items] if not any(isinstance(item, dict | list | tuple) for item in items):
            return by_position(_texts(items))
        case dict() as fields if fields and any(isinstance(v, list) for v in fields.values()):
            return _from_fields(fields)
        case dict() as mapping if mapping:
            return _from_mapping(mapping)
    return None


def _from_fields(fields: dict[str, Any]) -> Choices | None:
    """From {"text": [...], "label": [...]} and the like. An unknown field might matter."""
    texts, ids, flags = (
        next((fields[name] for name in names if name in fields), None)
        for names in (TEXT_FIELDS, ID_FIELDS, FLAG_FIELDS)
    )
    known = [values for values in (texts, ids, flags) if values is not None]
    if texts is None or not all(isinstance(v, list) and len(v) == len(texts) for v in known):
        return None
    if ids is None and flags is None and len(fields) > 1:
        return None
    if ids is not None and all(isinstance(name, bool) for name in ids):  # "label": true
        ids, flags = None, ids
    if ids is None:
        return by_position(_texts(texts), flags)
    return Choices([text(name) for name in ids], _texts(texts), named=True, flags=flags)


def _from_mapping(mapping: dict[Any, Any]) -> Choices | None:
    """From {"A": "soup", "B": "rice"}, or from {"soup": 1, "rice": 0}."""
    if any(isinstance(value, dict) for value in mapping.values()):
        return None
    names = [text(name) for name in mapping]
    # Arrow gives every row the keys of all rows, with None where the row had none.
    marked = {name: flag for name, flag in zip(names, mapping.values()) if flag is not None}
    are_flags = all(flag in (0, 1, "0.0", "1.0") for flag in marked.values())
    are_ids = slots(names, first=0) is not None
    if are_ids and not (are_flags and all(name.isdecimal() for name in names)):
        return Choices(names, _texts(list(mapping.values())), named=True)
    if marked and are_flags:
        return by_position(_texts(list(marked)), list(marked.values()))
    return None


def _texts(cells: Sequence[Any]) -> list[str | None]:
    return [text(cell) or None for cell in cells]


def split_inline(cell: str) -> tuple[str, Choices] | None:
    """The text before "(A) ... (B) ...", and those answers.

    None if there are not two markers, or if the answers could be divided in another way.
    """
    starts = list(FIRST_MARKER.finditer(cell))
    # "(A)" is surely a marker, whereas "1." may end a sentence of the question.
    for start in sorted(starts, key=lambda match: not match[1])[:20]:
        before, first, after = start.groups()[:3] if start[1] else start.groups()[3:]
        names = {"A": list(ascii_uppercase), "a": list(ascii_lowercase), "1": POSITIONS[1:]}[first]
        markers = [re.compile(rf"(?<![^\s,;]){re.escape(before + n + after)}") for n in names]
        texts, rest = [], cell[start.end() :]
        for marker in markers[1:]:
            if not (following := marker.search(rest)):
                break
            texts.append(rest[: following.start()].rstrip().rstrip(",;|"))
            rest = rest[following.end() :]
        texts.append(rest)
        if after.endswith(")"):  # some files double such a marker, as in "a ) a ) 12"
            texts = [t.strip().removeprefix(before + name + after) for name, t in zip(names, texts)]
        repeats_marker = any(marker.search(answer) for marker, answer in zip(markers, texts))
        if len(texts) > 1 and not repeats_marker:
            choices = Choices(names[: len(texts)], _texts(texts), named=True)
            return cell[: start.start()].strip(), choices
    return None
