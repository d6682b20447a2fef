"""How well each token is matched in each text of its example: by spelling, sense or vector."""

import functools
from collections.abc import Collection, Hashable, Iterable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from features import resources
from features.corpus import Corpus, Example, Word

FULL = 100  # matches are whole percentages, a byte each
SENSES = 3  # WordNet's rarer senses relate nearly everything to everything
WORDNET_CLASSES = {"N": "n", "V": "v", "J": "a", "R": "r"}


def is_content(word: Word) -> bool:
    return word.text.lower() not in resources.stop_words() and any(map(str.isalnum, word.text))


def synsets(lemma: str, tag: str) -> list[Any]:
    """The lemma's WordNet senses in its part of speech, or else in any."""
    lookup = resources.wordnet().synsets
    return lookup(lemma, WORDNET_CLASSES.get(tag[:1])) or lookup(lemma)


def incidence(sets: Sequence[Collection[Hashable]]) -> sparse.csr_array:
    """[sets, members], 1 where a set has a member. Its product with itself counts overlaps."""
    ids: dict[Hashable, int] = {}
    columns = [ids.setdefault(member, len(ids)) for members in sets for member in members]
    rows = np.cumsum([0, *map(len, sets)])
    return sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, rows), shape=(len(sets), len(ids) + 1)
    )


def best_match(example: Example, local: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[texts, tokens] from `pairs[local[j], local[i]]`: how well token j matches token i."""
    return np.maximum.reduceat(pairs.astype(np.uint8)[local], example.starts[:-1])[:, local]


def same_key(owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """[owners, tokens], whether an owner (a text, a sentence) has a token with the same key."""
    distinct, local = np.unique(keys, return_inverse=True)
    present = np.zeros((owners.max() + 1, len(distinct)), np.uint8)
    present[owners, local] = FULL
    return present[:, local]


def number(forms: Iterable[Hashable]) -> np.ndarray:
    ids: dict[Hashable, int] = {}
    return np.array([ids.setdefault(form, len(ids)) for form in forms])


class Matcher:
    """Works out what it can once for the vocabulary, then matches example by example."""

    def __init__(self, corpus: Corpus, vectors: np.ndarray, content: np.ndarray) -> None:
        from nltk.stem import PorterStemmer

        words, stem = corpus.vocabulary, functools.cache(PorterStemmer().stem)
        self.folded = number(word.text.lower() for word in words)
        self.lemmas = number(word.lemma for word in words)
        self.stems = number(stem(word.lemma) for word in words)
        self.content = content
        self.directions = vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-6)

        relatives = functools.cache(_relatives)
        rows = [
            relatives(word.lemma, word.tag[:1]) if wanted else ((),) * 4
            for word, wanted in zip(words, content)
        ]
        stacked = incidence([row[kind] for kind in range(4) for row in rows])
        senses, *related = (stacked[i * len(words) : (i + 1) * len(words)] for i in range(4))
        links = [(relation @ senses.T).astype(bool) for relation in related]
        # One bit for each relation, in either direction, so that an example looks up once.
        self.links: sparse.csr_array = sum(
            (link + link.T).astype(np.uint8) * 2**bit for bit, link in enumerate(links)
        )

    def __call__(self, example: Example) -> dict[str, np.ndarray]:
        owners, lemmas = example.owners, self.lemmas[example.words]
        words, local = np.unique(example.words, return_inverse=True)

        def pair_match(partners: np.ndarray) -> np.ndarray:
            paired = (partners != positions) & (owners == owners[partners])
            keys = lemmas * len(self.lemmas) + lemmas[partners]
            return same_key(owners, np.where(paired, keys, -1)) * paired

        positions = np.arange(len(lemmas))
        bigram = pair_match(np.roll(positions, -1))
        # Function words are near everything, so only content words may be the nearest.
        cosines = self.directions[words] @ self.directions[words].T * self.content[words, None]
        links = self.links[words][:, words].toarray()
        return {
            "word": same_key(owners, self.folded[example.words]),
            "lemma": same_key(owners, lemmas),
            "stem": same_key(owners, self.stems[example.words]),
            "bigram": np.maximum(bigram, np.roll(bigram, 1, axis=1)),
            "arc": pair_match(example.arrays["heads"]),
            "cosine": best_match(example, local, np.rint(FULL * cosines.clip(0, 1))),
            "synonym": best_match(example, local, FULL * (links & 1)),
            "hypernym": best_match(example, local, FULL * (links >> 1 & 1)),
            "antonym": best_match(example, local, FULL * (links >> 2 & 1)),
        }


def _relatives(lemma: str, tag: str) -> tuple[set[Any], ...]:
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
