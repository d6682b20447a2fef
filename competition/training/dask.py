"""A Dask cluster as a backend. Each of its threads runs one task in a worker process of ours."""

import functools
import pickle
import threading
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import dataclass
from typing import Any

from competition.training.devices import Connection, LocalBackend
from competition.training.tasks import Fingerprint
from features.runtime import fingerprint, pickling, workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, OutOfTime, Task
from features.runtime.worker_process import HEARTBEAT_SECONDS
from models.frameworks import FrameworkName

MIN_SLOTS = 4  # tasks under way, in case workers join later


@dataclass(frozen=True)
class DaskBackend:
    address: str
    device: str | None
    shares_cache = False

    def device_name(self, framework: FrameworkName | None) -> str:
        """Its hardware and libraries are unknown here, so its results are cached apart."""
        choice = self.device or "a GPU where one works"
        return f"{choice if framework else 'cpu'}, on the cluster"

    describe = device_name

    @contextmanager
    def connect(self, jobs: int | None) -> Iterator[Connection]:
        with self._client() as client:
            slots = jobs or max(MIN_SLOTS, sum(client.nthreads().values()))
            with ThreadPoolExecutor(slots) as threads:
                yield Connection(functools.partial(self._call, client), threads, slots)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        try:
            import dask
            from distributed import Client
        except ImportError as error:
            raise UserError(
                "--scheduler needs Dask; install it with pip install distributed"
            ) from error
        try:
            client = Client(self.address, timeout=10, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(
                f"--scheduler {self.address}: no scheduler answers; check the address"
            ) from error
        with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
            yield client

    def _call(self, client: Any, task: Task[Any], model: Fingerprint, advance: Advance) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        # The data travels in the task, so the scheduler can hand it on if a worker dies.
        arguments = pickling.pack(task), _our_modules(model.code), model.framework, self.device
        future = client.submit(_run_on_cluster, *arguments, pure=False)
        finished = threading.Event()
        future.add_done_callback(lambda _: finished.set())
        try:
            while not finished.wait(HEARTBEAT_SECONDS):
                advance(0)  # raises if the task is cancelled
            return future.result()  # a timeout here would restart the transfer each time
        except (KilledWorker, FutureCancelledError) as error:
            raise UserError("the cluster lost it; run again (finished work is kept)") from error
        finally:
            future.release()


def _our_modules(code: fingerprint.Code) -> dict[str, str]:
    """The digests of this package's modules, by name."""
    modules = code.modules.items()
    return {name: m.digest for name, m in modules if name.partition(".")[0] in fingerprint.OURS}


_local_backend = functools.cache(LocalBackend)  # the threads of a Dask worker share its GPUs


def _run_on_cluster(
    pickled_task: bytes,
    modules: Mapping[str, str],
    framework: FrameworkName | None,
    device: str | None,
) -> Any:
    from distributed import get_worker

    code = fingerprint.reached_from(modules)
    if _our_modules(code) != modules:
        raise UserError("a cluster worker has other code than this machine; install the same there")
    state = get_worker().state.tasks[get_worker().get_current_task()]

    def stop_if_cancelled(_: float) -> None:
        if state.state == "cancelled":
            raise OutOfTime

    with (
        _local_backend(device).assign_gpu(framework) as gpu,
        closing(workers.Worker(workers.on_gpu(gpu))) as worker,
    ):
        # Unpickled only there: it may import a framework, which this process must not load.
        result = worker.call(functools.partial(_unpickle_and_run, pickled_task), stop_if_cancelled)
    code.check()
    return result


def _unpickle_and_run(pickled_task: bytes, advance: Advance) -> Any:
    return pickle.loads(pickled_task)(advance)
