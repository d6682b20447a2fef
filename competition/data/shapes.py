"""Bring every shape of table to one form: a row for each question, with its `Choices`."""

import functools
import hashlib
from collections.abc import Sequence

from competition.data import choices, limits
from competition.data.choices import Choices
from competition.data.roles import NAMES, ColumnsError, Roles
from competition.data.tables import Table, same
from competition.data.validation import tidy
from features.runtime.errors import UserError


def read(table: Table, roles: Roles) -> tuple[Table, list[Choices]]:
    """The table with one row for each question, and each row's answers."""
    if roles.fixed_answers:
        limits.answers(roles.fixed_answers, "fixed_answers")
        return table, [choices.by_position(roles.fixed_answers)] * len(table)
    if roles["distractors"]:
        return table, _with_distractors(table, roles)
    if roles.row_per_answer:
        return _gather_rows(table, roles)
    if len(roles["answers"]) == 1 and roles["answers"][0] in roles["question"]:
        return _split_questions(table, roles["answers"][0])
    return table, _from_columns_and_lists(table, roles["answers"], roles.first("answer_ids"))


def labels_are_in_choices(roles: Roles) -> bool:
    """Whether `read` uses up the label columns, and marks the right answers itself."""
    return bool(roles["distractors"]) or roles.row_per_answer


def _from_columns_and_lists(
    table: Table, columns: Sequence[str], id_column: str | None
) -> list[Choices]:
    """A table that gives its answers twice must agree with itself."""

    def holds_lists(column: str) -> bool:
        is_plural = any(same(column, name) for name in NAMES["answers"].split())
        return not choices.ending(column) and (is_plural or len(columns) == 1)

    lists = [column for column in columns if holds_lists(column)]
    singles = [column for column in columns if column not in lists]
    if singles:
        rows = choices.from_columns(table, singles)
    else:
        rows = choices.from_lists(table, lists.pop(0), id_column)
    for column in lists:
        for row, (first, second) in enumerate(zip(rows, choices.from_lists(table, column))):
            if first.present != second.present:
                problem = f"{table.place(row)}: {column} differs from the other answer columns"
                raise ColumnsError(problem, {"ignore": column})
    return rows


def _split_questions(table: Table, column: str) -> tuple[Table, list[Choices]]:
    """Each cell is a question followed by "(A) ... (B) ..."."""
    questions, rows = [], []
    for row, cell in enumerate(table.texts(column)):
        if not (parts := choices.split_inline(cell)):
            raise UserError(
                f"{table.place(row)}: {column} does not end in its answers; "
                "write them as (A) ... (B) ..., with each letter once"
            )
        questions.append(parts[0])
        rows.append(parts[1])
    return table.with_column(column, questions), rows


def _with_distractors(table: Table, roles: Roles) -> list[Choices]:
    """The label column has the right answer's text, and the distractors are the wrong answers.

    They are ordered by a hash of the question and the answer. So the order does not give the
    right answer away, and does not depend on the other rows or on the order of the columns.
    """
    if not roles.labels:
        raise UserError(
            f"it has wrong answers ({', '.join(roles['distractors'])}) but no right one; "
            "add a column called correct_answer"
        )
    right_column, columns = roles.labels[0][1], roles["distractors"]
    if len(columns) == 1 and choices.is_nested(table.columns[columns[0]][0]):
        wrong_answers = [row.present for row in choices.from_lists(table, columns[0])]
    else:
        wrong_answers = [list(filter(None, cells)) for cells in zip(*map(table.texts, columns))]
    questions = table.texts(roles.first("question"))
    rows = []
    for row, right in enumerate(table.texts(right_column)):
        if not right:
            raise UserError(f"{table.place(row)}: {right_column} is blank; fill it in")
        texts = list(limits.answers([right, *wrong_answers[row]], table.place(row)))
        texts.sort(key=lambda answer: _hash(questions[row], answer))
        position = texts.index(right)
        rows.append(choices.by_position(texts, [i == position for i in range(len(texts))]))
    return rows


def _hash(question: str, answer: str) -> bytes:
    """Of the letters and digits only, so that spacing and typography do not change the order."""
    letters = "".join(filter(str.isalnum, question + answer))
    return hashlib.sha256(letters.encode()).digest() + answer.encode(errors="replace")


def _gather_rows(table: Table, roles: Roles) -> tuple[Table, list[Choices]]:
    """A row for each answer. Rows with the same passage, question and ids are one question."""
    key_columns = [*roles["passage_id"], *roles["passage"], *roles["question"]]
    id_column = roles.first("answer_ids") or table.find("answer_id")
    if question_id := roles.first("question_id"):
        if len(set(table.texts(question_id))) < len(table):
            key_columns.append(question_id)
        else:  # every row has its own, so they are the answers' ids
            id_column = id_column or question_id
            roles.columns["question_id"] = []
    if id_column:
        roles.columns["answer_ids"] = [id_column]
    keys = [map(functools.cache(tidy), table.texts(column)) for column in key_columns]
    rows_by_question: dict[tuple[str, ...], list[int]] = {}
    for row, question in enumerate(zip(*keys)):
        rows_by_question.setdefault(question, []).append(row)

    texts, ids = table.texts(roles["answers"][0]), table.texts(id_column)
    flags = table.texts(roles.labels[0][1]) if roles.labels else None
    gathered = []
    for rows in rows_by_question.values():
        if len(limits.answers(rows, table.place(rows[0]))) < 2:
            raise UserError(
                f"{table.place(rows[0])}: no other row has its passage and question; with a row "
                "for each answer, repeat them exactly on each of the question's rows"
            )
        answers = choices.by_position(
            [texts[row] or None for row in rows], flags and [flags[row] for row in rows]
        )
        gathered.append(answers._replace(ids=[ids[row] for row in rows]) if id_column else answers)
    questions = table.select([rows[0] for rows in rows_by_question.values()])
    # A column that varies among a question's rows describes answers, and may give one away.
    for column in roles.others:
        cells = table.columns[column]
        if any(cells[row] != cells[rows[0]] for rows in rows_by_question.values() for row in rows):
            roles.per_answer.append(column)
    return questions, gathered
