"""The token weights and matches of an example, which all feature groups share."""

import functools
from collections.abc import Collection

import numpy as np

from features.corpus import Corpus, Example
from features.indexing import number
from features.matching import FULL

NEGATIONS = frozenset("not n't no never nothing none nobody without neither".split())
# A content word weighs (ZIPF_CEILING - its Zipf frequency, clipped to ZIPF_RANGE) / ZIPF_SCALE.
ZIPF_RANGE, ZIPF_CEILING, ZIPF_SCALE = (2, 7), 7.5, 3
FUNCTION_WORD_WEIGHT = 0.05
FAMILIAR_DISCOUNT = 0.95  # of the weight of an answer's word that its question or rivals have too
HALF_MATCHED = 0.5  # subtracted from a coverage before it is given a sign
TIE_DECIMALS = 4  # scores are rounded before an argmax, so that rounding errors break no tie


def normalised(weights: np.ndarray) -> np.ndarray:
    """Each row divided by its sum."""
    return weights / weights.sum(1, keepdims=True)


class Words:
    """Arrays with a row for each word of a corpus's vocabulary."""

    def __init__(self, corpus: Corpus) -> None:
        self.vocabulary = corpus.vocabulary
        self._lemma_texts = [word.lemma for word in corpus.vocabulary]
        self.lemmas = number(self._lemma_texts)
        self.content = corpus.tables["content"]
        # Rare words say more. Rarity comes from general English: no count is fitted to the data.
        rarity = (ZIPF_CEILING - corpus.tables["zipf"].clip(*ZIPF_RANGE)) / ZIPF_SCALE
        self.weights = np.where(self.content, rarity, FUNCTION_WORD_WEIGHT).astype(np.float32)
        self.among = functools.cache(self._among)
        self.tagged = functools.cache(self._tagged)

    def _among(self, lemmas: Collection[str]) -> np.ndarray:
        return np.array([lemma in lemmas for lemma in self._lemma_texts], np.float32)

    def _tagged(self, prefix: str) -> np.ndarray:
        return np.array([word.tag.startswith(prefix) for word in self.vocabulary], np.float32)


class View:
    """One example, with matches scaled to run from 0 to 1.

    Its questions and answers are its "short" texts. An answer's rivals are the other answers to
    its question.
    """

    def __init__(self, example: Example, words: Words) -> None:
        self.example, self.words = example, words
        self.questions, self.answers = example.question_rows, example.answer_rows
        self.length = example.passage_length
        self.passage, self.short = np.split(example.words, [self.length])  # word ids
        same_question = example.asked[:, None] == example.asked
        rivals = same_question & ~np.eye(len(self.answers), dtype=bool)
        self.rivals = rivals / rivals.sum(1, keepdims=True, dtype=np.float32)  # [answers, answers]

        # Three weightings, [answers, short tokens] each. Novel are the answer's words that
        # neither its question nor all of its rivals have: those that set it apart.
        owners, weights = example.owners[self.length :], words.weights[self.short]
        question = np.where(owners == self.questions[:, None], weights, 0)
        answer = np.where(owners == self.answers[:, None], weights, 0)
        in_rivals = self.rivals @ self.in_texts("stem", self.answers)
        familiar = np.maximum(self.in_texts("stem", self.questions), in_rivals)
        self.parts = {
            "question": question,
            "answer": answer,
            "novel": answer * (1 - FAMILIAR_DISCOUNT * familiar),
        }
        self.shares = {name: normalised(part) for name, part in self.parts.items()}

    def in_texts(self, channel: str, texts: np.ndarray | int) -> np.ndarray:
        """[texts, short tokens], how well each token is matched in each text; 0 is the passage."""
        return self.example.arrays[channel][texts, self.length :] / np.float32(FULL)

    def along_passage(self, channel: str, texts: np.ndarray) -> np.ndarray:
        """[texts, passage tokens], how well each passage token is matched in each text."""
        return self.example.arrays[channel][texts, : self.length] / np.float32(FULL)

    def count(self, lemmas: frozenset[str], texts: np.ndarray) -> np.ndarray:
        """[texts], how many of each text's tokens are among the lemmas."""
        marks = self.words.among(lemmas)[self.example.words]
        return np.add.reduceat(marks, self.example.starts[:-1])[texts]

    def opens_with(self, lemmas: frozenset[str], texts: np.ndarray) -> np.ndarray:
        """[texts], 1 where a text's first token is among the lemmas."""
        return self.words.among(lemmas)[self.example.words[self.example.starts[texts]]]

    @functools.cached_property
    def polarity(self) -> np.ndarray:
        """[answers]: 1 for "yes", -1 for "no", else 0."""
        yes, no = (self.opens_with(frozenset([word]), self.answers) for word in ("yes", "no"))
        return yes - no
