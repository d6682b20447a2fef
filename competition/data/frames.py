"""Convert between passages and Python's tables: DataFrames of any library, and dicts."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from competition.data import layouts, limits, readers, roles, tables
from competition.data.tables import Table
from features.records import Passage, Question, first_label, is_labelled, questions_of, rows_of
from features.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas

ACCEPTED = "a DataFrame, a Hugging Face Dataset, a path or a list of dicts"
PLAIN_TYPES = (str, int, bool, type(None))


def to_frame(passages: Sequence[Passage]) -> "pandas.DataFrame":
    """A row for each question, in its file's order. It reads back as the same passages.

    `label` and the columns after it are there only if the passages have them.
    """
    import pandas  # takes half a second, which a single question should not wait for

    by_passage = questions_of(passages)
    asked = [by_passage[i] for i in np.argsort(rows_of(passages), kind="stable")]
    questions = [question for _, question in asked]
    columns: dict[str, list[Any]] = {
        "passage_id": [passage.id for passage, _ in asked],
        "question_id": [question.id for question in questions],
        "passage": [passage.text for passage, _ in asked],
        "question": [question.text for question in questions],
        "answers": [_by_position(q, [answer.text for answer in q.answers]) for q in questions],
    }
    if is_labelled(passages):
        columns["label"] = [question.positions[question.right or 0] for question in questions]
    if any(map(_needs_answer_ids, questions)):
        columns["answer_ids"] = [_by_position(q, [a.id for a in q.answers]) for q in questions]
    optional: dict[str, list[Any]] = {
        "type": [question.kind for question in questions],
        "scenario": [passage.scenario for passage, _ in asked],
        "group": [question.group for question in questions],
        "fold": [question.fold for question in questions],
    }
    columns |= {name: cells for name, cells in optional.items() if any(cells)}
    others = [dict(question.columns) for question in questions]
    for name in others[0]:
        columns.setdefault(name, [other.get(name, "") for other in others])
    frame = pandas.DataFrame(columns)
    frame.attrs["first_label"] = first_label(passages)  # pandas keeps attrs in slices and copies
    return frame


def _by_position(question: Question, values: list[str]) -> list[str | None]:
    """A value for each answer, with None at the blank positions."""
    value_at = dict(zip(question.positions, values))
    return [value_at.get(position) for position in range(max(value_at) + 1)]


def _needs_answer_ids(question: Question) -> bool:
    """Without an id, an answer is known by its position, and an empty one is a blank."""
    answers = zip(question.positions, question.answers)
    return any(answer.id != str(position) or not answer.text for position, answer in answers)


def from_any(
    source: Any, y: Any = None, columns: Mapping[str, Any] | None = None, labelled: bool = False
) -> list[Passage]:
    """The passages of a path or of any table in memory. `y` replaces the source's labels."""
    if isinstance(source, str | os.PathLike):
        passages = readers.read(os.fspath(source), labelled and y is None, columns, in_python=True)
        if y is None:
            return passages
        source, columns = to_frame(passages), None
    with readers.reading("the data"):
        table = replace(_table(source), is_frame=True)
        is_usual = table.columns.keys() <= {*layouts.OUR_FRAME.signature.split(), "label"}
        name = "" if is_usual or layouts.OUR_FRAME.matches(table.columns) else "The data"
        labels = None if y is None else plain_cells(y)
        given = roles.as_given(columns)
        return readers.from_table(table, labelled, given, name, in_python=True, y=labels)


def _table(source: Any) -> Table:
    pandas = sys.modules.get("pandas")  # if it was never imported, this is none of its frames
    if pandas and isinstance(source, pandas.DataFrame):
        return _from_pandas(source)
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "dtype"):  # but no Series
        import pyarrow

        arrow_table = pyarrow.RecordBatchReader.from_stream(source).read_all()
        table = tables.from_arrow(arrow_table, first_number=0)
        return replace(table, columns={n: plain_cells(c) for n, c in table.columns.items()})
    kind = type(source).__name__
    if isinstance(source, Mapping):
        lengths = {len(cells) if isinstance(cells, list) else None for cells in source.values()}
        if len(lengths) != 1 or None in lengths:
            example = f", such as its [{next(iter(source))!r}]" if kind.endswith("Dict") else ""
            raise UserError(f"it is a {kind}; pass {ACCEPTED}{example}")
        source = [dict(zip(source, row)) for row in zip(*source.values())]
    if hasattr(source, "collect"):
        raise UserError(f"it is a {kind}; call its collect() first")
    if not isinstance(source, Iterable) or getattr(source, "ndim", 1) != 1:
        raise UserError(f"it is a {kind}; pass {ACCEPTED}")
    return tables.from_records(enumerate(map(plain, source)), "row")


def _from_pandas(frame: "pandas.DataFrame") -> Table:
    limits.at_most(limits.QUESTIONS, len(frame), "questions", "split it")
    tables.refuse_repeated_names([str(name) for name in frame.columns])
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    columns: dict[str, Sequence[Any]] = {
        str(name): plain_cells(frame.index.get_level_values(name)) for name in levels
    }
    columns |= {str(name): plain_cells(column) for name, column in frame.items()}
    return Table(columns, range(len(frame)), "row", first_label=frame.attrs.get("first_label"))


def plain_cells(cells: Any) -> list[Any]:
    """A column of any library as a list of plain cells."""
    values = cells.tolist() if hasattr(cells, "tolist") else cells
    return [cell if type(cell) in PLAIN_TYPES else plain(cell) for cell in values]


def plain(cell: Any) -> Any:
    """A cell in Python's own types: lists for arrays, and None for every kind of missing value."""
    if hasattr(cell, "as_py"):  # Arrow
        cell = cell.as_py()
    elif hasattr(cell, "tolist"):  # NumPy, pandas and the tensor libraries
        cell = cell.tolist()
    if isinstance(cell, Mapping):
        return dict(zip(cell, plain_cells(cell.values())))
    if isinstance(cell, list | tuple):
        return plain_cells(cell)
    is_missing = type(cell).__name__ in ("NAType", "NaTType") or cell != cell
    return None if is_missing else cell
