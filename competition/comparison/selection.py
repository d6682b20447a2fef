"""Blend weights by greedy selection with replacement (Caruana et al. 2004), on log loss."""

import numpy as np

from competition.scoring.metrics import SMALLEST_PROBABILITY, QuestionIndex

ROUNDS = 50  # so the smallest weight is 2%
STANDARD_ERRORS = 3  # above chance; one in a thousand systems that only guess gets that far


def fit(index: QuestionIndex, probabilities: np.ndarray, used: np.ndarray) -> np.ndarray:
    """[systems], weights that sum to 1.

    `probabilities` is [systems, answers]. Only the questions in the mask `used` play a part.
    """
    of_label = probabilities[:, index.correct][:, used]  # [systems, questions]
    candidates = _better_than_chance(of_label - index.chance[used], index.passages[used])
    weights = np.zeros(len(probabilities))
    weights[candidates] = _select(of_label[candidates].clip(SMALLEST_PROBABILITY))
    return weights


def cross_fit(index: QuestionIndex, probabilities: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """[systems, answers], for each answer the weights fitted without its fold [answers]."""
    weights = np.zeros(probabilities.shape)
    for fold in np.unique(folds):
        other_questions = folds[index.offsets] != fold
        weights[:, folds == fold] = fit(index, probabilities, other_questions)[:, None]
    return weights


def _better_than_chance(leads: np.ndarray, passages: np.ndarray) -> np.ndarray:
    """[systems], those whose `leads` [systems, questions] are significant, or else all.

    Log loss alone would give noise some weight, since guessing softens overconfident systems.
    That would not make their choices any better.
    """
    sums = np.array([np.bincount(passages, lead)[np.unique(passages)] for lead in leads])
    significant = sums.sum(1) > STANDARD_ERRORS * sums.std(1) * np.sqrt(sums.shape[1])
    return significant if significant.any() else np.ones(len(leads), bool)


def _select(of_label: np.ndarray) -> np.ndarray:
    """Add whichever system helps most, again and again, and keep the best blend on the way."""
    total, chosen, losses = np.zeros(of_label.shape[1]), [], []
    for size in range(1, ROUNDS + 1):
        tried = -np.log((total + of_label) / size).mean(1)  # [systems]
        best = tried.argmin()
        total += of_label[best]
        chosen.append(best)
        losses.append(tried[best])
    kept = chosen[: np.argmin(losses) + 1]
    return np.bincount(kept, minlength=len(of_label)) / len(kept)
