"""How well each token is matched in each text of its example: by spelling, sense or vector."""

from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from features import lexicon, referents, resources, vectors
from features.corpus import Corpus, Example, Layer, Word
from features.indexing import number, unit

FULL = 100  # matches are whole percentages, a byte each
# The channels of "by_segment", [short tokens, segments of the passage, channels].
SEGMENT_CHANNELS = ("stem", "phrase", "cosine", "related", "antonym", "referent", "speaker")
WORDNET_CHANNELS = ("synonym", "hypernym", "antonym")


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
    """Computes the match arrays of a corpus's examples. Its attributes have a row for each word."""

    def __init__(self, corpus: Corpus) -> None:
        words = self.vocabulary = corpus.vocabulary
        self.folded = number(word.text.lower() for word in words)
        self.lemmas = number(word.lemma for word in words)
        self.stems = number(resources.stemmer()(word.lemma) for word in words)
        self.content = corpus.tables["content"]
        self.directions = directions(words)
        she, he = directions([Word(pronoun, pronoun, "PRP") for pronoun in ("she", "he")])
        self.feminine = self.directions @ (she - he) > 0
        self.relatives = [
            lexicon.relatives(word.lemma, word.tag[:1]) if is_content else lexicon.Relatives()
            for word, is_content in zip(words, self.content)
        ]

    def __call__(self, example: Example) -> dict[str, np.ndarray]:
        length = example.passage_length
        words = [self.vocabulary[word] for word in example.words.tolist()]
        segments = referents.segment(
            words[:length], example.arrays["sentences"], self.feminine[example.words]
        )
        # Match in each segment of the passage; the best of those is the match in the whole.
        count, segment_starts = len(segments), [segment.start for segment in segments]
        by_piece = self._match(example, np.concatenate([segment_starts, example.starts[1:]]))
        by_text = {
            channel: np.vstack([match[:count].max(0), match[count:]])
            for channel, match in by_piece.items()
        }
        # [segments, short tokens] each, where the short texts are the questions and answers.
        by_segment = {channel: match[:count, length:] for channel, match in by_piece.items()}
        lemmas = [word.lemma for word in words[length:]]
        by_segment |= {
            "phrase": np.maximum(by_segment["bigram"], by_segment["arc"]),
            "related": np.maximum(by_segment["synonym"], by_segment["hypernym"]),
            "referent": _among(lemmas, [segment.referents for segment in segments]),
            "speaker": _among(lemmas, [segment.speaker for segment in segments]),
        }
        return {
            **by_text,
            "by_segment": np.stack([by_segment[channel].T for channel in SEGMENT_CHANNELS], 2),
            "segment_starts": np.array(segment_starts, np.int32),
        }

    def _match(self, example: Example, starts: np.ndarray) -> dict[str, np.ndarray]:
        """[pieces, tokens] for each channel, where the pieces lie between the `starts`."""
        pieces = np.repeat(np.arange(len(starts) - 1), np.diff(starts))
        owners, lemmas = example.owners, self.lemmas[example.words].astype(np.int64)
        words, local = _distinct_in_order(example.words)
        positions = np.arange(len(lemmas))

        def pair_match(partners: np.ndarray) -> np.ndarray:
            paired = (partners != positions) & (owners == owners[partners])
            keys = lemmas * len(self.lemmas) + lemmas[partners]
            return same_key(pieces, np.where(paired, keys, -1)) * paired

        bigram = pair_match(np.roll(positions, -1))
        links = self._wordnet_links(words)
        return {
            "word": same_key(pieces, self.folded[example.words]),
            "lemma": same_key(pieces, lemmas),
            "stem": same_key(pieces, self.stems[example.words]),
            "bigram": np.maximum(bigram, np.roll(bigram, 1, axis=1)),
            "arc": pair_match(example.arrays["heads"]),
            "cosine": best_match(starts, local, self._cosines(words)),
            **{channel: best_match(starts, local, links[channel]) for channel in links},
        }

    def _wordnet_links(self, words: np.ndarray) -> dict[str, np.ndarray]:
        """[words, words] for each channel: a match where either word is so related to the other."""
        relatives = [self.relatives[word] for word in words.tolist()]
        words_with_sense = defaultdict(list)
        for row, word_relatives in enumerate(relatives):
            for sense in word_relatives.senses:
                words_with_sense[sense].append(row)
        _, *relations = zip(*relatives)
        links = {}
        for channel, related_synsets in zip(WORDNET_CHANNELS, relations, strict=True):
            pairs = [
                (row, column)
                for row, synsets in enumerate(related_synsets)
                for synset in synsets
                for column in words_with_sense.get(synset, ())
            ]
            rows, columns = np.array(pairs, np.intp).reshape(-1, 2).T
            links[channel] = np.zeros((len(words), len(words)), np.uint8)
            links[channel][rows, columns] = links[channel][columns, rows] = FULL
        return links

    def _cosines(self, words: np.ndarray) -> np.ndarray:
        """[words, words], in percent. Computed in place, as a long passage has thousands."""
        cosines = self.directions[words] @ self.directions[words].T
        # Function words are near everything, so only content words may be the nearest.
        cosines *= np.float32(FULL) * self.content[words, None]
        return cosines.clip(0, FULL, out=cosines).round(out=cosines).astype(np.uint8)


def _distinct_in_order(words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct words by first occurrence, and each token's position among them.

    The order of the ids depends on the rest of the corpus, and a matrix product's last digits on
    the order of its rows, so sorting by id could round a cosine differently in another corpus.
    """
    tokens = words.tolist()
    return np.array(list(dict.fromkeys(tokens))), number(tokens)


def _among(lemmas: Sequence[str], sets: Sequence[Collection[str]]) -> np.ndarray:
    """[sets, lemmas], a match where the set has the lemma."""
    matched = np.zeros((len(sets), len(lemmas)), np.uint8)
    for row, members in zip(matched, sets):
        if members:
            row[:] = [FULL if lemma in members else 0 for lemma in lemmas]
    return matched
