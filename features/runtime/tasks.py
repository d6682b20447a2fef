"""The shape of work that reports its progress. Apart from the bars, which are slow to import."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[float], None]  # told each amount of work once it is done
Task = Callable[[Advance], T]


def unwatched(amount: float) -> None:
    """Progress that nobody follows."""
