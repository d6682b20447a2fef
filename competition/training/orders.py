"""Jobs as the cache knows them: what it already has of each, and what is left to do."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from competition.training.jobs import Ablations, Fitted, Job, Result
from competition.training.keys import Identity
from features.recipe import Sources
from features.runtime import cache

Prediction = tuple[np.ndarray, Ablations | None]  # for one target


@dataclass(eq=False)
class Order:
    job: Job  # its source is the weights, if the cache has them
    key: str  # of the weights
    identity: Identity
    first: "Order | None"  # its pretraining
    result: Result | None = None

    @property
    def sort(self) -> object:
        """Orders of one sort take about equally long."""
        return self.identity.key, type(self.job.source)

    def recall(self) -> None:
        if not isinstance(self.job.source, Fitted) and (found := cache.get("members", self.key)):
            self.job, self.first = replace(self.job, source=Fitted(self.key, *found)), None
        if isinstance(self.job.source, Fitted):
            found = [cache.get("predictions", key) for key in self._prediction_keys()]
            if all(found):
                self._settle(self.job.source, found)

    def store(self, fitted: Fitted, predictions: Sequence[Prediction]) -> None:
        self.identity.code.check()
        if fitted is not self.job.source:
            cache.put("members", self.key, (fitted.weights, fitted.seconds))
        for key, prediction in zip(self._prediction_keys(), predictions):
            cache.put("predictions", key, prediction)
        self._settle(fitted, predictions)

    def _prediction_keys(self) -> list[str]:
        return [cache.digest(self.key, target.key) for target in self.job.targets]

    def _settle(self, fitted: Fitted, predictions: Sequence[Prediction]) -> None:
        named = {target.name: found for target, found in zip(self.job.targets, predictions)}
        self.result = Result(
            fitted,
            {name: probabilities for name, (probabilities, _) in named.items()},
            {name: ablations for name, (_, ablations) in named.items() if ablations is not None},
        )


class OrderBook:
    """One order for each distinct job. `device` names where a model that can use a GPU runs."""

    def __init__(self, sources: Sources, device: Callable[[bool], str]) -> None:
        self._identify = functools.cache(lambda member: Identity.of(member.model, sources))
        self._device = device
        self._orders: dict[str, Order] = {}

    def enter(self, job: Job) -> Order:
        identity, before = self._identify(job.member), job.pretraining()
        first = self.enter(before) if before else None
        device = self._device(identity.gpu)
        targets = [(target.name, target.key) for target in job.targets]
        learned_from = job.source.key, first and first.key
        key = cache.digest(
            identity.key, device, job.member.seed, learned_from, job.by_epoch and targets
        )
        asked = cache.digest(key, targets)
        if asked not in self._orders:
            self._orders[asked] = Order(job, key, identity, first)
            self._orders[asked].recall()
        return self._orders[asked]


def unfinished(orders: Sequence[Order]) -> list[Order]:
    """Those without a result, each after the pretraining that it waits for."""
    chains = ([order.first, order] for order in orders if not order.result)
    return list(dict.fromkeys(o for chain in chains for o in chain if o and not o.result))
