"""Trained members that stay loaded: a worker for the features, and one for each kind of model."""

import functools
import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from competition.members import Member
from competition.training import keys
from competition.training.devices import Machine
from competition.training.jobs import Ablations, Fitted
from features import chunks, resources, shelf
from features.corpus import Corpus
from features.recipe import Sources, build, steps_for
from features.records import Passage
from features.runtime import cache, progress, workers
from features.runtime.capacity import default_jobs
from features.runtime.errors import UserError
from features.runtime.tasks import unwatched
from models.contract import Model, Weights

T = TypeVar("T")
Trained = Mapping[Member, Sequence[Fitted]]  # for each fold
Panelist = tuple[str, Model, Sequence[Weights]]  # with its label, and each fold's weights


class Panel:
    """In a worker: members of one kind, ready to answer. Each gives the mean of its folds."""

    def __init__(self, panelists: Sequence[Panelist]) -> None:
        self._panelists = panelists
        self._answerers = [[model.answerer(w) for w in folds] for _, model, folds in panelists]

    def __call__(self, corpus: Corpus, ablate: bool) -> list[Any]:
        found: list[Any] = []
        for (label, model, folds), answerers in zip(self._panelists, self._answerers):
            try:
                if ablate:
                    found.append(_combine([model.ablations(w, corpus) for w in folds], _mean))
                else:
                    found.append(_mean([answer(corpus) for answer in answerers]))
            except UserError as error:
                raise UserError(f"{label} failed: {error}") from error
        return found


@dataclass(frozen=True, eq=False)
class Desk:
    """The caller's side of a panel."""

    kind: str
    members: Sequence[Member]
    seat: workers.Environment
    make_panel: Callable[[], Panel]

    def consult(
        self, pool: workers.Pool, corpus: Corpus | None = None, ablate: bool = False
    ) -> Any:
        """Without a corpus, only get a worker ready."""
        with pool.worker(self.kind, self.seat) as worker:
            worker.keep(self.make_panel)
            return worker.consult(corpus, ablate) if corpus else None


class Panels:
    def __init__(self, sources: Sources, jobs: int | None, machine: Machine) -> None:
        self._sources, self._jobs, self._machine = sources, jobs, machine
        self._trained: list[tuple[Member, Weights]] = []
        self._desks: list[Desk] = []
        self.pool = workers.Pool()
        resources.fetch_all()  # here, where the user sees it

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        with self.pool.worker(*shelf.WORKER) as worker:
            return worker.call(functools.partial(_leaving_no_trace, function, arguments))

    def consult(
        self, trained: Trained, passages: Sequence[Passage], ablate: bool
    ) -> dict[Member, Any]:
        """Chunk by chunk, so that a large file uses every core and little memory."""
        desks, pieces = self._seat(trained), chunks.split(passages)
        steps = steps_for(_layers(trained), self._sources)
        many = len(pieces) > 1
        width = min(len(pieces), self._jobs or default_jobs()) if many else 1
        per_desk = math.ceil(width / len(desks))  # each further worker must load the members again

        def answer(piece: Sequence[Passage]) -> dict[Member, Any]:
            unlabelled = [passage.unlabelled() for passage in piece]
            corpus = featurisers.submit(self.compute, build, unlabelled, steps).result()
            asked = {d: clerks[d].submit(d.consult, self.pool, corpus, ablate) for d in desks}
            votes = {m: v for desk in desks for m, v in zip(desk.members, asked[desk].result())}
            advance(len(piece))
            return votes

        with ExitStack() as stack:
            shown = progress.task("Answering", len(passages)) if many else nullcontext(unwatched)
            advance = stack.enter_context(shown)
            featurisers = stack.enter_context(self.pool.threads(width))
            clerks = {desk: stack.enter_context(self.pool.threads(per_desk)) for desk in desks}
            for desk in desks:  # they load while the first passages are parsed
                clerks[desk].submit(desk.consult, self.pool)
            under_way = stack.enter_context(self.pool.threads(2 * width))
            votes = list(under_way.map(answer, pieces))
        self.pool.thin_out()
        join = functools.partial(_combine, combine=np.concatenate) if ablate else np.concatenate
        return {member: join([piece[member] for piece in votes]) for member in trained}

    def _seat(self, trained: Trained) -> list[Desk]:
        """The same desks as last time, if these are the same members with the same weights."""
        given = [(member, fold.weights) for member, folds in trained.items() for fold in folds]
        if [(m, id(w)) for m, w in given] != [(m, id(w)) for m, w in self._trained]:
            kinds = defaultdict(list)
            for member in trained:
                kinds[keys.kind(member.model)].append(member)
            self._desks = [self._desk(kind, members, trained) for kind, members in kinds.items()]
            self._trained = given
        return self._desks

    def _desk(self, kind: str, members: Sequence[Member], trained: Trained) -> Desk:
        panelists = [(m.label, m.model, [fold.weights for fold in trained[m]]) for m in members]
        with self._machine.seat(wants_gpu(self._machine, members)) as seat:
            return Desk(kind, members, seat, functools.partial(Panel, panelists))


def wants_gpu(machine: Machine, members: Collection[Member]) -> bool:
    """Reading the models' code takes a moment, which a machine without GPUs is spared."""
    return bool(machine.candidates) and any(keys.can_use_gpu(member.model) for member in members)


def _layers(members: Collection[Member]) -> set[str]:
    return {layer for member in members for layer in member.model.layers}


def _leaving_no_trace(function: Callable[..., T], arguments: Sequence[object], _: object) -> T:
    cache.writable.set(False)
    return function(*arguments)


def _mean(arrays: Sequence[np.ndarray]) -> np.ndarray:
    return np.mean(arrays, axis=0)


def _combine(parts: Sequence[Ablations], combine: Callable[[Any], np.ndarray]) -> Ablations:
    return {group: combine([part[group] for part in parts]) for group in parts[0]}
