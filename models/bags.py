"""Texts as bags of hashed words, which mean the same in every corpus."""

import murmurhash
import numpy as np
from scipy import sparse

from features.corpus import Corpus
from models.contract import Weights

COLUMNS = 2**18


def lemma_columns(corpus: Corpus) -> np.ndarray:
    """[vocabulary]"""
    return np.array([abs(murmurhash.hash(word.lemma)) % COLUMNS for word in corpus.vocabulary])


def rarity(corpus: Corpus) -> np.ndarray:
    """[vocabulary], from 1 for function words to 4.5."""
    return np.where(corpus.tables["content"], 7.5 - corpus.tables["zipf"].clip(3, 7), 1)


def bag(texts: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
    """[texts, COLUMNS] at unit length, from each token's text, column and weight."""
    squares = sparse.csr_matrix((weights**2, (texts, columns)), (texts.max() + 1, COLUMNS))
    bags = squares.sqrt()
    # Each row's squares are added from left to right and the row is divided by the root. Another
    # order changes the cosines' last digits, which the trees of format 1 split on.
    owners = np.repeat(np.arange(bags.shape[0]), np.diff(bags.indptr))
    bags.data /= np.sqrt(np.bincount(owners, bags.data**2))[owners]
    return bags


def to_weights(name: str, bags: sparse.csr_matrix) -> Weights:
    parts = {"values": bags.data, "columns": bags.indices, "starts": bags.indptr}
    return {f"{name}_{part}": array for part, array in parts.items()}


def from_weights(name: str, weights: Weights) -> sparse.csr_matrix:
    values, columns, starts = (
        weights[f"{name}_{part}"] for part in ("values", "columns", "starts")
    )
    return sparse.csr_matrix((values, columns, starts), (len(starts) - 1, COLUMNS))


def compact(bags: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """The columns in use, and the bags in just those: [texts, words]."""
    words, local = np.unique(bags.indices, return_inverse=True)
    return words, sparse.csr_matrix((bags.data, local, bags.indptr)).toarray()


def dense_slice(bags: sparse.csr_matrix, rows: np.ndarray, words: np.ndarray) -> np.ndarray:
    """`bags[rows][:, words]` as an array, several times faster. The words are in order."""
    owners, places = ranges(bags.indptr, rows)
    columns = bags.indices[places]
    local = np.searchsorted(words, columns) % len(words)
    kept = words[local] == columns
    table = np.zeros((len(rows), len(words)), bags.dtype)
    table[owners[kept], local[kept]] = bags.data[places[kept]]
    return table


def ranges(starts: np.ndarray, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For every position in the chosen ranges: which of them it is in, and the position."""
    sizes = starts[chosen + 1] - starts[chosen]
    owners = np.repeat(np.arange(len(chosen)), sizes)
    return owners, np.arange(len(owners)) + (starts[chosen + 1] - sizes.cumsum())[owners]
