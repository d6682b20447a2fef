"""Files of word vectors. Each is indexed once, and then only the wanted words are read.

gensim would hold a whole file in memory, and trips over GloVe 840B's tokens with spaces.
"""

import codecs
import functools
import lzma
import shutil
import zlib
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import IO

import numpy as np

from features.runtime import cache, fingerprint
from features.runtime.errors import UserError

FORMATS = "use word2vec (text or binary) or GloVe text, gzipped or not"
COMPRESSED = (".gz", ".bz2", ".xz", ".zst")
MAX_DIMENSIONS = 4096
MAX_LINE = 2**18  # bytes
FLOAT_BYTES = 4
NUMBERBATCH = b"/c/en/"  # what its English words start with


@dataclass(frozen=True)
class Layout:
    size: int  # dimensions
    binary: bool
    vector_count: int  # the header's count of vectors; 0 without a header
    start: int  # where the first vector lies


@dataclass(frozen=True)
class Index:
    """Each word's offset in the file, in 12 bytes a word. A dictionary would take over 100."""

    layout: Layout
    hashes: np.ndarray  # of the words, sorted
    offsets: np.ndarray

    def find(self, file: IO[bytes], word: bytes) -> np.ndarray | None:
        key = np.uint32(zlib.crc32(word))
        same_hash = slice(self.hashes.searchsorted(key), self.hashes.searchsorted(key, "right"))
        for offset in self.offsets[same_hash].tolist():
            file.seek(offset)
            stored_word, numbers = _record(file, self.layout)
            if stored_word == word:
                return _decode(numbers, self.layout)
        return None


def read(path: Path, wanted: Iterable[str]) -> tuple[int, dict[str, np.ndarray]]:
    """The dimensions, and the vectors of those wanted words that the file has."""
    try:
        plain = _uncompressed(path)
        index = _index(plain, _key(path))
        with plain.open("rb") as file:
            vectors = {word: index.find(file, word.encode()) for word in wanted}
    except (ValueError, EOFError, OSError, zlib.error, lzma.LZMAError) as error:
        raise UserError(f"{path}: cannot read word vectors ({error}); {FORMATS}") from error
    return index.layout.size, {word: row for word, row in vectors.items() if row is not None}


def _key(path: Path) -> str:
    stamp = path.resolve(), path.stat().st_size, path.stat().st_mtime_ns
    return cache.digest(_code_key(), stamp)


@functools.cache
def _code_key() -> str:
    return fingerprint.reached_from([__name__]).key


def _uncompressed(path: Path) -> Path:
    """The file itself or, since one cannot seek in a compressed file, its content in the cache."""
    if path.suffix.lower() not in COMPRESSED:
        return path
    plain = cache.folder("vectors") / f"{_key(path)}.plain"
    if not plain.exists():
        import smart_open

        with (
            smart_open.open(path, "rb") as source,
            cache.atomically(plain, keep_if_in_use=True) as staged,
        ):
            _layout(source)  # refuse another kind of file before it fills the disk
            source.seek(0)
            with staged.open("wb") as file:
                shutil.copyfileobj(source, file)
    cache.mark_used(plain)
    return plain


@functools.lru_cache(4)
def _index(plain: Path, key: str) -> Index:
    return cache.cached("vectors", key, lambda: _scan(plain))


def _scan(plain: Path) -> Index:
    hashes, offsets = array("I"), array("Q")
    with plain.open("rb", buffering=MAX_LINE) as file:
        layout = _layout(file)
        for word, offset in _words(file, layout, plain.stat().st_size):
            hashes.append(zlib.crc32(word))
            offsets.append(offset)
    order = np.argsort(hashes, kind="stable")  # of a word's several vectors, the first counts
    return Index(layout, np.array(hashes)[order], np.array(offsets)[order])


def _layout(file: IO[bytes]) -> Layout:
    first = file.readline(MAX_LINE)
    fields = first.removeprefix(codecs.BOM_UTF8).split()
    if len(fields) == 2 and all(map(bytes.isdigit, fields)):
        vector_count, size = map(int, fields)
        binary = _count_numbers(file.read(MAX_LINE).lstrip().partition(b"\n")[0]) < size
        layout = Layout(size, binary, vector_count, start=len(first))
    else:
        start = len(codecs.BOM_UTF8) if first.startswith(codecs.BOM_UTF8) else 0
        layout = Layout(_count_numbers(first), binary=False, vector_count=0, start=start)
    if not 0 < layout.size <= MAX_DIMENSIONS:
        raise ValueError(
            f"line 1 is neither a header nor a word with 1 to {MAX_DIMENSIONS} numbers"
        )
    return layout


def _count_numbers(line: bytes) -> int:
    def is_number(field: bytes) -> bool:
        try:
            float(field)
        except ValueError:
            return False
        return True

    return len(list(takewhile(is_number, reversed(line.rstrip().split(b" ")[1:]))))


def _words(file: IO[bytes], layout: Layout, end: int) -> Iterator[tuple[bytes, int]]:
    """Every word with its offset, checking on the way that the file is whole."""
    file.seek(layout.start)
    seen = 0
    while (offset := file.tell()) < end and not (layout.binary and seen == layout.vector_count):
        word, numbers = _record(file, layout)
        if not word and not numbers:
            continue  # a blank line
        seen += 1
        if layout.binary:
            count = len(numbers) // FLOAT_BYTES
        else:
            count = numbers.count(b" ") + 1 if numbers else 0
        if count < layout.size:
            raise ValueError(f"vector {seen} has fewer than {layout.size} numbers")
        if count == layout.size:  # if more, the token goes on after a space, as in ". . ."
            yield word, offset
    if seen < layout.vector_count:
        raise ValueError(f"it ends after {seen} of {layout.vector_count} vectors")


def _record(file: IO[bytes], layout: Layout) -> tuple[bytes, bytes]:
    """The next word, and its numbers as they are written."""
    if layout.binary:
        letters = takewhile(lambda byte: byte != b" ", iter(lambda: file.read(1), b""))
        word = b"".join(letters).lstrip(b"\n")
        numbers = file.read(FLOAT_BYTES * layout.size)
    else:
        word, _, numbers = file.readline(MAX_LINE).rstrip().partition(b" ")
    return word.removeprefix(NUMBERBATCH), numbers


def _decode(numbers: bytes, layout: Layout) -> np.ndarray:
    if layout.binary:
        vector = np.frombuffer(numbers, "<f4")
    else:
        vector = np.array([float(number) for number in numbers.split(b" ")], np.float32)
    if not np.isfinite(vector).all():
        raise ValueError("it holds NaN or infinity")
    return vector
