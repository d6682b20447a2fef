"""Nearest-neighbour features: what similar training stories say, and how they were answered.

Members that train or answer on the same data need the same index and the same lookups, so each
process keeps the latest ones in a small cache that is keyed by their content.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from features import duplicates, resources
from features.columns import Columns, in_group, unpack
from features.corpus import Corpus, Example
from features.runtime import cache
from models import bags
from models.contract import Weights

T = TypeVar("T")

SAME_STORY = 0.8  # a higher cosine means a copy; different stories of one scenario stay far below
MAX_STORIES = 10_000  # in an index, so that the search grows no faster than the data
# Stop words that count as content words, as they are also the lemmas of "done", "n't", "cans" and
# the like. Runs of format 2 learned with nearly this set, so it moves their predictions least.
CONTENT_STOP_WORDS = frozenset("be can do few have not other own we will".split())
BLOCK = 256  # passages whose similarities to the whole index are held at once
INDEX_KEYS = (
    *("bag_values", "bag_columns", "bag_starts"),
    *("passage_rows", "question_rows", "answer_rows", "owners", "correct", "same_story"),
)

COVERAGE_DECAY = 4  # two texts' coverages agree by exp(-COVERAGE_DECAY × their difference)
VOTE_SMOOTHING = 0.5  # keeps the balance of a few weak votes near zero
LIFT_SMOOTHING = 0.03
NEVER_TOLD = 0.02  # a word that a smaller share of the neighbours has counts as absent from them


class _Cache:
    """Keeps the most recently used values, up to a number of entries and of bytes."""

    def __init__(self, max_entries: int, max_bytes: int) -> None:
        self.max_entries, self.max_bytes = max_entries, max_bytes
        self._entries: OrderedDict[str, tuple[Any, int]] = OrderedDict()  # value and size
        self._lock = threading.Lock()

    @property
    def nbytes(self) -> int:
        return sum(size for _, size in self._entries.values())

    def get(self, key: str, compute: Callable[[], T], size_of: Callable[[T], int]) -> T:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = compute()
        if (size := size_of(value)) <= self.max_bytes:
            with self._lock:
                self._entries[key] = value, size
                while len(self._entries) > self.max_entries or self.nbytes > self.max_bytes:
                    self._entries.popitem(last=False)
        return value


_cache = _Cache(max_entries=64, max_bytes=192 * 2**20)


def _digest(*parts: object) -> str:
    """A key for arrays, by their content, and for other values, by their `repr`."""
    return cache.digest(*(cache.array_digest(p) if isinstance(p, np.ndarray) else p for p in parts))


def story_numbers(corpus: Corpus) -> np.ndarray:
    """[examples], a number that the copies of one story share."""
    texts = [example.texts for example in corpus.examples]
    key = _digest("stories", texts)
    return _cache.get(key, lambda: duplicates.stories(texts), lambda array: array.nbytes).copy()


def shuffled_stories(corpus: Corpus, seed: int) -> np.ndarray:
    """[examples], numbered at random. Copies share a number, so no inner split separates them."""
    return _renumbered(story_numbers(corpus), seed)


def _renumbered(stories: np.ndarray, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).permutation(stories.max() + 1)[stories]


def fit_index(corpus: Corpus, count: int, seed: int) -> tuple[Weights, Columns]:
    """The index's weights, and the training answers' features from `count` neighbours each.

    No story is a neighbour of itself or of a copy. The seed matters only beyond `MAX_STORIES`.
    """
    stories = story_numbers(corpus)
    positions = np.flatnonzero(_renumbered(stories, seed) < MAX_STORIES)
    indexed = corpus.subset(positions)
    weights = {
        **bags.to_weights("bag", _lemma_bags(indexed)),
        "passage_rows": indexed.passage_rows,
        "question_rows": indexed.question_rows,
        "answer_rows": indexed.answer_rows,
        "owners": indexed.owners,
        "correct": indexed.correct,
        "same_story": np.array(SAME_STORY),
    }
    return weights, load_index(weights).features(corpus, count, (stories, stories[positions]))


def load_index(weights: Weights) -> "NeighbourIndex":
    """Equal weights give the same object, so members that trained on the same data share it."""
    key = _digest("index", *(weights[name] for name in INDEX_KEYS))

    def build() -> NeighbourIndex:
        return NeighbourIndex({name: weights[name].copy() for name in INDEX_KEYS}, key)

    return _cache.get(key, build, lambda index: index.nbytes)


class Texts(NamedTuple):
    """Questions or answers, with a row for each answer."""

    bags: np.ndarray  # [answers, words], in only the words of the query's questions and answers
    coverage: np.ndarray  # [answers], the share of each text that occurs in its own passage


class Pairs(NamedTuple):
    questions: Texts
    answers: Texts


class Query(NamedTuple):
    """A story that is looked up, in only the words of its questions and answers."""

    words: np.ndarray  # their columns in a bag
    is_content: tuple[np.ndarray, np.ndarray]  # [answers, words], of the question and the answer
    in_passage: np.ndarray  # [words]
    pairs: Pairs


# While training: the story number of each example, and of each passage in the index.
StoryNumbers = tuple[np.ndarray, np.ndarray]


class NeighbourIndex:
    """The training stories as bags of words, with their questions, answers and labels."""

    def __init__(self, weights: Weights, key: str) -> None:
        self.key = key
        self.texts, self.correct = bags.from_weights("bag", weights), weights["correct"]
        self.passage_rows = weights["passage_rows"]
        self.pair_rows = weights["question_rows"], weights["answer_rows"]
        self.same_story = weights["same_story"]
        size = len(self.passage_rows)
        self.answer_starts = np.searchsorted(weights["owners"], np.arange(size + 1))

        passages = self.texts[self.passage_rows]
        self.passages_by_word = passages.T.tocsr()
        self.document_frequency = np.diff(self.passages_by_word.indptr) / max(1, size)
        in_passage = (passages > 0)[weights["owners"]]
        self.coverages = [
            self.texts[rows].power(2).multiply(in_passage).sum(1).A1 for rows in self.pair_rows
        ]
        by_word = self.passages_by_word
        derived = by_word.data, by_word.indices, by_word.indptr, self.document_frequency
        self.nbytes = sum(array.nbytes for array in (*weights.values(), *derived, *self.coverages))

    def features(self, corpus: Corpus, count: int, stories: StoryNumbers | None = None) -> Columns:
        """The groups "neighbours" and "script", from each passage's `count` nearest stories.

        An index of no stories gives no features.
        """
        if not len(self.passage_rows):
            return {}
        key = _digest("lookup", self.key, count, *(stories or ()), *_lookup_inputs(corpus))
        columns = _cache.get(
            key,
            lambda: self._look_up(corpus, count, stories),
            lambda columns: sum(column.nbytes for column in columns.values()),
        )
        # Evidence for a question's words is evidence for "yes" and against "no".
        polarity = unpack(corpus, "overlap")["yes_no.polarity"]
        return {
            name: column * polarity if name.startswith("script.yes_") else column
            for name, column in columns.items()
        }

    def _look_up(self, corpus: Corpus, count: int, stories: StoryNumbers | None) -> Columns:
        texts, content = _lemma_bags(corpus), _content_words(corpus)
        passage_rows = corpus.passage_rows
        similarities = self._similarities(texts[passage_rows], stories)
        by_example = [
            self._story_features(_query(example, texts, content, row), similarity, count)
            for example, row, similarity in zip(corpus.examples, passage_rows, similarities)
        ]
        columns = {
            name: np.concatenate([part[name] for part in by_example]) for name in by_example[0]
        }
        for column in columns.values():
            column.flags.writeable = False  # the cache hands the same array to every member
        return columns

    def _similarities(
        self, passages: sparse.csr_matrix, stories: StoryNumbers | None
    ) -> Iterator[np.ndarray]:
        """For each passage, its cosines [indexed stories]. Itself and its copies get zero."""
        for start in range(0, passages.shape[0], BLOCK):
            block = (passages[start : start + BLOCK] @ self.passages_by_word).toarray()
            block[block > self.same_story] = 0
            if stories is not None:
                queried, indexed = stories
                block[queried[start : start + BLOCK, None] == indexed] = 0
            yield from block

    def _story_features(self, query: Query, similarity: np.ndarray, count: int) -> Columns:
        nearest = np.argsort(-similarity, kind="stable")[:count]
        weights = similarity[nearest] ** 2 / (1e-9 + (similarity[nearest] ** 2).mean())
        owners, answers = bags.ranges(self.answer_starts, nearest)  # the neighbours' answers
        their_texts = (
            Texts(bags.dense_slice(self.texts, rows[answers], query.words), coverage[answers])
            for rows, coverage in zip(self.pair_rows, self.coverages)
        )
        votes = _votes(query.pairs, Pairs(*their_texts), weights[owners], self.correct[answers])

        has_word = bags.dense_slice(self.texts, self.passage_rows[nearest], query.words) > 0
        script = _script(query.pairs, weights @ has_word / len(nearest), query.in_passage)
        usual_in_closest = weights**3 @ has_word / (1e-9 + (weights**3).sum())
        overall = self.document_frequency[query.words]
        question, answer = (
            mask * texts.bags**2 for mask, texts in zip(query.is_content, query.pairs)
        )
        for kind, words in ("novel", answer * (question == 0)), ("yes", question):
            columns = _key_words(words, usual_in_closest, query.in_passage, overall)
            script |= {f"{kind}_{name}": column for name, column in columns.items()}
        return in_group("neighbours", votes) | in_group("script", script)


def _lookup_inputs(corpus: Corpus) -> list[object]:
    """Everything that `NeighbourIndex._look_up` reads of a corpus."""
    lemmas = [word.lemma for word in corpus.vocabulary]
    rows = corpus.passage_rows, corpus.question_rows, corpus.answer_rows
    return [lemmas, corpus.tables["content"], corpus.tables["zipf"], *corpus.tokens(), *rows]


def _lemma_bags(corpus: Corpus) -> sparse.csr_matrix:
    """Every text as a bag of lemmas, in which rare ones weigh more."""
    words, texts = corpus.tokens()
    return bags.bag(texts, bags.lemma_columns(corpus)[words], bags.rarity(corpus)[words])


def _content_words(corpus: Corpus) -> sparse.csr_matrix:
    """[texts, columns], True where a text has a content word. Only its lemma decides that."""
    function_words = resources.stop_words() - CONTENT_STOP_WORDS
    lemmas = (word.lemma for word in corpus.vocabulary)
    is_content = np.array([w not in function_words and any(map(str.isalnum, w)) for w in lemmas])
    words, texts = corpus.tokens()
    places = texts, bags.lemma_columns(corpus)[words]
    return sparse.csr_matrix((is_content[words], places), (texts[-1] + 1, bags.COLUMNS))


def _query(
    example: Example, texts: sparse.csr_matrix, content: sparse.csr_matrix, passage_row: int
) -> Query:
    """The example's texts are the rows of `texts` and `content` from `passage_row` on."""
    end = passage_row + len(example.texts)
    rows = np.arange(passage_row, end)
    words = np.unique(texts.indices[texts.indptr[passage_row + 1] : texts.indptr[end]])
    dense, is_content = (bags.dense_slice(matrix, rows, words) for matrix in (texts, content))
    in_passage = dense[0] > 0
    questions, answers = dense[example.question_rows], dense[example.answer_rows]
    return Query(
        words,
        (is_content[example.question_rows], is_content[example.answer_rows]),
        in_passage,
        Pairs(Texts(questions, questions**2 @ in_passage), Texts(answers, answers**2 @ in_passage)),
    )


