"""A run's scores and times: the content of metrics.json."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from features.records import is_labelled

Metrics = dict[str, Any]


def measure(run: Run, seconds: float) -> Metrics:
    systems: dict[str, dict[str, Any]] = {label: {"weight": w} for label, w in run.weights.items()}
    for member, fits in run.fitted.items():
        kin = [other.describe()["settings"] for other in run.fitted if other.name == member.name]
        systems[member.label] |= {
            "differs": spelled(differing(member.describe()["settings"], kin)),
            "seconds": sum(fit.seconds for fit in fits),
            "losses": np.mean([fit.weights.get("losses", []) for fit in fits], axis=0).tolist(),
        }
    systems["ensemble"] = {"seconds": seconds}
    metrics: Metrics = {"scored": [], "systems": systems, "left_out": list(run.left_out)}
    for split, outcome in run.predictions.items():
        if not is_labelled(outcome.passages):
            continue
        metrics["scored"].append(split)
        index = QuestionIndex(outcome.passages)
        for label, probabilities in {**outcome.by_system, "ensemble": outcome.ensemble}.items():
            systems[label][split] = {
                **asdict(index.score(index.is_correct(probabilities))),
                "log_loss": index.log_loss(probabilities),
                "ties": index.ties(probabilities),
            }
        if outcome.folds is not None:
            metrics["folds"] = _by_fold(run, outcome, index, outcome.folds[index.offsets])
    return metrics


def differing(own: Mapping[str, Any], others: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    """The settings to which one of the others gives another value."""
    return {
        name: value
        for name, value in own.items()
        if value is not None and any(other.get(name, value) != value for other in others)
    }


def spelled(settings: Mapping[str, Any]) -> str:
    return " ".join(
        f"{name}={value:.4g}" if isinstance(value, float) else f"{name}={value}"
        for name, value in settings.items()
    )


def _by_fold(run: Run, outcome: Predictions, index: QuestionIndex, folds: np.ndarray) -> Metrics:
    """For each model's members together, and for all: accuracy in each fold, then overall."""
    models = {}
    for name in dict.fromkeys(member.name for member in run.fitted):
        members = [member for member in run.fitted if member.name == name]
        votes = [outcome.by_system[member.label] for member in members]
        models[name] = np.average(votes, axis=0, weights=[member.weight for member in members])
    table = {}
    for name, probabilities in {**models, "ensemble": outcome.ensemble}.items():
        hits = index.is_correct(probabilities)
        table[name] = {
            "folds": (np.bincount(folds, hits) / np.bincount(folds)).tolist(),
            "oof": hits.mean(),
        }
    return table
