"""`submit` and `cv`: the same members, trained on all the data or fold by fold."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from competition.cli.results import print_leaderboard
from competition.data import splits
from competition.data.folds import AUTO
from competition.ensemble import Ensemble, load
from competition.members import settings_grid
from competition.report import publish
from competition.run import first_label_for, lowest_answer_id
from competition.scoring import sample_submission as samples
from competition.storage import run_folder
from competition.training.preparation import reading_within
from features.records import first_label
from features.runtime import progress
from features.runtime.errors import UserError


def submit(**options: Any) -> None:
    _train(folds=0, **options)


def cv(folds: int | str = AUTO, **options: Any) -> None:
    _train(folds=folds, **options)


def _train(
    files: Mapping[str, Any],
    folds: int | str,
    retrain: Path | None = None,
    blend: Sequence[Path] = (),
    sample_submission: Path | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    show_test: bool = False,
    **parameters: Any,
) -> None:
    """`files` are the arguments of `splits.load`, and `parameters` those of `Ensemble`.

    These are the steps of `Ensemble.fit` and `save`, for every combination of settings at once.
    The folders are claimed first, so that a clash is refused before the training.
    """
    started = time.monotonic()
    ensemble = load(retrain, **parameters) if retrain else Ensemble(**parameters)
    grid = settings_grid(ensemble.settings or {})
    if len(grid) > 1 and not folds:
        raise UserError("--set lists several values, which only cv searches; give submit one")
    combinations = [replace(ensemble, settings=settings) for settings in grid.values()]
    for combination in combinations:  # refuse a wrong model or setting before any file is read
        combination.members(cross_validating=bool(folds))

    with reading_within(ensemble.time_limit, started):
        data = splits.load(**files)
        if not data.test and (not folds or blend or sample_submission):
            raise UserError("there are no questions to answer; add --test FILE")
        ensembles = [combination.members(data.train, bool(folds)) for combination in combinations]
        everyone = [member for members in ensembles for member in members]
        experiment = ensemble.experiment(everyone, data, folds, blend, started)
    kept_sample = ensemble.run_.sample_submission if retrain else None
    template = _template(data, sample_submission, kept_sample) if data.test else None

    inputs = [*files.get("train", ()), files.get("dev"), files.get("test"), ensemble.pretrain]
    inputs += [*experiment.trainer.sources.values(), *blend, sample_submission]
    inputs += [retrain and retrain / "run.json"]
    saved = []
    with ExitStack() as claims:
        folders = [
            claims.enter_context(
                run_folder.claim(
                    out and out / name, experiment.settings(members), overwrite, inputs
                )
            )
            for name, members in zip(grid, ensembles)
        ]
        for folder, run in zip(folders, experiment.run(ensembles)):
            if run:  # in a search, the wall time would be that of all combinations together
                seconds = run.training_seconds if len(grid) > 1 else time.monotonic() - started
                publish.save(folder, run, seconds, template, show_test)
                saved.append(folder)
    if len(grid) > 1:
        print_leaderboard(saved, show_test)
    else:
        publish.show(saved[0])


def _template(
    data: splits.Splits, given: Path | None, kept: Path | None
) -> samples.Template | None:
    """From the sample submission that was given or else, if it fits, that of the retrained run."""
    first = first_label_for(data.test, first_label(data.train), lowest_answer_id(data.train))
    if given:
        return samples.read(given, data.test, first)
    template = samples.read_if_it_fits(kept, data.test, first)
    if kept and not template:
        progress.say(
            "The retrained run's sample submission is for other test questions. "
            "To get a submission.csv, add --sample-submission FILE."
        )
    return template
