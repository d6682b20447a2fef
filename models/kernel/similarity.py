"""The kernel between two answers, and the inputs that it takes.

With rbf(x, y; γ) = exp(-γ |x - y|²), two answers are compared in four ways:

    A = rbf(answer vectors; ANSWER_GAMMA) + cosine(answer bags)
    Q = rbf(question vectors; QUESTION_GAMMA) + cosine(question bags)
    P = max(0, cosine(passage vectors))²
    F = rbf(named features; FEATURE_GAMMA)

and the kernel is

    context = CONTEXT_BASE + CONTEXT_PASSAGE × P + CONTEXT_QUESTION × Q × (1 + P)
    k = A × context × (GATE_BASE + GATE_FEATURES × F²) + F × (FEATURE_BASE + Q)
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from features.corpus import Corpus
from features.indexing import unit
from models import bags
from models.contract import Weights

ANSWER_GAMMA, QUESTION_GAMMA, FEATURE_GAMMA = 1, 2, 0.25
CONTEXT_BASE, CONTEXT_PASSAGE, CONTEXT_QUESTION = 0.25, 0.15, 0.25
GATE_BASE, GATE_FEATURES = 0.2, 1.2
FEATURE_BASE = 2

BIGRAM_WEIGHT = 0.7  # relative to a single word
BIGRAM_HASH_FACTOR = 1_000_003
BY_ANSWER = ("features", "answer_vectors", "answer_bags")
BY_QUESTION = ("sizes", "question_vectors", "question_bags", "story_vectors")
# By dense input, the name in the weights of its principal axes.
AXES = {
    name: f"{name}_axes"
    for name in ("features", "answer_vectors", "question_vectors", "story_vectors")
}


@dataclass(frozen=True)
class KernelInputs:
    """Questions with their answers. Vectors and bags have unit length."""

    features: np.ndarray  # [answers, features], about unit length too
    answer_vectors: np.ndarray
    answer_bags: sparse.csr_matrix
    sizes: np.ndarray  # [questions], how many answers each has
    question_vectors: np.ndarray
    question_bags: sparse.csr_matrix
    story_vectors: np.ndarray

    @property
    def questions(self) -> np.ndarray:
        """[answers], the question that each answers."""
        return np.repeat(np.arange(len(self.sizes)), self.sizes)

    @cached_property
    def squared_lengths(self) -> dict[str, np.ndarray]:
        """By name, of each row of the inputs that `_rbf` compares."""
        names = "features", "answer_vectors", "question_vectors"
        return {n: np.einsum("ij,ij->i", getattr(self, n), getattr(self, n)) for n in names}

    def indexed_by_word(self) -> Self:
        """The same, stored so that a few new answers meet only the bags that share a word."""
        bags_by_column = {n: getattr(self, n).tocsc() for n in ("answer_bags", "question_bags")}
        return replace(self, **bags_by_column)

    def between(self, first: int, end: int) -> Self:
        """Those questions and their answers."""
        answers = slice(self.sizes[:first].sum(), self.sizes[:end].sum())
        parts = {name: getattr(self, name)[answers] for name in BY_ANSWER}
        return type(self)(**parts, **{name: getattr(self, name)[first:end] for name in BY_QUESTION})

    def followed_by(self, other: Self) -> Self:
        def joined(name: str) -> Any:
            join = sparse.vstack if name.endswith("bags") else np.concatenate
            return join([getattr(self, name), getattr(other, name)])

        return type(self)(**{name: joined(name) for name in (*BY_ANSWER, *BY_QUESTION)})

    def projected(self, weights: Weights) -> Self:
        """With each dense input on its principal axes, which keeps distances nearly the same."""
        return replace(self, **{name: getattr(self, name) @ weights[AXES[name]] for name in AXES})

    def to_weights(self) -> Weights:
        """In half precision, as these are nearly all of a member's size."""
        weights = {"sizes": self.sizes}
        for name in *BY_ANSWER, *BY_QUESTION:
            part = getattr(self, name)
            if name.endswith("bags"):
                weights |= bags.to_weights(name, part)
            elif name != "sizes":
                weights[name] = part.astype(np.float16)
        return weights

    @classmethod
    def from_weights(cls, weights: Weights) -> Self:
        parts: dict[str, Any] = {"sizes": weights["sizes"]}
        for name in *BY_ANSWER, *BY_QUESTION:
            if name.endswith("bags"):
                parts[name] = bags.from_weights(name, weights)
            elif name != "sizes":
                parts[name] = weights[name].astype(np.float32)
        return cls(**parts)


