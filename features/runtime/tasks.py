"""Work that reports its progress and can run out of time.

The progress bars are in `progress.py`, which is slow to import.
"""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[float], None]  # called with each amount of work once it is done
Task = Callable[[Advance], T]

MIN_SECONDS, MIN_STEPS = 3.0, 4  # of progress, before the rest is extrapolated
OPTIMISM = 0.8  # work speeds up once it has seen all its data

_deadline = ContextVar("deadline", default=math.inf)


def unwatched(amount: float) -> None:
    """An `Advance` that does nothing."""


class OutOfTime(Exception):
    """Raised to cancel work that cannot finish before its deadline."""


@contextmanager
def finish_by(deadline: float) -> Iterator[None]:
    """In this block, `check_deadline` raises once `time.monotonic()` has passed the deadline."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def check_deadline() -> None:
    """Call it in long loops of the main process, such as the reading of a large file."""
    if time.monotonic() > _deadline.get():
        raise OutOfTime


class TimeEstimate:
    """Extrapolates how long a task will take from its progress, which adds up to 1."""

    def __init__(self) -> None:
        self._started = self._first_step = self._last_step = time.monotonic()
        self._done = self._first_amount = 0.0
        self._steps = 0

    def advance(self, amount: float) -> None:
        if amount:
            self._last_step = time.monotonic()
            if not self._done:  # imports and set-up come first, and say nothing about the rest
                self._first_step, self._first_amount = self._last_step, amount
            self._done += amount
            self._steps += 1

    def finish(self) -> None:
        self._last_step, self._done = time.monotonic(), 1.0

    @property
    def total_seconds(self) -> float | None:
        """From start to end; None while it is too early to tell."""
        spent = self._last_step - self._started
        observed = self._last_step - self._first_step
        if self._done >= 1:
            return spent
        if observed < MIN_SECONDS or self._steps < MIN_STEPS:
            return None
        return spent + observed * (1 - self._done) / (self._done - self._first_amount)

    @property
    def seconds_left(self) -> float:
        """An optimistic estimate, so that nothing is cancelled that might have finished."""
        return OPTIMISM * max(0, self._started + (self.total_seconds or 0) - time.monotonic())


def cancel_if_late(deadline: float) -> Advance:
    """An `Advance` that raises OutOfTime once its task clearly cannot finish in time."""
    estimate = TimeEstimate()

    def advance(share: float) -> None:
        estimate.advance(share)
        if time.monotonic() + estimate.seconds_left > deadline:
            raise OutOfTime

    return advance
