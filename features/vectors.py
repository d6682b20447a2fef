"""Pretrained word vectors: the built-in GloVe and word2vec, or a user's own."""

import io
import zlib
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO

import numpy as np

from features import resources
from features.corpus import Corpus, Layer, Word
from features.runtime.errors import UserError

FORMATS = "use word2vec (text or binary) or GloVe text, gzipped or not"
MAX_DIMENSIONS = 4096
MAX_LINE = 2**18


def glove(corpus: Corpus, file: Path | None = None) -> Layer:
    return Layer(tables={"glove": table(corpus.vocabulary, "glove", file)})


def word2vec(corpus: Corpus, file: Path | None = None) -> Layer:
    return Layer(tables={"word2vec": table(corpus.vocabulary, "word2vec", file)})


def coverage(corpus: Corpus, kind: str) -> float:
    """The share of the texts' words that have a vector."""
    words = np.concatenate([example.words for example in corpus.examples])
    spelled = np.array([word.text.isalpha() for word in corpus.vocabulary])
    covered = np.count_nonzero(corpus.tables[kind], 1)[words[spelled[words]]] > 0
    return covered.sum() / max(1, len(covered))


def table(vocabulary: Sequence[Word], kind: str, file: Path | None = None) -> np.ndarray:
    """[vocabulary, dimensions]; zero for unknown words. `kind` picks among the built-in sets."""
    spellings = [(word.text, word.text.lower(), word.lemma) for word in vocabulary]
    wanted = set(chain.from_iterable(spellings))
    found: Mapping[str, np.ndarray]
    if file is None and kind == "glove":
        known = resources.pipeline().vocab
        size = known.vectors_length
        found = {word: known.get_vector(word) for word in wanted if known.has_vector(word)}
    else:
        built_in = "models/word2vec_sample/pruned.word2vec.txt"
        size, found = read(file or Path(str(resources.nltk_resource(built_in))), wanted)
    unknown = np.zeros(size, np.float32)
    return np.array([next((found[s] for s in forms if s in found), unknown) for forms in spellings])


def locate(name: str) -> Path:
    """The file that a path or a gensim-data name stands for."""
    if Path(name).exists():
        return Path(name)
    if not name.startswith(("glove-", "word2vec-", "fasttext-", "conceptnet-")) or "." in name:
        raise UserError(f"{name}: no such file; give a vector file or a gensim-data name")
    import gensim.downloader

    try:
        return Path(gensim.downloader.load(name, return_path=True))
    except (OSError, ValueError) as error:
        raise UserError(f"cannot fetch {name} from gensim-data; give a vector file") from error


def read(path: Path, wanted: set[str]) -> tuple[int, Mapping[str, np.ndarray]]:
    """The dimensions, and the wanted words' vectors.

    gensim would hold the whole file and trips over GloVe 840B's tokens with spaces, so the file
    is streamed and gensim decodes only the records that we need.
    """
    from gensim import utils
    from gensim.models import KeyedVectors

    keys = {word.encode() for word in wanted if " " not in word}
    kept: dict[bytes, bytes] = {}
    try:
        with utils.open(str(path), "rb") as file, TemporaryDirectory() as scratch:
            size, binary, records = _records(io.BufferedReader(file, MAX_LINE))
            for word, numbers in records:
                # Too many fields: the token goes on after a space, as in ". . .".
                if word in keys and (binary or numbers.count(b" ") < size):
                    kept.setdefault(word, numbers)
            extract = Path(scratch) / "vectors"
            lines = (b"%s %s\n" % record for record in kept.items())
            extract.write_bytes(b"%d %d\n" % (len(kept), size) + b"".join(lines))
            vectors = KeyedVectors.load_word2vec_format(extract, binary=binary)
        if not np.isfinite(vectors.vectors).all():
            raise ValueError("it holds NaN or infinity")
    except (ValueError, EOFError, OSError, zlib.error) as error:
        raise UserError(f"{path}: cannot read word vectors ({error}); {FORMATS}") from error
    return size, dict(zip(vectors.index_to_key, vectors.vectors))


def _records(file: io.BufferedReader) -> tuple[int, bool, Iterator[tuple[bytes, bytes]]]:
    first = file.readline(MAX_LINE).removeprefix(b"\xef\xbb\xbf")
    fields = first.split()
    has_header = len(fields) == 2 and all(map(bytes.isdigit, fields))
    count, size = map(int, fields) if has_header else (0, _count_numbers(first))
    if not 0 < size <= MAX_DIMENSIONS:
        raise ValueError(
            f"line 1 is neither a header nor a word with 1 to {MAX_DIMENSIONS} numbers"
        )
    if has_header and _count_numbers(file.peek(MAX_LINE).split(b"\n")[0]) < size:
        return size, True, (_binary_record(file, size) for _ in range(count))
    lines = iter(lambda: file.readline(MAX_LINE), b"")
    return size, False, _text_records(lines if has_header else chain([first], lines), size, count)


def _count_numbers(line: bytes) -> int:
    def is_number(field: bytes) -> bool:
        try:
            float(field)
        except ValueError:
            return False
        return True

    return len(list(takewhile(is_number, reversed(line.rstrip().split(b" ")[1:]))))


def _text_records(lines: Iterator[bytes], size: int, count: int) -> Iterator[tuple[bytes, bytes]]:
    seen = 0
    for seen, line in enumerate(filter(None, map(bytes.rstrip, lines)), 1):
        word, _, numbers = line.partition(b" ")
        if numbers.count(b" ") < size - 1:
            raise ValueError(f"vector {seen} has fewer than {size} numbers")
        yield word, numbers
    if seen < count:
        raise ValueError(f"it ends after {seen} of {count} vectors")


def _binary_record(file: IO[bytes], size: int) -> tuple[bytes, bytes]:
    word = b"".join(takewhile(lambda byte: byte not in b" ", iter(lambda: file.read(1), b"")))
    numbers = file.read(4 * size)
    if len(numbers) < 4 * size:
        raise ValueError("it is cut short")
    return word.lstrip(b"\n"), numbers
