"""Python's garbage collector keeps rescanning lasting objects, of which we make millions."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


def collect_rarely() -> None:
    """For the rest of this process. Call it only in our own processes, never in the user's."""
    gc.set_threshold(200_000)


@contextmanager
def paused() -> Iterator[None]:
    """For a block whose objects all stay in use, such as a table's cells or a library's data."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
