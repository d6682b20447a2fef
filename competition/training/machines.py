"""Where members run: this machine's cores and GPUs, or a Dask cluster's."""

import functools
import os
import pickle
import shutil
import subprocess
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from typing import Any

from features.runtime import cache, workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task

Call = Callable[[Task, Advance, str], Any]  # the last is the task's kind, as for `workers.call`

_members_on: Counter[str] = Counter()  # by GPU
_lock = threading.Lock()


def code_digest() -> str:
    """A key for all the source code that a member's result depends on."""
    return cache.digest(*map(cache.source_digest, ["features/**/*.py", "models/**/*.py"]))


@functools.cache
def gpus() -> list[str]:
    if (visible := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return [name for name in visible.split(",") if name]
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    names = subprocess.run(query, capture_output=True, text=True).stdout.split()
    return [name for name in names if name.startswith("GPU-")]


def call_here(task: Task, advance: Advance, kind: str | None = None) -> Any:
    """Run the task in a worker process, on the least busy GPU if there are any."""
    with _lock:
        gpu = min(gpus(), key=_members_on.__getitem__, default="")
        _members_on[gpu] += 1
    try:
        sharing = {"CUDA_VISIBLE_DEVICES": gpu, "TF_FORCE_GPU_ALLOW_GROWTH": "true"}
        return workers.call(task, advance, sharing if gpu else None, kind)
    finally:
        with _lock:
            _members_on[gpu] -= 1


@contextmanager
def connect(scheduler: str | None, jobs: int | None) -> Iterator[tuple[Call, Executor]]:
    """A way to run a task, and as many threads to do that from as there is room for."""
    if scheduler is None:
        with workers.pool(jobs or workers.default_jobs()) as pool:
            yield call_here, pool
        return
    try:
        import dask
        from distributed import Client, KilledWorker
        from distributed.client import FutureCancelledError
    except ImportError as error:
        raise UserError(
            "--scheduler needs Dask; install it with pip install distributed"
        ) from error
    try:
        client = Client(scheduler, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(
            f"--scheduler {scheduler}: no scheduler answers; check the address"
        ) from error

    def call_there(task: Task, advance: Advance, kind: str) -> Any:
        # The data travels in the task, so the scheduler can hand it on if a worker dies.
        try:
            return client.submit(
                _on_cluster, pickle.dumps(task), code_digest(), pure=False
            ).result()
        except (KilledWorker, FutureCancelledError) as error:
            raise UserError("the cluster lost it; run again (finished work is kept)") from error

    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        slots = jobs or max(4, sum(client.nthreads().values()))
        with workers.pool(slots, stop=client.close) as pool:
            yield call_there, pool


def _on_cluster(task: bytes, code: str) -> Any:
    from distributed import get_worker

    if code != code_digest():
        raise UserError("a cluster worker has other code than this machine; install the same there")
    worker = get_worker()
    state = worker.state.tasks[worker.get_current_task()]

    def stop_if_unwanted(_: float) -> None:
        if state.state == "cancelled":
            raise UserError("cancelled")

    return call_here(pickle.loads(task), stop_if_unwanted)
