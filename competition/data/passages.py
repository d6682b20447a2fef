"""Build passages and questions from a table whose columns have their roles."""

import functools
from collections.abc import Sequence
from typing import Any

from competition.data import labels, shapes
from competition.data.choices import Choices
from competition.data.roles import Roles
from competition.data.tables import Table, any_text, parse_cell, text, whole
from competition.data.validation import tidy
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError


def build(roles: Roles, y: Sequence[Any] | None = None) -> tuple[list[Passage], int]:
    """The passages, and how many blank passage cells were filled from the row above.

    `y` replaces the table's labels.
    """
    table = _without_empty_rows(roles.table, roles) if roles.table.is_sheet else roles.table
    table, filled = _fill_down(table, roles) if roles.fill_down else (table, 0)
    may_be_blank = roles.layout and roles["passage"]  # as in HellaSwag
    if len(roles["question"]) == 1 and not may_be_blank:
        _refuse_blanks(table, roles["question"][0], table.columns[roles["question"][0]])
    table, choices = shapes.read(table, roles)
    for row, answers in enumerate(choices):
        if (count := len(answers.texts) - answers.texts.count(None)) < 2:
            raise UserError(f"{table.place(row)} has {count} answers; give it at least two")

    try:
        rights = labels.read(table, roles, choices)
    except UserError:
        if y is None:
            raise
        rights = {}  # with y, the table's labels serve only to show how the data set counts
    first_label = labels.first_label(table, roles, choices, rights)
    if y is not None:
        rights = labels.from_y(table, y, choices)

    if id_column := roles.first("question_id"):
        _refuse_blanks(table, id_column, [name or None for name in table.texts(id_column)])
    texts = _joined(table, roles["question"])
    ids, kinds, scenarios, groups, folds = (
        table.texts(roles.first(role))
        for role in ("question_id", "type", "scenario", "group", "fold")
    )
    others = [[(name, any_text(cell)) for cell in table.columns[name]] for name in roles.others]

    def question(number: int, row: int) -> Question:
        answers, blanks = _answers(choices[row], rights.get(row))
        return Question(
            ids[row] or str(number),
            texts[row],
            answers,
            kinds[row],
            row,
            blanks,
            first_label,
            group=whole(groups[row]) if groups[row] else None,
            fold=whole(folds[row]) if folds[row] else None,
            columns=tuple(column[row] for column in others),
        )

    passages = [
        Passage(name, story, tuple(map(question, range(len(rows)), rows)), scenarios[rows[0]])
        for name, story, rows in _group_by_passage(table, roles)
    ]
    return passages, filled


def _answers(choices: Choices, right: int | None) -> tuple[tuple[Answer, ...], tuple[int, ...]]:
    """A row's answers, and the blank positions before its last answer."""
    answers, blanks = [], []
    for position, (name, answer) in enumerate(zip(choices.ids, choices.texts)):
        if answer is None:
            blanks.append(position)
        else:
            answers.append(Answer(name, answer, None if right is None else position == right))
    while blanks and blanks[-1] == len(answers) + len(blanks) - 1:
        blanks.pop()
    return tuple(answers), tuple(blanks)


def _without_empty_rows(table: Table, roles: Roles) -> Table:
    """A template numbers its rows in advance, so a row may have a number and nothing else."""
    content = [*roles["question"], *roles["passage"], *roles["answers"], *roles["distractors"]]
    columns = [table.columns[column] for column in content]
    rows = [row for row, cells in enumerate(zip(*columns)) if any(cells)]
    return table.select(rows) if 0 < len(rows) < len(table) else table


def _fill_down(table: Table, roles: Roles) -> tuple[Table, int]:
    """A merged cell is saved in its first row only. Give the rows below it the same passage."""
    id_column = roles.first("passage_id")
    ids = table.texts(id_column)
    passages = {column: table.texts(column) for column in roles["passage"]}
    filled = 0
    for row in range(1, len(table)) if passages else ():
        if not ids[row] and not any(cells[row] for cells in passages.values()):
            for cells in ids, *passages.values():
                cells[row] = cells[row - 1]
            if any(cells[row] for cells in passages.values()):
                filled += 1
    for column, cells in passages.items():
        table = table.with_column(column, cells)
    return table.with_column(id_column, ids) if id_column else table, filled


def _refuse_blanks(table: Table, column: str, cells: Sequence[object]) -> None:
    if None in cells:
        place = table.place(cells.index(None))
        name = f"column {column}" if column.isdecimal() else f"the {column}"
        raise UserError(f"{place}: {name} is blank; fill it in or delete the row")


def _joined(table: Table, columns: Sequence[str]) -> list[str]:
    """For each row, the text of these columns, separated by spaces."""
    if len(columns) <= 1:
        return table.texts(columns[0] if columns else None)
    return [" ".join(filter(None, cells)) for cells in zip(*map(table.texts, columns))]


def _passage_text(cell: str) -> str:
    """The turns of a dialogue are a list, which a CSV file holds in printed form."""
    turns = parse_cell(cell) if cell.startswith(("['", '["')) else None
    is_dialogue = isinstance(turns, list) and all(isinstance(turn, str) for turn in turns)
    return tidy(text(turns) if turns and is_dialogue else cell)


def _group_by_passage(table: Table, roles: Roles) -> list[tuple[str, str, list[int]]]:
    """The id, the text and the rows of each passage."""
    texts = list(map(functools.cache(_passage_text), _joined(table, roles["passage"])))
    if id_column := roles.first("passage_id"):
        ids = table.texts(id_column)
        _refuse_blanks(table, id_column, [name or None for name in ids])
    else:  # by text; a question that has none stands alone
        numbers: dict[str | int, int] = {}
        ids = [
            str(numbers.setdefault(story or row, len(numbers))) for row, story in enumerate(texts)
        ]
    rows_by_id: dict[str, list[int]] = {}
    for row, name in enumerate(ids):
        rows_by_id.setdefault(name, []).append(row)
    groups = []
    for name, rows in rows_by_id.items():
        first = next((row for row in rows if texts[row]), rows[0])
        if others := [row for row in rows if texts[row] not in ("", texts[first])]:
            raise UserError(
                f"{table.place(others[0])}: passage {name} has another text on "
                f"{table.place(first)}; give each passage an id of its own"
            )
        groups.append((name, texts[first], rows))
    return groups
