"""What the stop list and WordNet know about a word."""

import functools
from typing import Any

import numpy as np

from features import resources
from features.corpus import Corpus, Layer, Word

SENSES = 3  # WordNet's rarer senses relate nearly everything to everything
REMEMBERED = 100_000  # words, for the next chunk or question
WORDNET_CLASSES = {"N": "n", "V": "v", "J": "a", "R": "r"}


def is_content(word: Word) -> bool:
    return word.text.lower() not in resources.stop_words() and any(map(str.isalnum, word.text))


def traits(corpus: Corpus) -> Layer:
    """Whether each word is a content word, and log10 of its count in a billion words."""
    from wordfreq import zipf_frequency

    content = np.array([is_content(word) for word in corpus.vocabulary])
    zipf = np.array([zipf_frequency(word.text, "en") for word in corpus.vocabulary], np.float32)
    return Layer(tables={"content": content, "zipf": zipf})


def synsets(lemma: str, tag: str) -> list[Any]:
    """The lemma's WordNet senses in its part of speech, or else in any."""
    lookup = resources.wordnet().synsets
    return lookup(lemma, WORDNET_CLASSES.get(tag[:1])) or lookup(lemma)


@functools.lru_cache(REMEMBERED)
def relatives(lemma: str, tag: str) -> tuple[set[Any], ...]:
    """A word's senses; those and their derivations; what they are kinds of; their opposites."""
    senses = set(synsets(lemma, tag)[:SENSES])
    entries = [entry for sense in senses for entry in sense.lemmas() if entry.name() == lemma]
    derived = {form.synset() for entry in entries for form in entry.derivationally_related_forms()}
    opposites = {form.synset() for entry in entries for form in entry.antonyms()}
    kinds = senses
    ancestors: set[Any] = set()
    for _ in range(3):
        kinds = {parent for kind in kinds for parent in kind.hypernyms()}
        ancestors |= kinds
    return senses, senses | derived, ancestors, opposites
