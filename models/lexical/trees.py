"""scikit-learn's boosted trees as plain arrays, so that they load without pickle."""

from typing import Any

import numpy as np

from models.contract import Weights

FIELDS = ("feature_idx", "num_threshold", "left", "right", "is_leaf", "value")
CELLS = 2**21  # nodes × rows at a time


def export(boosting: Any) -> Weights:
    trees = [predictor.nodes for (predictor,) in boosting._predictors]
    nodes = np.concatenate(trees)
    roots = np.cumsum([0, *map(len, trees[:-1])])
    return {"tree_roots": roots, **{f"tree_{field}": nodes[field] for field in FIELDS}}


class Forest:
    """Walks all the trees at once, a level at a time."""

    def __init__(self, weights: Weights) -> None:
        self.feature, self.threshold, left, right, is_leaf, value = (
            weights[f"tree_{field}"] for field in FIELDS
        )
        self.values = value * is_leaf
        nodes = weights["tree_roots"]
        offsets = np.repeat(nodes, np.diff([*nodes, len(value)]))
        self.levels = []  # forks, and their left and right children
        while len(forks := nodes[is_leaf[nodes] == 0]):
            children = offsets[forks] + left[forks], offsets[forks] + right[forks]
            self.levels.append((forks, *children))
            nodes = np.concatenate(children)

    def predict(self, rows: np.ndarray) -> np.ndarray:
        """The trees' summed output for each row, without the constant."""
        blocks = np.array_split(rows, 1 + len(rows) * len(self.values) // CELLS)
        return np.concatenate([self._predict(block.T.copy()) for block in blocks])

    def _predict(self, columns: np.ndarray) -> np.ndarray:
        reached = np.ones((len(self.values), columns.shape[1]), bool)  # [nodes, rows]
        for forks, lefts, rights in self.levels:
            goes_left = columns[self.feature[forks]] <= self.threshold[forks, None]
            reached[lefts], reached[rights] = (
                reached[forks] & goes_left,
                reached[forks] & ~goes_left,
            )
        return np.einsum("n,nr->r", self.values, reached)
