"""A Dask cluster. Each of its threads hands a member to a worker process on its own machine."""

import functools
import pickle
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from competition.training.devices import Machine, Workplace
from competition.training.keys import Identity
from competition.training.work import Work
from features.runtime import fingerprint, pickling, workers
from features.runtime.errors import UserError
from features.runtime.serving import PULSE
from features.runtime.tasks import Advance, OutOfTime


@dataclass(frozen=True)
class Cluster:
    address: str
    wanted_device: str | None

    def device(self, can_use_gpu: bool) -> str:
        """Its hardware and libraries are unknown here, so its results are kept apart from ours."""
        choice = self.wanted_device or "a GPU where one works"
        return f"{choice if can_use_gpu else 'cpu'}, on the cluster"

    describe = device

    @contextmanager
    def connect(self, jobs: int | None) -> Iterator[Workplace]:
        with self._client() as client:
            slots = jobs or max(4, sum(client.nthreads().values()))
            with ThreadPoolExecutor(slots) as threads:
                yield Workplace(functools.partial(self._call, client), threads, slots)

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

    def _call(self, client: Any, work: Work, identity: Identity, advance: Advance) -> Any:
        from distributed import KilledWorker
        from distributed.client import FutureCancelledError

        # The data travels in the task, so the scheduler can hand it on if a worker dies.
        parcel = pickling.pack(work.self_contained())
        arguments = parcel, _our_code(identity.code), identity.gpu, self.wanted_device
        future = client.submit(_on_cluster, *arguments, pure=False)
        try:
            while True:
                advance(0)
                with suppress(TimeoutError):
                    return future.result(PULSE)
        except (KilledWorker, FutureCancelledError) as error:
            raise UserError("the cluster lost it; run again (finished work is kept)") from error
        finally:
            future.release()


def _our_code(code: fingerprint.Code) -> dict[str, str]:
    return {n: m.digest for n, m in code.modules.items() if n.partition(".")[0] in fingerprint.OURS}


_machine = functools.cache(Machine)  # the threads of a Dask worker share its GPUs


def _on_cluster(parcel: bytes, ours: Mapping[str, str], gpu: bool, device: str | None) -> Any:
    from distributed import get_worker

    code = fingerprint.reached_from(ours)
    if _our_code(code) != ours:
        raise UserError("a cluster worker has other code than this machine; install the same there")
    state = get_worker().state.tasks[get_worker().get_current_task()]

    def stop_if_unwanted(_: float) -> None:
        if state.state == "cancelled":
            raise OutOfTime

    with _machine(device).seat(gpu) as seat, closing(workers.Worker(seat)) as worker:
        # Unpacked only there: it may bring a framework, which this process must not load.
        result = worker.call(functools.partial(_unpack_and_do, parcel), stop_if_unwanted)
    code.check()
    return result


def _unpack_and_do(parcel: bytes, advance: Advance) -> Any:
    return pickle.loads(parcel)(advance)
