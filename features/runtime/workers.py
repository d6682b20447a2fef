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
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, TypeVar, cast

from features.runtime import worker_process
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
# oneDNN would keep 1,024 compiled kernels, a few hundred MB, though batch shapes rarely repeat.
SMALL_KERNEL_CACHE = dict.fromkeys(("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"), "64")
NO_GPU = "-1"
BYTES_PER_WORKER = 2 * 2**30
MEMBERSHIPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # cgroups 2 and 1


def on_gpu(name: str) -> Environment:
    """A worker sees this GPU alone, and leaves room on it for others."""
    return {"CUDA_VISIBLE_DEVICES": name, "TF_FORCE_GPU_ALLOW_GROWTH": "true"}


class Worker:
    """The owner's end of a process. It ends with `close`, or once nothing refers to it."""

    def __init__(self, environment: Environment | None = None) -> None:
        self.started = time.monotonic()
        self._log = TemporaryFile()  # noqa: SIM115
        path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {worker_process.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env={**SMALL_KERNEL_CACHE, **os.environ, **ONE_THREAD, **path, **(environment or {})},
        )
        self._end = weakref.finalize(self, _end, self.process, self._log)
        _live_workers.add(self)

    def close(self) -> None:
        self._end()

    def disown(self) -> None:
        """In a forked child: leave the process to the parent, and let go of its pipes."""
        if self._end.detach():
            _inherited.append(self)  # closing a file whose lock another thread held would hang
            with open(os.devnull, "r+b") as nothing:
                for pipe in self.process.stdin, self.process.stdout:
                    os.dup2(nothing.fileno(), cast(IO[bytes], pipe).fileno(), inheritable=False)

    def call(self, task: Task[T], advance: Advance = unwatched) -> T:
        """`task(advance)`. `advance` is called a few times a second at least, and may raise."""
        from features.runtime import pickling, progress  # slow imports that `score` never needs

        requests, replies = cast(list[IO[bytes]], [self.process.stdin, self.process.stdout])
        request = pickling.pack(task)
        with self._alive():
            pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
            requests.flush()
        del request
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
        if raised and not any(sign in output for sign in worker_process.NO_MEMORY):
            return RuntimeError(f"a worker process failed:\n{output}")
        return UserError(
            f"a worker process was killed, perhaps for lack of memory; {worker_process.LESS_MEMORY}"
        )


_live_workers: weakref.WeakSet[Worker] = weakref.WeakSet()
_inherited: list[Worker] = []


def _disown_all() -> None:
    for worker in list(_live_workers):
        worker.disown()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_disown_all)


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
    """Lends workers to threads. Tasks of one group reuse a process, which saves the imports.

    An idle worker is closed to stay within `size` workers, or once it is `lifetime` seconds old.
    """

    def __init__(self, size: float = math.inf, lifetime: float = math.inf) -> None:
        self._size, self._lifetime = size, lifetime
        self._idle: dict[Worker, object] = {}  # with their group and GPU
        self._busy: set[Worker] = set()
        self._lock = threading.Lock()
        self.closed = False

    @contextmanager
    def worker(
        self, group: str, gpu: str = NO_GPU, initializer: Task[None] | None = None
    ) -> Iterator[Worker]:
        """Borrow a worker that sees only that GPU. A new one first runs the `initializer`."""
        purpose = group, gpu
        with self._lock:
            reused = self._reuse(purpose)
            worker = reused or Worker(on_gpu(gpu))
            self._busy.add(worker)
        reusable = False
        try:
            if initializer and not reused:
                worker.call(initializer)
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
            raise UserError("the ensemble was closed while it was at work")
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

    def close_spare_workers(self) -> None:
        """End all idle workers but one for each group and GPU."""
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


def default_jobs() -> int:
    """How many workers this machine, or this container, has cores and memory for."""
    import joblib
    import psutil

    memory = min([psutil.virtual_memory().available, *_memory_limits()])
    return max(1, min(joblib.cpu_count(), memory // BYTES_PER_WORKER))


def _memory_limits() -> Iterator[int]:
    """Those of our control group and all above it, as Docker, Kubernetes and Slurm set them."""
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller in LIMIT_FILES:
            own_group = Path(path.lstrip("/"))
            for group in own_group, *own_group.parents:
                with suppress(OSError, ValueError):  # hidden from us, or "max"
                    yield int((GROUPS / controller / group / LIMIT_FILES[controller]).read_text())
