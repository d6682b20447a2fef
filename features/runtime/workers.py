"""Run functions in fresh one-thread processes that never outlive their caller.

A process per call keeps PyTorch and TensorFlow apart and gives memory back. One thread each is
faster than sharing cores, and makes results independent of how many run at once.
"""

import gc
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar, cast

from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task, unwatched

T = TypeVar("T")
BYTES_PER_WORKER = 2 * 2**30
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
    ),
    "1",
)
_running: set[subprocess.Popen[bytes]] = set()


def collect_garbage_rarely() -> None:
    """Libraries and tokens make millions of lasting objects, which Python would keep rescanning."""
    gc.set_threshold(200_000)


def default_jobs() -> int:
    import joblib
    import psutil

    return max(1, min(joblib.cpu_count(), psutil.virtual_memory().available // BYTES_PER_WORKER))


def call(
    function: Task[T],
    advance: Advance = unwatched,
    environment: Mapping[str, str] | None = None,
) -> T:
    """Return `function(advance)`, computed in a process of its own."""
    path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with TemporaryFile() as log:
        process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env={**os.environ, **ONE_THREAD, **path, **(environment or {})},
        )
        requests, replies = cast(tuple[IO[bytes], IO[bytes]], (process.stdin, process.stdout))
        _running.add(process)
        # A broken pipe or a torn reply means the worker died; its log says why.
        with suppress(BrokenPipeError, EOFError, pickle.UnpicklingError), process:
            try:
                pickle.dump(function, requests, pickle.HIGHEST_PROTOCOL)
                requests.flush()
                while (reply := pickle.load(replies))[0] == "advance":
                    advance(reply[1])
            finally:
                _running.discard(process)
                process.kill()
            if reply[0] == "error":
                raise reply[1]
            return reply[1]
        log.seek(0)
        output = log.read().decode(errors="replace")
    if "Traceback" in output and "MemoryError" not in output:
        raise RuntimeError(f"a worker process failed:\n{output}")
    raise UserError(
        "a worker process was killed, perhaps for lack of memory; "
        "run the command again (finished work is kept), with a lower --jobs if it recurs"
    )


def serve() -> None:
    """The worker's side of `call`."""
    collect_garbage_rarely()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not mix with replies
    function = pickle.load(sys.stdin.buffer)

    def reply(kind: str, value: Any) -> None:
        pickle.dump((kind, value), replies, pickle.HIGHEST_PROTOCOL)
        replies.flush()

    def exit_with_caller() -> None:
        os.read(0, 1)  # returns when the caller's end closes, even by kill -9
        os._exit(1)

    threading.Thread(target=exit_with_caller, daemon=True).start()
    try:
        reply("result", function(lambda amount: reply("advance", amount)))
    except (UserError, OSError) as error:
        reply("error", error)


def kill_all() -> None:
    for process in list(_running):
        process.kill()


@contextmanager
def pool(jobs: int, stop: Callable[[], None] = kill_all) -> Iterator[ThreadPoolExecutor]:
    """Threads to `call` from. Leaving the block early, as on Ctrl-C, stops their work."""
    threads = ThreadPoolExecutor(jobs)
    try:
        yield threads
    finally:
        ending = threading.Thread(target=threads.shutdown, kwargs={"cancel_futures": True})
        ending.start()
        ending.join(0.1)
        while ending.is_alive():  # again and again: a thread may be about to start its worker
            stop()
            ending.join(0.1)
