"""Pretrained word vectors: the built-in GloVe and word2vec, or a user's own."""

import functools
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from features import resources, vector_files
from features.corpus import Corpus, Layer, Word
from features.runtime.errors import UserError

MIN_COVERAGE = 0.2  # "the", "I", "to" and "and" alone come to about this much
NO_ROW = -1  # what spaCy gives for a word without a vector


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


def check_coverage(training: Corpus, kind: str, file: Path | None = None) -> str:
    """Describe the coverage in one line. Refuse a user's `file` below MIN_COVERAGE."""
    share = coverage(training, kind)
    if file and share < MIN_COVERAGE:
        raise UserError(
            f"{file}: these vectors cover only {share:.1%} of the words in the training data; "
            f"give vectors of English words, or drop --{kind}"
        )
    return f"{kind} vectors cover {share:.1%} of the words in the training data"


def table(vocabulary: Sequence[Word], kind: str, file: Path | None = None) -> np.ndarray:
    """[vocabulary, dimensions]; zero for unknown words. `kind` picks among the built-in sets."""
    if file is None and kind == "glove":
        rows = np.array([_glove_row(word) for word in vocabulary], np.intp)
        glove = resources.pipeline().vocab.vectors.data[rows]
        glove[rows == NO_ROW] = 0
        return glove
    spellings = [_spellings(word) for word in vocabulary]
    wanted = set(chain.from_iterable(spellings))
    size, known = vector_files.read(file or resources.word2vec_sample(), wanted)
    unknown = np.zeros(size, np.float32)
    return np.array([next((known[s] for s in forms if s in known), unknown) for forms in spellings])


def _spellings(word: Word) -> tuple[str, ...]:
    """The forms under which a word's vector is looked up, in order."""
    return word.text, word.text.lower(), word.lemma


@functools.lru_cache(resources.CACHED_WORDS)
def _glove_row(word: Word) -> int:
    glove = resources.pipeline().vocab.vectors
    rows = (glove.find(key=spelling) for spelling in _spellings(word))
    return next((row for row in rows if row != NO_ROW), NO_ROW)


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
