"""Tables for the terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from competition.report.summary import Metrics
from competition.scoring.metrics import Difference
from features.runtime.errors import printable

SPLIT_NAMES = {"oof": "out-of-fold", "dev": "dev", "test": "test"}
LONGEST_NAME = 30


def console() -> Console:
    """Users' text is never markup, and piped lines are never wrapped."""
    screen = Console(markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = 500
    return screen


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Piped, it is a Markdown table. A column with nothing in it is left out."""
    console().print(_table(header, list(rows)))


def print_with_settings(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Each row ends in its settings. Where they would crowd the figures, they are listed below."""
    screen, table = console(), _table([*header, "differs in"], rows)
    if screen.measure(table).maximum < screen.width:
        screen.print(table)
        return
    print_table(header, (row[:-1] for row in rows))
    for name, *_, settings in rows:
        if settings:
            print(printable(f"{name}: {settings}"))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    table = Table(box=box.MARKDOWN)
    if console().is_terminal:
        table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False)
    filled = [any(column) for column in zip(*rows)]
    for number, title in enumerate(compress(header, filled)):
        # The first column names the row, and stays on one line unless it would leave no room.
        whole = number == 0 and all(len(row[0]) <= LONGEST_NAME for row in rows)
        table.add_column(title, overflow="fold", no_wrap=whole)
    for row in rows:
        table.add_row(*map(printable, compress(row, filled)))
    return table


def interval(score: Mapping[str, Any] | None) -> str:
    if not score:
        return ""
    if score["low"] is None:
        return f"{score['accuracy']:.2%}"
    return f"{score['accuracy']:.2%} ({100 * score['low']:.1f} to {100 * score['high']:.1f})"


def difference(found: Difference) -> str:
    spread = "no interval"
    if found.low is not None and found.high is not None:
        spread = f"95% interval {100 * found.low:+.2f} to {100 * found.high:+.2f}"
    return f"{100 * found.gain:+.2f} points ({spread}, p = {found.p:.3f})"


def duration(seconds: float | None) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60)) if seconds else ""


def print_folds(metrics: Metrics) -> None:
    folds = metrics["folds"]
    numbers = range(len(folds["ensemble"]["folds"]))
    print_table(
        ["model", *(f"fold {number}" for number in numbers), "out-of-fold"],
        (
            [name, *(f"{share:.2%}" for share in [*row["folds"], row["oof"]])]
            for name, row in without_echo(folds).items()
        ),
    )


def print_results(metrics: Metrics) -> None:
    if metrics["scored"]:
        _print_scores(metrics["systems"], metrics["scored"])
    if left_out := metrics["left_out"]:
        print(printable(f"The time limit left out {', '.join(left_out)}."))


def _print_scores(systems: Metrics, splits: Sequence[str]) -> None:
    scored = without_echo({k: s for k, s in systems.items() if s.keys() & splits})
    first = splits[0]
    titles = [f"{SPLIT_NAMES[split]} (95% interval)" for split in splits]
    rows = []
    for label, system in scored.items():
        best, *others = (interval(system.get(split)) for split in splits)
        loss = f"{system[first]['log_loss']:.3f}" if best else ""
        time = duration(system.get("seconds"))
        rows.append([label, best, loss, *others, time, system.get("differs", "")])
    print_with_settings(["member", titles[0], "log loss", *titles[1:], "time"], rows)
    for label, system in scored.items():
        if (ties := system.get(first, {}).get("ties", 0)) > 0.005:
            print(printable(f"{label} ties on {ties:.1%} of the {SPLIT_NAMES[first]} questions."))


def without_echo(rows: Metrics) -> Metrics:
    """Without the ensemble's row, if it only repeats the scores of a single other."""
    *others, ensemble = rows.values()
    scores = ensemble.keys() - {"seconds"}
    echo = len(others) == 1 and all(others[0].get(key) == ensemble[key] for key in scores)
    return {name: row for name, row in rows.items() if not (echo and name == "ensemble")}
