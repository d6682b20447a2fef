"""`leaderboard`: every run in a folder, ranked."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from competition.experiments import standings
from competition.experiments.standings import Row
from competition.report import terminal
from competition.report.summary import spelled
from features.runtime.errors import UserError

CSV_START = b"table,run,split,accuracy,"


def run(folder: Path = Path("runs"), csv: Path | None = None, show_test: bool = False) -> None:
    if csv and csv.is_file() and not csv.read_bytes().startswith(CSV_START):
        raise UserError(f"--csv {csv} holds something else than a leaderboard; choose another name")
    tables = show(standings.runs_under(folder), show_test)
    if csv:
        standings.to_frame(tables).map(_as_text).to_csv(csv, index=False)
        print(f"Table: {csv}")


def show(folders: Iterable[Path], show_test: bool = False) -> list[list[Row]]:
    tables = standings.rank(folders, show_test)
    for rows in tables:
        _print(rows)
    if len(tables) > 1:
        print("Each table has its own data, so scores compare only within one.")
    return tables


def _print(rows: Sequence[Row]) -> None:
    ranked_by = f"{terminal.SPLIT_NAMES[rows[0]['split']]} (95% interval)"
    terminal.print_with_settings(
        ["run", ranked_by, "log loss", "gap to the best", "dev", "test", "time"],
        [
            [
                row["run"],
                terminal.interval(row),
                f"{row['log_loss']:.3f}",
                _gap(row) if place else "",
                *(f"{row[split]:.2%}" if split in row else "" for split in ("dev", "test")),
                terminal.duration(row["seconds"]),
                spelled(row["settings"]),
            ]
            for place, row in enumerate(rows)
        ],
    )


def _gap(row: Row) -> str:
    gap = f"{100 * row['gap']:+.2f}"
    if row["gap_low"] is None:
        return gap
    return f"{gap} ({100 * row['gap_low']:+.1f} to {100 * row['gap_high']:+.1f})"


def _as_text(cell: object) -> object:
    """A spreadsheet would run a name that looks like a formula."""
    return re.sub(r"^(?=[=+@\t\r-])", "'", cell) if isinstance(cell, str) else cell
