"""Which order runs when, and which are given up for lack of time."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, wait
from contextlib import suppress

from competition.training.orders import Order, unfinished
from features.runtime.tasks import Advance, OutOfTime, Pace

GLANCE = 0.25  # seconds between looks at the clock
Group = Sequence[Order]  # of use only if all of it finishes, as a member's folds are


class Schedule:
    """Without a deadline the longest orders go first, so that all cores finish together.

    With one, groups go in the given order, except for those that would not finish.
    """

    def __init__(self, groups: Sequence[Group], slots: int, deadline: float | None) -> None:
        self._groups, self._slots = list(groups), slots
        self._deadline = math.inf if deadline is None else deadline
        self._paces: dict[Order, Pace] = {}  # of all that have started
        self._forerunners: dict[object, Pace] = {}  # the first of each sort
        self._wanted: set[Order] = set()

    def run(self, threads: Executor, do: Callable[[Order, Advance], None]) -> None:
        """Raises OutOfTime if orders are still running at the deadline."""
        running: set[Future] = set()
        try:
            while time.monotonic() < self._deadline:
                self._give_up_the_hopeless()
                while len(running) < self._slots and (order := self._next()):
                    self._paces[order] = Pace()
                    self._forerunners.setdefault(order.sort, self._paces[order])
                    running.add(threads.submit(self._watch, do, order))
                if not running:
                    return
                done, running = wait(running, GLANCE, FIRST_COMPLETED)
                for future in done:
                    future.result()
            raise OutOfTime
        finally:
            self._wanted = set()

    def _watch(self, do: Callable[[Order, Advance], None], order: Order) -> None:
        def advance(share: float) -> None:
            if order not in self._wanted:
                raise OutOfTime
            self._paces[order].advance(share)

        with suppress(OutOfTime):
            do(order, advance)
            self._paces[order].finish()
            self._forerunners[order.sort] = self._paces[order]

    def _give_up_the_hopeless(self) -> None:
        """A group that has not begun stays: a later estimate may let it in."""
        self._groups = [
            group
            for group in self._groups
            if self._fits(group) or self._paces.keys().isdisjoint(unfinished(group))
        ]
        self._wanted = {order for group in self._groups for order in unfinished(group)}

    def _next(self) -> Order | None:
        ready = [
            order
            for group in filter(self._fits, self._groups)
            for order in unfinished(group)
            if order not in self._paces and (not order.first or order.first.result)
        ]
        if self._deadline < math.inf:
            return next(iter(ready), None)
        return max(ready, key=self._urgency, default=None)

    def _urgency(self, order: Order) -> tuple[bool, float, bool]:
        """One of each sort goes first, networks before others, to learn how long the rest take."""
        untried = order.sort not in self._forerunners
        return untried, self._expected(order) or math.inf, order.identity.gpu

    def _expected(self, order: Order) -> float | None:
        forerunner = self._forerunners.get(order.sort)
        return forerunner.seconds if forerunner else None

    def _fits(self, group: Group) -> bool:
        left = [
            self._paces[order].least_left if order in self._paces else self._expected(order) or 0
            for order in unfinished(group)
        ]
        return time.monotonic() + max([*left, sum(left) / self._slots]) <= self._deadline


def until(deadline: float | None) -> Advance:
    """Follows one piece of work, and calls it off once it plainly cannot finish in time."""
    pace = Pace()

    def advance(share: float) -> None:
        pace.advance(share)
        if deadline is not None and time.monotonic() + pace.least_left > deadline:
            raise OutOfTime

    return advance
