"""scikit-learn's boosted trees as plain arrays, so that they load without pickle."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from models.contract import Weights

FIELDS = ("feature_idx", "num_threshold", "left", "right", "is_leaf", "value")


def export(boosting: HistGradientBoostingClassifier) -> Weights:
    trees = [predictor.nodes for (predictor,) in boosting._predictors]
    nodes = np.concatenate(trees)
    roots = np.cumsum([0, *map(len, trees[:-1])])
    return {"tree_roots": roots, **{f"tree_{field}": nodes[field] for field in FIELDS}}


def predict(weights: Weights, rows: np.ndarray) -> np.ndarray:
    """The trees' summed output for each row, without the constant."""
    feature, threshold, left, right, is_leaf, value = (weights[f"tree_{f}"] for f in FIELDS)
    total = np.zeros(len(rows))
    for root in weights["tree_roots"]:
        nodes = np.full(len(rows), root)
        while len(moving := np.flatnonzero(is_leaf[nodes] == 0)):
            at = nodes[moving]
            goes_left = rows[moving, feature[at]] <= threshold[at]
            nodes[moving] = root + np.where(goes_left, left[at], right[at])
        total += value[nodes]
    return total
