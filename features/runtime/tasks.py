"""Work that reports its progress, and its pace. Apart from the bars, which are slow to import."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[float], None]  # told each amount of work once it is done
Task = Callable[[Advance], T]
FEWEST_SECONDS, FEWEST_STEPS = 3.0, 4  # of progress, to foresee the rest from
OPTIMISM = 0.8  # work speeds up once it has seen all its data


def unwatched(amount: float) -> None:
    """Progress that nobody follows."""


class OutOfTime(Exception):
    """Raised from an `Advance` to call its work off."""


class Pace:
    """Foresees from its progress, which adds up to 1, how long a piece of work will take."""

    def __init__(self) -> None:
        self.started = self._first = self._last = time.monotonic()
        self.done = self._head_start = 0.0
        self._steps = 0

    def advance(self, amount: float) -> None:
        if amount:
            self._last = time.monotonic()
            if not self.done:  # imports and preparations come first, and say nothing of the rest
                self._first, self._head_start = self._last, amount
            self.done += amount
            self._steps += 1

    def finish(self) -> None:
        self._last, self.done = time.monotonic(), 1.0

    @property
    def seconds(self) -> float | None:
        """From start to end; None while it is too early to tell."""
        spent, watched = self._last - self.started, self._last - self._first
        if self.done >= 1:
            return spent
        if watched < FEWEST_SECONDS or self._steps < FEWEST_STEPS:
            return None
        return spent + watched * (1 - self.done) / (self.done - self._head_start)

    @property
    def least_left(self) -> float:
        """The seconds that it still needs, at best."""
        return OPTIMISM * max(0, self.started + (self.seconds or 0) - time.monotonic())
