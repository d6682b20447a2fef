"""Which answer a table's labels point at."""

from collections.abc import Callable, Sequence
from functools import partial
from string import ascii_lowercase

from competition.data.choices import Offer
from competition.data.roles import LABELS, Roles, ending
from competition.data.table import Table, key, whole
from competition.data.validation import tidy
from features.runtime.errors import UserError

Reading = Callable[[str, Offer], int | None]  # the position that a label means, if any
HIDDEN = "-1"  # Hugging Face's label for every question of a test set


def _bare(label: str) -> str:
    """The letter or number in "B", "(b)", "Option B" or "2.0"."""
    if len(label) == 1:
        return label.lower()
    label = whole(label)
    return label.lower() if label.startswith("-") else ending(label) or key(label)


def _by_name(label: str, offer: Offer) -> int | None:
    ids = [name.lower() for name in offer.ids]
    return ids.index(_bare(label)) if offer.named and _bare(label) in ids else None


def _by_number(label: str, offer: Offer, first: int) -> int | None:
    number = _bare(label)
    return int(number) - first if number.isdecimal() and len(number) < 9 else None


def _by_letter(label: str, offer: Offer) -> int | None:
    return ascii_lowercase.find(_bare(label)) if len(_bare(label)) == 1 else None


def _by_text(label: str, offer: Offer) -> int | None:
    if label in offer.texts:
        return offer.texts.index(label)
    wanted = tidy(label).casefold()
    found = [i for i, text in enumerate(offer.texts) if text and tidy(text).casefold() == wanted]
    return found[0] if len(found) == 1 else None


READINGS: dict[str, Reading] = {
    "label_from_0": partial(_by_number, first=0),
    "label_from_1": partial(_by_number, first=1),
    "label_letter": _by_letter,
    "label_text": _by_text,
}


def read(table: Table, roles: Roles, offers: Sequence[Offer]) -> dict[int, int]:
    """The right position in each labelled row. Several label columns must agree."""
    rights: dict[int, int] = {}
    columns = [(role, column) for role in LABELS for column in roles.get(role, ())]
    for role, column in columns:
        for row, position in _positions(table, role, column, offers).items():
            if rights.setdefault(row, position) != position:
                names = " and ".join(name for _, name in columns)
                raise UserError(
                    f"{table.place(row)}: {names} disagree about the right answer; "
                    "correct it, or choose one with --columns label=NAME"
                )
    return rights


def first_label(
    table: Table, roles: Roles, offers: Sequence[Offer], rights: dict[int, int]
) -> int | None:
    """The number, 0 or 1, that the labels or else the answers' ids give the first answer."""
    for column in (column for role in LABELS for column in roles.get(role, ())):
        labels = table.texts(column)
        for first in 0, 1:
            if rights and all(_bare(labels[row]) == str(first + p) for row, p in rights.items()):
                return first
    return {"0": 0, "1": 1}.get(offers[0].ids[0]) if offers[0].named else None


def _positions(table: Table, role: str, column: str, offers: Sequence[Offer]) -> dict[int, int]:
    """One column's labels, provided that as a whole they can mean only one thing."""
    labels = {row: label for row, label in enumerate(table.texts(column)) if label}
    if all(_bare(label) == HIDDEN for label in labels.values()):
        return {}

    def follow(reading: Reading) -> dict[int, int]:
        """The positions under one reading, up to the first label that makes no sense."""
        positions = {}
        for row, label in labels.items():
            position, texts = reading(label, offers[row]), offers[row].texts
            if position is None or position not in range(len(texts)) or texts[position] is None:
                break
            positions[row] = position
        return positions

    if role != "label":
        attempts = {role: follow(READINGS[role])}
    elif len(named := follow(_by_name)) == len(labels):  # the answers' own names beat counting
        way = "label_from_0" if offers[0].ids[0] == "0" else "label_from_1"
        way = way if offers[0].ids[0].isdecimal() else "label_letter"
        attempts = {way: named, "label_text": follow(_by_text)}
    else:
        attempts = {way: follow(reading) for way, reading in READINGS.items()}
    best = max(attempts.values(), key=len)
    if len(best) < len(labels):
        row = list(labels)[len(best)]
        raise UserError(
            f"{table.place(row)}: {column} {labels[row][:40]!r} names none of the row's "
            f"{len(offers[row].present)} answers; check that no answer is missing, and use "
            "numbers, letters or the answer's text, the same way on every row"
        )
    ways = [way for way, positions in attempts.items() if len(positions) == len(labels)]
    if any(attempts[way] != best for way in ways):
        options = " or ".join(f"{way}={key(column)}" for way in ways)
        raise UserError(
            f"{column} can be read in two ways, such as counting from 0 or from 1; "
            f"say which with --columns {options}"
        )
    return best
