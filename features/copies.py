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
BOILERPLATE = 100  # a piece that more stories have says nothing about any two


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _sentences(text: str) -> set[str]:
    return set(map(_letters, re.split(r"[.!?]", text)))


def _stretches(text: str) -> set[str]:
    # Starting only at an "e" keeps one stretch in eight, and the same ones in any copy.
    return set(re.findall(r"(?=(e.{19}))", _letters(text)))


def _containment(texts: Sequence[str], cut: Callable[[str], set[str]]) -> sparse.coo_array:
    """[texts, texts], whether most of the shorter one's pieces are in the other."""
    pieces = [list(cut(text)) for text in texts]
    has = incidence(pieces)
    letters = has.copy()
    letters.data = np.array([len(piece) for own in pieces for piece in own], np.float32)
    sizes = letters.sum(1)
    letters.data *= (has.sum(0) <= BOILERPLATE)[letters.indices]
    letters.eliminate_zeros()
    shared = (letters @ has.T).tocoo()
    needed = SHARE * np.minimum(sizes[shared.row], sizes[shared.col])
    shared.data = shared.data >= np.maximum(needed, FEWEST_LETTERS)
    return shared


def stories(passages: Sequence[Sequence[str]]) -> np.ndarray:
    """[passages], a number that copies of one story share. Each comes as its `Passage.texts`."""
    texts = [passage[0].casefold() for passage in passages]
    identical = number(map(_letters, texts))
    distinct = [texts[first] for first in np.unique(identical, return_index=True)[1]]
    links = _containment(distinct, _sentences) + _containment(distinct, _stretches)
    links.eliminate_zeros()
    return connected_components(links, directed=False)[1][identical]


def without_copies(passages: Sequence[Passage], held_out: Sequence[Passage]) -> list[Passage]:
    numbers = stories([passage.texts for passage in (*passages, *held_out)])
    leaks = np.isin(numbers[: len(passages)], numbers[len(passages) :])
    return [passage for passage, leak in zip(passages, leaks) if not leak]
