"""Fitting and scoring `Kernel`: a right answer should lead each wrong one by 1."""

import math
from itertools import pairwise

import numpy as np
from scipy import linalg, special

from features.columns import Columns, as_rows
from features.corpus import Corpus, against_rivals
from models.contests import contests, shuffled_stories
from models.contract import Scorer, Training, Weights
from models.kernel import Kernel
from models.kernel.cases import Cases, describe, likeness, text_vectors
from models.neighbours.memory import Neighbours, remember, tamed

BLOCK = 128  # questions whose likeness to all others is held at once
HELD_OUT = 0.25  # of the contests, to learn how sure to be
SCALES = np.geomspace(0.5, 8, 40)


def fit(model: Kernel, corpus: Corpus, training: Training) -> Weights:
    """Pretrained weights stay as they are; the new data adds what they leave unexplained."""
    corpus, stories = _shuffled(corpus, training.seed, model.contests * model.shards)
    start = training.start
    memory, recalled = remember(model, corpus, training.seed)
    columns = model.features(corpus) | tamed(recalled)
    standards = _standards(corpus, columns)
    cases, correct = _describe(corpus, columns, standards), corpus.correct
    known, kept, amounts = np.zeros(len(correct)), cases, []
    if start:
        pretrained = Cases.restored(start)
        known = _margins(pretrained, start["amounts"], cases)
        kept, amounts = pretrained.followed_by(cases), [start["amounts"]]

    shards = math.ceil((~correct).sum() / model.contests)
    forecasts = []
    for first, end in pairwise(np.linspace(0, len(cases.sizes), shards + 1).astype(int)):
        own = (first <= cases.asked) & (cases.asked < end)
        right, wrong = contests(cases.asked[own] - first, correct[own])
        gram = _gram(cases.between(first, end), right, wrong)
        training.advance(0.6 / shards)
        leads = known[own][right] - known[own][wrong]
        solution, forecast = _solve(gram, 1 - leads, model.penalty, stories[own][wrong])
        training.advance(0.4 / shards)
        amounts.append(np.bincount(np.r_[right, wrong], np.r_[solution, -solution]) / shards)
        forecasts.append(forecast + leads[len(leads) - len(forecast) :])
    learned = {"amounts": np.concatenate(amounts), "scale": _scale(np.concatenate(forecasts))}
    return memory | standards | kept.stored() | learned


def scorer(model: Kernel, weights: Weights) -> Scorer:
    known, neighbours = Cases.restored(weights), Neighbours(model, weights)

    def scores(corpus: Corpus) -> np.ndarray:
        columns = model.features(corpus) | tamed(neighbours.consult(corpus))
        new = _describe(corpus, columns, weights)
        return weights["scale"] * _margins(known, weights["amounts"], new)

    return scores


def _shuffled(corpus: Corpus, seed: int, most: int) -> tuple[Corpus, np.ndarray]:
    """Stories in a random order until they hold `most` contests, and each answer's story."""
    stories = shuffled_stories(corpus, seed)
    order = np.argsort(stories, kind="stable")
    totals = np.cumsum([(~corpus.examples[position].correct).sum() for position in order])
    order = order[: max(1, (totals <= most).sum())]
    corpus = corpus.subset(order)
    return corpus, stories[order][corpus.owners]


def _standards(corpus: Corpus, columns: Columns) -> Weights:
    """What is usual in the training data."""
    rows = against_rivals(as_rows(columns, list(columns)), corpus.questions)
    spreads = rows.std(0) + 0.05  # a nearly constant column must not be blown up
    length = np.linalg.norm(rows.std(0) / spreads) + 1e-6
    return {
        "columns": np.array(list(columns)),
        "means": rows.mean(0),
        "spreads": spreads * length,
        "usual_story": text_vectors(corpus, corpus.passage_rows).mean(0),
    }


def _describe(corpus: Corpus, columns: Columns, standards: Weights) -> Cases:
    rows = as_rows(columns, standards["columns"].tolist())
    features = (against_rivals(rows, corpus.questions) - standards["means"]) / standards["spreads"]
    return describe(corpus, features, standards["usual_story"])


def _margins(known: Cases, amounts: np.ndarray, new: Cases) -> np.ndarray:
    """[new answers]"""
    blocks = (new.between(first, first + BLOCK) for first in range(0, len(new.sizes), BLOCK))
    return np.concatenate([np.einsum("k,kn->n", amounts, likeness(known, b)) for b in blocks])


def _gram(cases: Cases, right: np.ndarray, wrong: np.ndarray) -> np.ndarray:
    """[contests, contests], their likeness. It is symmetric, so only the upper half is filled."""
    gram, asked = np.zeros((len(wrong), len(wrong)), np.float32), cases.asked
    for first in range(0, len(cases.sizes), BLOCK):
        low, high = np.searchsorted(asked[wrong], [first, first + BLOCK])
        alike = likeness(cases.between(0, first + BLOCK), cases.between(first, first + BLOCK))
        alike = alike[right[:high]] - alike[wrong[:high]]  # [contests so far, the block's answers]
        offset = np.searchsorted(asked, first)
        gram[:high, low:high] = (
            alike[:, right[low:high] - offset] - alike[:, wrong[low:high] - offset]
        )
    return gram


def _solve(
    gram: np.ndarray, targets: np.ndarray, penalty: float, stories: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each contest's amount, and a forecast of the last stories' targets from the others alone.

    The forecast is free: a Cholesky factor's first rows are the factor of the first contests.
    """
    gram[np.diag_indices_from(gram)] += penalty
    factor = linalg.cholesky(gram.T, lower=True, overwrite_a=True, check_finite=False)
    halfway = linalg.solve_triangular(
        factor, targets.astype(np.float32), lower=True, check_finite=False
    )
    amounts = linalg.solve_triangular(factor, halfway, trans="T", lower=True, check_finite=False)
    seen = np.searchsorted(stories, stories[int((1 - HELD_OUT) * len(stories))])
    return amounts, factor[seen:, :seen] @ halfway[:seen]


def _scale(leads: np.ndarray) -> np.ndarray:
    """The factor that makes held-out leads into the best log-odds."""
    return SCALES[special.log_expit(SCALES[:, None] * leads).sum(1).argmax()]