def _votes(ours: Pairs, theirs: Pairs, weights: np.ndarray, correct: np.ndarray) -> Columns:
    """The neighbours' right answers vote for similar answers of ours, and wrong ones against.

    `weights` and `correct` are [their answers].
    """
    # Powers of the cosines, [our answers, their answers] each. Higher ones ask for closer matches.
    question_2, answer_2 = (np.square(a.bags @ b.bags.T) for a, b in zip(ours, theirs))
    question_4, answer_6 = np.square(question_2), answer_2 * np.square(answer_2)
    question_12, answer_8 = question_4 * np.square(question_4), answer_2 * answer_6
    question_agreement, answer_agreement = (
        np.exp(-COVERAGE_DECAY * abs(a.coverage[:, None] - b.coverage))
        for a, b in zip(ours, theirs)
    )
    similarities = {
        "any_question": answer_2,
        "like_question": question_4 * answer_2,
        "same_question": question_12 * answer_2,
        "same_answer": answer_8,
        "like_both": question_2 * answer_6,
        "told_alike": answer_2 * answer_agreement,
        "both_told_alike": question_4 * answer_2 * answer_agreement * question_agreement,
    }
    by_label = weights[:, None] * np.c_[correct, ~correct]
    columns = {
        # cumsum adds from left to right, and sum in pairs. With two answers to each question this
        # total is often constant but for its last digits, and the trees of format 1 split on those.
        "any_question_cases": np.full(len(answer_2), weights.cumsum()[-1]),
        "like_question_cases": question_4 @ weights,
    }
    for kind, similarity in similarities.items():
        ayes, noes = (similarity @ by_label).T
        balance = (ayes - noes) / (VOTE_SMOOTHING + ayes + noes)
        columns |= {f"{kind}_balance": balance, f"{kind}_ayes": ayes, f"{kind}_noes": noes}
    return columns


