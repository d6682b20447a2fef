"""This machine as a backend: its worker processes, and the GPU that each of them may use."""

import functools
import os
import shutil
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from competition.training.tasks import Fingerprint
from features.runtime import workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task
from models.frameworks import FrameworkName
from models.gpu import check_gpu

WORKER_LIFETIME = 120  # seconds; by then imports are a small cost, and libraries hold much memory
WORKERS_PER_GPU = 4  # each has a CUDA context of its own, which takes up the card's memory


class Connection(NamedTuple):
    """An open backend. `call` runs a task in a worker and waits, so call it from `threads`."""

    call: Callable[[Task[Any], Fingerprint, Advance], Any]
    threads: Executor
    slots: int  # how many tasks can run at once


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.replace(" ", "").split(",") if name not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    names = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return [name for name in names if name.startswith("GPU-")]


def try_gpu(framework: FrameworkName, gpu: str) -> str | UserError:
    """The GPU's product name if the framework can train on it, or else the reason why not."""
    try:
        return workers.call(functools.partial(check_gpu, framework), workers.on_gpu(gpu))
    except UserError as fault:
        return fault


class LocalBackend:
    """`device` is "cpu", "cuda", or None for the GPUs that work, if there are any."""

    shares_cache = True

    def __init__(self, device: str | None) -> None:
        if device not in (None, "cpu", "cuda"):
            raise UserError(f"--device {device}: choose cpu or cuda")
        self._device = device
        self.visible_gpus = [] if device == "cpu" else visible_gpus()
        self._checks: dict[str, dict[str, str | UserError]] = {}  # by framework, then by GPU
        self._workers_on: Counter[str] = Counter()  # by GPU
        self._released = threading.Condition()

    def device_name(self, framework: FrameworkName | None) -> str:
        """Where a model of that framework runs. It is part of the cache key."""
        products = sorted(set(self._working_gpus(framework).values()))
        return f"cuda ({', '.join(products)})" if products else "cpu"

    def describe(self, framework: FrameworkName | None) -> str:
        """The same for the user, with the reason if a GPU is passed over."""
        device = self.device_name(framework)
        if framework and device == "cpu" and self.visible_gpus:
            return f"cpu, since {self._checks[framework][self.visible_gpus[0]]}"
        return device

    def _working_gpus(self, framework: FrameworkName | None) -> dict[str, str]:
        """Their product names, by GPU. Checking takes seconds, so it is done only on demand."""
        if framework is None:
            if self._device == "cuda" and not self._checks:
                self._working_gpus("torch")  # to refuse the option on a machine without a GPU
            return {}
        if framework not in self._checks:
            with ThreadPoolExecutor() as threads:
                results = threads.map(functools.partial(try_gpu, framework), self.visible_gpus)
                self._checks[framework] = dict(zip(self.visible_gpus, results))
        checks = self._checks[framework]
        working = {gpu: result for gpu, result in checks.items() if isinstance(result, str)}
        if self._device == "cuda" and not working:
            fault = next(iter(checks.values()), "no GPU was found")
            raise UserError(f"--device cuda: {fault}; use --device cpu")
        return working

    @contextmanager
    def assign_gpu(self, framework: FrameworkName | None) -> Iterator[str]:
        """The least busy GPU, as soon as one has room; NO_GPU if the framework can use none."""
        with self._released:
            gpus, load = self._working_gpus(framework), self._workers_on.__getitem__
            self._released.wait_for(lambda: min(map(load, gpus), default=0) < WORKERS_PER_GPU)
            gpu = min(gpus, key=load, default=workers.NO_GPU)
            self._workers_on[gpu] += 1
        try:
            yield gpu
        finally:
            with self._released:
                self._workers_on[gpu] -= 1
                self._released.notify_all()

    @contextmanager
    def connect(self, jobs: int | None) -> Iterator[Connection]:
        def call(task: Task[Any], model: Fingerprint, advance: Advance) -> Any:
            with (
                self.assign_gpu(model.framework) as gpu,
                pool.worker(model.worker_group, gpu) as worker,
            ):
                return worker.call(task, advance)

        slots = jobs or workers.default_jobs()
        with closing(workers.Pool(slots, WORKER_LIFETIME)) as pool, pool.threads(slots) as threads:
            yield Connection(call, threads, slots)
