"""Words, edges and other hashable things as numbers."""

from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse


def number(forms: Iterable[Hashable]) -> np.ndarray:
    """A number for each form, from 0; equal forms share theirs."""
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(form, len(ids)) for form in forms])


def incidence(sets: Sequence[Collection[Hashable]]) -> sparse.csr_array:
    """[sets, members], 1 where a set has a member. Its product with itself counts overlaps."""
    ids: dict[Hashable, int] = {}
    columns = [ids.setdefault(member, len(ids)) for members in sets for member in members]
    rows = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, rows), shape=(len(sets), len(ids) + 1)
    )


def unit(rows: np.ndarray) -> np.ndarray:
    """Each row at length 1, or zero as it was."""
    return rows / (np.linalg.norm(rows, axis=-1, keepdims=True) + 1e-6)
