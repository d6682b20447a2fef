"""Many small results in one cache file, looked up by the text that each was made from."""

import sqlite3
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from features.runtime import cache
from features.runtime.errors import UserError
from features.runtime.fingerprint import Code

TABLE = "CREATE TABLE IF NOT EXISTS texts (text BLOB PRIMARY KEY, value BLOB, checksum INTEGER)"
LOCK_TIMEOUT = 600  # seconds to wait for other processes
# The errors that do not mean a damaged file.
SYSTEM_ERRORS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_PERM", "SQLITE_BUSY")


class TextStore:
    """The results of `code`. A damaged row counts as missing, and a damaged file is dropped."""

    def __init__(self, kind: str, code: Code) -> None:
        self._kind, self._code, self._name = kind, code, f"{code.key}.sqlite"

    @property
    def _path(self) -> Path:
        return cache.root() / self._kind / self._name

    def read(self, texts: Sequence[str]) -> dict[str, str]:
        values = {}
        if texts and self._code.is_running and self._path.exists():
            cache.mark_used(self._path)
            query = "SELECT CAST(value AS BLOB), checksum FROM texts WHERE text = ?"
            with self._connect() as store:
                store.execute(TABLE)  # another process may have only just made the file
                for text in texts:
                    for value, checksum in store.execute(query, [key := text.encode()]):
                        if value and zlib.crc32(key + value) == checksum:
                            values[text] = value.decode()
        return values

    def write(self, values: Mapping[str, str]) -> None:
        if not (cache.writable.get() and self._code.is_running):
            return
        cache.folder(self._kind)
        pairs = ((text.encode(), value.encode()) for text, value in values.items())
        rows = [(key, value, zlib.crc32(key + value)) for key, value in pairs]
        with self._connect() as store:
            store.execute("PRAGMA synchronous = OFF")  # the checksums cover a power cut
            store.execute(TABLE)
            store.executemany("INSERT OR REPLACE INTO texts VALUES (?, ?, ?)", rows)

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        """Open the file. If it proves damaged, delete it and leave the block without an error."""
        try:
            with closing(sqlite3.connect(self._path, timeout=LOCK_TIMEOUT)) as store, store:
                yield store
        except (sqlite3.DatabaseError, UnicodeError) as error:
            if getattr(error, "sqlite_errorname", "").startswith(SYSTEM_ERRORS):
                raise UserError(
                    f"{self._path}: {error}; check MCSCRIPT_CACHE for space and permission"
                ) from error
            if cache.writable.get():
                with suppress(OSError):
                    self._path.unlink()
