"""The one shape that every tabular source is given."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from features.runtime.errors import UserError


@dataclass(frozen=True)
class Table:
    columns: dict[str, Sequence[Any]]  # by name as written; a blank cell is None
    numbers: Sequence[int]  # of the rows, as the user sees them
    unit: str  # what those numbers count
    is_sheet: bool = False  # if so, a blank cell may be the lower part of a merged one

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def find(self, name: str) -> str | None:
        """The column that a name means, however the two are spelled."""
        alike = (column for column in self.columns if same(column, name))
        return name if name in self.columns else next(alike, None)

    def texts(self, column: str | None) -> list[str]:
        """A column's cells as text; blanks for no column."""
        return [""] * len(self) if column is None else list(map(text, self.columns[column]))


def key(name: str) -> str:
    """A name without its case, punctuation and remarks: "Option C (optional)" is option_c."""
    return "_".join(re.sub(r"\([^()]{3,}\)|[_.:*()-]", " ", name.lower()).split())


def same(name: str, other: str) -> bool:
    return key(name).replace("_", "") == key(other).replace("_", "")


def whole(number: str) -> str:
    """2 for what a program saved as 2.0 or 2.000e+00; any other text as it is."""
    match = re.fullmatch(r"(-?\d+)(?:[.,]0*)?(?:[eE]\+?0+)?", number)
    return match[1] if match else number


def text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list | tuple):  # the turns of a dialogue, say
        return " ".join(map(text, cell))
    if isinstance(cell, dict | bytes):
        raise UserError(f"{str(cell)[:60]} stands where text is expected; write plain text there")
    if cell is None or cell != cell:  # NaN
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
