"""One run out of several, each with a weight."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from competition.comparison import selection
from competition.comparison.systems import OUTSIDE_FILES, load_systems, on_shared_passages
from competition.data.folds import AUTO, assign_folds
from competition.report import publish
from competition.report.summary import Metrics
from competition.run import Predictions, Run, Settings, first_label_for
from competition.scoring import sample_submission as samples
from competition.scoring.metrics import QuestionIndex
from competition.storage import run_folder
from competition.storage.loading import load_run
from competition.storage.manifest import NAME
from features.runtime import cache
from features.runtime.errors import UserError

# Members can predict together only if their runs agree on these settings.
INPUT_SETTINGS = ("hide", "glove", "word2vec")


class Blend(NamedTuple):
    folder: Path
    weights: dict[str, float]  # by the name of each folder that went in; they sum to 1
    metrics: Metrics


def blend(
    folders: Sequence[str | Path],
    weights: Sequence[float] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    sample_submission: str | Path | None = None,
    show_test: bool = False,
) -> Blend:
    """Store a weighted mean of runs, and of folders with oof.csv and probabilities.csv, as a run.

    Without `weights` they are fitted on out-of-fold predictions, and each fold is scored with
    weights that were fitted on the others.
    """
    paths = [Path(folder) for folder in folders]
    parts = dict(zip(_short_names(paths), load_systems(paths).values()))
    _check_same_test(list(parts.values()))
    if weights is None:
        shares, cross_fitted = _fit_weights(list(parts.values()))
    else:
        shares, cross_fitted = _normalised(weights, len(parts)), None
    weight_of = dict(zip(parts, shares.tolist()))

    run = _combine(parts, {name: w for name, w in weight_of.items() if w}, cross_fitted)
    kept_samples = (part.sample_submission for part in parts.values())
    sample = sample_submission or next(filter(None, kept_samples), None)
    template = None
    if sample and (test := run.predictions.get("test")):
        first_label = first_label_for(test.passages, run.first_label, run.lowest_answer_id)
        template = samples.read(sample, test.passages, first_label)

    inputs = [path / name for path in paths for name in (NAME, *OUTSIDE_FILES.values())]
    with run_folder.claim(out, run.settings, overwrite, [*inputs, sample_submission]) as folder:
        metrics = publish.save(folder, run, run.training_seconds, template, show_test)
    return Blend(folder, weight_of, metrics)


def _short_names(folders: Sequence[Path]) -> list[str]:
    """The shortest ends of their paths that tell the folders apart."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise UserError("a folder is named twice; name each once")
    paths = [Path(os.path.abspath(folder)).parts for folder in folders]
    length = 1
    while len({path[-length:] for path in paths}) < len(paths):
        length += 1
    return ["/".join(path[-length:]) for path in paths]


def _check_same_test(parts: Sequence[Run]) -> None:
    with_test = [part for part in parts if "test" in part.predictions]
    for part in with_test[1:]:
        tests = [with_test[0].predictions["test"], part.predictions["test"]]
        paired = on_shared_passages(tests, with_labels=False)
        if not paired or any(len(test.passages) > len(paired[0].passages) for test in tests):
            raise UserError(
                f"{part.folder} and {with_test[0].folder} answer different test questions; drop one"
            )


def _fit_weights(parts: Sequence[Run]) -> tuple[np.ndarray, Predictions]:
    """The weights [parts], and the blend's out-of-fold predictions under cross-fitted weights."""
    advice = "drop it, or give --weights"
    for part in parts:
        if "oof" not in part.predictions:
            raise UserError(f"{part.folder} has no out-of-fold predictions to fit on; {advice}")
    paired = on_shared_passages([part.predictions["oof"] for part in parts])
    if not paired:
        names = f"{parts[0].folder} and {parts[-1].folder}" if len(parts) == 2 else "these runs"
        raise UserError(f"{names} were trained on different data; {advice}")

    index = QuestionIndex(paired[0].passages)
    probabilities = np.array([predictions.ensemble for predictions in paired])
    folds = next((p.folds for p in paired if p.folds is not None), None)
    if folds is None:
        folds = assign_folds(paired[0].passages, AUTO)[index.questions]
    by_answer = selection.cross_fit(index, probabilities, folds)
    used = np.flatnonzero(by_answer.any(1))
    cross_fitted = Predictions.blended([paired[part] for part in used], by_answer[used])
    weights = selection.fit(index, probabilities, np.ones(len(index.asked), bool))
    return weights, replace(cross_fitted, folds=folds)


