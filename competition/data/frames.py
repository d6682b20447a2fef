"""Passages to a pandas DataFrame, and back from one or from anything that stands for one."""

import os
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from competition.data import limits, readers, roles, tabular
from competition.data.table import Table
from features.records import Passage, Question, is_labelled, questions_of, rows_of
from features.runtime.errors import UserError

OWN = ["passage_id", "question_id", "passage", "question", "answers", "label"]


def to_frame(passages: Sequence[Passage]) -> pd.DataFrame:
    """A row for each question, in its file's order. `label` is there if it is known."""
    gathered = questions_of(passages)
    asked = [gathered[i] for i in np.argsort(rows_of(passages), kind="stable")]
    columns: dict[str, list[Any]] = {
        "passage_id": [passage.id for passage, _ in asked],
        "question_id": [question.id for _, question in asked],
        "passage": [passage.text for passage, _ in asked],
        "question": [question.text for _, question in asked],
        "answers": [_by_position(q, [answer.text for answer in q.answers]) for _, q in asked],
    }
    if is_labelled(passages):
        columns["label"] = [q.positions[q.right or 0] for _, q in asked]
    if any(a.id != str(p) for _, q in asked for a, p in zip(q.answers, q.positions)):
        columns["answer_ids"] = [_by_position(q, [a.id for a in q.answers]) for _, q in asked]
    optional: dict[str, list[Any]] = {
        "type": [question.kind for _, question in asked],
        "scenario": [passage.scenario for passage, _ in asked],
        "group": [question.group for _, question in asked],
        "fold": [question.fold for _, question in asked],
    }
    columns |= {name: cells for name, cells in optional.items() if any(cells)}
    others = [dict(question.columns) for _, question in asked]
    for name in others[0]:
        columns.setdefault(name, [other.get(name, "") for other in others])
    return pd.DataFrame(columns)


def _by_position(question: Question, values: list[str]) -> list[str | None]:
    """A value for each answer, with None at the blank positions."""
    value_at = dict(zip(question.positions, values))
    return [value_at.get(position) for position in range(max(value_at) + 1)]


def from_any(
    source: Any, y: Any = None, columns: roles.Given | None = None, labelled: bool = False
) -> tuple[list[Passage], np.ndarray]:
    """The passages of a DataFrame, a path or a list of dicts, and each question's row in it.

    `y` replaces the source's labels. Numbers in it are positions from 0.
    """
    given = dict(columns or {})
    if isinstance(source, str | os.PathLike):
        passages = readers.read(os.fspath(source), labelled and y is None, given)
        if y is None:
            return passages, np.array(rows_of(passages))
        source, given = to_frame(passages), {}
    with readers.reading("the data"):
        table = _table(source)
        if y is not None:
            table, given = _relabelled(table, y, given)
        elif {"answers", "label"} <= table.columns.keys() and not given.keys() & roles.LABELS:
            given[_label_role(table.columns["label"])] = "label"
        name = "" if table.columns.keys() <= {*OWN, "y"} else "The data"
        passages = readers.from_table(_without_clashing_ids(table), labelled, given, name)
    return passages, np.array(rows_of(passages))


def _table(source: Any) -> Table:
    if isinstance(source, list | tuple):
        return tabular.from_records(enumerate(source), "row")
    if not isinstance(source, pd.DataFrame):
        raise UserError(
            f"it is a {type(source).__name__}; pass a DataFrame, a path or a list of dicts"
        )
    limits.at_most(limits.QUESTIONS, len(source), "questions", "split it")
    if source.columns.has_duplicates:
        twice = source.columns[source.columns.duplicated()][0]
        raise UserError(f"two columns are called {twice}; rename one")
    if source.index.name and source.index.name not in source:  # as from index_col="id"
        source = source.reset_index()
    columns = {str(name): _cells(column) for name, column in source.items()}
    return Table(columns, range(len(source)), "row", is_sheet=True)


def _cells(column: pd.Series) -> Sequence[Any]:
    return [None if blank else _plain(cell) for cell, blank in zip(column, column.isna())]


def _plain(cell: Any) -> Any:
    """Lists for arrays, which is how pandas holds the lists of a Parquet file."""
    if isinstance(cell, dict):
        return {name: _plain(value) for name, value in cell.items()}
    return cell.tolist() if isinstance(cell, np.ndarray) else cell


def _relabelled(table: Table, y: Any, given: roles.Given) -> tuple[Table, dict[str, str]]:
    labels = _cells(pd.Series(y))
    if len(labels) != len(table):
        raise UserError(f"y has {len(labels):,} labels for {len(table):,} rows; give each row one")
    others = {role: name for role, name in given.items() if role not in roles.LABELS}
    return replace(table, columns={**table.columns, "y": labels}), {
        **others,
        _label_role(labels): "y",
    }


def _label_role(labels: Sequence[Any]) -> str:
    """In Python a number is a position, even in a slice whose labels are all 1."""
    return "label" if any(isinstance(label, str) for label in labels) else "label_from_0"


def _without_clashing_ids(table: Table) -> Table:
    """Frames that were concatenated or resampled repeat their ids, which then mean nothing."""
    if not {"passage_id", "question_id", "passage"} <= table.columns.keys():
        return table
    passages, questions, texts = map(table.texts, ("passage_id", "question_id", "passage"))
    stories = {(name, text) for name, text in zip(passages, texts) if text}
    if len(set(zip(passages, questions))) == len(table) and len(dict(stories)) == len(stories):
        return table
    kept = table.columns.keys() - {"passage_id", "question_id"}
    return replace(table, columns={n: cells for n, cells in table.columns.items() if n in kept})
