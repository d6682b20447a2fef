"""Results kept on disk under a digest of everything that made them."""

import functools
import hashlib
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import platformdirs

T = TypeVar("T")
SOURCE_ROOT = Path(__file__).parents[2]


def folder(name: str) -> Path:
    root = os.environ.get("MCSCRIPT_CACHE") or platformdirs.user_cache_dir("mcscript-kit")
    path = Path(root).expanduser().absolute() / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def digest(*parts: object) -> str:
    """A key for values whose `repr` is complete and ordered: no sets, no arrays."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@functools.cache
def source_digest(pattern: str) -> str:
    """A key for our own source files, so that editing them retires what they computed."""
    return digest([file_digest(path) for path in sorted(SOURCE_ROOT.glob(pattern))])


@contextmanager
def atomically(path: Path) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` only if the block ends well."""
    with TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch) / path.name
        yield draft
        draft.replace(path)


def get(kind: str, key: str) -> Any:
    """The stored value, or None if it is missing or cut short."""
    try:
        with (folder(kind) / key).open("rb") as file:
            return pickle.load(file)
    except (FileNotFoundError, EOFError, pickle.UnpicklingError):
        return None


def put(kind: str, key: str, value: object) -> None:
    with atomically(folder(kind) / key) as draft, draft.open("wb") as file:
        pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)


def cached(kind: str, key: str, compute: Callable[[], T]) -> T:
    value = get(kind, key)
    if value is None:
        value = compute()
        put(kind, key, value)
    return value