def _normalised(weights: Sequence[float], count: int) -> np.ndarray:
    shares = np.array(weights, float)
    if len(shares) != count:
        raise UserError(f"--weights has {len(shares)} numbers for {count} runs; give one for each")
    if shares.min() < 0 or not 0 < shares.sum() < np.inf:
        raise UserError("--weights must be finite, none negative and not all 0")
    return shares / shares.sum()


def _combine(
    parts: Mapping[str, Run], weights: Mapping[str, float], cross_fitted: Predictions | None
) -> Run:
    """The blend of the parts that have a weight, on the splits that all of those answered."""
    keep_members = _can_predict_together([parts[name] for name in weights if parts[name].fitted])
    runs = [_as_part(parts[name], name, weight, keep_members) for name, weight in weights.items()]

    predictions = {}
    for split in runs[0].predictions:
        if all(split in run.predictions for run in runs):
            scored = [cross_fitted] if cross_fitted and split == "oof" else []
            answered = [*scored, *(run.predictions[split] for run in runs)]
            if paired := on_shared_passages(answered, with_labels=split != "test"):
                mean = Predictions.blended(paired[len(scored) :], list(weights.values()))
                predictions[split] = (
                    replace(paired[0], by_system=mean.by_system) if scored else mean
                )

    fitted = {member: fits for run in runs for member, fits in run.fitted.items()}
    left_out = {p.id: p for part in parts.values() for p in part.leaks.get("train", ())}
    for passage in predictions["oof"].passages if "oof" in predictions else ():
        left_out.pop(passage.id, None)
    settings = _settings(parts, weights) | {
        "fitted": cross_fitted is not None,
        "members": [member.describe() for member in fitted],
    }
    numbered = next((part for part in parts.values() if part.first_label is not None), runs[0])
    return Run(
        settings,
        predictions,
        fitted,
        sources={layer: path for run in runs for layer, path in run.sources.items()},
        outside={label: weight for run in runs for label, weight in run.outside.items()},
        leaks={"train": list(left_out.values())} if left_out else {},
        trained_on=frozenset().union(*(run.trained_on for run in runs)),
        classes=max((run.classes for run in runs), key=len),
        first_label=numbered.first_label,
        lowest_answer_id=numbered.lowest_answer_id,
    )


def _can_predict_together(runs: Sequence[Run]) -> bool:
    """Whether one set of features can serve the members of all these runs."""
    conceptnets = {run.settings.get("conceptnet") for run in runs} - {None}
    return len(conceptnets) <= 1 and all(
        len({run.settings.get(name) for run in runs}) == 1 for name in INPUT_SETTINGS
    )


def _as_part(run: Run, name: str, weight: float, keep_members: bool) -> Run:
    """The run with `name` in its systems' labels, and with weights that sum to `weight`.

    A run whose members cannot be kept counts as a single outside system.
    """
    if not (keep_members and run.fitted and run.folder):
        label = f"{name}/"
        as_one = {s: replace(p, by_system={label: p.ensemble}) for s, p in run.predictions.items()}
        return replace(run, predictions=as_one, fitted={}, outside={label: weight})

    whole = load_run(run.folder)
    scale = weight / sum(whole.weights.values())
    fitted = {
        replace(m, origin=f"{name}:{m.origin}" if m.origin else name, weight=scale * m.weight): fits
        for m, fits in whole.fitted.items()
    }
    predictions = {
        split: replace(p, by_system={f"{name}:{label}": v for label, v in p.by_system.items()})
        for split, p in run.predictions.items()
    }
    outside = {f"{name}:{label}": scale * share for label, share in whole.outside.items()}
    return replace(whole, predictions=predictions, fitted=fitted, outside=outside)


def _settings(parts: Mapping[str, Run], weights: Mapping[str, float]) -> Settings:
    """The parts, and the settings that our runs among those with a weight have in common."""
    ours = [
        parts[name].settings for name in weights if parts[name].settings["command"] != "outside"
    ]
    common = {k: v for one in ours for k, v in one.items() if all(s.get(k) == v for s in ours)}
    seen = {split: count for one in ours for split, count in one.get("seen", {}).items()}
    return common | {
        "command": "blend",
        "parts": {name: _digest(part) for name, part in parts.items()},
        "weights": dict(weights),
        "pretrain": next(filter(None, (one.get("pretrain") for one in ours)), None),
        "blend": [],
        **({"seen": seen} if seen else {}),
    }


def _digest(run: Run) -> str:
    probabilities = [p.ensemble.tobytes().hex() for p in run.predictions.values()]
    return cache.digest(run.settings, probabilities)
