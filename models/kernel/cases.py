"""Questions as the kernel sees them, and the kernel: how alike two answers are."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse

from features.corpus import Corpus
from features.indexing import unit
from models import bags
from models.contract import Weights

PAIR_WEIGHT = 0.7  # of two neighbouring words, against a single one
BY_ANSWER = ("features", "answer_vectors", "answer_bags")
BY_QUESTION = ("sizes", "question_vectors", "question_bags", "story_vectors")


@dataclass(frozen=True)
class Cases:
    """Questions with their answers. Vectors and bags have unit length."""

    features: np.ndarray  # [answers, features], about unit length too
    answer_vectors: np.ndarray
    answer_bags: sparse.csr_matrix
    sizes: np.ndarray  # [questions], how many answers each has
    question_vectors: np.ndarray
    question_bags: sparse.csr_matrix
    story_vectors: np.ndarray

    @property
    def asked(self) -> np.ndarray:
        """[answers], the question that each answers."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    def between(self, first: int, end: int) -> Self:
        """Those questions and their answers."""
        answers = slice(self.sizes[:first].sum(), self.sizes[:end].sum())
        parts = {name: getattr(self, name)[answers] for name in BY_ANSWER}
        return type(self)(**parts, **{name: getattr(self, name)[first:end] for name in BY_QUESTION})

    def followed_by(self, other: Self) -> Self:
        def joined(name: str) -> Any:
            join = sparse.vstack if name.endswith("bags") else np.concatenate
            return join([getattr(self, name), getattr(other, name)])

        return type(self)(**{name: joined(name) for name in vars(self)})

    def stored(self) -> Weights:
        """In half precision, as these are nearly all of a member's size."""
        weights = {"sizes": self.sizes}
        for name, part in vars(self).items():
            if name.endswith("bags"):
                weights |= bags.stored(name, part)
            elif name != "sizes":
                weights[name] = part.astype(np.float16)
        return weights

    @classmethod
    def restored(cls, weights: Weights) -> Self:
        parts: dict[str, Any] = {"sizes": weights["sizes"]}
        for name in *BY_ANSWER, *BY_QUESTION:
            if name.endswith("bags"):
                parts[name] = bags.restored(name, weights)
            elif name != "sizes":
                parts[name] = weights[name].astype(np.float32)
        return cls(**parts)


def text_vectors(corpus: Corpus, rows: np.ndarray) -> np.ndarray:
    """[rows, dimensions], the mean of each text's word vectors, rare words weighing more."""
    words, texts = corpus.tokens()
    shape = texts[-1] + 1, len(corpus.vocabulary)
    weights = sparse.csr_matrix((bags.rarity(corpus)[words] ** 2, (texts, words)), shape)
    return unit(weights[rows] @ unit(corpus.tables["glove"]))


def text_bags(corpus: Corpus, rows: np.ndarray) -> sparse.csr_matrix:
    """[rows, columns], each text's lemmas and pairs of neighbouring lemmas."""
    words, texts = corpus.tokens()
    wanted = np.isin(texts, rows)
    words, texts = words[wanted], np.searchsorted(rows, texts[wanted])
    columns, weights = (
        bags.lemma_columns(corpus)[words].astype(np.int64),
        bags.rarity(corpus)[words],
    )
    firsts = np.flatnonzero(texts[:-1] == texts[1:])
    pairs = (columns[firsts] * 1_000_003 + columns[firsts + 1]) % bags.COLUMNS
    pair_weights = PAIR_WEIGHT * (weights[firsts] + weights[firsts + 1]) / 2
    return bags.bag(
        np.r_[texts, texts[firsts]], np.r_[columns, pairs], np.r_[weights, pair_weights]
    )


def describe(corpus: Corpus, features: np.ndarray, usual_story: np.ndarray) -> Cases:
    """`features` is [answers, features]. Stories are told apart by how they leave the usual."""
    questions, firsts = np.unique(corpus.question_rows, return_index=True)
    stories = unit(text_vectors(corpus, corpus.passage_rows) - usual_story)
    return Cases(
        features.astype(np.float32, order="C"),
        text_vectors(corpus, corpus.answer_rows),
        text_bags(corpus, corpus.answer_rows),
        np.bincount(corpus.questions),
        text_vectors(corpus, questions),
        text_bags(corpus, questions),
        stories[corpus.owners[firsts]],
    )


def likeness(many: Cases, few: Cases) -> np.ndarray:
    """[answers of many, answers of few].

    Like answers fare alike, the more so under like questions, in like stories and with like
    features; and so do any answers with like features.
    """
    questions = _gaussian(many.question_vectors, few.question_vectors, 2)
    questions += _cosines(many.question_bags, few.question_bags)
    stories = (many.story_vectors @ few.story_vectors.T).clip(0) ** 2

    def by_answer(by_question: np.ndarray) -> np.ndarray:
        return by_question.repeat(few.sizes, 1).repeat(many.sizes, 0)

    answers = _gaussian(many.answer_vectors, few.answer_vectors, 1)
    answers += _cosines(many.answer_bags, few.answer_bags)
    answers *= by_answer(0.25 + 0.15 * stories + 0.25 * questions * (1 + stories))
    features = _gaussian(many.features, few.features, 0.25)
    answers *= 0.2 + 1.2 * features**2
    features *= by_answer(2 + questions)
    return np.add(answers, features, out=answers)


def _gaussian(many: np.ndarray, few: np.ndarray, sharpness: float) -> np.ndarray:
    """exp(-sharpness × squared distance), worked in place."""
    exponents = many @ (2 * sharpness * few.T)
    exponents -= sharpness * np.einsum("ij,ij->i", many, many)[:, None]
    exponents -= sharpness * np.einsum("ij,ij->i", few, few)
    return np.exp(exponents, out=exponents)


def _cosines(many: sparse.csr_matrix, few: sparse.csr_matrix) -> np.ndarray:
    words, dense = bags.compact(few)
    return many[:, words] @ np.ascontiguousarray(dense.T)
