"""How well each token is matched in each text of its example: by spelling, sense or vector."""

import functools

import numpy as np
from scipy import sparse

from features import lexicon, vectors
from features.corpus import Corpus, Example, Layer
from features.indexing import incidence, number

FULL = 100  # matches are whole percentages, a byte each


def best_match(example: Example, local: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[texts, tokens] from `pairs[local[j], local[i]]`: how well token j matches token i."""
    return np.maximum.reduceat(pairs.astype(np.uint8)[local], example.starts[:-1])[:, local]


def same_key(owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """[owners, tokens], whether an owner (a text, a sentence) has a token with the same key."""
    distinct, local = np.unique(keys, return_inverse=True)
    present = np.zeros((owners.max() + 1, len(distinct)), np.uint8)
    present[owners, local] = FULL
    return present[:, local]


def matches(corpus: Corpus) -> Layer:
    match = Matcher(corpus, vectors.table(corpus.vocabulary, "glove"), corpus.tables["content"])
    return Layer([match(example) for example in corpus.examples])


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

        relatives = functools.cache(lexicon.relatives)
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
