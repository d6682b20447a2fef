"""Live progress bars on a terminal, plain lines when piped. Both go to standard error."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console

from features.runtime.tasks import Advance

MOMENT = 1.0  # seconds

_console = Console(stderr=True, markup=False, emoji=False, highlight=False, soft_wrap=True)
_bars = progress.Progress(
    progress.TextColumn("{task.description}", markup=False),
    progress.BarColumn(),
    progress.TaskProgressColumn(),
    progress.TimeElapsedColumn(),
    console=_console,
    transient=True,
    refresh_per_second=2,
    disable=not _console.is_terminal,
)
_lock = threading.Lock()


def say(line: str) -> None:
    _console.print(line)


@contextmanager
def silenced() -> Iterator[None]:
    """Show nothing while the block runs."""
    before, _console.quiet = _console.quiet, True
    try:
        yield
    finally:
        _console.quiet = before


@contextmanager
def task(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show a bar while the block runs. The yielded function moves it on by an amount.

    Work that is over in a moment leaves no line behind.
    """
    started = time.perf_counter()
    with _lock:
        bar = _bars.add_task(description, total=total)
        _bars.start()
    announce = threading.Timer(MOMENT, say, [f"{description} ..."])
    if _bars.disable:
        announce.start()
    try:
        yield lambda amount: _bars.advance(bar, amount)
    finally:
        announce.cancel()
        with _lock:
            _bars.remove_task(bar)
            if not _bars.tasks and not _bars.disable:
                _bars.stop()
    if (seconds := time.perf_counter() - started) > MOMENT:
        say(f"{description}: {seconds:.0f} s")
