"""The paired difference between two runs."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from competition.comparison.systems import load_systems, on_shared_passages
from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from features.records import is_labelled
from features.runtime.errors import UserError


@dataclass(frozen=True)
class Comparison:
    """How much more accurate the second run is. Accuracies and gains are shares, from 0 to 1."""

    gain: float
    low: float | None  # the 95% interval of the gain; None if there are too few passages
    high: float | None
    p: float
    split: str
    questions: int  # that both runs answered
    accuracies: tuple[float, float]
    paired: tuple[Predictions, Predictions] = field(repr=False, compare=False)


def compare(first: Any, second: Any, split: str | None = None) -> Comparison:
    """Compare two run folders or fitted ensembles on the questions that both have answered.

    By default it uses the first of "oof", "dev" and "test" that they share with labels.
    """
    runs = _runs([first, second])
    for name in [split] if split else ["oof", "dev", "test"]:
        if not all(name in run.predictions for run in runs):
            continue
        paired = on_shared_passages([run.predictions[name] for run in runs])
        if paired and is_labelled(paired[0].passages):
            index = QuestionIndex(paired[0].passages)
            before, after = (index.is_correct(predictions.ensemble) for predictions in paired)
            gain = index.difference(after - before)
            accuracies = float(before.mean()), float(after.mean())
            pair = paired[0], paired[1]
            return Comparison(
                gain.gain, gain.low, gain.high, gain.p, name, len(before), accuracies, pair
            )
    names = " and ".join(str(run.folder or "the ensemble") for run in runs)
    raise UserError(
        f"{names} share no labelled {split or 'oof, dev or test'} questions; "
        "compare runs on the same data"
    )


def _runs(systems: list[Any]) -> list[Run]:
    is_folder = [isinstance(system, str | os.PathLike) for system in systems]
    if not all(folder or hasattr(system, "run_") for folder, system in zip(is_folder, systems)):
        raise UserError("compare takes run folders and fitted ensembles; call fit first")
    fitted = [system.run_ for folder, system in zip(is_folder, systems) if not folder]
    folders = [Path(system) for folder, system in zip(is_folder, systems) if folder]
    loaded = load_systems(folders, references=fitted)
    return [loaded[Path(s)] if folder else s.run_ for folder, s in zip(is_folder, systems)]
