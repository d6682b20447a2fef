"""The answers that each row of a table offers: as columns, a list, or a list of objects."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from string import ascii_lowercase
from typing import Any, NamedTuple

from competition.data import limits, roles
from competition.data.table import Table, text
from competition.data.tabular import JSON
from features.runtime.errors import UserError

POSITIONS = [str(position) for position in range(limits.ANSWERS_PER_QUESTION)]
QUOTED = r"'[^'\\]*(?:\\.[^'\\]*)*'" + r'|"[^"\\]*(?:\\.[^"\\]*)*"'
# NumPy prints arrays without commas, and pandas saves them so: ['soup' 'milk'].
NEIGHBOURING_STRINGS = re.compile(rf"({QUOTED})(\s+(?=['\"]))?")
PLAIN_LIST = re.compile(r"""\[(?:(?:'[^'\\]*'|"[^"\\]*"),?\s*)+\]""")
NUMPY_WRAPPING = re.compile(r"\barray\((?=\[)|(?<=\]),\s+dtype=object\)")


class Offer(NamedTuple):
    ids: Sequence[str]
    texts: Sequence[str | None]  # None where there is no answer
    named: bool  # whether the ids are the file's own names, which labels may then use

    @property
    def present(self) -> list[str]:
        return [text for text in self.texts if text]


def read(table: Table, columns: Sequence[str], id_column: str | None) -> list[Offer]:
    """An offer for each row. A table that gives its answers twice must agree with itself."""
    lists = [column for column in columns if roles.holds_lists(column, columns)]
    singles = [column for column in columns if column not in lists]
    sources = [_from_columns(table, singles)] if singles else []
    sources += [_from_lists(table, column, id_column) for column in lists]
    for column, other in zip(reversed(lists), reversed(sources[1:])):
        for row, (offer, again) in enumerate(zip(sources[0], other)):
            if offer.present != again.present:
                raise UserError(
                    f"{table.place(row)}: {column} differs from the other answer columns; "
                    f"make them agree, or pass --columns ignore={column}"
                )
    return sources[0]


def slots(ids: Sequence[str], first: int) -> list[int] | None:
    """Where answers stand by their ids, from 0: c is third with or without a b.

    None unless the ids are all letters or all numbers, which count from `first`.
    """
    if all(name.isdecimal() and int(name) < 100 for name in ids):
        found = [int(name) - first for name in ids]
    else:
        found = [ascii_lowercase.find(name.lower()) if len(name) == 1 else -1 for name in ids]
    return found if min(found) >= 0 and len(set(found)) == len(found) else None


def _from_columns(table: Table, columns: Sequence[str]) -> list[Offer]:
    limits.answers(columns, "the header")
    endings = [roles.ending(column) or "" for column in columns]
    named = all(endings) and min(endings) not in ascii_lowercase[1:]  # x, y, z are no series
    ids = endings if named else POSITIONS[: len(columns)]
    places = slots(ids, first=0 if {"0", "00"}.intersection(ids) else 1)
    if places is None:
        raise UserError(
            f"the answer columns {', '.join(columns)} are not one series; "
            "rename them, or choose with --columns answers=NAME,NAME"
        )
    # A column that the series skips counts as a blank one, so labels go by name.
    id_at, column_at = dict(zip(places, ids)), dict(zip(places, columns))
    series = range(max(places) + 1)
    ids = [id_at.get(place, "") for place in series]
    cells = ([cell or None for cell in table.texts(column_at.get(place))] for place in series)
    return [Offer(ids, texts, named) for texts in zip(*cells)]


def _from_lists(table: Table, column: str, id_column: str | None) -> list[Offer]:
    offers = []
    for row, cell in enumerate(table.columns[column]):
        offer = _offer(_parsed(cell))
        if offer is None:
            raise UserError(
                f"{table.place(row)}: {column} is {str(cell)[:40]!r}; write a list of texts, or "
                "of objects with only text and label, or give each answer a column"
            )
        limits.answers(offer.texts, table.place(row))
        if id_column and (ids := _parsed(table.columns[id_column][row])) is not None:
            offer = Offer([text(name) for name in ids], offer.texts, named=False)
        if len(offer.ids) != len(offer.texts):
            raise UserError(f"{table.place(row)}: give each of the answers one id")
        offers.append(offer)
    return offers


def _parsed(cell: Any) -> Any:
    """A list or an object as it was before JSON, Python or NumPy printed it into a cell."""
    if isinstance(cell, str):
        if PLAIN_LIST.fullmatch(cell):  # most are, and this is much faster
            return [quoted[1:-1] for quoted in re.findall(QUOTED, cell)]
        with suppress(ValueError):
            return JSON.decode(cell)
        with suppress(ValueError, SyntaxError, MemoryError):
            source = NEIGHBOURING_STRINGS.sub(lambda m: m[1] + ("," if m[2] else ""), cell)
            return ast.literal_eval(NUMPY_WRAPPING.sub("", source))
    return cell


def _offer(cell: Any) -> Offer | None:
    match cell:
        case [{"text": _}, *_] if all(item.keys() == {"text", "label"} for item in cell):
            ids, texts = ([item[field] for item in cell] for field in ("label", "text"))
        case {"text": [*texts], "label": [*ids]} if len(cell) == 2:
            pass
        case dict() if cell and slots(list(map(str, cell)), first=0):  # {"A": "soup", ...}
            ids, texts = list(cell), list(cell.values())
        case [*texts] if not any(isinstance(item, dict | list) for item in texts):
            return Offer(POSITIONS[: len(texts)], _answers(texts), named=False)
        case _:
            return None
    return Offer([text(name) for name in ids], _answers(texts), named=True)


def _answers(cells: Sequence[Any]) -> list[str | None]:
    """In a list, only null or NaN is no answer: an empty text is one."""
    return [text(cell) if isinstance(cell, str) else text(cell) or None for cell in cells]
