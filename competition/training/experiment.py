"""Members meet the data: what they train on, what they answer, and the run that comes of it."""

import functools
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np

from competition.data import splits
from competition.members import Member, closing_ranks
from competition.run import Predictions, Run, Settings
from competition.scoring.metrics import QuestionIndex
from competition.training import blending
from competition.training.engine import Engine
from competition.training.hiding import hidden
from competition.training.jobs import Job, Part, Result, as_target
from competition.training.keys import fingerprint
from features.featurise import SOURCE_KINDS, source_key
from features.records import Passage
from features.runtime import cache
from features.runtime.errors import UserError

K = TypeVar("K")
Results = Mapping[Member, Sequence[Result]]  # one for each fold
WRITING_SHARE, WRITING_SECONDS = 0.05, 120  # a time limit keeps the smaller free for the files


def deadline(time_limit: float | None) -> float | None:
    """When training must be over, by `time.monotonic`, if the limit counts from now."""
    if time_limit is None:
        return None
    if not time_limit > 0:
        raise UserError(f"--time-limit {time_limit}: give a number of seconds above 0")
    return time.monotonic() + time_limit - min(WRITING_SHARE * time_limit, WRITING_SECONDS)


@dataclass
class Experiment:
    """Everything about a run but its members, so that a search can try many on the same data."""

    engine: Engine
    data: splits.Splits
    folds: int = 0  # none: train on everything
    seed: int = 0
    hide: str | None = None
    deadline: float | None = None
    blend: Sequence[str | Path] = ()  # outside systems' probabilities for test

    def __post_init__(self) -> None:
        self._outside = blending.outside_votes(self.blend, self.data.test)
        self._fold_of = splits.folds(self.data.train, self.folds) if self.folds else None
        self._pretrain = Part("the pretraining data", hidden(self.data.pretrain, self.hide))

    def settings(self, members: Sequence[Member]) -> Settings:
        """All that decides these members' run."""
        return {
            "command": "cv" if self.folds else "submit",
            "folds": self.folds,
            "seed": int(self.seed),
            "members": [member.describe() for member in members],
            "code": cache.digest([fingerprint(member.model) for member in members]),
            "hide": self.hide,
            **self._digests,
            **({} if self.deadline is None else {"time_limited": True}),
        }

    def run(self, lineups: Mapping[K, Sequence[Member]]) -> dict[K, Run]:
        """Each line-up's run, unless the deadline left it nobody. All share the cores at once."""
        jobs = {
            member: [Job(member, train, targets, self._pretrain) for train, targets in self._rounds]
            for members in lineups.values()
            for member in members
        }
        results = self.engine.run(jobs, self.deadline)
        return {
            name: self._conclude(members, results)
            for name, members in lineups.items()
            if any(member in results for member in members)
        }

    @functools.cached_property
    def _digests(self) -> Settings:
        data, test = self.data, [passage.unlabelled() for passage in self.data.test]
        parts = {"train": data.train, "dev": data.dev, "test": test, "pretrain": data.pretrain}
        return {
            **{name: cache.digest(part) if part else None for name, part in parts.items()},
            **{kind: source_key(self.engine.sources, kind) for kind in SOURCE_KINDS},
            "blend": [cache.file_digest(Path(file)) for file in self.blend],
        }

    @property
    def _held_out(self) -> dict[str, list[Passage]]:
        return {name: p for name, p in [("dev", self.data.dev), ("test", self.data.test)] if p}

    @functools.cached_property
    def _rounds(self) -> list[tuple[Part, list[Part]]]:
        """For each fold, what a member trains on and what it then answers."""
        train = hidden(self.data.train, self.hide)
        targets = [
            as_target(name, hidden(passages, self.hide), ablate=name == "dev")
            for name, passages in self._held_out.items()
        ]
        if self._fold_of is None:
            return [(Part("train", train), targets)]
        rounds = []
        for fold in range(self.folds):
            seen = Part(f"all but fold {fold}", train, _positions(self._fold_of != fold))
            unseen = Part("oof", train, _positions(self._fold_of == fold), ablate=True)
            rounds.append((seen, [unseen, *targets]))
        return rounds

    def _conclude(self, members: Sequence[Member], everyone: Results) -> Run:
        present = [member for member in members if member in everyone]
        results = {new: everyone[old] for old, new in closing_ranks(members, present).items()}
        outcomes = {}
        if self._fold_of is not None:
            outcomes["oof"] = _out_of_fold(self.data.train, self._fold_of, results)
        for name, passages in self._held_out.items():
            outcomes[name] = _outcome(name, passages, results, _mean)
        fitted = {member: [result.fitted for result in folds] for member, folds in results.items()}
        left_out = [member.label for member in members if member not in present]
        run = Run(self.settings(members), outcomes, fitted, self.engine.sources, left_out)
        return blending.joined_by(self._outside, run)


def training_seconds(run: Run) -> float:
    return sum(fit.seconds for fits in run.fitted.values() for fit in fits)


def _positions(chosen: np.ndarray) -> tuple[int, ...]:
    return tuple(np.flatnonzero(chosen).tolist())


def _mean(by_fold: Sequence[np.ndarray]) -> np.ndarray:
    return np.mean(by_fold, axis=0)


def _out_of_fold(train: Sequence[Passage], fold_of: np.ndarray, results: Results) -> Predictions:
    index = QuestionIndex(train)
    folds = fold_of[index.passages][index.questions]  # [answers]

    def stitch(by_fold: Sequence[np.ndarray]) -> np.ndarray:
        whole = np.zeros(len(folds))
        for fold, probabilities in enumerate(by_fold):
            whole[folds == fold] = probabilities
        return whole

    return replace(_outcome("oof", train, results, stitch), folds=folds)


def _outcome(
    target: str,
    passages: Sequence[Passage],
    results: Results,
    join: Callable[[Sequence[np.ndarray]], np.ndarray],
) -> Predictions:
    """`join` makes one vote of a member's folds."""
    votes, ablations = {}, {}
    for member, folds in results.items():
        votes[member] = join([fold.probabilities[target] for fold in folds])
        ablations[member] = {
            group: join([fold.ablations[target][group] for fold in folds])
            for group in folds[0].ablations.get(target, {})
        }
    return blending.outcome(passages, votes, ablations)
