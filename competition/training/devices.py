"""This machine's cores and GPUs."""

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

from competition.training.keys import Identity
from competition.training.work import Work
from features.runtime import workers
from features.runtime.capacity import default_jobs
from features.runtime.errors import UserError
from features.runtime.tasks import Advance
from models import gpu

RETIREMENT = 30  # seconds; by then imports are a small cost, and libraries have piled up memory


class Workplace(NamedTuple):
    """A way to have work done, and a thread to wait in for each piece that can be under way."""

    call: Callable[[Work, Identity, Advance], Any]
    threads: Executor
    slots: int


def visible_gpus() -> list[str]:
    """As CUDA_VISIBLE_DEVICES names them."""
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.replace(" ", "").split(",") if name not in ("", "-1")]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    names = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return [name for name in names if name.startswith("GPU-")]


def try_gpu(name: str) -> str | UserError:
    """Its make if a network can learn on it, or else why not."""
    try:
        return workers.call(gpu.rehearse, workers.on_gpu(name))
    except UserError as fault:
        return fault


class Machine:
    """`device` is "cpu", "cuda", or None for the GPUs that work, if any."""

    def __init__(self, device: str | None) -> None:
        self._device = device
        self._members_on: Counter[str] = Counter()  # by GPU
        self._lock = threading.Lock()

    @functools.cached_property
    def candidates(self) -> list[str]:
        return [] if self._device == "cpu" else visible_gpus()

    @functools.cached_property
    def _trials(self) -> dict[str, str | UserError]:
        with ThreadPoolExecutor() as threads:
            return dict(zip(self.candidates, threads.map(try_gpu, self.candidates)))

    @property
    def gpus(self) -> dict[str, str]:
        """The makes of those that work, by name."""
        working = {name: make for name, make in self._trials.items() if isinstance(make, str)}
        if self._device == "cuda" and not working:
            fault = next(iter(self._trials.values()), "no GPU was found")
            raise UserError(f"--device cuda: {fault}; use --device cpu")
        return working

    def device(self, can_use_gpu: bool) -> str:
        """Where such a model runs. Trying the GPUs takes seconds, so only a need for it does."""
        makes = set(self.gpus.values()) if can_use_gpu or self._device == "cuda" else None
        return f"cuda ({', '.join(sorted(makes))})" if makes and can_use_gpu else "cpu"

    def describe(self, can_use_gpu: bool) -> str:
        device = self.device(can_use_gpu)
        if device == "cpu" and can_use_gpu and self._trials:
            return f"cpu, since {next(iter(self._trials.values()))}"
        return device

    @contextmanager
    def seat(self, can_use_gpu: bool) -> Iterator[workers.Environment]:
        """The environment of a worker: on the least busy GPU, if it has a use for one."""
        with self._lock:
            choices = self.gpus if can_use_gpu else {}
            name = min(choices, key=self._members_on.__getitem__, default=workers.NO_GPU)
            self._members_on[name] += 1
        try:
            yield workers.on_gpu(name)
        finally:
            with self._lock:
                self._members_on[name] -= 1

    @contextmanager
    def connect(self, jobs: int | None) -> Iterator[Workplace]:
        def call(work: Work, identity: Identity, advance: Advance) -> Any:
            with self.seat(identity.gpu) as seat, pool.worker(identity.kind, seat) as worker:
                return worker.call(work, advance)

        slots = jobs or default_jobs()
        with closing(workers.Pool(slots, RETIREMENT)) as pool, pool.threads(slots) as threads:
            yield Workplace(call, threads, slots)
