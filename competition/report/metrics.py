"""A run's scores and times: the content of metrics.json."""

from dataclasses import asdict
from typing import Any

import numpy as np

from competition.scoring.sheet import Sheet
from competition.stored.results import Outcome, Run
from competition.training.blending import blend
from features.records import is_labelled

Metrics = dict[str, Any]


def measure(run: Run, seconds: float) -> Metrics:
    systems: dict[str, dict[str, Any]] = {
        member.label: {
            "weight": member.weight,
            "seconds": sum(fit.seconds for fit in fits),
            "losses": np.mean([fit.weights.get("losses", []) for fit in fits], axis=0).tolist(),
        }
        for member, fits in run.fitted.items()
    }
    systems |= {
        label: {"weight": 1.0} for label in run.outcomes["test"].votes if label not in systems
    }
    systems["ensemble"] = {"seconds": seconds}
    metrics: Metrics = {"scored": [], "systems": systems}
    for split, outcome in run.outcomes.items():
        if not is_labelled(outcome.passages):
            continue
        metrics["scored"].append(split)
        sheet = Sheet(outcome.passages)
        for label, probabilities in {**outcome.votes, "ensemble": outcome.ensemble}.items():
            score = sheet.score(sheet.hits(probabilities))
            systems[label][split] = {**asdict(score), "ties": sheet.ties(probabilities)}
        if outcome.folds is not None:
            metrics["folds"] = _by_fold(run, outcome, sheet, outcome.folds[sheet.firsts])
    return metrics


def _by_fold(run: Run, outcome: Outcome, sheet: Sheet, folds: np.ndarray) -> Metrics:
    """For each model's members together, and for all: accuracy in each fold, then overall."""
    models = {
        name: blend({m: outcome.votes[m.label] for m in run.fitted if m.name == name})
        for name in dict.fromkeys(member.name for member in run.fitted)
    }
    table = {}
    for name, probabilities in {**models, "ensemble": outcome.ensemble}.items():
        hits = sheet.hits(probabilities)
        table[name] = {
            "folds": (np.bincount(folds, hits) / np.bincount(folds)).tolist(),
            "oof": hits.mean(),
        }
    return table
