"""The geometry of the report's charts."""

import math
from collections.abc import Collection
from dataclasses import dataclass

TICKS = 6  # at most so many steps between an axis's least and greatest value


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: list[float]
    percent: bool

    def place(self, value: float) -> float:
        """How far along the axis a value is, from 0 to 1."""
        return round((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 3)

    def tick_label(self, tick: float) -> str:
        return f"{100 * tick:g}%" if self.percent else f"{tick:g}"

    def label(self, value: float) -> str:
        return f"{value:.1%}" if self.percent else f"{round(value, 3):g}"


def axis(title: str, values: Collection[float], percent: bool = False) -> Axis:
    """An axis with round ticks that covers the values. Whole numbers get whole ticks."""
    low, high = min(values), max(values)
    finest = 1 if isinstance(low, int) else 0.001
    rough = max((high - low) / TICKS, finest)
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    if first == last:
        first, last = (first - 1, last) if first else (0, 1)
    return Axis(title, [number * step for number in range(first, last + 1)], percent)
