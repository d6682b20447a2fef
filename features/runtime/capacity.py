"""How many workers this machine, or this container, has room for."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

BYTES_PER_WORKER = 2 * 2**30
MEMBERSHIPS, GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
LIMIT_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}  # cgroups 2 and 1


def default_jobs() -> int:
    import joblib
    import psutil

    memory = min([psutil.virtual_memory().available, *_memory_limits()])
    return max(1, min(joblib.cpu_count(), memory // BYTES_PER_WORKER))


def _memory_limits() -> Iterator[int]:
    """Those of our control group and all above it, as Docker, Kubernetes and Slurm set them."""
    for line in MEMBERSHIPS.read_text().splitlines() if MEMBERSHIPS.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller in LIMIT_FILES:
            own = Path(path.lstrip("/"))
            for group in own, *own.parents:
                with suppress(OSError, ValueError):  # hidden from us, or "max"
                    yield int((GROUPS / controller / group / LIMIT_FILES[controller]).read_text())
