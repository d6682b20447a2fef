"""Trains and consults members, side by side. Whatever finishes is kept and never done again."""

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass, field, replace
from typing import Self, TypeVar

import numpy as np

from competition.training import machines
from competition.training.jobs import Ablations, Fitted, Job, Part, Result, as_target
from competition.training.keys import fingerprint
from competition.training.members import Member
from features.corpus import Corpus
from features.featurise import Sources, featurise, source_key
from features.records import Passage
from features.runtime import cache, progress, workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance
from models.contract import Model, Training, Weights

K = TypeVar("K")


@dataclass
class Engine:
    sources: Sources = field(default_factory=dict)
    jobs: int | None = None
    scheduler: str | None = None
    device: str | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers. A later call starts new ones."""

    def ask(
        self, fitted: Mapping[Member, Sequence[Fitted]], passages: Sequence[Passage]
    ) -> dict[Member, np.ndarray]:
        """Trained members' votes on new passages, each averaged over its folds."""
        target = as_target("new", passages)
        results = self.run({m: [Job(m, f, [target]) for f in fits] for m, fits in fitted.items()})
        return {m: np.mean([r.probabilities["new"] for r in rs], 0) for m, rs in results.items()}

    def ablate(
        self, fitted: Mapping[Member, Sequence[Fitted]], passages: Sequence[Passage]
    ) -> dict[Member, Ablations]:
        """The same without each feature group in turn."""
        target = as_target("new", passages, ablate=True)
        results = self.run({m: [Job(m, f, [target]) for f in fits] for m, fits in fitted.items()})
        return {
            m: {g: np.mean([r.ablations["new"][g] for r in rs], 0) for g in rs[0].ablations["new"]}
            for m, rs in results.items()
        }

    def run(
        self, groups: Mapping[K, Sequence[Job]], deadline: float | None = None
    ) -> dict[K, list[Result]]:
        """All the jobs' results, grouped as the jobs are."""
        results = iter(self._run([job for group in groups.values() for job in group]))
        return {name: [next(results) for _ in group] for name, group in groups.items()}

    def _run(self, jobs: Sequence[Job]) -> list[Result]:
        keys = [self._key(job) for job in jobs]
        results, pending = {}, {}
        for key, job in dict(zip(keys, jobs)).items():
            source = cache.get("members", key) or job.source
            found = {
                t.name: cache.get("predictions", cache.digest(key, t.key)) for t in job.targets
            }
            if isinstance(source, Fitted) and all(p is not None for p in found.values()):
                results[key] = _result(source, found)
            else:
                pending[key] = replace(job, source=source)
        if pending:
            results |= self._compute(pending)
        return [results[key] for key in keys]

    def _key(self, job: Job) -> str:
        model, before = job.member.model, job.pretraining()
        files = [source_key(self.sources, layer) for layer in sorted(model.layers)]
        start = before and self._key(before)
        return cache.digest(
            fingerprint(model), model, job.member.seed, job.source.key, files, start
        )

    def _compute(self, pending: dict[str, Job]) -> dict[str, Result]:
        before = {key: first for key, job in pending.items() if (first := job.pretraining())}
        pretrained = self._run(list(before.values()))
        starts = {key: result.fitted.weights for key, result in zip(before, pretrained)}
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
    title = f"Asking {member.label}"
    if isinstance(source, Part):
        title = f"Training {member.label} on {source.name}"
    work = Work(
        member.model,
        corpus(source) if isinstance(source, Part) else source.weights,
        Training(member.seed, start),
        [corpus(target) for target in job.targets],
        [target.ablate for target in job.targets],
    )
    try:
        with progress.task(title, 1) as advance:
            # Models from one module load the same libraries.
            weights, seconds, predictions = call(work, advance, type(member.model).__module__)
    except UserError as error:
        raise UserError(f"{member.label} failed: {error}") from error
    if isinstance(source, Part):
        source = Fitted(key, weights, seconds)
        cache.put("members", key, source)
    for target, probabilities in zip(job.targets, predictions):
        cache.put("predictions", cache.digest(key, target.key), probabilities)
    return _result(source, {target.name: p for target, p in zip(job.targets, predictions)})


def _result(fitted: Fitted, found: dict) -> Result:
    ablations = {name: pair[1] for name, pair in found.items() if pair[1] is not None}
    return Result(fitted, {name: pair[0] for name, pair in found.items()}, ablations)


@dataclass(frozen=True)
class Work:
    """All that a worker needs, so that it may be on any machine."""

    model: Model
    source: Corpus | Weights
    training: Training
    targets: list[Corpus]
    ablate: list[bool]

    def __call__(self, advance: Advance) -> tuple[Weights, float, list[tuple]]:
        started, weights = time.perf_counter(), self.source
        if isinstance(weights, Corpus):
            weights = self.model.fit(weights, replace(self.training, advance=advance))
        seconds = time.perf_counter() - started
        return (
            weights,
            seconds,
            [
                (
                    self.model.probabilities(weights, c),
                    self.model.ablations(weights, c) if ablate else None,
                )
                for c, ablate in zip(self.targets, self.ablate)
            ],
        )
