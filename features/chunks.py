"""Passages in chunks that are featurised apart, and their corpora joined again."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from features.annotation import annotate
from features.corpus import Corpus, Word, encode
from features.records import Passage

CHARACTERS = 150_000  # a few seconds of work, of which little goes to the chunk's vocabulary


def size(passages: Sequence[Passage]) -> int:
    return sum(len(text) + 1 for passage in passages for text in passage.texts)


def split(passages: Sequence[Passage], max_chunks: int | None = None) -> list[list[Passage]]:
    """Consecutive chunks of about equal size. They do not depend on the number of cores."""
    sizes = np.array([size([passage]) for passage in passages])
    count = min(math.ceil(sizes.sum() / CHARACTERS), max_chunks or len(passages))
    numbers = (sizes.cumsum() - sizes) * count // sizes.sum()
    runs = groupby(zip(numbers, passages), key=lambda pair: pair[0])
    return [[passage for _, passage in run] for _, run in runs]


def parse(passages: Sequence[Passage]) -> Corpus:
    """A corpus without layers or labels."""
    return encode(passages, annotate(text for passage in passages for text in passage.texts))


def join(corpora: Sequence[Corpus]) -> Corpus:
    """The corpus that all their passages would have given together. It shares their arrays."""
    ids: dict[Word, int] = {}
    examples, new_words = [], []
    for corpus in corpora:
        known = len(ids)
        renumbered = np.array(
            [ids.setdefault(word, len(ids)) for word in corpus.vocabulary], np.int32
        )
        new_words.append(renumbered >= known)
        examples += [replace(e, words=renumbered[e.words]) for e in corpus.examples]
    tables = {
        name: np.concatenate([corpus.tables[name][new] for corpus, new in zip(corpora, new_words)])
        for name in corpora[0].tables
    }
    return Corpus(examples, list(ids), tables)
