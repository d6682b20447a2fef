"""Find a table's header among its opening lines, or tell that it has none."""

import re

from competition.data import layouts
from competition.data.roles import JOINED, NAMES, Given, with_usual_name
from competition.data.tables import folded, key

PROSE = 5  # words in a cell


def is_header(given: Given, keys: list[str]) -> bool:
    """Whether a line with these cells is a table's header."""
    present = set(map(folded, keys))
    if any(folded(name) in present for name in NAMES["question"].split()):
        return True
    for role in "question", "passage", "answers":
        names = [name for name in given.get(role, "").split(",") if name and not name.isdecimal()]
        if names and all(folded(name) in present for name in names):
            return True
    if [name for name in keys if name] == [str(number) for number in range(len(present - {""}))]:
        return True  # as pandas saves a table that had no header
    has_passage = any(folded(name) in present for name in NAMES["passage"].split())
    if has_passage and with_usual_name("answers", keys):
        return True
    return any(layout.matches(keys) for layout in layouts.LAYOUTS)


def lacks_header(given: Given, rows: list[list[str]], has_known_header: bool) -> bool:
    """Whether the first of a table's opening rows is already a question."""
    first = rows[0]
    has_sentence = any(is_prose(key(cell).replace("_", " ")) or "?" in cell for cell in first)
    if is_header(given, [key(cell) for cell in first]) and not has_sentence:
        return False
    by_position = any(given.get(role, "").replace(",", "").isdecimal() for role in JOINED)
    if by_position or layouts.is_mmlu(rows):
        return True
    # A heading stands out above a column of labels.
    heads_labels = any(
        below and all(map(is_label_symbol, below)) and not is_label_symbol(top)
        for top, *below in zip(*rows)
    )
    return has_sentence and not has_known_header and not heads_labels


def is_label_symbol(cell: str) -> bool:
    return bool(re.fullmatch(r"\(?[a-j\d]\)?|true|false", cell, re.IGNORECASE))


def is_prose(cell: str) -> bool:
    return len(cell.split(maxsplit=PROSE)) >= PROSE
