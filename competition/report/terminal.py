"""Tables for the terminal."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from competition.report.metrics import Metrics
from competition.scoring.sheet import Difference

SPLIT_NAMES = {"oof": "out-of-fold", "dev": "dev", "test": "test"}


def console() -> Console:
    """Users' text is never markup, and piped lines are never wrapped."""
    screen = Console(markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = 500
    return screen


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", "\ufffd", text)


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Piped, it is a Markdown table."""
    screen = console()
    table = Table(*header, box=box.SIMPLE_HEAD if screen.is_terminal else box.MARKDOWN)
    for row in rows:
        table.add_row(*map(printable, row))
    screen.print(table)


def interval(score: Mapping[str, Any] | None) -> str:
    if not score:
        return ""
    return f"{score['accuracy']:.2%} ({100 * score['low']:.1f} to {100 * score['high']:.1f})"


def difference(found: Difference) -> str:
    gain, low, high = (f"{100 * share:+.2f}" for share in (found.gain, found.low, found.high))
    return f"{gain} points (95% interval {low} to {high}, p = {found.p:.3f})"


def duration(seconds: float | None) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60)) if seconds else ""


def print_results(metrics: Metrics) -> None:
    if folds := metrics.get("folds"):
        numbers = range(len(folds["ensemble"]["folds"]))
        print_table(
            ["model", *(f"fold {number}" for number in numbers), "out-of-fold"],
            (
                [name, *(f"{x:.2%}" for x in [*row["folds"], row["oof"]])]
                for name, row in folds.items()
            ),
        )
    splits, systems = metrics["scored"], metrics["systems"]
    print_table(
        ["member", *(f"{SPLIT_NAMES[split]} (95% interval)" for split in splits), "time"],
        (
            [
                label,
                *(interval(system.get(split)) for split in splits),
                duration(system.get("seconds")),
            ]
            for label, system in systems.items()
        ),
    )
    for label, system in systems.items():
        for split in splits[:1]:
            if (ties := system.get(split, {}).get("ties", 0)) > 0.005:
                print(f"{label} ties on {ties:.1%} of the {SPLIT_NAMES[split]} questions.")
