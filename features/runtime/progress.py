"""Live bars on a terminal or in a notebook, and plain lines on standard error when piped."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

from rich import progress
from rich.console import Console

from features.runtime.tasks import Advance, unwatched

BRIEF = 1.0  # seconds; shorter work is not reported in lines
REFRESH = 0.5  # seconds between redraws
CELL_BAR_WIDTH = 20  # characters


class Lines:
    """For a pipe or a log: a line when work turns out to take a while."""

    def __init__(self) -> None:
        self.console = Console(
            stderr=True,
            force_jupyter=False,
            markup=False,
            emoji=False,
            highlight=False,
            soft_wrap=True,
        )

    def say(self, line: str) -> None:
        self.console.print(line)

    @contextmanager
    def show(self, description: str, total: float | None) -> Iterator[Advance]:
        announce = threading.Timer(BRIEF, say, [f"{description} ..."])
        announce.start()
        try:
            yield unwatched
        finally:
            announce.cancel()


class Bars(Lines):
    """For a terminal: a bar for each piece of work under way."""

    def __init__(self) -> None:
        super().__init__()
        self.lock = threading.RLock()
        self.bars = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=self.console,
            transient=True,
            refresh_per_second=1 / REFRESH,
            redirect_stdout=False,
        )

    @contextmanager
    def show(self, description: str, total: float | None) -> Iterator[Advance]:
        with self.lock:
            bar = self.bars.add_task(description, total=total)
            self.redraw()
        try:
            yield lambda amount: self.advance(bar, amount)
        finally:
            with self.lock:
                self.bars.remove_task(bar)
                self.redraw()

    def advance(self, bar: progress.TaskID, amount: float) -> None:
        self.bars.advance(bar, amount)

    def redraw(self) -> None:
        if self.bars.tasks:
            self.bars.start()
        else:
            self.bars.stop()


class Cell(Bars):
    """For a notebook: the bars as one output that is rewritten in place. It needs no widgets."""

    output: Any = None
    drawn = 0.0

    def say(self, line: str) -> None:
        sys.stdout.write(f"{line}\n")  # a notebook shows stderr as an alarm

    def advance(self, bar: progress.TaskID, amount: float) -> None:
        super().advance(bar, amount)
        if time.monotonic() - self.drawn > REFRESH:
            self.redraw()

    def redraw(self) -> None:
        from IPython.display import display

        with self.lock:
            rows = [
                f"{'█' * int(task.percentage * CELL_BAR_WIDTH / 100):░<{CELL_BAR_WIDTH}} "
                f"{task.percentage:3.0f}% {task.description}"
                for task in self.bars.tasks
            ]
            self.output = self.output or display({"text/plain": ""}, raw=True, display_id=True)
            self.output.update({"text/plain": "\n".join(rows)}, raw=True)
            self.drawn = time.monotonic()
            if not rows:
                self.output = None  # later work may be another cell's


def _suitable_display() -> Lines:
    if "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel"):
        return Cell()
    return Bars() if sys.stderr and sys.stderr.isatty() else Lines()


_display = _suitable_display()
_silencers: list[object] = []


@contextmanager
def silenced() -> Iterator[None]:
    """Show nothing, from any thread, while the block runs."""
    _silencers.append(None)
    try:
        yield
    finally:
        _silencers.pop()


def shown_if(verbose: bool) -> AbstractContextManager[None]:
    return nullcontext() if verbose else silenced()


def say(line: str) -> None:
    if not _silencers:
        _display.say(line)


@contextmanager
def task(
    description: str, total: float | None = None, watch: Advance = unwatched
) -> Iterator[Advance]:
    """Show a bar while the block runs. The yielded function advances it, and calls `watch`.

    Work that takes less than a second leaves no line behind.
    """

    def advance(amount: float) -> None:
        move(amount)
        watch(amount)

    started = time.perf_counter()
    with nullcontext(unwatched) if _silencers else _display.show(description, total) as move:
        yield advance
    if (seconds := time.perf_counter() - started) > BRIEF:
        say(f"{description}: {seconds:.0f} s")
