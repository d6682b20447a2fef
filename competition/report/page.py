"""report.html: one file that needs no network."""

from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
from matplotlib.ticker import MaxNLocator

from competition.report import terminal
from competition.report.analysis import analyse
from competition.report.metrics import Metrics
from competition.stored.results import Run

Points = Sequence[tuple[float, float]]


def render(run: Run, metrics: Metrics) -> str:
    systems = metrics["systems"]
    weights = {label: system.get("weight") for label, system in systems.items()}
    scores = [
        system[split]
        for system in systems.values()
        for split in metrics["scored"]
        if split in system
    ]
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("competition.report"),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.globals.update(plot=plot, duration=terminal.duration, names=terminal.SPLIT_NAMES)
    return templates.get_template("report.html").render(
        command=run.settings["command"],
        systems=systems,
        scored=metrics["scored"],
        lowest=min((score["low"] for score in scores), default=0) - 0.005,
        highest=max((score["high"] for score in scores), default=1) + 0.005,
        curves={
            label: list(enumerate(s["losses"], 1))
            for label, s in systems.items()
            if s.get("losses")
        },
        splits={split: analyse(outcome, weights) for split, outcome in run.outcomes.items()},
    )


def plot(lines: Mapping[str, Points]) -> dict[str, Any]:
    """Round axis ticks, and the lines' points as shares of the axes."""
    axes = []
    for values in zip(*(point for line in lines.values() for point in line)):
        locator = MaxNLocator(5, steps=[1, 2, 5, 10], integer=isinstance(values[0], int))
        margin = 1 if min(values) == max(values) else 0
        axes.append(locator.tick_values(min(values) - margin, max(values) + margin))

    def place(axis: int, value: float) -> float:
        return round((value - axes[axis][0]) / (axes[axis][-1] - axes[axis][0]), 4)

    return {
        "ticks": [[(tick, place(axis, tick)) for tick in axes[axis]] for axis in (0, 1)],
        "lines": {
            name: [(place(0, x), place(1, y)) for x, y in line] for name, line in lines.items()
        },
    }
