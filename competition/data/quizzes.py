"""From a table with a question to a row to passages."""

import functools
from collections.abc import Iterator, Sequence

from competition.data import choices, labels
from competition.data.roles import Roles
from competition.data.table import Table
from competition.data.table import text as text_of
from competition.data.validation import tidy
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError


def passages(table: Table, roles: Roles) -> Iterator[Passage]:
    column = {role: columns[0] for role, columns in roles.items() if columns}
    questions, kinds, scenarios, ids = (
        table.texts(column.get(role)) for role in ("question", "type", "scenario", "question_id")
    )
    for role in column.keys() & {"question", "question_id"}:
        _refuse_blanks(table, column[role], table.columns[column[role]])
    offered = choices.read(table, roles["answers"], column.get("answer_ids"))
    for row, offer in enumerate(offered):
        if (count := len(offer.texts) - offer.texts.count(None)) < 2:
            raise UserError(f"{table.place(row)} has {count} answers; give it at least two")
    rights = labels.read(table, roles, offered)
    first_label = labels.first_label(table, roles, offered, rights)
    groups, folds = table.texts(column.get("group")), table.texts(column.get("fold"))
    others = {
        name: [
            str(c) if isinstance(c, dict | list | bytes) else text_of(c)
            for c in table.columns[name]
        ]
        for name in roles["other"]
    }

    def question(number: int, row: int) -> Question:
        answers = _answers(offered[row], rights.get(row))
        texts = offered[row].texts
        last = max(position for position, text in enumerate(texts) if text is not None)
        return Question(
            ids[row] or str(number),
            questions[row],
            answers,
            kinds[row],
            row,
            blanks=tuple(position for position in range(last) if texts[position] is None),
            first_label=first_label,
            group=groups[row] or None,
            fold=folds[row] or None,
            columns=tuple((name, cells[row]) for name, cells in others.items()),
        )

    for name, text, rows in _gathered(table, column.get("passage"), column.get("passage_id")):
        asked = tuple(question(number, row) for number, row in enumerate(rows))
        yield Passage(name, text, asked, scenarios[rows[0]])


def _answers(offer: choices.Offer, right: int | None) -> tuple[Answer, ...]:
    return tuple(
        Answer(name, text, None if right is None else position == right)
        for position, (name, text) in enumerate(zip(offer.ids, offer.texts))
        if text is not None
    )


def _refuse_blanks(table: Table, column: str, cells: Sequence[object]) -> None:
    if None in cells:
        place = table.place(cells.index(None))
        raise UserError(f"{place}: the {column} is blank; fill it in or delete the row")


def _gathered(
    table: Table, text_column: str | None, id_column: str | None
) -> Iterator[tuple[str, str, list[int]]]:
    """The id, the text and the rows of each passage."""
    tidied = functools.cache(tidy)
    texts, ids = list(map(tidied, table.texts(text_column))), table.texts(id_column)
    if table.is_sheet and text_column:  # a merged cell is saved in its first row only
        for row in range(1, len(table)):
            if table.columns[text_column][row] is None and not ids[row]:
                texts[row], ids[row] = texts[row - 1], ids[row - 1]
    if id_column:
        _refuse_blanks(table, id_column, [name or None for name in ids])
    else:  # by text; a question that has none stands alone
        numbers: dict[str | int, int] = {}
        ids = [str(numbers.setdefault(text or row, len(numbers))) for row, text in enumerate(texts)]
    groups: dict[str, list[int]] = {}
    for row, name in enumerate(ids):
        groups.setdefault(name, []).append(row)
    for name, rows in groups.items():
        first = next((row for row in rows if texts[row]), rows[0])
        if others := [row for row in rows if texts[row] not in ("", texts[first])]:
            raise UserError(
                f"{table.place(others[0])}: passage {name} has another text on "
                f"{table.place(first)}; give each passage an id of its own"
            )
        yield name, texts[first], rows
