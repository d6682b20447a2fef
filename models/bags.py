"""Texts as bags of hashed words, which mean the same in every corpus."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from features.corpus import Corpus
from models.contract import Weights

COLUMNS = 2**18


def lemma_columns(corpus: Corpus) -> np.ndarray:
    """[vocabulary]"""
    hasher = FeatureHasher(COLUMNS, input_type="string", alternate_sign=False)
    return hasher.transform([word.lemma] for word in corpus.vocabulary).indices


def rarity(corpus: Corpus) -> np.ndarray:
    """[vocabulary], from 1 for function words to 4.5."""
    return np.where(corpus.tables["content"], 7.5 - corpus.tables["zipf"].clip(3, 7), 1)


def bag(texts: np.ndarray, columns: np.ndarray, weights: np.ndarray) -> sparse.csr_matrix:
    """[texts, COLUMNS] at unit length, from each token's text, column and weight."""
    squares = sparse.csr_matrix((weights**2, (texts, columns)), (texts.max() + 1, COLUMNS))
    return normalize(squares.sqrt())


def stored(name: str, bags: sparse.csr_matrix) -> Weights:
    parts = {"values": bags.data, "columns": bags.indices, "starts": bags.indptr}
    return {f"{name}_{part}": array for part, array in parts.items()}


def restored(name: str, weights: Weights) -> sparse.csr_matrix:
    values, columns, starts = (
        weights[f"{name}_{part}"] for part in ("values", "columns", "starts")
    )
    return sparse.csr_matrix((values, columns, starts), (len(starts) - 1, COLUMNS))


def compact(bags: sparse.csr_matrix) -> tuple[np.ndarray, np.ndarray]:
    """The columns in use, and the bags in just those: [texts, words]."""
    words, local = np.unique(bags.indices, return_inverse=True)
    return words, sparse.csr_matrix((bags.data, local, bags.indptr)).toarray()
