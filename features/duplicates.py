"""Finding passages that are the same story, even retokenised or with sentences removed.

A passage is cut into pieces in two ways: sentences, and shingles (overlapping runs of letters).
Two passages are linked if, in either way, most of the shorter one's pieces are in the other, and
a story is a connected component. Boilerplate, such as an instruction in every passage, is ignored.
"""

import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from features.indexing import incidence, number
from features.records import Passage
from features.runtime.tasks import check_deadline

MIN_CONTAINMENT = 0.7  # of the shorter passage's letters
MIN_SHARED_LETTERS = 25  # less than this is shared by chance
MAX_CANDIDATES = 100  # of the passages that have a piece, how many the others are compared with
# A piece is common if this many passages have it. They may all be copies of one story, so it is
# boilerplate only if this many of them, and this share of them, also have a text of their own.
COMMON = 10
MIN_ORIGINAL_HOLDERS = 0.25
MIN_ORIGINAL_TEXT = 0.15  # the share of a passage's shingles, in one run, that is a text of its own
OVERLAPPING_SHINGLES = 2  # on either side of a shingle, typically


def _letters(text: str) -> str:
    check_deadline()  # every step calls this for every passage
    return re.sub(r"[\W_]+", "", text)


def _question_key(texts: Sequence[str]) -> tuple[str, ...]:
    """What stands for a passage without text: its questions and answers, in any order."""
    return tuple(sorted(_letters(text.casefold()) or text for text in texts))


def _sentences(text: str) -> list[str]:
    return list(dict.fromkeys(map(_letters, re.split(r"[.!?]", text))))


def _shingles(text: str) -> list[str]:
    """Distinct runs of 20 letters, in the text's order."""
    # Starting only at an "e" keeps one run in eight, and the same ones in any copy.
    return list(dict.fromkeys(re.findall(r"(?=(e.{19}))", _letters(text))))


def _piece_lengths(pieces: Sequence[Sequence[str]]) -> sparse.csr_array:
    """[texts, pieces], the letters in each piece that a text has. Rows keep their pieces' order."""
    lengths = incidence(pieces)
    lengths.data = np.array([len(piece) for text in pieces for piece in text], np.float32)
    return lengths


def _row_numbers(matrix: sparse.csr_array) -> np.ndarray:
    """The row of each stored entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _has_original_text(shingles: sparse.csr_array) -> np.ndarray:
    """[texts], whether each has a long run of shingles that are not common.

    Only the longest run counts, since a copy with scattered edits has many short ones.
    """
    texts = _row_numbers(shingles)
    is_common = np.bincount(shingles.indices)[shingles.indices] >= COMMON
    runs = (np.cumsum(is_common) + texts)[~is_common]  # a common shingle or a new text ends a run
    longest_run = np.zeros(shingles.shape[0], np.intp)
    np.maximum.at(longest_run, texts[~is_common], np.bincount(runs)[runs])
    return longest_run > MIN_ORIGINAL_TEXT * np.diff(shingles.indptr)


def _is_boilerplate(lengths: sparse.csr_array, is_original: np.ndarray) -> np.ndarray:
    """For each stored entry, whether its piece is boilerplate."""
    holders = np.bincount(lengths.indices)
    original_holders = np.bincount(lengths.indices, is_original[_row_numbers(lengths)])
    return (original_holders >= np.maximum(COMMON, MIN_ORIGINAL_HOLDERS * holders))[lengths.indices]


def _with_overlapping(shingles: sparse.csr_array, is_marked: np.ndarray) -> np.ndarray:
    """Also mark the shingles next to marked ones, since they consist partly of the same letters."""
    texts, widened = _row_numbers(shingles), is_marked.copy()
    for distance in range(1, OVERLAPPING_SHINGLES + 1):
        same_text = texts[distance:] == texts[:-distance]
        widened[distance:] |= is_marked[:-distance] & same_text
        widened[:-distance] |= is_marked[distance:] & same_text
    return widened


def _entries(matrix: sparse.csr_array, is_kept: np.ndarray) -> sparse.csr_array:
    kept = matrix.copy()
    kept.data[~is_kept] = 0
    kept.eliminate_zeros()
    return kept


def _candidates(lengths: sparse.csr_array) -> sparse.csr_array:
    """[pieces, texts], 1 for the first texts that have each piece.

    All pairs would take quadratic time. However many copies there are, each resembles the first.
    """
    holders = lengths.T.tocsr()
    ranks = np.arange(holders.nnz) - holders.indptr[_row_numbers(holders)]
    holders.data = (ranks < MAX_CANDIDATES).astype(np.float32)
    holders.eliminate_zeros()
    return holders


def _links(lengths: sparse.csr_array, is_boilerplate: np.ndarray) -> np.ndarray:
    """[2, links]: pairs of texts where most of the shorter one's pieces are in the other.

    That must hold without the boilerplate, and with it too, so that ignoring it adds no link.
    """
    content, boilerplate = _entries(lengths, ~is_boilerplate), _entries(lengths, is_boilerplate)
    overlap = (content @ _candidates(content)).tocoo()
    pairs, shared = np.array([overlap.row, overlap.col]), overlap.data
    is_link = _is_contained(shared, content.sum(1)[pairs]) & (pairs[0] != pairs[1])
    pairs, shared = pairs[:, is_link], shared[is_link]
    shared += boilerplate[pairs[0]].minimum(boilerplate[pairs[1]]).sum(1)
    return pairs[:, _is_contained(shared, lengths.sum(1)[pairs])]


def _is_contained(shared: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """[pairs], from the letters that each pair shares and its two texts' `sizes` [2, pairs]."""
    return shared >= np.maximum(MIN_CONTAINMENT * sizes.min(0), MIN_SHARED_LETTERS)


def stories(passages: Sequence[Sequence[str]]) -> np.ndarray:
    """[passages], a number that copies of one story share. Each comes as its `Passage.texts`."""
    texts = [passage[0].casefold() for passage in passages]
    identical = number(
        _letters(text) or _question_key(passage) for text, passage in zip(texts, passages)
    )
    distinct = [texts[first] for first in np.unique(identical, return_index=True)[1]]
    sentences = _piece_lengths([_sentences(text) for text in distinct])
    shingles = _piece_lengths([_shingles(text) for text in distinct])
    is_original = _has_original_text(shingles)
    by_sentence = _links(sentences, _is_boilerplate(sentences, is_original))
    by_shingle = _links(
        shingles, _with_overlapping(shingles, _is_boilerplate(shingles, is_original))
    )
    first, second = np.hstack([by_sentence, by_shingle])
    links = sparse.coo_array((np.ones(len(first)), (first, second)), shape=(len(distinct),) * 2)
    return connected_components(links, directed=False)[1][identical]


def occurs_in(passages: Sequence[Passage], others: Sequence[Passage]) -> np.ndarray:
    """[passages], whether each is a duplicate or near-duplicate of one of the others."""
    if not others:
        return np.zeros(len(passages), bool)
    numbers = stories([passage.texts for passage in (*passages, *others)])
    return np.isin(numbers[: len(passages)], numbers[len(passages) :])
