"""Remembering the training stories, and looking up those most like another."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse

from features import resources
from features.columns import Columns, in_group, unpack
from features.corpus import Corpus, Example
from models import bags
from models.contests import shuffled_stories
from models.contract import Featured, Weights
from models.neighbours import groups
from models.neighbours.groups import Cases, Wording

SAME_STORY = 0.8  # cosine; different stories of one scenario stay far below
MOST_STORIES = 10_000  # are remembered, so that the search grows no faster than the data
# Stop words that count as content words, as they are also the lemmas of "done", "n't", "cans" and
# the like. Runs of format 2 learned with nearly this set, so it moves their predictions least.
CONTENT_STOP_WORDS = frozenset("be can do few have not other own we will".split())
BLOCK = 256  # stories whose likeness to all others is held at once


def remember(model: Featured, corpus: Corpus, seed: int) -> tuple[Weights, Columns]:
    """The memory, and the training answers' columns: no story looks up itself or a copy."""
    if not model.neighbours:
        return {}, {}
    stories = shuffled_stories(corpus, seed)
    kept = corpus.subset(np.flatnonzero(stories < MOST_STORIES))
    memory = {
        **bags.stored("bag", _bags(kept)),
        "passage_rows": kept.passage_rows,
        "question_rows": kept.question_rows,
        "answer_rows": kept.answer_rows,
        "owners": kept.owners,
        "correct": kept.correct,
    }
    return memory, Neighbours(model, memory).consult(corpus, stories)


def tamed(columns: Columns) -> Columns:
    """For models that multiply their inputs: counts of votes run into the hundreds."""
    return {name: np.arcsinh(column) for name, column in columns.items()}


def _bags(corpus: Corpus) -> sparse.csr_matrix:
    """Every text as a bag of lemmas, rare ones weighing more."""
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


class Neighbours:
    """Looks up each story's nearest training stories. Without a memory it gives no columns."""

    def __init__(self, model: Featured, weights: Weights) -> None:
        self.count = model.neighbours
        self.memory = Memory(weights) if self.count and "owners" in weights else None

    def consult(self, corpus: Corpus, stories: np.ndarray | None = None) -> Columns:
        """For the training corpus, pass its `stories`."""
        if not self.memory:
            return {}
        texts, firsts = _bags(corpus), corpus.passage_rows
        content = _content_words(corpus)
        likenesses = self.memory.likeness(texts[firsts], stories)
        found = [
            self.memory.ask(_story(example, texts, first, content), likeness, self.count)
            for example, first, likeness in zip(corpus.examples, firsts, likenesses)
        ]
        columns = {name: np.concatenate([own[name] for own in found]) for name in found[0]}
        # What speaks for a question's words speaks for "yes" and against "no".
        polarity = unpack(corpus, "overlap")["yes_no.polarity"]
        return {n: c * polarity if n.startswith("script.yes_") else c for n, c in columns.items()}


class Story(NamedTuple):
    """A story that is asked about, in just the words of its questions and answers."""

    words: np.ndarray  # their columns in a bag
    content: tuple[np.ndarray, np.ndarray]  # [answers, words], of its question and of itself
    told: np.ndarray  # [words], whether its passage has each
    cases: Cases


def _story(
    example: Example, texts: sparse.csr_matrix, first: int, content: sparse.csr_matrix
) -> Story:
    """Its texts are the rows from `first` on."""
    end = first + len(example.texts)
    words = np.unique(texts.indices[texts.indptr[first + 1] : texts.indptr[end]])
    own = bags.narrowed(texts, np.arange(first, end), words)
    told, asked = own[0] > 0, (own[example.question_rows], own[example.answer_rows])
    marked = bags.narrowed(content, np.arange(first, end), words)
    is_content = marked[example.question_rows], marked[example.answer_rows]
    return Story(words, is_content, told, Cases(*(Wording(b, b**2 @ told) for b in asked)))


class Memory:
    """The training stories as bags of words, with their questions, answers and labels."""

    def __init__(self, weights: Weights) -> None:
        self.texts, self.right = bags.restored("bag", weights), weights["correct"]
        self.passage_rows = weights["passage_rows"]
        self.short_rows = weights["question_rows"], weights["answer_rows"]
        self.starts = np.searchsorted(weights["owners"], np.arange(len(self.passage_rows) + 1))
        self.same_story = weights.get("same_story", SAME_STORY)

        passages = self.texts[self.passage_rows]
        self.by_word = passages.T.tocsr()
        self.general = np.diff(self.by_word.indptr) / len(self.passage_rows)
        told = (passages > 0)[weights["owners"]]
        self.covers = [self.texts[r].power(2).multiply(told).sum(1).A1 for r in self.short_rows]

    def likeness(
        self, passages: sparse.csr_matrix, stories: np.ndarray | None
    ) -> Iterator[np.ndarray]:
        """For each passage, [remembered stories]. Its own story and copies of it get zero."""
        remembered = None if stories is None else stories[stories < MOST_STORIES]
        for start in range(0, passages.shape[0], BLOCK):
            block = (passages[start : start + BLOCK] @ self.by_word).toarray()
            block[block > self.same_story] = 0
            if stories is not None:
                block[stories[start : start + BLOCK, None] == remembered] = 0
            yield from block

    def ask(self, story: Story, likeness: np.ndarray, count: int) -> Columns:
        nearest = np.argsort(-likeness, kind="stable")[:count]
        closeness = likeness[nearest] ** 2 / (1e-9 + (likeness[nearest] ** 2).mean())
        owners, cases = bags.ranges(self.starts, nearest)  # the neighbours' answers
        theirs = (
            Wording(bags.narrowed(self.texts, rows[cases], story.words), cover[cases])
            for rows, cover in zip(self.short_rows, self.covers)
        )
        votes = groups.votes(story.cases, Cases(*theirs), closeness[owners], self.right[cases])

        have = bags.narrowed(self.texts, self.passage_rows[nearest], story.words) > 0
        script = groups.script(story.cases, closeness @ have / len(nearest), story.told)
        usual = closeness**3 @ have / (1e-9 + (closeness**3).sum())  # in the very closest
        question, answer = (mask * part.bags**2 for mask, part in zip(story.content, story.cases))
        for kind, words in ("novel", answer * (question == 0)), ("yes", question):
            claim = groups.claim(words, usual, story.told, self.general[story.words])
            script |= {f"{kind}_{name}": column for name, column in claim.items()}
        return in_group("neighbours", votes) | in_group("script", script)
