"""Passages as plain arrays: all that a model sees."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar

import numpy as np

from features.annotation import Text
from features.records import Passage
from features.runtime.errors import UserError

T = TypeVar("T")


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
    # For each question, the other columns of its row in the user's table, by name.
    columns: Sequence[Mapping[str, Any]] = ()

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

    Nothing here is counted over the corpus, so an example's arrays do not depend on the other
    examples, and folds can share one vocabulary. Word ids mean nothing in another corpus, so
    models store text.
    """

    examples: Sequence[Example]
    vocabulary: Sequence[Word]
    tables: Mapping[str, np.ndarray] = field(default_factory=dict)  # a row for each word

    def memoised(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`compute()`, done once for all the members that answer this corpus. Do not change it."""
        memo = vars(self).setdefault("_memo", {})
        if key not in memo:
            memo[key] = compute()
        return memo[key]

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
        within_example = np.concatenate([example.question_rows for example in self.examples])
        return self.passage_rows[self.owners] + within_example

    @property
    def answer_rows(self) -> np.ndarray:
        """[answers], likewise for each answer."""
        within_example = np.concatenate([example.answer_rows for example in self.examples])
        return self.passage_rows[self.owners] + within_example

    @property
    def passage_texts(self) -> list[str]:
        """[answers], each answer's passage as written."""
        return [example.texts[0] for example in self.examples for _ in example.asked]

    @property
    def question_texts(self) -> list[str]:
        """[answers], each answer's question as written."""
        return [example.texts[row] for example in self.examples for row in example.question_rows]

    @property
    def answer_texts(self) -> list[str]:
        """[answers], each answer as written."""
        return [example.texts[row] for example in self.examples for row in example.answer_rows]

    def column(self, name: str) -> list[Any]:
        """[answers], the value that each answer's question has in that column of the table."""
        rows = [
            example.columns[question] if example.columns else {}
            for example in self.examples
            for question in example.asked
        ]
        for row in rows:
            if name not in row:
                others = f"its other columns are {', '.join(map(repr, row))}"
                raise UserError(
                    f"the model reads the column {name!r}, which the data lacks "
                    f"({others if row else 'it has no other columns'}); add that column"
                )
        return [row[name] for row in rows]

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


def over_question(combine: np.ufunc, values: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """For each answer, the `values` of all its question's answers combined."""
    return combine.reduceat(values, np.flatnonzero(np.diff(questions, prepend=-1)))[questions]


def softmax(scores: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """Normalise within each question. `questions` numbers each answer's question, in order."""
    odds = np.exp(scores.astype(float) - over_question(np.maximum, scores, questions))
    return odds / over_question(np.add, odds, questions)


def preference_pairs(questions: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[wrong answers] each: the row of its question's right answer, and its own row."""
    wrong = np.flatnonzero(~correct)
    return np.flatnonzero(correct)[questions[wrong]], wrong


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
