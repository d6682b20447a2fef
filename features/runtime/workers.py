"""One-thread processes that never outlive their owner.

Processes keep PyTorch and TensorFlow apart. One thread each is faster than sharing cores, and
makes results independent of how many run at once. loky's and multiprocessing's executors will not
do: their workers survive a killed owner, report no progress, and cannot be stopped one by one.
"""

import math
import os
import pickle
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO, Any, TypeVar, cast

from features.runtime import serving
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task, unwatched

T = TypeVar("T")
Environment = Mapping[str, str]
ONE_THREAD = dict.fromkeys(
    (
        "OMP_NUM_THREADS",
        "MKL_NUM_THREADS",
        "OPENBLAS_NUM_THREADS",
        "VECLIB_MAXIMUM_THREADS",
        "TF_NUM_INTRAOP_THREADS",
        "TF_NUM_INTEROP_THREADS",
    ),
    "1",
)
NO_GPU = "-1"


def on_gpu(name: str) -> Environment:
    """A worker sees this GPU alone, and leaves room on it for others."""
    return {"CUDA_VISIBLE_DEVICES": name, "TF_FORCE_GPU_ALLOW_GROWTH": "true"}


class Worker:
    """The owner's end of a process. It ends with `close`, or once nothing refers to it."""

    def __init__(self, environment: Environment | None = None) -> None:
        self.started = time.monotonic()
        self._log = TemporaryFile()  # noqa: SIM115
        self._kept: object = None
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {serving.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**os.environ, **ONE_THREAD, **path, **(environment or {})},
        )
        self._end = weakref.finalize(self, _end, self.process, self._log)

    def close(self) -> None:
        self._end()

    def call(self, task: Task[T], advance: Advance = unwatched) -> T:
        """`task(advance)`. `advance` is called a few times a second at least, and may raise."""
        return self._request("call", task, advance)

    def keep(self, make: Callable[[], Callable[..., Any]]) -> None:
        """Have the worker hold on to `make()`, unless it already does."""
        if make is not self._kept:
            self._request("keep", make)
            self._kept = make

    def consult(self, *arguments: object) -> Any:
        """Call what the worker keeps."""
        return self._request("consult", arguments)

    def _request(self, verb: str, content: object, advance: Advance = unwatched) -> Any:
        from features.runtime import (
            pickling,  # slow to import, and `score` needs neither
            progress,  # slow to import, and `score` needs neither
        )

        requests, replies = cast(list[IO[bytes]], [self.process.stdin, self.process.stdout])
        parcel = pickling.pack(content)
        with self._alive():
            pickle.dump((verb, parcel), requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
        del parcel
        while True:
            with self._alive():
                reply = pickle.load(replies)
            match reply:
                case "advance", amount:
                    advance(amount)
                case "say", line:
                    progress.say(line)
                case "error", error:
                    raise error
                case "result", result:
                    return result

    @contextmanager
    def _alive(self) -> Iterator[None]:
        try:
            yield
        except (OSError, EOFError, pickle.UnpicklingError):
            raise self._cause_of_death() from None

    def _cause_of_death(self) -> Exception:
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(5)
        self._log.seek(0)
        output = self._log.read().decode(errors="replace")
        raised = self.process.returncode == 1 and "Traceback" in output
        if raised and not any(sign in output for sign in serving.NO_MEMORY):
            return RuntimeError(f"a worker process failed:\n{output}")
        return UserError(
            f"a worker process was killed, perhaps for lack of memory; {serving.LESS_MEMORY}"
        )


def _end(process: subprocess.Popen, log: IO[bytes]) -> None:
    process.kill()
    process.wait()
    for file in process.stdin, process.stdout, log:
        with suppress(OSError):  # a request was still on its way
            cast(IO[bytes], file).close()


def call(task: Task[T], environment: Environment | None = None) -> T:
    """The task's result, computed in a process of its own."""
    with closing(Worker(environment)) as worker:
        return worker.call(task)


class Pool:
    """Lends workers to threads. Work of one kind reuses a process, which spares it the imports.

    Idle workers make way once there are `size` in all, and retire after `lifetime` seconds.
    """

    def __init__(self, size: float = math.inf, lifetime: float = math.inf) -> None:
        self._size, self._lifetime = size, lifetime
        self._idle: dict[Worker, object] = {}  # and what each is for
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self.closed = False

    @contextmanager
    def worker(self, kind: str, environment: Environment | None = None) -> Iterator[Worker]:
        purpose = kind, environment
        with self._lock:
            worker = self._reuse(purpose) or Worker(environment)
            self._busy.add(worker)
        reusable = False
        try:
            yield worker
            reusable = time.monotonic() - worker.started < self._lifetime
        finally:
            with self._lock:
                self._busy.remove(worker)
                if reusable and not self.closed:
                    self._idle[worker] = purpose
                else:
                    worker.close()

    def _reuse(self, purpose: object) -> Worker | None:
        if self.closed:
            raise UserError("the engine was closed while it was at work")
        for worker in self._idle:
            if self._idle[worker] == purpose and worker.process.poll() is None:
                del self._idle[worker]
                return worker
        if self._idle and len(self._idle) + len(self._busy) >= self._size:
            self._idle.popitem()[0].close()
        return None

    @contextmanager
    def threads(self, count: int) -> Iterator[ThreadPoolExecutor]:
        """Threads to borrow workers from. An error or Ctrl-C in the block closes the pool."""
        threads = ThreadPoolExecutor(count)
        try:
            yield threads
        except BaseException:
            self.close()
            raise
        finally:
            threads.shutdown(cancel_futures=True)

    def thin_out(self) -> None:
        """End all idle workers but one for each purpose."""
        with self._lock:
            purposes: list[object] = []
            for worker, purpose in list(self._idle.items()):
                if purpose in purposes or worker.process.poll() is not None:
                    del self._idle[worker]
                    worker.close()
                else:
                    purposes.append(purpose)

    def close(self) -> None:
        with self._lock:
            self.closed = True
            for worker in self._busy:
                worker.process.kill()  # the thread that borrowed it does the rest
            while self._idle:
                self._idle.popitem()[0].close()
