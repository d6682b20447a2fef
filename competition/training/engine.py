"""Trains and consults members, side by side. Whatever finishes is kept and never done again."""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Self, TypeVar

import numpy as np

from competition.members import Member
from competition.training import scheduler
from competition.training.dask import Cluster
from competition.training.devices import Machine, Workplace
from competition.training.jobs import Ablations, Fitted, Job, Part, Result
from competition.training.orders import Order, OrderBook, unfinished
from competition.training.panels import Panels, Trained, wants_gpu
from competition.training.work import Pantry
from features.recipe import Sources
from features.records import Passage
from features.runtime import eviction, progress
from features.runtime.capacity import default_jobs
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, OutOfTime

K = TypeVar("K")
T = TypeVar("T")


class Engine:
    """spaCy, PyTorch and TensorFlow run only in its workers, which end with it at the latest."""

    def __init__(
        self,
        sources: Sources | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        device: str | None = None,
    ) -> None:
        if device not in (None, "cpu", "cuda"):
            raise UserError(f"--device {device}: choose cpu or cuda")
        self.sources = {kind: path.absolute() for kind, path in (sources or {}).items()}
        self.jobs, self.scheduler, self.device = jobs, scheduler, device
        self._machine = Machine(device)
        self._panels: Panels | None = None
        self._announced = False
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple]:
        """A copy starts workers of its own."""
        return type(self), (self.sources, self.jobs, self.scheduler, self.device)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the workers. A later call starts new ones."""
        if self._panels:
            self._panels.pool.close()

    def run(
        self, groups: Mapping[K, Sequence[Job]], deadline: float | None = None
    ) -> dict[K, list[Result]]:
        """The jobs' results, grouped as the jobs are.

        With a deadline (on the clock of `time.monotonic`), give the most valuable groups first.
        Those that could not finish are absent.
        """
        place = Cluster(self.scheduler, self.device) if self.scheduler else self._machine
        with eviction.afterwards():
            book = OrderBook(self.sources, place.device)
            orders = {name: [book.enter(job) for job in jobs] for name, jobs in groups.items()}
            with suppress(OutOfTime):
                self._complete(list(orders.values()), place, deadline)
        results = {
            name: [order.result for order in group if order.result]
            for name, group in orders.items()
            if not unfinished(group)
        }
        if groups and not results:
            raise UserError(
                "--time-limit: not even one member can finish in time; "
                "raise it, or choose a quicker model (finished work is kept)"
            )
        return results

    def _complete(
        self, groups: Sequence[scheduler.Group], place: Machine | Cluster, deadline: float | None
    ) -> None:
        if not (left := unfinished([order for group in groups for order in group])):
            return
        self.close()  # training needs the memory
        self._announce(place, any(order.identity.gpu for order in left))
        with place.connect(self.jobs) as workplace:
            pantry = Pantry(left, self.sources)
            # On a cluster, `jobs` counts that cluster's threads.
            local_jobs = default_jobs() if self.scheduler else workplace.slots
            pantry.stock(local_jobs, scheduler.until(deadline))
            do = functools.partial(_do, workplace, pantry)
            scheduler.Schedule(groups, workplace.slots, deadline).run(workplace.threads, do)

    def ask(self, fitted: Trained, passages: Sequence[Passage]) -> dict[Member, np.ndarray]:
        """Trained members' votes on new passages, each the mean of its folds.

        The members stay loaded, on this machine, for the next call. Nothing is written to disk.
        """
        return self._consult(fitted, passages, ablate=False)

    def ablate(self, fitted: Trained, passages: Sequence[Passage]) -> dict[Member, Ablations]:
        """The same without each feature group in turn."""
        return self._consult(fitted, passages, ablate=True)

    def compute(self, function: Callable[..., T], *arguments: object) -> T:
        """`function(*arguments)` in the worker that has spaCy loaded for `ask`."""
        with self._lock:
            return self._warm().compute(function, *arguments)

    def _consult(
        self, fitted: Trained, passages: Sequence[Passage], ablate: bool
    ) -> dict[Member, Any]:
        with self._lock:
            if not self._announced and (self.device or self._machine.candidates):
                self._announce(self._machine, wants_gpu(self._machine, fitted))
            return self._warm().consult(fitted, passages, ablate)

    def _warm(self) -> Panels:
        if not self._panels or self._panels.pool.closed:
            self._panels = Panels(self.sources, self.jobs, self._machine)
        return self._panels

    def _announce(self, place: Machine | Cluster, can_use_gpu: bool) -> None:
        if not self._announced:
            progress.say(f"Device: {place.describe(can_use_gpu)}")
            self._announced = True


def _do(workplace: Workplace, pantry: Pantry, order: Order, watch: Advance) -> None:
    """Have a worker fill the order, and store what comes back at once."""
    label, source = order.job.member.label, order.job.source
    title = f"Training {label} on {source.name}" if isinstance(source, Part) else f"Asking {label}"
    try:
        with progress.task(title, 1, watch) as advance:
            work = pantry.work(order)
            weights, seconds, predictions = workplace.call(work, order.identity, advance)
    except UserError as error:
        raise UserError(f"{label} failed: {error}") from error
    fitted = Fitted(order.key, weights, seconds) if isinstance(source, Part) else source
    order.store(fitted, predictions)
