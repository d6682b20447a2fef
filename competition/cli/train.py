"""`submit` and `cv`: the same members, trained on all the data or fold by fold."""

import time
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from competition.cli import leaderboard
from competition.data import splits
from competition.ensemble import Ensemble, load
from competition.members import Member
from competition.report import publish
from competition.scoring import sample_submission as samples
from competition.storage import run_folder
from competition.training import search
from competition.training.experiment import Experiment, deadline, training_seconds
from features.runtime.errors import UserError


def run(
    files: Mapping[str, Any],
    folds: int = 0,
    retrain: Path | None = None,
    blend: Sequence[Path] = (),
    sample_submission: Path | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    show_test: bool = False,
    **parameters: Any,
) -> None:
    """`files` are the arguments of `splits.load`, and `parameters` those of `Ensemble`."""
    started, ending = time.perf_counter(), deadline(parameters.get("time_limit"))
    ensemble = load(retrain, **parameters) if retrain else Ensemble(**parameters)
    lineups = _lineups(ensemble, folds)
    engine = ensemble.trainer([member for members in lineups.values() for member in members])
    data = splits.load(**files, pretrain=ensemble.pretrain)
    if not data.test and (not folds or blend or sample_submission):
        raise UserError("there are no questions to answer; add --test FILE")
    template = samples.read(sample_submission, data.test) if sample_submission else None
    experiment = Experiment(engine, data, folds, ensemble.seed, ensemble.hide, ending, blend)

    questions = [*files.get("train", ()), files.get("dev"), files.get("test"), ensemble.pretrain]
    others = [*engine.sources.values(), *blend, sample_submission, retrain and retrain / "run.json"]
    with ExitStack() as claims:
        folders = {}
        for name, members in lineups.items():
            settings = experiment.settings(members)
            claim = run_folder.claim(out and out / name, settings, overwrite, questions + others)
            folders[name] = claims.enter_context(claim)
        with engine:
            runs = experiment.run(lineups)
        for name, done in runs.items():
            run_folder.save(folders[name], done, template)
            if len(lineups) == 1:
                publish.publish(folders[name], done, started, show_test)
            else:  # the wall time is all the combinations' together
                publish.write(folders[name], done, training_seconds(done), show_test)
    if len(lineups) > 1:
        leaderboard.show([folders[name] for name in runs], show_test)


def _lineups(ensemble: Ensemble, folds: int) -> dict[str, list[Member]]:
    """The members for each combination of settings."""
    combinations = search.combinations(ensemble.settings or {})
    if len(combinations) > 1 and not folds:
        raise UserError("--set lists several values, which only cv searches; give submit one")
    return {
        name: replace(ensemble, settings=settings).members(folds)
        for name, settings in combinations.items()
    }
