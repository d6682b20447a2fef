"""What the stop list, the frequency list and WordNet know about a word."""

import functools
from typing import NamedTuple

import numpy as np

from features import resources, wordnet
from features.corpus import Corpus, Layer, Word
from features.wordnet import Synset

MAX_SENSES = 3  # WordNet's rarer senses relate nearly everything to everything
HYPERNYM_LEVELS = 3
WORDNET_CLASSES = {"N": "n", "V": "v", "J": "a", "R": "r"}  # by the first letter of a tag


class Relatives(NamedTuple):
    """The synsets that a word has, and those that it is related to."""

    senses: tuple[Synset, ...] = ()
    synonyms: tuple[Synset, ...] = ()  # its senses, and those of its derived forms
    hypernyms: tuple[Synset, ...] = ()
    antonyms: tuple[Synset, ...] = ()


def is_content(word: Word) -> bool:
    return word.text.lower() not in resources.stop_words() and any(map(str.isalnum, word.text))


def traits(corpus: Corpus) -> Layer:
    """Whether each word is a content word, and log10 of its count in a billion words."""
    zipf_frequency = resources.zipf_frequency()
    content = np.array([is_content(word) for word in corpus.vocabulary])
    zipf = np.array([zipf_frequency(word.text) for word in corpus.vocabulary], np.float32)
    return Layer(tables={"content": content, "zipf": zipf})


def synsets(lemma: str, tag: str) -> list[Synset]:
    """The lemma's WordNet senses in its part of speech, or else in any."""
    return wordnet.synsets(lemma, WORDNET_CLASSES.get(tag[:1])) or wordnet.synsets(lemma)


@functools.lru_cache(resources.CACHED_WORDS)
def relatives(lemma: str, tag: str) -> Relatives:
    senses = set(synsets(lemma, tag)[:MAX_SENSES])
    synonyms, antonyms = set(senses), set()
    for sense in senses:
        derived, opposed = wordnet.derivations_and_antonyms(sense, lemma)
        synonyms.update(derived)
        antonyms.update(opposed)
    level, hypernyms = senses, set()
    for _ in range(HYPERNYM_LEVELS):
        level = {parent for synset in level for parent in wordnet.hypernyms(synset)}
        hypernyms |= level
    return Relatives(tuple(senses), tuple(synonyms), tuple(hypernyms), tuple(antonyms))
