"""Features of answers. Each is named "group.feature", as in "coverage.question_stem"."""

import functools
from collections.abc import Mapping, Sequence

import numpy as np

from features.corpus import Corpus
from features.runtime.errors import UserError

Columns = dict[str, np.ndarray]  # [answers] each


def in_group(group: str, columns: Mapping[str, np.ndarray]) -> Columns:
    return {f"{group}.{name}": column for name, column in columns.items()}


def groups(names: Sequence[str]) -> dict[str, np.ndarray]:
    """For each group, [names]: whether each name is in it."""
    owners = np.array([name.partition(".")[0] for name in names])
    return {group: owners == group for group in dict.fromkeys(owners.tolist())}


def pack(columns: Columns) -> np.ndarray:
    """[answers], one record each: how an example holds its columns."""
    rows = np.array(list(columns.values()), np.float32).T
    return np.ascontiguousarray(rows).view(_record(tuple(columns)))[:, 0]


@functools.cache
def _record(names: tuple[str, ...]) -> np.dtype:
    return np.dtype([(name, np.float32) for name in names])


def unpack(corpus: Corpus, array: str) -> Columns:
    """The columns that the examples hold under that name, through the whole corpus."""
    records = [example.arrays[array] for example in corpus.examples]
    names = records[0].dtype.names or ()
    rows = np.concatenate([record.view(np.float32) for record in records]).reshape(-1, len(names))
    return dict(zip(names, rows.T))


def as_rows(columns: Columns, names: Sequence[str]) -> np.ndarray:
    """[answers, names]. The columns are picked by name, in the order that training had."""
    if missing := [name for name in names if name not in columns]:
        raise UserError(
            f"it was trained with the feature {missing[0]}, which it lacks now; train again"
        )
    return np.array([columns[name] for name in names]).T
