"""Finding passages that are the same story, even retokenised or with sentences removed."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from features.indexing import incidence, number
from features.records import Passage

SHARE = 0.7  # of the shorter passage
FEWEST_LETTERS = 25  # less than this is shared by chance
WITNESSES = 100  # of the passages that have a piece, how many the others are compared with


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _asked(texts: Sequence[str]) -> tuple[str, ...]:
    """What stands for a passage without text: its questions and answers, in any order."""
    return tuple(sorted(_letters(text.casefold()) or text for text in texts))


def _sentences(text: str) -> set[str]:
    return set(map(_letters, re.split(r"[.!?]", text)))


def _stretches(text: str) -> set[str]:
    # Starting only at an "e" keeps one stretch in eight, and the same ones in any copy.
    return set(re.findall(r"(?=(e.{19}))", _letters(text)))


def _witnesses(has: sparse.csr_array) -> sparse.csr_array:
    """[pieces, texts], 1 for the first texts that have each piece.

    All pairs would take quadratic time. However many copies there are, each resembles the first.
    """
    holders = has.T.tocsr()
    places = np.arange(holders.nnz) - np.repeat(holders.indptr[:-1], np.diff(holders.indptr))
    holders.data *= places < WITNESSES
    holders.eliminate_zeros()
    return holders


def _containment(texts: Sequence[str], cut: Callable[[str], set[str]]) -> sparse.coo_array:
    """[texts, texts], whether most of the shorter one's pieces are in the other."""
    pieces = [list(cut(text)) for text in texts]
    has = incidence(pieces)
    letters = has.copy()
    letters.data = np.array([len(piece) for own in pieces for piece in own], np.float32)
    sizes = letters.sum(1)
    shared = (letters @ _witnesses(has)).tocoo()
    needed = SHARE * np.minimum(sizes[shared.row], sizes[shared.col])
    shared.data = shared.data >= np.maximum(needed, FEWEST_LETTERS)
    return shared


def stories(passages: Sequence[Sequence[str]]) -> np.ndarray:
    """[passages], a number that copies of one story share. Each comes as its `Passage.texts`."""
    texts = [passage[0].casefold() for passage in passages]
    identical = number(_letters(text) or _asked(passage) for text, passage in zip(texts, passages))
    distinct = [texts[first] for first in np.unique(identical, return_index=True)[1]]
    links = _containment(distinct, _sentences) + _containment(distinct, _stretches)
    links.eliminate_zeros()
    return connected_components(links, directed=False)[1][identical]


def without_duplicates(passages: Sequence[Passage], held_out: Sequence[Passage]) -> list[Passage]:
    numbers = stories([passage.texts for passage in (*passages, *held_out)])
    leaks = np.isin(numbers[: len(passages)], numbers[len(passages) :])
    return [passage for passage, leak in zip(passages, leaks) if not leak]
