"""Run tasks in one-thread processes that never outlive their caller.

Processes keep PyTorch and TensorFlow apart. One thread each is faster than sharing cores, and
makes results independent of how many run at once.
"""

import gc
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar, cast

import cloudpickle

from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task, unwatched

T = TypeVar("T")
BYTES_PER_WORKER = 2 * 2**30
RETIREMENT = 30  # seconds; by then imports are a small cost, and libraries have piled up memory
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
_busy: set["Worker"] = set()
_idle: list["Worker"] = []
_lock = threading.Lock()


def collect_garbage_rarely() -> None:
    """Libraries and tokens make millions of lasting objects, which Python would keep rescanning."""
    gc.set_threshold(200_000)


def default_jobs() -> int:
    import joblib
    import psutil

    return max(1, min(joblib.cpu_count(), psutil.virtual_memory().available // BYTES_PER_WORKER))


class Worker:
    """The caller's end of a process that runs `serve`."""

    def __init__(self, kind: str | None, environment: Mapping[str, str]) -> None:
        self.purpose = kind, environment
        self.started = time.monotonic()
        self.log = TemporaryFile()  # noqa: SIM115
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"import {__name__} as w; w.serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.log,
            env={**os.environ, **ONE_THREAD, **path, **environment},
        )

    def call(self, task: Task[T], advance: Advance) -> T:
        pipes = self.process.stdin, self.process.stdout
        requests, replies = cast(tuple[IO[bytes], IO[bytes]], pipes)
        try:
            _send(requests, task)
            while (reply := pickle.load(replies))[0] == "advance":
                advance(reply[1])
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None
        if reply[0] == "error":
            raise reply[1]
        return reply[1]

    def _cause_of_death(self) -> Exception:
        self.log.seek(0)
        output = self.log.read().decode(errors="replace")
        if "Traceback" in output and "MemoryError" not in output:
            return RuntimeError(f"a worker process failed:\n{output}")
        return UserError(
            "a worker process was killed, perhaps for lack of memory; "
            "run the command again (finished work is kept), with a lower --jobs if it recurs"
        )

    def end(self) -> None:
        with suppress(BrokenPipeError), self.log, self.process:
            self.process.kill()


def call(
    task: Task[T],
    advance: Advance = unwatched,
    environment: Mapping[str, str] | None = None,
    kind: str | None = None,
) -> T:
    """Return `task(advance)`, computed in another process.

    Within a `pool`, tasks of one `kind` may follow each other in a process. That spares them the
    imports, which take longer than answering a short file does.
    """
    worker = _hire(kind, environment or {})
    _busy.add(worker)
    try:
        result = worker.call(task, advance)
    except BaseException:
        worker.end()
        raise
    finally:
        _busy.discard(worker)
    if kind and time.monotonic() - worker.started < RETIREMENT:
        _idle.append(worker)
    else:
        worker.end()
    return result


def _hire(kind: str | None, environment: Mapping[str, str]) -> Worker:
    """An idle worker for this purpose, or else a new one."""
    with _lock:
        for worker in _idle:
            if worker.purpose == (kind, environment):
                _idle.remove(worker)
                return worker
        if _idle:  # never more processes than threads
            _idle.pop().end()
    return Worker(kind, environment)


def _send(pipe: IO[bytes], message: object) -> None:
    cloudpickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The worker's side of `call`."""
    collect_garbage_rarely()
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what libraries print must not mix with replies
    tasks: queue.SimpleQueue[Task[Any]] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                tasks.put(pickle.load(requests))
        except Exception:  # as when the caller's end closes, even by kill -9
            traceback.print_exc()
            os._exit(1)

    def advance(amount: float) -> None:
        _send(replies, ("advance", amount))

    threading.Thread(target=listen, daemon=True).start()
    while True:
        try:
            _send(replies, ("result", tasks.get()(advance)))
        except (UserError, OSError) as error:
            _send(replies, ("error", error))
        gc.collect()
        gc.freeze()  # what is left is the libraries', and needs no second look


def kill_all() -> None:
    for worker in list(_busy):
        worker.process.kill()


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
        with _lock:
            while _idle:
                _idle.pop().end()
