"""Blend weights by greedy selection with replacement (Caruana et al. 2004), on log loss."""

import numpy as np

from competition.scoring.metrics import SMALLEST_PROBABILITY, QuestionIndex

ROUNDS = 50  # so the smallest weight is 2%
STANDARD_ERRORS = 3  # above chance; one in a thousand systems that only guess gets that far


def fit(index: QuestionIndex, votes: np.ndarray, passages: np.ndarray) -> np.ndarray:
    """[systems], weights that sum to 1.

    `votes` is [systems, answers]. Only passages that the mask `passages` marks play a part.
    """
    used = passages[index.passages]  # [questions]
    right = votes[:, index.correct][:, used]  # [systems, questions], the right answer's probability
    chance = 1 / np.bincount(index.questions)[used]
    candidates = _informed(right - chance, index.passages[used])
    weights = np.zeros(len(votes))
    weights[candidates] = _select(right[candidates].clip(SMALLEST_PROBABILITY))
    return weights


def cross_fit(index: QuestionIndex, votes: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """[systems, answers], for each answer the weights fitted without its fold [answers]."""
    of_passage = np.zeros(index.passages[-1] + 1, int)
    of_passage[index.passages] = folds[index.offsets]
    weights = np.zeros(votes.shape)
    for fold in np.unique(folds):
        weights[:, folds == fold] = fit(index, votes, of_passage != fold)[:, None]
    return weights


def _informed(edges: np.ndarray, passages: np.ndarray) -> np.ndarray:
    """[systems], those whose `edges` [systems, questions] over chance are beyond doubt, or all.

    Log loss alone would give noise some weight, since any guessing tempers systems that are too
    sure. It would only blur their choices.
    """
    sums = np.array([np.bincount(passages, edge)[np.unique(passages)] for edge in edges])
    informed = sums.sum(1) > STANDARD_ERRORS * sums.std(1) * np.sqrt(sums.shape[1])
    return informed if informed.any() else ~informed


def _select(right: np.ndarray) -> np.ndarray:
    """Add whichever system helps most, again and again, and keep the best blend on the way."""
    total, chosen, losses = np.zeros(right.shape[1]), [], []
    for size in range(1, ROUNDS + 1):
        tried = -np.log((total + right) / size).mean(1)  # [systems]
        best = tried.argmin()
        total += right[best]
        chosen.append(best)
        losses.append(tried[best])
    kept = chosen[: np.argmin(losses) + 1]
    return np.bincount(kept, minlength=len(right)) / len(kept)
