"""Where an ensemble does well and badly on one split."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from competition.run import Predictions
from competition.scoring.metrics import Difference, QuestionIndex

CALIBRATION_BINS = 10
FEW = 10  # questions; a smaller group's accuracy says next to nothing
CROWD = 12  # members; more are shown model by model
Z = 1.96  # standard errors in half of a 95% interval


class Group(NamedTuple):
    name: str
    size: int
    accuracy: float
    low: float
    high: float


class Calibration(NamedTuple):
    points: list[tuple[float, float]]  # each bin's confidence and accuracy
    error: float  # the gap between the two, averaged over questions


class Importance(NamedTuple):
    """What the ensemble loses when a feature group is muted."""

    name: str
    accuracy: Difference
    log_loss: Difference


def breakdown(index: QuestionIndex, hits: np.ndarray, names: Sequence[str]) -> list[Group]:
    """The groups that are most surely weak come first, and those of `FEW` questions last."""
    distinct, groups = np.unique(np.array(names, object), return_inverse=True)
    sizes = np.bincount(groups)
    accuracies = np.bincount(groups, hits) / sizes
    lows, highs = _wilson(accuracies, sizes / _design_effects(index, hits, groups))
    found = map(Group, distinct, sizes, accuracies, lows, highs)
    return sorted(found, key=lambda group: (group.size < FEW, group.high))


def _wilson(shares: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Unlike a bootstrap's, this interval stays wide for four right answers out of four."""
    centre = shares + Z**2 / (2 * sizes)
    margin = Z * np.sqrt(shares * (1 - shares) / sizes + (Z / (2 * sizes)) ** 2)
    scale = 1 + Z**2 / sizes
    return np.clip((centre - margin) / scale, 0, 1), np.clip((centre + margin) / scale, 0, 1)


def _design_effects(index: QuestionIndex, hits: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """[groups], how many of its questions are worth one independent one, as they share passages."""
    errors, counts = hits - hits.mean(), np.bincount(index.passages)
    products = (np.bincount(index.passages, errors) ** 2).sum() - (errors**2).sum()
    if_alike = (counts * (counts - 1)).sum() * errors.var()
    correlation = np.clip(products / if_alike, 0, 1) if if_alike else 0
    _, cells = np.unique(groups * len(counts) + index.passages, return_inverse=True)
    companions = np.bincount(cells)[cells] - 1  # [questions], others of its passage and group
    return 1 + correlation * np.bincount(groups, companions) / np.bincount(groups)


def calibration(index: QuestionIndex, probabilities: np.ndarray) -> Calibration:
    confidence = probabilities[index.choices(probabilities)]
    tenths = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    _, bins, sizes = np.unique(tenths, return_inverse=True, return_counts=True)
    claimed = np.bincount(bins, confidence) / sizes
    achieved = np.bincount(bins, index.is_correct(probabilities)) / sizes
    error = np.average(abs(claimed - achieved), weights=sizes)
    return Calibration(list(zip(claimed, achieved)), float(error))


def growth(index: QuestionIndex, outcome: Predictions, weights: Mapping[str, float]) -> list[float]:
    """The accuracy of the first member, of the first two, and so on, of those with a say."""
    voters = [label for label in outcome.by_system if weights[label]]
    shares = np.array([weights[label] for label in voters])[:, None]
    votes = np.array([outcome.by_system[label] for label in voters])  # [members, answers]
    return [
        index.is_correct(blend).mean() for blend in (votes * shares).cumsum(0) / shares.cumsum(0)
    ]


def importance(index: QuestionIndex, outcome: Predictions) -> list[Importance]:
    """The most missed group first, by log loss, which is far steadier than accuracy."""
    hits, losses = index.is_correct(outcome.ensemble), index.losses(outcome.ensemble)
    found = (
        Importance(
            name,
            index.difference(hits - index.is_correct(muted)),
            index.difference(index.losses(muted) - losses),
        )
        for name, muted in outcome.ablations.items()
    )
    return sorted(found, key=lambda group: -group.log_loss.gain)


def model_of(label: str) -> str:
    return label.rpartition("/")[0] or label


def agreement(choices: Mapping[str, np.ndarray]) -> dict[str, list[float | None]]:
    """How often two different members choose alike; in a crowd, the mean for two models."""
    stacked = np.array(list(choices.values()))  # [members, questions]
    itself = np.eye(len(stacked), dtype=bool)
    alike = np.ma.array([(stacked == own).mean(1) for own in stacked], mask=itself)
    names = np.array([model_of(label) if len(choices) > CROWD else label for label in choices])
    rows = {str(name): names == name for name in names}
    blocks = {name: [alike[np.ix_(a, b)] for b in rows.values()] for name, a in rows.items()}
    return {name: [b.mean() if b.count() else None for b in row] for name, row in blocks.items()}
