"""Passages as plain arrays: all that a model sees."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from features.annotation import Text
from features.records import Passage


class Word(NamedTuple):
    """An entry of a corpus's vocabulary."""

    text: str
    lemma: str
    tag: str


@dataclass(frozen=True, eq=False)
class Example:
    """One passage with its questions and answers.

    Its texts are numbered as in `Passage.texts` and their tokens lie end to end. Most `arrays`
    are matches: [texts, tokens], how well each token is matched in each text, from 0 to 100.
    """

    texts: Sequence[str]  # as written
    words: np.ndarray  # [tokens], rows of the corpus's vocabulary
    starts: np.ndarray  # [texts + 1], where each text's tokens begin
    asked: np.ndarray  # [answers], the question that each answers, from 0
    correct: np.ndarray  # [answers], all False when unlabelled
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict)

    @property
    def passage_length(self) -> int:
        return int(self.starts[1])

    @property
    def question_count(self) -> int:
        return int(self.asked[-1]) + 1

    @property
    def question_rows(self) -> np.ndarray:
        """[answers], the number of the text that each answer's question is."""
        return 1 + self.asked

    @property
    def answer_rows(self) -> np.ndarray:
        """[answers], the number of the text that each answer is."""
        return 1 + self.question_count + np.arange(len(self.asked))

    @property
    def owners(self) -> np.ndarray:
        """[tokens], the number of the text that each token is in."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def span(self, text: int) -> slice:
        return slice(self.starts[text], self.starts[text + 1])


@dataclass(frozen=True)
class Corpus:
    """Examples and their vocabulary.

    Nothing here is counted over the corpus, so an example's arrays do not depend on its company
    and folds can share one vocabulary. Word ids mean nothing in another corpus: models store text.
    """

    examples: Sequence[Example]
    vocabulary: Sequence[Word]
    tables: Mapping[str, np.ndarray] = field(default_factory=dict)  # a row for each word

    def subset(self, positions: Iterable[int]) -> "Corpus":
        return replace(self, examples=[self.examples[position] for position in positions])

    def with_layer(self, layer: "Layer") -> "Corpus":
        added = layer.arrays or [{}] * len(self.examples)
        examples = [replace(e, arrays={**e.arrays, **new}) for e, new in zip(self.examples, added)]
        return Corpus(examples, self.vocabulary, {**self.tables, **layer.tables})

    @property
    def questions(self) -> np.ndarray:
        """[answers], the question that each answers, counted through the whole corpus."""
        return number_questions(self.examples)

    @property
    def correct(self) -> np.ndarray:
        return np.concatenate([example.correct for example in self.examples])

    @property
    def owners(self) -> np.ndarray:
        """[answers], the example that each is in."""
        return np.repeat(np.arange(len(self.examples)), [len(e.asked) for e in self.examples])

    @property
    def passage_rows(self) -> np.ndarray:
        """[examples], each passage's number when all the corpus's texts are counted through."""
        return np.cumsum([0, *(len(example.texts) for example in self.examples[:-1])])

    @property
    def question_rows(self) -> np.ndarray:
        """[answers], likewise for each answer's question."""
        own = np.concatenate([example.question_rows for example in self.examples])
        return self.passage_rows[self.owners] + own

    @property
    def answer_rows(self) -> np.ndarray:
        """[answers], likewise for each answer."""
        own = np.concatenate([example.answer_rows for example in self.examples])
        return self.passage_rows[self.owners] + own

    def tokens(self) -> tuple[np.ndarray, np.ndarray]:
        """[tokens] each: the word, and the text that it is in."""
        lengths = np.concatenate([np.diff(example.starts) for example in self.examples])
        words = np.concatenate([example.words for example in self.examples])
        return words, np.repeat(np.arange(len(lengths)), lengths)

    def commonest(self, count: int, forms: Sequence[str], at_least: int = 1) -> list[str]:
        """The examples' most frequent words, where `forms` spells each vocabulary entry."""
        totals: dict[str, int] = {}
        for word, total in zip(*np.unique(self.tokens()[0], return_counts=True)):
            totals[forms[word]] = totals.get(forms[word], 0) + total
        frequent = (form for form, total in totals.items() if total >= at_least)
        return sorted(frequent, key=lambda form: (-totals[form], form))[:count]


@dataclass(frozen=True)
class Layer:
    """What one step of featurising adds to a corpus."""

    arrays: Sequence[Mapping[str, np.ndarray]] = ()  # for each example
    tables: Mapping[str, np.ndarray] = field(default_factory=dict)  # for the vocabulary


def number_questions(examples: Sequence[Example]) -> np.ndarray:
    firsts = np.cumsum([0, *(example.question_count for example in examples)])
    return np.concatenate([first + example.asked for first, example in zip(firsts, examples)])


def _over_question(combine: np.ufunc, values: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """For each answer, the `values` of all its question's answers combined."""
    return combine.reduceat(values, np.flatnonzero(np.diff(questions, prepend=-1)))[questions]


def softmax(scores: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """Normalise within each question. `questions` numbers each answer's question, in order."""
    odds = np.exp(scores.astype(float) - _over_question(np.maximum, scores, questions))
    return odds / _over_question(np.add, odds, questions)


def muted(rows: np.ndarray, columns: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """`rows` [answers, features], where a question's answers all get their mean in `columns`."""
    means = _over_question(np.add, rows, questions) / np.bincount(questions)[questions, None]
    return np.where(columns, means, rows).astype(rows.dtype)


def against_rivals(own: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """[answers, 2 × features]: each answer's features, then their lead over its rivals' mean."""
    totals = _over_question(np.add, own, questions)
    rivals = (totals - own) / (np.bincount(questions)[questions, None] - 1)
    return np.hstack([own, own - rivals], dtype=own.dtype)


def encode(passages: Sequence[Passage], parsed: Mapping[str, Text]) -> Corpus:
    """The passages' tokens as word ids, without labels."""
    ids: dict[tuple[str, str, str], int] = {}
    examples = []
    for passage in passages:
        texts = [parsed[text] for text in passage.texts]
        words = [ids.setdefault(token[:3], len(ids)) for text in texts for token in text]
        starts = np.cumsum([0, *map(len, texts)])
        counts = [len(question.answers) for question in passage.questions]
        asked = np.repeat(np.arange(len(counts)), counts)
        arrays = {
            "sentences": np.array([token.sentence for token in texts[0]], np.int32),
            "heads": np.array(
                [start + token.head for start, text in zip(starts, texts) for token in text],
                np.int32,
            ),
        }
        unlabelled = np.zeros(len(asked), bool)
        tokens = np.array(words, np.int32)
        examples.append(Example(passage.texts, tokens, starts, asked, unlabelled, arrays))
    return Corpus(examples, [Word(*word) for word in ids])
