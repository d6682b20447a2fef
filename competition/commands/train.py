"""`submit` and `cv`: the same members, trained on all the data or fold by fold."""

import time
from collections.abc import Sequence

import numpy as np

from competition.data import splits
from competition.report import publish
from competition.request import Request
from competition.scoring.sheet import Sheet
from competition.stored import run_folder
from competition.stored.results import Outcome, Run, Settings
from competition.training import blending, sources
from competition.training.engine import Engine
from competition.training.jobs import Job, Part, Result, as_target
from competition.training.members import Member, plan
from features.featurise import SOURCE_KINDS, Sources, source_key
from features.records import Passage
from features.runtime import cache


def run(request: Request) -> None:
    started = time.perf_counter()
    members = plan(request)
    files = sources.resolve(request, members)
    data = splits.load(request)
    outside = blending.outside_votes(request.blend, data.test)
    folds = splits.folds(data.train, request.folds, request.seed) if request.folds else None
    settings = _settings(request, members, data, files)

    with run_folder.claim(request.out, settings, request.overwrite) as folder:
        held_out = {name: p for name, p in [("dev", data.dev), ("test", data.test)] if p}
        targets = [as_target(*split) for split in held_out.items()]
        pretrain = Part("the pretraining data", data.pretrain)
        rounds = _rounds(data.train, folds)
        jobs = {
            member: [Job(member, train, [*fold, *targets], pretrain) for train, fold in rounds]
            for member in members
        }
        results = Engine(files, request.jobs, request.scheduler).run(jobs)

        outcomes = {} if folds is None else {"oof": _out_of_fold(data.train, folds, results)}
        for name, passages in held_out.items():
            votes = blending.over_folds(results, name)
            outcomes[name] = blending.outcome(passages, votes, outside if name == "test" else None)
        fitted = {member: [result.fitted for result in results[member]] for member in members}
        done = Run(settings, outcomes, fitted, files)
        run_folder.save(folder, done)
        publish.publish(folder, done, started)


def _rounds(train: Sequence[Passage], folds: np.ndarray | None) -> list[tuple[Part, list[Part]]]:
    """What each member trains on, and the fold that it then answers."""
    if folds is None:
        return [(Part("train", train), [])]
    return [
        (
            Part(f"all but fold {fold}", train, tuple(np.flatnonzero(folds != fold).tolist())),
            [Part("oof", train, tuple(np.flatnonzero(folds == fold).tolist()))],
        )
        for fold in np.unique(folds)
    ]


def _out_of_fold(
    train: Sequence[Passage], folds: np.ndarray, results: dict[Member, list[Result]]
) -> Outcome:
    sheet = Sheet(train)
    folds = folds[sheet.passages][sheet.questions]  # [answers]
    votes = {member: np.zeros(len(folds)) for member in results}
    for member, by_fold in results.items():
        for fold, result in enumerate(by_fold):
            votes[member][folds == fold] = result.probabilities["oof"]
    return blending.outcome(train, votes, folds=folds)


def _settings(
    request: Request, members: list[Member], data: splits.Splits, files: Sources
) -> Settings:
    test = [passage.unlabelled() for passage in data.test]
    parts = {"train": data.train, "dev": data.dev, "test": test, "pretrain": data.pretrain}
    return {
        "command": "cv" if request.folds else "submit",
        "folds": request.folds,
        "seed": request.seed,
        "members": [member.describe() for member in members],
        **{name: cache.digest(passages) if passages else None for name, passages in parts.items()},
        **{kind: source_key(files, kind) for kind in SOURCE_KINDS},
        "blend": [cache.file_digest(file) for file in request.blend],
    }
