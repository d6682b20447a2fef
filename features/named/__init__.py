"""Named features for each answer: how it and its question overlap with the passage.

A group is a function from a `View` to columns, whose names are prefixed with the function's.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from features.columns import Columns, in_group, pack
from features.corpus import Corpus, Layer
from features.named import places, words
from features.named.view import View, Words

GROUPS = (words.coverage, words.gaps, words.wording, words.yes_no, places.sentences, places.windows)


def overlap(corpus: Corpus) -> Layer:
    return Layer(
        [
            {"overlap": measure(view, GROUPS), "cooccurrence": places.cooccurrence(view)}
            for view in views(corpus)
        ]
    )


def siblings(corpus: Corpus) -> Layer:
    """The only features that look at the passage's other questions."""
    return Layer([{"siblings": measure(view, [words.siblings])} for view in views(corpus)])


def views(corpus: Corpus) -> Iterator[View]:
    vocabulary = Words(corpus)
    return (View(example, vocabulary) for example in corpus.examples)


def measure(subject: Any, groups: Iterable[Callable[[Any], Columns]]) -> np.ndarray:
    """[answers], a record of all the groups' features for each."""
    columns: Columns = {}
    for group in groups:
        columns |= in_group(group.__name__, group(subject))
    return pack(columns)