def _script(ours: Pairs, usual: np.ndarray, in_passage: np.ndarray) -> Columns:
    """A word that similar stories usually have can be true even though this one leaves it out.

    `usual` is [words], the share of the neighbours that have each.
    """
    kinds = {
        "usual": usual,
        "usual_untold": np.where(in_passage, 0, usual),
        "unusual_told": np.where(in_passage, 1 - usual, 0),
        "unusual_untold": np.where(in_passage, 0, (1 - usual) ** 4),
    }
    return {
        f"{part}_{kind}": shares @ words
        for part, shares in (("answer", ours.answers.bags**2), ("question", ours.questions.bags**2))
        for kind, words in kinds.items()
    }


def _key_words(
    words: np.ndarray, usual: np.ndarray, in_passage: np.ndarray, overall: np.ndarray
) -> Columns:
    """Like `_script`, for the `words` [answers, words] that decide whether an answer is right.

    `overall` is [words], the share of all training stories that have each.
    """
    shares = words / (1e-6 + words.sum(1, keepdims=True))
    lift = np.log((usual + LIFT_SMOOTHING) / (overall + LIFT_SMOOTHING))
    surprise = np.where(words > 0, (1 - usual) ** 4, 0)
    return {
        "usual": shares @ usual,
        "usual_untold": shares @ np.where(in_passage, 0, usual),
        "unusual_told": shares @ np.where(in_passage, 1 - usual, 0),
        "never_told": shares @ ((usual < NEVER_TOLD) & ~in_passage),
        "lift": shares @ lift,
        "lift_told": shares @ np.where(in_passage, lift, 0),
        "oddest_told": np.where(in_passage, surprise, 0).max(1),
        "oddest_untold": np.where(in_passage, 0, surprise).max(1),
    }
