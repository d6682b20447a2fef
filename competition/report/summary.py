"""A run's scores and times: the content of metrics.json."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import zip_longest
from statistics import fmean
from typing import Any

import numpy as np

from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from features.records import is_labelled

Metrics = dict[str, Any]


def measure(run: Run, seconds: float) -> Metrics:
    """Score every system, and their ensemble, on each labelled split. docs/runs.md has the keys."""
    systems: dict[str, dict[str, Any]] = {label: {"weight": w} for label, w in run.weights.items()}
    settings = {member: member.settings for member in run.fitted}
    for member, fits in run.fitted.items():
        same_model = [settings[other] for other in run.fitted if other.name == member.name]
        systems[member.label] |= {
            "differs": spelled(differing(settings[member], same_model)),
            "seconds": sum(fit.seconds for fit in fits),
            "losses": mean_curve([fit.weights.get("losses", []) for fit in fits]),
        }
    systems["ensemble"] = {"seconds": seconds}
    metrics: Metrics = {
        "scored": [],
        "systems": systems,
        "left_out": list(run.left_out),
        "passages": {split: len(held.passages) for split, held in run.predictions.items()},
        "seen": dict(run.settings.get("seen") or {}),
    }
    for split, predictions in run.predictions.items():
        if not is_labelled(predictions.passages):
            continue
        metrics["scored"].append(split)
        index = QuestionIndex(predictions.passages)
        by_label = {**predictions.by_system, "ensemble": predictions.ensemble}
        for label, probabilities in by_label.items():
            systems[label][split] = {
                **asdict(index.score(index.is_correct(probabilities))),
                "log_loss": index.log_loss(probabilities),
                "ties": index.ties(probabilities),
            }
        if predictions.folds is not None:
            metrics["folds"] = _by_fold(run, predictions, index, predictions.folds[index.offsets])
    return metrics


def mean_curve(curves: Iterable[Iterable[float]]) -> list[float]:
    """The mean loss in each epoch, over the curves that are long enough to have that epoch."""
    return [fmean(loss for loss in epoch if loss is not None) for epoch in zip_longest(*curves)]


def differing(settings: Mapping[str, Any], others: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The settings to which one of the others gives another value."""
    return {
        name: value
        for name, value in settings.items()
        if value is not None and any(other.get(name, value) != value for other in others)
    }


def spelled(settings: Mapping[str, Any]) -> str:
    """The settings as text, such as "dropout=0.25 epochs=3"."""
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in settings.items()
    )


def _by_fold(
    run: Run, predictions: Predictions, index: QuestionIndex, folds: np.ndarray
) -> Metrics:
    """The accuracy of each model, outside system and the ensemble, by fold and overall.

    `folds` is [questions]. A fold that has no questions gets None.
    """
    models, weights = {member.label: member.name for member in run.fitted}, run.weights
    labels_by_row: dict[str, list[str]] = {}
    for label in predictions.by_system:
        labels_by_row.setdefault(models.get(label, label), []).append(label)

    rows = {}
    for name, labels in labels_by_row.items():
        stacked = [predictions.by_system[label] for label in labels]
        shares = [weights[label] for label in labels]
        rows[name] = np.average(stacked, axis=0, weights=shares if any(shares) else None)
    rows["ensemble"] = predictions.ensemble

    table = {}
    for name, probabilities in rows.items():
        is_correct = index.is_correct(probabilities)
        counts = zip(np.bincount(folds, is_correct), np.bincount(folds))
        table[name] = {
            "folds": [float(right / total) if total else None for right, total in counts],
            "oof": float(is_correct.mean()),
        }
    return table
