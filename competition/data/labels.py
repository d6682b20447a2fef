"""Work out which answer each label means: by its name, number, letter or text, or by flags."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from string import ascii_lowercase
from typing import Any

from competition.data import choices, layouts, shapes
from competition.data.choices import Choices
from competition.data.roles import ColumnsError, Roles
from competition.data.tables import Table, any_text, key, parse_cell, whole
from competition.data.validation import tidy
from features.runtime.errors import UserError

Positions = dict[int, int]  # row -> the position of its right answer
Reading = Callable[[str, Choices], int | None]  # the position that a label means, if any
HIDDEN = "-1"  # Hugging Face's label for every question of a test set
SEVERAL_LABELS = re.compile(r"[a-j\d](\s*[,;&/ ]\s*[a-j\d])+", re.IGNORECASE)


@lru_cache(1024)
def _bare(label: str) -> str:
    """The letter or number in "B", "(b)", "Option B" or "2.0"."""
    if len(label) == 1:
        return label.lower()
    label = whole(label)
    return label.lower() if label.startswith("-") else choices.ending(label) or key(label)


def _by_name(label: str, answers: Choices) -> int | None:
    ids = [name.lower() for name in answers.ids]
    return next((ids.index(name) for name in (label.lower(), _bare(label)) if name in ids), None)


def _by_number(label: str, answers: Choices, first: int) -> int | None:
    number = _bare(label)
    return int(number) - first if number.isdecimal() and len(number) < 9 else None


def _by_letter(label: str, answers: Choices) -> int | None:
    return ascii_lowercase.find(_bare(label)) if len(_bare(label)) == 1 else None


def _by_text(label: str, answers: Choices) -> int | None:
    if label in answers.texts:
        return answers.texts.index(label)
    wanted = _comparable(label)
    matches = [i for i, text in enumerate(answers.texts) if text and _comparable(text) == wanted]
    return matches[0] if len(matches) == 1 else None


def _comparable(text: str) -> str | bool:
    """Case does not count, 2.0 is 2, and yes is true."""
    text = whole(tidy(text).casefold())
    return choices.TRUTH_WORDS.get(text, text)


READINGS: dict[str, Reading] = {
    "label_from_0": partial(_by_number, first=0),
    "label_from_1": partial(_by_number, first=1),
    "label_letter": _by_letter,
    "label_text": _by_text,
}


def read(table: Table, roles: Roles, rows: Sequence[Choices]) -> Positions:
    """The right position in each labelled row. Several sources of labels must agree."""
    sources = {"the answers' marks": _from_flags(table, [answers.flags for answers in rows])}
    for role, column in [] if shapes.labels_are_in_choices(roles) else roles.labels:
        if role == "label" and _counts_as_in_python(table, roles, column):
            role = "label_from_0"
        first = roles.layout.first_label if roles.layout else None
        sources[column] = _from_column(table, column, role, rows, first)
    sources = {name: positions for name, positions in sources.items() if positions}
    rights: Positions = {}
    for positions in sources.values():
        for row, position in positions.items():
            if rights.setdefault(row, position) != position:
                problem = f"{' and '.join(sources)} disagree about the right answer"
                raise ColumnsError(f"{table.place(row)}: {problem}", {"label": roles.labels[0][1]})
    return rights


def from_y(table: Table, y: Sequence[Any], rows: Sequence[Choices]) -> Positions:
    """Labels that were passed apart from the table. Numbers among them are positions from 0."""
    if len(y) != len(table):
        raise UserError(
            f"y has {len(y):,} labels for {len(table):,} rows of questions; give each one"
        )
    try:
        role = "label_from_0" if _are_numbers(y) else "label"
        return _from_column(table.with_column("y", y), "y", role, rows, first=None)
    except ColumnsError as error:
        raise UserError(f"{error}; give y as positions from 0") from error


def first_label(
    table: Table, roles: Roles, rows: Sequence[Choices], rights: Positions
) -> int | None:
    """The number, 0 or 1, that the labels or else the answers' ids give the first answer."""
    is_our_frame = table.is_frame and roles.layout is layouts.OUR_FRAME
    if is_our_frame and table.first_label is not None:
        return table.first_label
    # Our own frames always count from 0, which says nothing about the file behind them.
    if rights and not is_our_frame and not shapes.labels_are_in_choices(roles):
        for _, column in roles.labels:
            labels = table.texts(column)
            for first in 0, 1:
                if all(_bare(labels[row]) == str(first + p) for row, p in rights.items()):
                    return first
    if roles.layout and roles.layout.first_label is not None:
        return roles.layout.first_label
    first_ids = {row.ids[0] if row.named or roles["answer_ids"] else None for row in rows}
    return {"0": 0, "1": 1}.get(first_ids.pop() or "") if len(first_ids) == 1 else None


def _are_numbers(cells: Sequence[Any]) -> bool:
    return not any(isinstance(cell, str | bool | list | tuple) for cell in cells)


