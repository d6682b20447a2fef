"""Keeps the cache within its size. It touches only files that the cache names as its own."""

import os
import re
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from features.runtime import cache
from features.runtime.errors import UserError

KINDS = ("annotations", "arrays", "members", "predictions", "vectors")  # all computed here
ENTRY, DRAFT = r"[0-9a-f]{32}(\.sqlite|\.plain)?", r"\.partial-\w{8}"
DEFAULT_GB = 10
ABANDONED = 24 * 3600  # seconds, after which nobody is still writing a draft


@contextmanager
def afterwards() -> Iterator[None]:
    """After the block, remove the least recently used entries that are over the limit.

    What the block itself used stays, so that a run larger than the limit can still be resumed.
    """
    limit, started = _limit(), time.time() - 1  # a file's clock is coarser than ours
    try:
        yield
    finally:
        for used, _, path in _named(DRAFT):
            if used < started - ABANDONED:
                shutil.rmtree(path, ignore_errors=True)
        entries = sorted(_named(ENTRY))
        excess = sum(size for _, size, _ in entries) - limit
        for used, size, path in entries:
            if excess > 0 and used < started:
                with suppress(OSError):
                    path.unlink()
                    excess -= size


def _limit() -> float:
    setting = os.environ.get("MCSCRIPT_CACHE_GB") or str(DEFAULT_GB)
    if not re.fullmatch(r"\d+(\.\d+)?", setting):
        raise UserError(f"MCSCRIPT_CACHE_GB={setting}: give a number of gigabytes, such as 20")
    return float(setting) * 10**9


def _named(pattern: str) -> Iterator[tuple[float, int, Path]]:
    """The last use, size and path of whatever has such a name."""
    for kind in KINDS:
        for path in (cache.root() / kind).glob("*"):
            if re.fullmatch(pattern, path.name):
                with suppress(FileNotFoundError):  # another run is at it too
                    status = path.lstat()
                    yield status.st_mtime, status.st_size, path
