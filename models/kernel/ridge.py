"""Fitting and scoring `Kernel`.

It is ridge regression on preference pairs: a right answer should score 1 more than each wrong one.
"""

import math
from itertools import pairwise

import numpy as np
from scipy import linalg, special

from features.corpus import Corpus, preference_pairs
from models.contract import Scorer, Training, Weights
from models.kernel import Kernel
from models.kernel.similarity import (
    AXES,
    KernelInputs,
    kernel_inputs,
    kernel_matrix,
    principal_axes,
    text_vectors,
)
from models.named_features import KernelFeatures
from models.neighbours import shuffled_stories

BLOCK = 128  # questions whose columns of the kernel matrix are held at once
HELD_OUT = 0.25  # the share of the pairs on which the scale of the scores is fitted
SCALES = np.geomspace(0.02, 12, 90)


def fit(model: Kernel, corpus: Corpus, training: Training) -> Weights:
    """A pretrained solution stays as it is, and the new data is fitted to its residuals."""
    stories = shuffled_stories(corpus, training.seed)
    kept = _first_stories(corpus, stories, model.contests * model.shards)
    # In the original order, so that other members' neighbour features can be reused.
    corpus, stories = corpus.subset(kept), stories[kept]
    weights, rows = KernelFeatures.fit(model, corpus, training.seed)
    weights["usual_story"] = text_vectors(corpus)[corpus.passage_rows].mean(0)

    # From here on, the stories are in their random order, so that each shard is a random part.
    rows = rows[np.argsort(stories[corpus.owners], kind="stable")]
    corpus = corpus.subset(np.argsort(stories, kind="stable"))
    stories, correct = np.sort(stories)[corpus.owners], corpus.correct
    features = KernelFeatures(model, weights).inputs(rows, corpus.questions)
    inputs = kernel_inputs(corpus, features, weights["usual_story"])
    if model.rank:  # a pretrained support is already projected, so its axes must stay
        axes = principal_axes(inputs, model.rank) if training.start is None else training.start
        weights |= {name: axes[name] for name in AXES.values()}
        inputs = inputs.projected(weights)

    support, coefficients, pretrained_scores = inputs, [], np.zeros(len(correct))
    if start := training.start:
        pretrained = KernelInputs.from_weights(start)
        pretrained_scores = _scores(pretrained, start["amounts"], inputs)
        support, coefficients = pretrained.followed_by(inputs), [start["amounts"]]

    shards = math.ceil((~correct).sum() / model.contests)
    held_out_margins = []
    for first, end in pairwise(np.linspace(0, len(inputs.sizes), shards + 1).astype(int)):
        in_shard = (first <= inputs.questions) & (inputs.questions < end)
        right, wrong = preference_pairs(inputs.questions[in_shard] - first, correct[in_shard])
        gram = _gram(inputs.between(first, end), right, wrong)
        training.advance(0.6 / shards)
        margins = pretrained_scores[in_shard][right] - pretrained_scores[in_shard][wrong]
        by_pair, predicted = _solve(gram, 1 - margins, model.penalty, stories[in_shard][wrong])
        training.advance(0.4 / shards)
        by_answer = np.bincount(np.r_[right, wrong], np.r_[by_pair, -by_pair])
        coefficients.append(by_answer / shards)
        held_out_margins.append(predicted + margins[len(margins) - len(predicted) :])
    return {
        **weights,
        **support.to_weights(),
        "amounts": np.concatenate(coefficients),  # the dual coefficients
        "scale": _best_scale(np.concatenate(held_out_margins)),
    }


def scorer(model: Kernel, weights: Weights) -> Scorer:
    support = KernelInputs.from_weights(weights).indexed_by_word()
    named = KernelFeatures(model, weights)

    def scores(corpus: Corpus) -> np.ndarray:
        features = named.inputs(named.rows(corpus), corpus.questions)
        inputs = kernel_inputs(corpus, features, weights["usual_story"])
        if model.rank:
            inputs = inputs.projected(weights)
        return weights["scale"] * _scores(support, weights["amounts"], inputs)

    return scores


def _first_stories(corpus: Corpus, stories: np.ndarray, max_pairs: int) -> np.ndarray:
    """The positions, in order, of the lowest-numbered stories that hold at most `max_pairs`."""
    order = np.argsort(stories, kind="stable")
    totals = np.cumsum([(~corpus.examples[position].correct).sum() for position in order])
    return np.sort(order[: max(1, (totals <= max_pairs).sum())])


def _scores(support: KernelInputs, coefficients: np.ndarray, new: KernelInputs) -> np.ndarray:
    """[new answers], the sum over the support of coefficient × kernel."""
    blocks = (new.between(first, first + BLOCK) for first in range(0, len(new.sizes), BLOCK))
    return np.concatenate(
        [np.einsum("k,kn->n", coefficients, kernel_matrix(support, block)) for block in blocks]
    )


def _gram(inputs: KernelInputs, right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """[pairs, pairs], the kernel between their differences. Only the upper half is filled."""
    gram, questions = np.zeros((len(wrong), len(wrong)), np.float32), inputs.questions
    for first in range(0, len(inputs.sizes), BLOCK):
        end = first + BLOCK
        low, high = np.searchsorted(questions[wrong], [first, end])
        kernel = kernel_matrix(inputs.between(0, end), inputs.between(first, end))
        kernel = kernel[right[:high]] - kernel[wrong[:high]]  # [pairs so far, the block's answers]
        offset = np.searchsorted(questions, first)
        gram[:high, low:high] = (
            kernel[:, right[low:high] - offset] - kernel[:, wrong[low:high] - offset]
        )
    return gram


def _solve(
    gram: np.ndarray, targets: np.ndarray, penalty: float, stories: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pair's dual coefficient, and the last stories' targets as the others predict them.

    That prediction is free: a Cholesky factor's first rows are the factor of the first pairs.
    """
    gram[np.diag_indices_from(gram)] += penalty
    factor = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    forward = linalg.solve_triangular(
        factor, targets.astype(np.float32), lower=True, check_finite=False
    )
    solution = linalg.solve_triangular(factor, forward, trans="T", lower=True, check_finite=False)
    seen = np.searchsorted(stories, stories[int((1 - HELD_OUT) * len(stories))])
    return solution, factor[seen:, :seen] @ forward[:seen]


def _best_scale(margins: np.ndarray) -> np.ndarray:
    """The factor that turns held-out margins into the log-odds with the least log loss."""
    return SCALES[special.log_expit(SCALES[:, None] * margins).sum(1).argmax()]
