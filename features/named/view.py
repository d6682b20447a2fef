"""An example as the feature groups see it."""

import functools
from collections.abc import Collection

import numpy as np

from features.corpus import Corpus, Example
from features.indexing import number
from features.matching import FULL

NEGATIONS = frozenset("not n't no never nothing none nobody without neither".split())


class Words:
    """What is worked out once for a corpus's vocabulary: a row for each entry."""

    def __init__(self, corpus: Corpus) -> None:
        self.vocabulary = corpus.vocabulary
        self.lemmas = number(word.lemma for word in corpus.vocabulary)
        self.content = corpus.tables["content"]
        # Rare words say more. Rarity comes from general English: no count is fitted to the data.
        rarity = (7.5 - corpus.tables["zipf"].clip(2, 7)) / 3
        self.weights = np.where(self.content, rarity, 0.05).astype(np.float32)
        self.among = functools.cache(self._among)
        self.tagged = functools.cache(self._tagged)

    def _among(self, lemmas: Collection[str]) -> np.ndarray:
        return np.array([word.lemma in lemmas for word in self.vocabulary], np.float32)

    def _tagged(self, prefix: str) -> np.ndarray:
        return np.array([word.tag.startswith(prefix) for word in self.vocabulary], np.float32)


class View:
    """Questions and answers are the "short" texts. Matches run from 0 to 1 here."""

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
        question = (owners == self.questions[:, None]) * weights
        answer = (owners == self.answers[:, None]) * weights
        in_rivals = self.rivals @ self.in_texts("stem", self.answers)
        familiar = np.maximum(self.in_texts("stem", self.questions), in_rivals)
        self.parts = {
            "question": question,
            "answer": answer,
            "novel": answer * (1 - 0.95 * familiar),
        }
        self.shares = {name: part / part.sum(1, keepdims=True) for name, part in self.parts.items()}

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
        return self.words.among(lemmas)[self.example.words[self.example.starts[texts]]]

    @functools.cached_property
    def polarity(self) -> np.ndarray:
        """[answers]: 1 for "yes", -1 for "no", else 0."""
        yes, no = (self.opens_with(frozenset([word]), self.answers) for word in ("yes", "no"))
        return yes - no
