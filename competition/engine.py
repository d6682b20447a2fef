"""Trains and consults members, side by side. Whatever finishes is kept and never done again."""

import functools
import time
from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from competition import machines
from competition.members import Member
from features.corpus import Corpus
from features.featurise import Sources, featurise, source_key
from features.records import Passage, questions_of, wording
from features.runtime import cache, progress, workers
from features.runtime.errors import UserError
from models.contract import Model, Training, Weights


@dataclass(frozen=True, eq=False)
class Part:
    """Passages, or with `positions` a fold of them. Folds share one featurised whole."""

    name: str
    passages: Sequence[Passage]
    positions: tuple[int, ...] | None = None

    @functools.cached_property
    def key(self) -> str:
        labels = [question.right for _, question in questions_of(self.passages)]
        return cache.digest(wording(self.passages), labels, self.positions)


class Fitted(NamedTuple):
    key: str
    weights: Weights
    seconds: float


@dataclass(frozen=True)
class Job:
    member: Member
    source: Part | Fitted  # what to train on, or the training's outcome
    targets: Sequence[Part] = ()
    pretrain: Part | None = None


@dataclass(frozen=True)
class Result:
    fitted: Fitted
    probabilities: dict[str, np.ndarray]  # by target's name


@dataclass
class Engine:
    sources: Sources = field(default_factory=dict)
    jobs: int | None = None
    scheduler: str | None = None

    def run(self, jobs: Sequence[Job]) -> list[Result]:
        keys = [self._key(job) for job in jobs]
        results = {key: self._recall(job, key) for job, key in zip(jobs, keys)}
        pending = {key: job for job, key in zip(jobs, keys) if results[key] is None}
        if pending:
            results |= self._compute(pending)
        return [result for key in keys if (result := results[key])]

    def _pretraining(self, job: Job) -> Job | None:
        model = job.member.model.pretraining()
        if isinstance(job.source, Fitted) or not (model and job.pretrain and job.pretrain.passages):
            return None
        return Job(replace(job.member, model=model, seed=0), job.pretrain)  # one for all seeds

    def _key(self, job: Job) -> str:
        code, model = machines.code_digest(), job.member.model
        if isinstance(job.source, Fitted):
            return cache.digest(code, model, job.source.key)
        files = [source_key(self.sources, layer) for layer in sorted(model.layers)]
        start = (before := self._pretraining(job)) and self._key(before)
        return cache.digest(code, model, job.member.seed, job.source.key, files, start)

    def _fitted(self, job: Job, key: str) -> Fitted | None:
        return job.source if isinstance(job.source, Fitted) else cache.get("members", key)

    def _recall(self, job: Job, key: str) -> Result | None:
        found = {t.name: cache.get("predictions", cache.digest(key, t.key)) for t in job.targets}
        if any(probabilities is None for probabilities in found.values()):
            return None
        return Result(fitted, found) if (fitted := self._fitted(job, key)) else None

    def _compute(self, pending: dict[str, Job]) -> dict[str, Result]:
        pending = {
            key: replace(job, source=self._fitted(job, key) or job.source)
            for key, job in pending.items()
        }
        before = {
            key: earlier for key, job in pending.items() if (earlier := self._pretraining(job))
        }
        starts = {
            key: done.fitted.weights for key, done in zip(before, self.run(list(before.values())))
        }
        with machines.connect(self.scheduler, self.jobs) as (call, pool):
            corpus = self._corpora(list(pending.values()))
            futures = {
                pool.submit(_complete, call, corpus, job, key, starts.get(key)): key
                for key, job in pending.items()
            }
            return {futures[future]: future.result() for future in as_completed(futures)}

    def _corpora(self, jobs: list[Job]) -> Callable[[Part], Corpus]:
        """Featurise each set of passages once, with the layers that any of the jobs needs."""
        layers = set().union(*(job.member.model.layers for job in jobs))
        parts = (p for job in jobs for p in (job.source, *job.targets) if isinstance(p, Part))
        wholes: dict[int, Corpus] = {}
        for part in parts:
            if id(part.passages) not in wholes:
                name = part.name if part.positions is None else "train"
                processes = self.jobs or workers.default_jobs()
                wholes[id(part.passages)] = featurise(
                    part.passages, layers, self.sources, processes, name
                )

        def corpus(part: Part) -> Corpus:
            whole = wholes[id(part.passages)]
            return whole if part.positions is None else whole.subset(part.positions)

        return corpus


def _complete(
    call: machines.Call, corpus: Callable[[Part], Corpus], job: Job, key: str, start: Weights | None
) -> Result:
    """Have a worker do the job, and store what comes back at once."""
    member, source = job.member, job.source
    work = Work(
        member.model,
        corpus(source) if isinstance(source, Part) else source.weights,
        Training(member.seed, start),
        [corpus(target) for target in job.targets],
    )
    title = (
        f"Training {member.label} on {source.name}"
        if isinstance(source, Part)
        else f"Asking {member.label}"
    )
    try:
        with progress.task(title, 1) as advance:
            weights, seconds, predictions = call(work, advance)
    except UserError as error:
        raise UserError(f"{member.label} failed: {error}") from error
    if isinstance(source, Part):
        source = Fitted(key, weights, seconds)
        cache.put("members", key, source)
    for target, probabilities in zip(job.targets, predictions):
        cache.put("predictions", cache.digest(key, target.key), probabilities)
    return Result(source, {target.name: p for target, p in zip(job.targets, predictions)})


@dataclass(frozen=True)
class Work:
    """All that a worker needs, so that it may be on any machine."""

    model: Model
    source: Corpus | Weights
    training: Training
    targets: list[Corpus]

    def __call__(self, advance: progress.Advance) -> tuple[Weights, float, list[np.ndarray]]:
        started, weights = time.perf_counter(), self.source
        if isinstance(weights, Corpus):
            weights = self.model.fit(weights, replace(self.training, advance=advance))
        seconds = time.perf_counter() - started
        return weights, seconds, [self.model.probabilities(weights, c) for c in self.targets]
