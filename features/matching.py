"""How well each token is matched in each text of its example: by spelling, sense or vector."""

from collections.abc import Collection, Sequence

import numpy as np
from scipy import sparse

from features import lexicon, referents, resources, vectors
from features.corpus import Corpus, Example, Layer, Word
from features.indexing import incidence, number, unit

FULL = 100  # matches are whole percentages, a byte each
# The channels of "by_stretch", [short tokens, stretches of the passage, channels].
STRETCH_CHANNELS = ("stem", "phrase", "cosine", "related", "antonym", "referent", "speaker")


def best_match(starts: np.ndarray, local: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """[texts, tokens] from `pairs[local[j], local[i]]`: how well token j matches token i."""
    return np.maximum.reduceat(pairs.astype(np.uint8, copy=False)[local], starts[:-1])[:, local]


def same_key(owners: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """[owners, tokens], whether an owner (a text, a sentence) has a token with the same key."""
    distinct, local = np.unique(keys, return_inverse=True)
    present = np.zeros((owners.max() + 1, len(distinct)), np.uint8)
    present[owners, local] = FULL
    return present[:, local]


def matches(corpus: Corpus) -> Layer:
    match = Matcher(corpus)
    return Layer([match(example) for example in corpus.examples])


def directions(words: Sequence[Word]) -> np.ndarray:
    """[words, dimensions], the built-in GloVe at unit length."""
    return unit(vectors.table(words, "glove"))


class Matcher:
    """Works out what it can once for the vocabulary, then matches example by example."""

    def __init__(self, corpus: Corpus) -> None:
        words = self.vocabulary = corpus.vocabulary
        self.folded = number(word.text.lower() for word in words)
        self.lemmas = number(word.lemma for word in words)
        self.stems = number(resources.stemmer()(word.lemma) for word in words)
        self.content = corpus.tables["content"]
        self.directions = directions(words)
        she, he = directions([Word(pronoun, pronoun, "PRP") for pronoun in ("she", "he")])
        self.feminine = self.directions @ (she - he) > 0

        rows = [
            lexicon.relatives(word.lemma, word.tag[:1]) if wanted else ((),) * 4
            for word, wanted in zip(words, self.content)
        ]
        stacked = incidence([row[kind] for kind in range(4) for row in rows])
        senses, *related = (stacked[i * len(words) : (i + 1) * len(words)] for i in range(4))
        links = [(relation @ senses.T).astype(bool) for relation in related]
        # One bit for each relation, in either direction, so that an example looks up once.
        self.links: sparse.csr_array = sum(
            (link + link.T).astype(np.uint8) * 2**bit for bit, link in enumerate(links)
        )

    def __call__(self, example: Example) -> dict[str, np.ndarray]:
        length = example.passage_length
        stretches = referents.stretches(
            [self.vocabulary[word] for word in example.words[:length]],
            example.arrays["sentences"],
            self.feminine[example.words],
        )
        # Match in the passage stretch by stretch; the best of those is the match in the whole.
        count, firsts = len(stretches), [stretch.start for stretch in stretches]
        found = self._match(example, np.concatenate([firsts, example.starts[1:]]))
        short = {channel: match[:count, length:] for channel, match in found.items()}
        lemmas = [self.vocabulary[word].lemma for word in example.words[length:]]
        short |= {
            "phrase": np.maximum(short["bigram"], short["arc"]),
            "related": np.maximum(short["synonym"], short["hypernym"]),
            "referent": _among(lemmas, [stretch.referents for stretch in stretches]),
            "speaker": _among(lemmas, [stretch.speaker for stretch in stretches]),
        }
        return {
            **{channel: np.vstack([m[:count].max(0), m[count:]]) for channel, m in found.items()},
            "by_stretch": np.stack([short[channel].T for channel in STRETCH_CHANNELS], 2),
            "stretch_starts": np.array(firsts, np.int32),
        }

    def _match(self, example: Example, starts: np.ndarray) -> dict[str, np.ndarray]:
        """[pieces, tokens] for each channel, where the pieces lie between the `starts`."""
        pieces = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        owners, lemmas = example.owners, self.lemmas[example.words]
        words, local = np.unique(example.words, return_inverse=True)
        positions = np.arange(len(lemmas))

        def pair_match(partners: np.ndarray) -> np.ndarray:
            paired = (partners != positions) & (owners == owners[partners])
            keys = lemmas * len(self.lemmas) + lemmas[partners]
            return same_key(pieces, np.where(paired, keys, -1)) * paired

        bigram = pair_match(np.roll(positions, -1))
        links = self.links[words][:, words].toarray()
        return {
            "word": same_key(pieces, self.folded[example.words]),
            "lemma": same_key(pieces, lemmas),
            "stem": same_key(pieces, self.stems[example.words]),
            "bigram": np.maximum(bigram, np.roll(bigram, 1, axis=1)),
            "arc": pair_match(example.arrays["heads"]),
            "cosine": best_match(starts, local, self._cosines(words)),
            "synonym": best_match(starts, local, FULL * (links & 1)),
            "hypernym": best_match(starts, local, FULL * (links >> 1 & 1)),
            "antonym": best_match(starts, local, FULL * (links >> 2 & 1)),
        }

    def _cosines(self, words: np.ndarray) -> np.ndarray:
        """[words, words], worked in place, as a long passage has thousands."""
        cosines = self.directions[words] @ self.directions[words].T
        # Function words are near everything, so only content words may be the nearest.
        cosines *= np.float32(FULL) * self.content[words, None]
        return cosines.clip(0, FULL, out=cosines).round(out=cosines).astype(np.uint8)


def _among(lemmas: Sequence[str], sets: Sequence[Collection[str]]) -> np.ndarray:
    """[sets, lemmas], a match where the set has the lemma."""
    found = np.zeros((len(sets), len(lemmas)), np.uint8)
    for row, members in zip(found, sets):
        if members:
            row[:] = [FULL * (lemma in members) for lemma in lemmas]
    return found
