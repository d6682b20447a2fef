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
LONGEST_NAME = 30  # characters; a longer name in the first column may wrap
NOTABLE_TIES = 0.005  # a larger share of tied questions is mentioned


def console() -> Console:
    """Users' text is never markup, and piped lines are never wrapped."""
    screen = Console(markup=False, emoji=False, highlight=False)
    if not screen.is_terminal:
        screen.width = 500
    return screen


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Piped, it is a Markdown table. A column with nothing in it is left out."""
    _print(_table(header, list(rows)))


def print_with_settings(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Each row ends in its settings. Where they would crowd the figures, they are listed below."""
    screen, table = console(), _table([*header, "differs in"], rows)
    if screen.measure(table).maximum < screen.width:
        _print(table)
        return
    print_table(header, (row[:-1] for row in rows))
    for name, *_, settings in rows:
        if settings:
            print(printable(f"{name}: {settings}"))


def _print(table: Table) -> None:
    """Without the spaces with which rich pads its lines."""
    with (screen := console()).capture() as captured:
        screen.print(table)
    print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> Table:
    if console().is_terminal:
        table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False)
    else:
        table = Table(box=box.MARKDOWN)
    filled = [any(column) for column in zip(*rows)]
    for number, title in enumerate(compress(header, filled)):
        # The first column names the row, and stays on one line unless it would leave no room.
        one_line = number == 0 and all(len(row[0]) <= LONGEST_NAME for row in rows)
        table.add_column(title, overflow="fold", no_wrap=one_line)
    for row in rows:
        table.add_row(*map(printable, compress(row, filled)))
    return table


def interval(score: Mapping[str, Any] | None) -> str:
    if not score:
        return ""
    if score["low"] is None:
        return f"{score['accuracy']:.2%}"
    return f"{score['accuracy']:.2%} ({100 * score['low']:.1f} to {100 * score['high']:.1f})"


def difference(measured: Difference) -> str:
    spread = "no interval"
    if measured.low is not None and measured.high is not None:
        spread = f"95% interval {100 * measured.low:+.2f} to {100 * measured.high:+.2f}"
    return f"{100 * measured.gain:+.2f} points ({spread}, p = {measured.p:.3f})"


def duration(seconds: float | None) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60)) if seconds else ""


def print_folds(metrics: Metrics) -> None:
    """Print the accuracy in each fold, if the run knows its folds."""
    if not (folds := metrics.get("folds")):
        return
    rows = []
    for name, row in drop_redundant_ensemble(folds).items():
        accuracies = [*row["folds"], row["oof"]]
        rows.append([name, *("" if share is None else f"{share:.2%}" for share in accuracies)])
    titles = [f"fold {number}" for number in range(len(folds["ensemble"]["folds"]))]
    print_table(["model", *titles, "out-of-fold"], rows)


def print_results(metrics: Metrics) -> None:
    """Print the scores of every system, and what a reader must know to judge them."""
    if metrics["scored"]:
        _print_scores(metrics)
    else:
        _print_weights(metrics)
    if left_out := metrics["left_out"]:
        print(printable(f"The time limit left out {', '.join(left_out)}."))


def _print_weights(metrics: Metrics) -> None:
    """Without labels to score on, say at least what went into the answers."""
    rows = (
        [label, f"{system['weight']:.2f}", duration(system.get("seconds"))]
        for label, system in metrics["systems"].items()
        if label != "ensemble"
    )
    print_table([row_noun(metrics), "weight", "training time"], rows)


def _print_scores(metrics: Metrics) -> None:
    splits, warnings = metrics["scored"], overlap_warnings(metrics)
    systems = drop_redundant_ensemble(
        {label: system for label, system in metrics["systems"].items() if system.keys() & splits}
    )
    first = splits[0]
    rows = []
    for label, system in systems.items():
        first_score, *other_scores = (interval(system.get(split)) for split in splits)
        loss = f"{system[first]['log_loss']:.3f}" if first_score else ""
        time = duration(system.get("seconds"))
        rows.append([label, first_score, loss, *other_scores, time, system.get("differs", "")])

    first_title, *other_titles = (
        f"{SPLIT_NAMES[split]}{'*' if split in warnings else ''} (95% interval)" for split in splits
    )
    loss_title = f"{SPLIT_NAMES[first]} log loss"
    print_with_settings([row_noun(metrics), first_title, loss_title, *other_titles, "time"], rows)
    for warning in warnings.values():
        print(f"* {warning}")
    for label, system in systems.items():
        if (ties := system.get(first, {}).get("ties", 0)) > NOTABLE_TIES:
            print(printable(f"{label} ties on {ties:.1%} of the {SPLIT_NAMES[first]} questions."))


def overlap_warnings(metrics: Metrics) -> dict[str, str]:
    """A sentence for each scored split that has passages from the training data."""
    warnings = {}
    for split in metrics["scored"]:
        if seen := metrics.get("seen", {}).get(split):
            warnings[split] = (
                f"{seen:,} of the {metrics['passages'][split]:,} {SPLIT_NAMES[split]} passages "
                f"{'was' if seen == 1 else 'were'} in the training data, "
                "so this score does not measure accuracy on new passages."
            )
    return warnings


def row_noun(metrics: Metrics) -> str:
    """What a table of scores lists: "member", or "system" if all come from outside the toolkit."""
    has_members = any("losses" in system for system in metrics["systems"].values())
    return "member" if has_members else "system"


def drop_redundant_ensemble(rows: Metrics) -> Metrics:
    """The rows without the last, the ensemble's, if it repeats the scores of the only other one."""
    *others, ensemble = rows.values()
    scores = ensemble.keys() - {"seconds"}
    if len(others) == 1 and all(others[0].get(key) == ensemble[key] for key in scores):
        return {name: row for name, row in rows.items() if name != "ensemble"}
    return rows
