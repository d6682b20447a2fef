"""Keeps the cache within its size. It touches only files that the cache names as its own."""

import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from features.runtime import cache
from features.runtime.errors import UserError

KINDS = ("annotations", "arrays", "members", "predictions", "vectors")  # all computed here
ENTRY, STAGING = r"[0-9a-f]{32}(\.sqlite|\.plain)?", r"\.partial-\w{8}"
# While a run is going, it holds a lock in this folder whose name starts with its starting time.
RUNNING, RUN_LOCK = "running", r"(\d+)-[0-9a-f]{16}\.lock"
DEFAULT_GB = 10
ABANDONED = 24 * 3600  # seconds, after which nobody is still writing to a staging folder
CLOCK_SLACK = 2  # seconds by which a file's time may lag behind ours


@contextmanager
def afterwards() -> Iterator[None]:
    """After the block, remove the least recently used entries that are over the limit.

    Whatever was used since this block or any other unfinished one began stays. So a run larger than
    the limit can be resumed, and no run loses its features to another.
    """
    limit, started = _limit(), int(time.time()) - CLOCK_SLACK
    try:
        with _registered(started):
            yield
    finally:
        for last_used, _, path in _named(STAGING):
            if last_used < started - ABANDONED:
                shutil.rmtree(path, ignore_errors=True)
        _evict(limit, used_before=min([started, *_starts_of_other_runs()]))


@contextmanager
def _registered(started: int) -> Iterator[None]:
    """Hold a run's lock. The system releases it however the process ends."""
    with ExitStack() as stack:
        with suppress(OSError):  # the cache may be read-only
            path = cache.folder(RUNNING) / f"{started}-{secrets.token_hex(8)}.lock"
            stack.callback(_remove, path)
            stack.enter_context(FileLock(path))
        yield


def _starts_of_other_runs() -> Iterator[int]:
    """When each unfinished run began. This also removes the locks that killed runs left."""
    for path in (cache.root() / RUNNING).glob("*.lock"):
        if name := re.fullmatch(RUN_LOCK, path.name):
            started = int(name[1])
            if _is_held(path):
                yield started
            elif started < time.time() - ABANDONED:  # a new one may be just about to be taken
                _remove(path)


def _is_held(path: Path) -> bool:
    try:
        with FileLock(path, timeout=0):
            return False
    except Timeout:
        return True
    except OSError:  # another user's, which we cannot try
        modified = cache.stamp(path)
        return modified is not None and modified[0] / 10**9 > time.time() - ABANDONED


def _evict(limit: float, used_before: float) -> None:
    entries = sorted(_named(ENTRY))
    excess = sum(size for _, size, _ in entries) - limit
    for _, size, path in entries:
        if excess <= 0:
            return
        with suppress(OSError):  # Windows cannot delete an entry that a process has mapped
            if path.lstat().st_mtime < used_before:  # asked now, as a run may have just begun
                path.unlink()
                excess -= size


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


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
                with suppress(FileNotFoundError):  # another run has just evicted it
                    status = path.lstat()
                    yield status.st_mtime, status.st_size, path
