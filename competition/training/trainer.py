"""Runs fit tasks side by side. Each result is cached as soon as it exists, and never redone."""

import functools
import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from competition.run import Member
from competition.training import tasks
from competition.training.dask import DaskBackend
from competition.training.devices import Connection, LocalBackend
from competition.training.scheduler import MemberTasks, Scheduler, unfinished
from competition.training.tasks import Fingerprint, FitResult, FitTask, LoadCorpus, Split
from features import featurise, vectors
from features.corpus import Corpus
from features.featurise import FeatureStore, Sources, StoredCorpus
from features.runtime import cache, eviction, progress, workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, OutOfTime, cancel_if_late
from models.contract import Training

Features = Mapping[int, StoredCorpus]  # by the `id` of a split's passages, which its folds share


class Trainer:
    """spaCy, PyTorch and TensorFlow run only in its workers, which end before `run` returns."""

    def __init__(
        self,
        sources: Sources | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        device: str | None = None,
    ) -> None:
        self.sources = sources or {}
        self._jobs = jobs
        local = LocalBackend(device)  # which also checks the device's name
        self._backend = DaskBackend(scheduler, device) if scheduler else local
        self._fingerprint = functools.cache(lambda m: Fingerprint.of(m.model, self.sources))
        self._results: dict[FitTask, FitResult] = {}
        self._without_outputs: dict[FitTask, FitResult] = {}  # trained, but for other targets

    def task(
        self,
        member: Member,
        train: Split,
        targets: Sequence[Split] = (),
        pretrain: Split | None = None,
        by_epoch: bool = False,
    ) -> FitTask:
        """The task, with cache keys for everything that its result depends on."""
        fingerprint = self._fingerprint(member)
        pretraining = None
        if pretrain and (model := member.model.pretraining()):  # one serves all seeds and folds
            pretraining = self.task(replace(member.with_model(model), seed=0), pretrain)

        def key(split: Split) -> str:
            return split.key if tasks.is_built_in(member.model) else split.key_with_columns

        fit_key = cache.digest(
            fingerprint.key,
            self._backend.device_name(fingerprint.framework),
            member.seed,
            key(train),
            pretraining and pretraining.fit_key,
            [(target.name, key(target)) for target in targets] if by_epoch else None,
        )
        output_keys = tuple((t.name, cache.digest(fit_key, key(t))) for t in targets)
        return FitTask(
            member, train, targets, pretraining, by_epoch, fingerprint, fit_key, output_keys
        )

    def run(
        self, groups: Sequence[MemberTasks], deadline: float = math.inf
    ) -> dict[FitTask, FitResult]:
        """The results of the tasks that finished. Give the most valuable groups first.

        The deadline is a time of `time.monotonic`.
        """
        with eviction.afterwards():
            for task in dict.fromkeys(task for group in groups for task in group):
                self._load_cached(task)
            pending = [group for group in groups if unfinished(group, self._results)]
            if pending:
                self._announce_device(pending)
            for stage in self._stages(pending, deadline):
                with suppress(OutOfTime):
                    self._train(stage, deadline)
        return self._results

    def _load_cached(self, task: FitTask) -> None:
        if task in self._results or task in self._without_outputs:
            return
        result = tasks.load_cached(task)
        if result and len(result.outputs) == len(task.targets):
            self._results[task] = result
            return
        if result:
            self._without_outputs[task] = result
        if task.pretraining:
            self._load_cached(task.pretraining)

    def _announce_device(self, groups: Sequence[MemberTasks]) -> None:
        frameworks = {group[0].fingerprint.framework for group in groups} - {None}
        devices = {self._backend.describe(framework) for framework in frameworks or [None]}
        progress.say(f"Device: {'; '.join(sorted(devices))}")

    def _stages(
        self, groups: Sequence[MemberTasks], deadline: float
    ) -> Iterator[Sequence[MemberTasks]]:
        """Lists of groups whose features are built together, before any of them trains.

        Under a deadline a member must not wait for features that only others need. Members
        without pretraining then go first, since they need the least.
        """
        if deadline == math.inf:
            yield from [groups] if groups else []
            return
        pending = sorted(groups, key=lambda group: group[0].pretraining is not None)
        available: set[tuple[int, str]] = set()
        while pending:
            available |= self._needed_features(pending[0])
            ready = [group for group in pending if self._needed_features(group) <= available]
            if len(ready) < len(pending):  # so that many seeds of one model leave time for the rest
                ready = ready[: self._jobs or workers.default_jobs()]
            pending = [group for group in pending if group not in ready]
            yield ready

    def _needed_features(self, group: MemberTasks) -> set[tuple[int, str]]:
        return {
            (id(split.passages), layer)
            for task in unfinished(group, self._results)
            for split in self._splits_to_load(task)
            for layer in (featurise.TOKENS, *task.fingerprint.layers)
        }

    def _splits_to_load(self, task: FitTask) -> Sequence[Split]:
        return task.targets if task in self._without_outputs else [task.train, *task.targets]

    def _train(self, groups: Sequence[MemberTasks], deadline: float) -> None:
        todo = unfinished((task for group in groups for task in group), self._results)
        with self._backend.connect(self._jobs) as connection:
            # Features are built here. On a cluster, `jobs` counts that cluster's threads.
            jobs = connection.slots if self._backend.shares_cache else workers.default_jobs()
            features = self._build_features(todo, jobs, deadline)
            scheduler = Scheduler(groups, self._results, connection.slots, deadline)
            scheduler.run(connection.threads, partial(self._execute, connection, features))

    def _build_features(self, todo: Sequence[FitTask], jobs: int, deadline: float) -> Features:
        passages = {}
        layers: dict[int, set[str]] = defaultdict(set)
        for task in todo:
            for split in self._splits_to_load(task):
                passages[id(split.passages)] = split.passages
                layers[id(split.passages)].update(task.fingerprint.layers)
        store = FeatureStore(self.sources)
        features = {key: store.request(passages[key], layers[key]) for key in passages}
        with progress.task("Parsing and featurising", 1, cancel_if_late(deadline)) as advance:
            store.build(jobs, advance)

        trained_on = {id(t.train.passages) for t in todo if t not in self._without_outputs}
        for key in filter(trained_on.__contains__, features):
            for layer in featurise.VECTOR_LAYERS:
                if layer in self.sources and layer in layers[key]:
                    corpus = features[key].load([layer])
                    progress.say(vectors.check_coverage(corpus, layer, self.sources[layer]))
        return features

    def _execute(
        self, connection: Connection, features: Features, task: FitTask, watch: Advance
    ) -> None:
        """Run the task in a worker, and store its result."""
        member, cached = task.member, self._without_outputs.get(task)
        loader = partial(self._corpus_loader, features, task)
        start = self._results[task.pretraining].fit.weights if task.pretraining else None
        work = partial(
            tasks.fit_and_predict,
            member.model,
            cached.fit if cached else loader(task.train, labelled=True),
            {target.name: (loader(target), target.ablate) for target in task.targets},
            Training(member.seed, start),
            task.by_epoch,
            task.fingerprint.code.named_files,
        )
        title = f"Training {member.label} on {task.train.name}"
        try:
            with progress.task(f"Asking {member.label}" if cached else title, 1, watch) as advance:
                result: FitResult = connection.call(work, task.fingerprint, advance)
        except UserError as error:
            raise UserError(f"{member.label} failed: {error}") from error
        earlier = cached or (task.pretraining and self._results[task.pretraining])
        if earlier:
            result.files_read.update(earlier.files_read)
        tasks.store(task, result, with_fit=not cached)
        self._results[task] = result

    def _corpus_loader(
        self, features: Features, task: FitTask, split: Split, labelled: bool = False
    ) -> LoadCorpus:
        """A function for the worker to call. Only the training split comes with its labels."""
        labels = featurise.labels_of(split.selected) if labelled else None
        is_built_in = tasks.is_built_in(task.member.model)
        columns = None if is_built_in else featurise.columns_of(split.selected)
        stored, layers = features[id(split.passages)], task.fingerprint.layers
        load = partial(_load_corpus, stored, layers, split.positions, labels, columns)
        return load if self._backend.shares_cache else partial(_already_loaded, load())


def _load_corpus(
    stored: StoredCorpus,
    layers: Sequence[str],
    positions: Sequence[int] | None,
    labels: featurise.Labels | None,
    columns: featurise.OtherCells | None,
) -> Corpus:
    corpus = stored.load(layers)
    if positions is not None:
        corpus = corpus.subset(positions)
    if labels is not None:
        corpus = featurise.with_labels(corpus, labels)
    return corpus if columns is None else featurise.with_columns(corpus, columns)


def _already_loaded(corpus: Corpus) -> Corpus:
    return corpus
