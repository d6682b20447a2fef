"""Pretrained word vectors: the built-in GloVe and word2vec, or a user's own."""

from collections.abc import Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from features import resources, vector_files
from features.corpus import Corpus, Layer, Word
from features.runtime.errors import UserError

MIN_COVERAGE = 0.2  # "the", "I", "to" and "and" alone come to about this much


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
    """A line that tells the coverage. A user's `file` that covers next to nothing is refused."""
    share = coverage(training, kind)
    if file and share < MIN_COVERAGE:
        raise UserError(
            f"{file}: these vectors cover only {share:.1%} of the words in the training data; "
            f"give vectors of English words, or drop --{kind}"
        )
    return f"{kind} vectors cover {share:.1%} of the words in the training data"


def table(vocabulary: Sequence[Word], kind: str, file: Path | None = None) -> np.ndarray:
    """[vocabulary, dimensions]; zero for unknown words. `kind` picks among the built-in sets."""
    spellings = [(word.text, word.text.lower(), word.lemma) for word in vocabulary]
    wanted = set(chain.from_iterable(spellings))
    if file is None and kind == "glove":
        known = resources.pipeline().vocab.vectors
        rows = zip(wanted, known.find(keys=wanted))
        size, found = known.shape[1], {word: known.data[row] for word, row in rows if row >= 0}
    else:
        size, found = vector_files.read(file or resources.word2vec_sample(), wanted)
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
