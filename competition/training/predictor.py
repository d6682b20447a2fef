"""Answers new questions with a trained run, whose members stay loaded in worker processes."""

import math
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import TypeVar

import numpy as np

from competition.data.splits import hide_text
from competition.run import Member, Output, Predictions, Run, join_outputs, weighted_mean
from competition.training import tasks
from competition.training.devices import LocalBackend
from features import chunks, featurise, resources
from features.corpus import Corpus
from features.records import Passage
from features.runtime import cache, progress, workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task
from models.contract import LoadedModel, Model, Weights, loaded

T = TypeVar("T")
FoldsByMember = Mapping[str, Sequence[int]]  # by a member's label, the folds whose models answer


class Predictor:
    """Several threads may call it at once. It writes nothing to disk.

    One worker computes features and one holds the members of each `worker_group`. While calls
    overlap, or a large file is answered, up to `jobs` workers do the former and half as many
    the latter.
    """

    def __init__(self, run: Run, jobs: int | None = None, device: str | None = None) -> None:
        self._run, self._process_id = run, os.getpid()
        self.layers = {layer for member in run.fitted for layer in member.model.layers}
        self._groups: dict[str, list[Member]] = defaultdict(list)
        for member in run.fitted:
            self._groups[tasks.worker_group(member.model)].append(member)
        self._gpus = self._choose_gpus(device)

        self._jobs = jobs or workers.default_jobs()
        self._pool = workers.Pool()
        self._slots = {g: threading.Semaphore(math.ceil(self._jobs / 2)) for g in self._groups}
        self._slots[featurise.WORKER_GROUP] = threading.Semaphore(self._jobs)
        resources.fetch_all()  # in this process, where the user sees the progress
        for group in self._groups:  # the members load while the first passage is parsed
            threading.Thread(target=self._preload, args=[group], daemon=True).start()

    @property
    def is_usable(self) -> bool:
        """False once it is closed, and in a forked child, which needs workers of its own."""
        return self._process_id == os.getpid() and not self._pool.closed

    def close(self) -> None:
        if self.is_usable:
            self._pool.close()

    def predict(
        self, passages: Sequence[Passage], ablate: bool = False, folds: FoldsByMember | None = None
    ) -> Predictions:
        """The members' probabilities, each the mean over its folds, and their weighted mean."""
        if folds is None:
            folds = {member.label: range(len(fits)) for member, fits in self._run.fitted.items()}
        # The members see no more of the text than they did in training.
        shown = [p.unlabelled() for p in hide_text(passages, self._run.settings.get("hide"))]
        predict_chunk = partial(self._predict_chunk, ablate=ablate, folds=folds)
        pieces = chunks.split(shown)
        by_chunk = [predict_chunk(shown)] if len(pieces) == 1 else self._map(predict_chunk, pieces)
        outputs = {
            member: join_outputs([chunk[member.label] for chunk in by_chunk], np.concatenate)
            for member in self._run.fitted
            if member.label in folds
        }
        return Predictions.of_members(passages, outputs)

    def in_feature_worker(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments)`, in a process that has spaCy loaded."""
        group = featurise.WORKER_GROUP
        with self._slots[group], self._pool.worker(group) as worker:
            return worker.call(partial(_without_caching, function, arguments))

    def _predict_chunk(
        self, passages: Sequence[Passage], ablate: bool, folds: FoldsByMember
    ) -> dict[str, Output]:
        sources = self._run.sources
        corpus = self.in_feature_worker(featurise.build_corpus, passages, self.layers, sources)
        corpus = featurise.with_columns(corpus, featurise.columns_of(passages))
        outputs: dict[str, Output] = {}
        for group in self._groups:
            outputs |= self._in_model_worker(group, partial(_predict, corpus, ablate, folds))
        return outputs

    def _map(
        self, function: Callable[[Sequence[Passage]], T], pieces: Sequence[Sequence[Passage]]
    ) -> list[T]:
        """Chunk by chunk, so that a large file uses every core and little memory."""
        results, threads = [], ThreadPoolExecutor(2 * self._jobs)
        try:
            with progress.task("Answering", len(pieces)) as advance:
                for result in threads.map(function, pieces):
                    results.append(result)
                    advance(1)
        except KeyboardInterrupt:
            self.close()
            raise
        finally:
            threads.shutdown(cancel_futures=True)
        self._pool.close_spare_workers()
        return results

    def _in_model_worker(self, group: str, task: Task[T]) -> T:
        fitted = self._run.fitted
        members = {m.label: (m.model, [f.weights for f in fitted[m]]) for m in self._groups[group]}
        load = partial(_load_members, members)
        with self._slots[group], self._pool.worker(group, self._gpus[group], load) as worker:
            return worker.call(task)

    def _preload(self, group: str) -> None:
        with suppress(Exception):  # the first real call meets it again, and reports it
            self._in_model_worker(group, bool)

    def _choose_gpus(self, device: str | None) -> dict[str, str]:
        """By worker group. Reading the models' code takes a moment, so only a GPU prompts it."""
        backend = LocalBackend(device)
        if not (device or backend.visible_gpus):
            return dict.fromkeys(self._groups, workers.NO_GPU)
        gpus, devices = {}, set()
        for group, members in self._groups.items():
            framework = next(filter(None, (tasks.framework_of(m.model) for m in members)), None)
            with backend.assign_gpu(framework) as gpus[group]:
                devices.add(backend.describe(framework))
        progress.say(f"Device: {'; '.join(sorted(devices))}")
        return gpus


# What follows runs in a worker process.

_loaded_members: dict[str, list[LoadedModel]] = {}  # by label, a loaded model for each fold


def _load_members(members: Mapping[str, tuple[Model, Sequence[Weights]]], _: Advance) -> None:
    for label, (model, by_fold) in members.items():
        _loaded_members[label] = [loaded(model, weights) for weights in by_fold]


def _predict(corpus: Corpus, ablate: bool, folds: FoldsByMember, _: Advance) -> dict[str, Output]:
    outputs = {}
    for label, by_fold in _loaded_members.items():
        if label in folds:
            try:
                answers = [tasks.predict(by_fold[fold], corpus, ablate) for fold in folds[label]]
            except UserError as error:
                raise UserError(f"{label} failed: {error}") from error
            outputs[label] = weighted_mean(answers)
    return outputs


def _without_caching(function: Callable[..., T], arguments: Sequence[object], _: Advance) -> T:
    cache.writable.set(False)
    return function(*arguments)
