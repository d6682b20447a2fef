"""Results kept on disk under a digest of everything that made them."""

import functools
import hashlib
import mmap
import os
import pickle
import struct
import sys
import weakref
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeVar

import platformdirs

if TYPE_CHECKING:
    import numpy as np

T = TypeVar("T")
BLOCK = 2**20  # bytes; a smaller file is not worth mapping
ALIGNMENT = 64
# An entry is its arrays' bytes, its pickle, where all those lie, the size of that, and a checksum.
NUMBER = struct.Struct("<Q")

writable = ContextVar("writable", default=True)
_open_maps: weakref.WeakSet[mmap.mmap] = weakref.WeakSet()


def root() -> Path:
    chosen = os.environ.get("MCSCRIPT_CACHE") or platformdirs.user_cache_dir("mcscript-kit")
    return Path(chosen).expanduser().absolute()


def folder(name: str) -> Path:
    """A folder of the cache, created if missing. MCSCRIPT_DOWNLOADS moves the downloads apart."""
    chosen = os.environ.get("MCSCRIPT_DOWNLOADS") if name == "downloads" else None
    path = Path(chosen).expanduser().absolute() if chosen else root() / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def digest(*parts: object) -> str:
    """A key for values whose `repr` is complete and ordered: no sets, no arrays."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def array_digest(array: "np.ndarray") -> str:
    """A key for an array's type, shape and content."""
    return digest(array.dtype.str, array.shape, hashlib.sha256(array.tobytes()).hexdigest())


def stamp(path: Path) -> tuple[int, int] | None:
    """What changes when a file is written to; None if there is no such file."""
    with suppress(FileNotFoundError):
        status = path.stat()
        return status.st_mtime_ns, status.st_size
    return None


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def large_file_digest(path: Path) -> str:
    """The `file_digest`, computed again only once the file has changed."""
    return _digest_as_of(path.absolute(), stamp(path))


@functools.cache
def _digest_as_of(path: Path, _stamp: object) -> str:
    return file_digest(path)


@contextmanager
def atomically(path: Path, keep_if_in_use: bool = False) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends without an error.

    Windows cannot replace a file that is open or mapped. With `keep_if_in_use` that file stays,
    which suits a cache entry: another process has stored the same value under the same key.
    """
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        staged = Path(scratch) / path.name
        yield staged
        try:
            staged.replace(path)
        except PermissionError:
            if not (keep_if_in_use and path.exists()):
                raise


def put(kind: str, key: str, value: object) -> None:
    if not writable.get():
        return
    checksum = zlib.crc32(key.encode())
    with atomically(folder(kind) / key, keep_if_in_use=True) as staged, staged.open("wb") as file:
        for piece in _pieces(value):
            file.write(piece)
            checksum = zlib.crc32(piece, checksum)
        file.write(NUMBER.pack(checksum))


def _pieces(value: object) -> Iterator[bytes | memoryview]:
    arrays: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, 5, buffer_callback=arrays.append)
    parts = [*(array.raw() for array in arrays), memoryview(rest)]
    gaps = [bytes(-len(part) % ALIGNMENT) for part in parts]
    starts = accumulate((len(part) + len(gap) for part, gap in zip(parts, gaps)), initial=0)
    places = pickle.dumps([(start, start + len(part)) for start, part in zip(starts, parts)])
    for part, gap in zip(parts, gaps):
        yield from (part, gap)
    yield places + NUMBER.pack(len(places))


def has(kind: str, key: str) -> bool:
    """Whether the entry is there and undamaged. This also marks it as recently used."""
    path, checksum = root() / kind / key, zlib.crc32(key.encode())
    try:
        with path.open("rb") as file:
            for left in range(path.stat().st_size - NUMBER.size, 0, -BLOCK):
                checksum = zlib.crc32(file.read(min(left, BLOCK)), checksum)
            whole = file.read() == NUMBER.pack(checksum)
    except FileNotFoundError:
        return False
    mark_used(path)
    return whole


def mark_used(path: Path) -> None:
    if writable.get():
        with suppress(OSError):  # it may be another user's
            os.utime(path)


def get(kind: str, key: str, mapped: bool = False) -> Any:
    """The stored value, or None. If `mapped`, all processes share one copy of its arrays."""
    if not has(kind, key):
        return None
    with (path := root() / kind / key).open("rb") as file:
        if mapped and path.stat().st_size > BLOCK and _may_map_another():
            mapping = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
            _open_maps.add(mapping)
            content = memoryview(mapping)
        else:
            content = memoryview(bytearray(file.read()))
    (size,) = NUMBER.unpack_from(content, -2 * NUMBER.size)
    places = pickle.loads(content[: -2 * NUMBER.size][-size:])
    *arrays, rest = (content[start:end] for start, end in places)
    return pickle.loads(rest, buffers=arrays)


def _may_map_another() -> bool:
    """Each map holds a file descriptor, and macOS allows a process only 256. Maps may take half."""
    return sys.platform == "win32" or len(_open_maps) < os.sysconf("SC_OPEN_MAX") // 2


def cached(kind: str, key: str, compute: Callable[[], T]) -> T:
    """The stored value, which is computed and stored first if it is missing."""
    value = get(kind, key, mapped=True)
    if value is None:
        value = compute()
        put(kind, key, value)
    return value
