"""The run that weighted parts make together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from competition.experiments.parts import Part
from competition.run import Predictions, Run, Settings
from features.runtime import cache

PREPARATION = ("hide", "glove", "word2vec")  # settings that hold for all of a run's members


def join(parts: Sequence[Part], shares: np.ndarray, crossed: np.ndarray | None) -> Run:
    """`shares` is [parts]. Out of fold, `crossed` [parts, answers] takes its place if given."""
    weights = {part: share for part, share in zip(parts, shares.tolist()) if share}
    chosen = list(weights)
    outcomes = {
        split: _mixed(split, chosen, shares[shares > 0, None])
        for split in chosen[0].predictions
        if all(split in part.predictions for part in chosen)
    }
    if "oof" in outcomes:
        oof = outcomes["oof"] if crossed is None else _mixed("oof", parts, crossed)
        outcomes["oof"] = replace(oof, folds=folds(parts))
    settings = _settings(parts, weights) | {"fitted": crossed is not None}
    if _can_predict(chosen):
        return _of_members(settings, outcomes, weights)
    return _of_predictions(settings, outcomes, weights)


def folds(parts: Sequence[Part]) -> np.ndarray:
    """[answers], those of the first run. They keep a story and its copies together."""
    found = (part.predictions["oof"].folds for part in parts if "oof" in part.predictions)
    return next(own for own in found if own is not None)


def _mixed(split: str, parts: Sequence[Part], shares: np.ndarray) -> Predictions:
    """As yet without voters. `shares` is [parts, answers], or [parts, 1] if the same for all."""
    own = [part.predictions[split] for part in parts]
    groups = dict.fromkeys(g for o, share in zip(own, shares) if share.any() for g in o.ablations)
    ablations = {g: (shares * [o.ablations.get(g, o.ensemble) for o in own]).sum(0) for g in groups}
    ensemble = (shares * [outcome.ensemble for outcome in own]).sum(0)
    return Predictions(own[0].passages, {}, ensemble, ablations=ablations)


def _settings(parts: Sequence[Part], weights: Mapping[Part, float]) -> Settings:
    """The parts, and the settings that those with a weight have in common."""
    runs = [part.run.settings for part in weights if part.run]
    common = {k: v for own in runs for k, v in own.items() if all(r.get(k) == v for r in runs)}
    return common | {
        "command": "blend",
        "parts": {part.name: _digest(part) for part in parts},
        "weights": {part.name: weight for part, weight in weights.items()},
        "pretrain": next(filter(None, (run.get("pretrain") for run in runs)), None),
        "members": [],
        "blend": [],
    }


def _digest(part: Part) -> str:
    probabilities = [outcome.ensemble.tobytes().hex() for outcome in part.predictions.values()]
    return cache.digest(part.run and part.run.settings, probabilities)


def _can_predict(parts: Sequence[Part]) -> bool:
    """Whether all the voters are members, and new questions can be prepared for all at once."""
    runs = [part.run.settings for part in parts if part.run and part.run.manifest.members]
    return (
        len(runs) == len(parts)
        and not any(run.get("blend") for run in runs)
        and all(len({run.get(name) for run in runs}) == 1 for name in PREPARATION)
        and len({run.get("conceptnet") for run in runs} - {None}) <= 1
    )


def _of_members(
    settings: Settings, outcomes: Mapping[str, Predictions], weights: Mapping[Part, float]
) -> Run:
    """The parts' members vote, each with its share of its part's weight."""
    runs = {part: part.run for part in weights if part.run}
    fitted = {}
    votes: dict[str, dict[str, np.ndarray]] = {split: {} for split in outcomes}
    for part, run in runs.items():
        members = run.fitted()
        scale = weights[part] / sum(member.weight for member in members)
        for member, fits in members.items():
            joined = member.within(part.name, scale * member.weight)
            fitted[joined] = fits
            for split in outcomes:
                votes[split][joined.label] = part.predictions[split].by_system[member.label]
    return Run(
        settings | {"members": [member.describe() for member in fitted]},
        {split: replace(outcome, by_system=votes[split]) for split, outcome in outcomes.items()},
        fitted,
        {kind: path for run in runs.values() for kind, path in run.sources().items()},
    )


def _of_predictions(
    settings: Settings, outcomes: Mapping[str, Predictions], weights: Mapping[Part, float]
) -> Run:
    """Each part votes as a whole, and the blend cannot answer new questions."""
    labels = {part: f"{part.name}/" for part in weights}
    voted = {
        split: replace(
            outcome, by_system={labels[p]: p.predictions[split].ensemble for p in weights}
        )
        for split, outcome in outcomes.items()
    }
    return Run(settings, voted, {}, outside={labels[p]: weight for p, weight in weights.items()})
