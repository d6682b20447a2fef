"""What a worker is sent to train or consult a member, and the features that it is fed."""

import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from competition.training.jobs import Part, epochs_key
from competition.training.orders import Order, Prediction
from features import shelf, vectors
from features.corpus import Corpus
from features.featurise import Labels, labelled, labels_of
from features.recipe import VECTOR_KINDS, Recipe, Sources
from features.runtime import progress, workers
from features.runtime.tasks import Advance
from models.contract import Model, Scorer, Training, Weights, as_probabilities


@dataclass(frozen=True)
class Feed:
    """Some passages' features. Only what a member trains on comes with labels."""

    features: shelf.Shelved | Corpus
    layers: Sequence[str] = ()
    positions: Sequence[int] | None = None
    labels: Labels | None = None

    def load(self) -> Corpus:
        if isinstance(self.features, Corpus):
            return self.features
        corpus = self.features.load(self.layers)
        if self.positions is not None:
            corpus = corpus.subset(self.positions)
        return corpus if self.labels is None else labelled(corpus, self.labels)


@dataclass(frozen=True)
class Work:
    model: Model
    source: Feed | Weights
    training: Training
    targets: Sequence[tuple[Feed, bool]]  # and whether to ablate
    by_epoch: bool = False

    def self_contained(self) -> "Work":
        """The same for a machine that cannot see our cache."""
        source = Feed(self.source.load()) if isinstance(self.source, Feed) else self.source
        targets = [(Feed(feed.load()), ablate) for feed, ablate in self.targets]
        return replace(self, source=source, targets=targets)

    def __call__(self, advance: Advance) -> tuple[Weights | None, float, list[Prediction]]:
        """What was learned, if anything; the seconds that it took; each target's prediction."""
        if not isinstance(self.source, Feed):
            return None, 0.0, list(self._predictions(self.source))
        started = time.perf_counter()
        watched = [feed.load() for feed, _ in self.targets] if self.by_epoch else []
        epochs = defaultdict(list)

        def after_epoch(scores: Scorer) -> None:
            for number, corpus in enumerate(watched):
                epochs[epochs_key(number)].append(as_probabilities(scores(corpus), corpus))

        training = replace(self.training, advance=advance, after_epoch=after_epoch)
        learned = {**self.model.fit(self.source.load(), training), **epochs}
        weights = {name: np.asarray(value) for name, value in learned.items()}  # and no tensors
        return weights, time.perf_counter() - started, list(self._predictions(weights))

    def _predictions(self, weights: Weights) -> Iterator[Prediction]:
        for feed, ablate in self.targets:
            corpus = feed.load()
            ablations = self.model.ablations(weights, corpus) if ablate else None
            yield self.model.probabilities(weights, corpus), ablations


class Pantry:
    """The features that some orders need. Folds share one featurised whole."""

    def __init__(self, orders: Sequence[Order], sources: Sources) -> None:
        parts: dict[int, Part] = {}
        layers: dict[int, set[str]] = defaultdict(set)
        self._vector_files: set[tuple[int, str, Path]] = set()  # that members will train with
        for order in orders:
            for part in order.job.source, *order.job.targets:
                if isinstance(part, Part):
                    parts[whole := id(part.passages)] = part
                    layers[whole].update(order.identity.layers)
            if isinstance(part := order.job.source, Part):
                own = sources.keys() & VECTOR_KINDS & set(order.identity.layers)
                self._vector_files |= {(id(part.passages), kind, sources[kind]) for kind in own}
        self._missing = shelf.Missing()
        self._shelved = {
            whole: self._missing.plan(part.passages, Recipe.of(layers[whole], sources))
            for whole, part in parts.items()
        }

    def stock(self, jobs: int, watch: Advance) -> None:
        """Compute what is missing, in workers that are gone before any member starts."""
        with closing(workers.Pool()) as pool:
            with progress.task("Parsing and featurising", 1, watch) as advance:
                self._missing.fill(pool, jobs, advance)
            for whole, kind, file in sorted(self._vector_files):
                with pool.worker(*shelf.WORKER) as worker:
                    progress.say(worker.call(partial(_coverage, self._shelved[whole], kind, file)))

    def work(self, order: Order) -> Work:
        def feed(part: Part, labels: Labels | None = None) -> Feed:
            shelved = self._shelved[id(part.passages)]
            return Feed(shelved, order.identity.layers, part.positions, labels)

        job, source = order.job, order.job.source
        start = order.first.result.fitted.weights if order.first and order.first.result else None
        return Work(
            job.member.model,
            feed(source, labels_of(source.chosen)) if isinstance(source, Part) else source.weights,
            Training(job.member.seed, start),
            [(feed(target), target.ablate) for target in job.targets],
            job.by_epoch,
        )


def _coverage(shelved: shelf.Shelved, kind: str, file: Path, _: Advance) -> str:
    return vectors.check_coverage(shelved.load([kind]), kind, file)