def _counts_as_in_python(table: Table, roles: Roles, column: str) -> bool:
    """In Python, numbers in `label` beside `answers` are positions, even if all of them are 1."""
    is_usual_pair = column == "label" and roles["answers"] == ["answers"]
    return table.is_frame and is_usual_pair and _are_numbers(table.columns[column])


def _from_flags(table: Table, rows: Sequence[Sequence[Any] | None]) -> Positions:
    """From a true or false for each answer. Flags that are all false, blank or -1 mark nothing."""
    rights = {}
    for row, flags in enumerate(rows):
        written = [whole(any_text(flag)) for flag in flags or ()]
        if bad := [f for f in written if f not in ("", HIDDEN) and choices.truth(f) is None]:
            raise UserError(
                f"{table.place(row)}: an answer is marked {bad[0][:40]!r}; "
                "mark the right one 1 or true, and the others 0 or false"
            )
        marked = [position for position, flag in enumerate(written) if choices.truth(flag)]
        if len(marked) > 1:
            raise UserError(f"{table.place(row)} has {len(marked)} right answers; mark exactly one")
        if marked:
            rights[row] = marked[0]
    return rights


def _from_column(
    table: Table, column: str, role: str, rows: Sequence[Choices], first: int | None
) -> Positions:
    """One column's labels, provided that as a whole they can mean only one thing.

    `first` is how the table's layout counts, which decides wherever that fits.
    """
    if _is_flag_list(table.columns[column][0], rows[0]):
        return _from_flags(table, [parse_cell(cell) for cell in table.columns[column]])
    labels = {row: label for row, label in enumerate(table.texts(column)) if label}
    if all(_bare(label) == HIDDEN for label in labels.values()):
        return {}

    def follow(reading: Reading) -> Positions:
        """The positions under one reading, up to the first label that makes no sense."""
        positions = {}
        for row, label in labels.items():
            position, texts = reading(label, rows[row]), rows[row].texts
            if position is None or position not in range(len(texts)) or texts[position] is None:
                break
            positions[row] = position
        return positions

    expected = f"label_from_{first}" if role == "label" else role
    if expected in READINGS and len(positions := follow(READINGS[expected])) == len(labels):
        return positions

    attempts = _attempts(labels, rows, follow)
    fitting = [way for way, positions in attempts.items() if len(positions) == len(labels)]
    if role != "label" or not fitting:
        furthest = max(attempts.values(), key=len) if role == "label" else follow(READINGS[role])
        row = list(labels)[len(furthest)]
        problem = f"{table.place(row)}: {column} {labels[row][:40]!r}"
        if SEVERAL_LABELS.fullmatch(labels[row]):
            raise UserError(f"{problem} marks several answers as right; mark exactly one")
        problem += f" names none of the row's {len(rows[row].present)} answers"
        if fitting:
            raise ColumnsError(f"{problem} when read as {role}", {fitting[0]: column})
        raise UserError(
            f"{problem}; check that no answer is missing, and use numbers, letters or the "
            "answer's text, the same way on every row"
        )
    if any(attempts[way] != attempts[fitting[0]] for way in fitting):
        likeliest = "label_from_1" if "label_from_1" in fitting else fitting[0]
        raise ColumnsError(
            f"{column} can be read in two ways, such as counting from 0 or from 1, so its role "
            f"must say which: {' or '.join(fitting)}",
            {likeliest: column},
        )
    return attempts[fitting[0]]


def _is_flag_list(cell: Any, answers: Choices) -> bool:
    flags = parse_cell(cell)
    is_an_answer = cell in answers.texts
    return isinstance(flags, list | tuple) and len(flags) == len(answers.texts) and not is_an_answer


def _attempts(
    labels: dict[int, str], rows: Sequence[Choices], follow: Callable[[Reading], Positions]
) -> dict[str, Positions]:
    """The result of each reading that the labels might have, by the role that would select it."""
    distinct = set(map(_bare, set(labels.values())))
    are_numbers = all(label.isdecimal() for label in distinct)
    # The answers' own names beat counting. Numbers beside `answer_ids` are positions, though, and
    # labels that are all 1 beside choice1 and choice2 may be part of a file that counts from 0.
    by_name_first = rows[0].named or not are_numbers
    all_ones = distinct == {"1"} and len(labels) > 1
    named = follow(_by_name)
    if by_name_first and not all_ones and len(named) == len(labels):
        way = "label_from_0" if rows[0].ids[0] == "0" else "label_from_1"
        return {way if are_numbers else "label_letter": named, "label_text": follow(_by_text)}
    attempts = {way: follow(reading) for way, reading in READINGS.items()}
    if all_ones and rows[0].named and rows[0].ids[0] == "0":  # answer_0 shows how they count
        del attempts["label_from_1"]
    if rows[0].named and len(named) > max(map(len, attempts.values())):
        return {"label_letter": named}  # so that a refusal names the row where the names fail
    return attempts