def principal_axes(inputs: KernelInputs, rank: int) -> Weights:
    """For each dense input, [dimensions, rank]: the directions that hold most of its length."""
    axes = {}
    for name, key in AXES.items():
        rows = getattr(inputs, name)
        ascending = np.linalg.eigh((rows.T @ rows).astype(float)).eigenvectors
        axes[key] = ascending[:, ::-1][:, :rank].astype(np.float32)
    return axes


def text_vectors(corpus: Corpus) -> np.ndarray:
    """[texts, dimensions], the mean of each text's word vectors, rare words weighing more."""
    words, texts = corpus.tokens()
    shape = texts[-1] + 1, len(corpus.vocabulary)
    weights = sparse.csr_matrix((bags.rarity(corpus)[words] ** 2, (texts, words)), shape)
    return unit(weights @ unit(corpus.tables["glove"]))


def text_bags(corpus: Corpus, rows: np.ndarray) -> sparse.csr_matrix:
    """[rows, columns], each text's lemmas and bigrams of lemmas."""
    words, texts = corpus.tokens()
    wanted = np.isin(texts, rows)
    words, texts = words[wanted], np.searchsorted(rows, texts[wanted])
    columns, weights = (
        bags.lemma_columns(corpus)[words].astype(np.int64),
        bags.rarity(corpus)[words],
    )
    firsts = np.flatnonzero(texts[:-1] == texts[1:])
    bigrams = (columns[firsts] * BIGRAM_HASH_FACTOR + columns[firsts + 1]) % bags.COLUMNS
    bigram_weights = BIGRAM_WEIGHT * (weights[firsts] + weights[firsts + 1]) / 2
    return bags.bag(
        np.r_[texts, texts[firsts]], np.r_[columns, bigrams], np.r_[weights, bigram_weights]
    )


def kernel_inputs(corpus: Corpus, features: np.ndarray, mean_passage: np.ndarray) -> KernelInputs:
    """`features` is [answers, features]. Passage vectors are centred on the training mean."""
    passage_vectors, question_passages, texts = corpus.memoised("kernel", lambda: _texts(corpus))
    story_vectors = unit(passage_vectors - mean_passage)[question_passages]
    return KernelInputs(
        features.astype(np.float32, order="C"), story_vectors=story_vectors, **texts
    )


def _texts(corpus: Corpus) -> tuple[np.ndarray, np.ndarray, dict[str, Any]]:
    """The passages' vectors, each question's passage, and the inputs that need no training."""
    questions, first_answers = np.unique(corpus.question_rows, return_index=True)
    answers, vectors = corpus.answer_rows, text_vectors(corpus)
    texts = {
        "answer_vectors": vectors[answers],
        "answer_bags": text_bags(corpus, answers),
        "sizes": np.bincount(corpus.questions),
        "question_vectors": vectors[questions],
        "question_bags": text_bags(corpus, questions),
    }
    return vectors[corpus.passage_rows], corpus.owners[first_answers], texts


def kernel_matrix(many: KernelInputs, few: KernelInputs) -> np.ndarray:
    """[answers of many, answers of few], by the formula above. The large arrays are reused."""
    questions = _rbf(many, few, "question_vectors", QUESTION_GAMMA)
    questions += _cosines(many.question_bags, few.question_bags)
    passages = (many.story_vectors @ few.story_vectors.T).clip(0) ** 2
    context = (
        CONTEXT_BASE + CONTEXT_PASSAGE * passages + CONTEXT_QUESTION * questions * (1 + passages)
    )

    def by_answer(by_question: np.ndarray) -> np.ndarray:
        return by_question.repeat(few.sizes, 1).repeat(many.sizes, 0)

    answers = _rbf(many, few, "answer_vectors", ANSWER_GAMMA)
    answers += _cosines(many.answer_bags, few.answer_bags)
    answers *= by_answer(context)
    features = _rbf(many, few, "features", FEATURE_GAMMA)
    answers *= GATE_BASE + GATE_FEATURES * features**2
    features *= by_answer(FEATURE_BASE + questions)
    return np.add(answers, features, out=answers)


def _rbf(many: KernelInputs, few: KernelInputs, name: str, gamma: float) -> np.ndarray:
    """exp(-gamma × squared distance) between the inputs of that name, computed in place."""
    exponents = getattr(many, name) @ (2 * gamma * getattr(few, name).T)
    exponents -= gamma * many.squared_lengths[name][:, None]
    exponents -= gamma * few.squared_lengths[name]
    return np.exp(exponents, out=exponents)


def _cosines(many: sparse.csr_matrix, few: sparse.csr_matrix) -> np.ndarray:
    words, dense = bags.compact(few)
    return many[:, words] @ np.ascontiguousarray(dense.T)
