"""Fitting `Lexical`: first the word model and the neighbours, then the trees on top."""

import numpy as np
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from features.corpus import Corpus, preference_pairs
from models import calibration
from models.contract import Training, Weights
from models.lexical import Lexical, trees, words
from models.lexical.stack import PRETRAINED, WORD_MODEL, Stack
from models.named_features import TreeFeatures
from models.neighbours import shuffled_stories

INNER_FOLDS = 5


def fit(model: Lexical, corpus: Corpus, training: Training) -> Weights:
    stories = shuffled_stories(corpus, training.seed)
    weights, word_scores = _fit_words(corpus, stories % INNER_FOLDS, model.word_penalty, training)

    pretrained = {}
    if training.start:
        pretrained[PRETRAINED] = Stack(model, training.start).scores(corpus)
        weights |= {f"{PRETRAINED}/{name}": array for name, array in training.start.items()}
    feature_weights, rows = TreeFeatures.fit(
        model, corpus, training.seed, first={WORD_MODEL: word_scores}, last=pretrained
    )
    weights |= feature_weights

    is_held_out = calibration.hold_out(corpus, training.seed) & model.calibrate  # [examples]
    fitted, held_out = (corpus.subset(np.flatnonzero(part)) for part in (~is_held_out, is_held_out))
    # On large data these arrays take gigabytes, so each replaces the one that it was made from.
    rows, held_out_rows = rows[~is_held_out[corpus.owners]], rows[is_held_out[corpus.owners]]
    features = TreeFeatures(model, weights)
    inputs = features.inputs(rows, fitted.questions)
    del rows
    training.advance(0.15)

    boosting = HistGradientBoostingClassifier(
        max_iter=model.trees,
        max_leaf_nodes=model.leaves,
        learning_rate=model.learning_rate,
        min_samples_leaf=min(40, 1 + len(corpus.correct) // 20),
        l2_regularization=10,
        max_features=0.2,
        max_bins=63,
        early_stopping=False,
        random_state=training.seed,
    )
    with threadpool_limits(1):  # its threads would spin for minutes on busy cores
        boosting.fit(inputs, fitted.correct)
    training.advance(0.65)
    weights |= trees.export(boosting)
    weights |= {"usual_answers": np.bincount(corpus.questions).mean(), "scale": np.array(1.0)}
    if is_held_out.any():
        scores = Stack(model, weights).predict(features.inputs(held_out_rows, held_out.questions))
        weights["scale"] = np.array(calibration.fit_scale(scores, held_out))
    return weights


def _fit_words(
    corpus: Corpus, folds: np.ndarray, penalty: float, training: Training
) -> tuple[Weights, np.ndarray]:
    """The word model, and each answer's score by one that never saw its fold [examples].

    The trees must see the word model as it does on new stories.
    """
    crosses = words.crosses(corpus)
    columns = np.unique(crosses.indices)
    crosses = crosses[:, columns]
    right, wrong = preference_pairs(corpus.questions, corpus.correct)
    margins = crosses[right] - crosses[wrong]
    folds, held_out = folds[corpus.owners], np.zeros(crosses.shape[0])
    training.advance(0.1)
    for fold in range(INNER_FOLDS):
        if (seen := folds[wrong] != fold).any():
            held_out[folds == fold] = crosses[folds == fold] @ _regress(margins[seen], penalty)
        training.advance(0.1 / INNER_FOLDS)
    return {"word_columns": columns, "word_weights": _regress(margins, penalty)}, held_out


def _regress(margins: sparse.csr_matrix, penalty: float) -> np.ndarray:
    """Weights under which each row, a right answer minus a wrong one, scores above zero."""
    if margins.shape[0] == 1:
        margins, penalty = sparse.vstack([margins, margins]), 2 * penalty
    signs = np.resize([1, -1], margins.shape[0])  # the solver wants to see both classes
    regression = LogisticRegression(
        C=1 / penalty, solver="liblinear", dual=True, fit_intercept=False, tol=0.01, random_state=0
    )
    return regression.fit(sparse.diags(signs * 1.0) @ margins, signs).coef_[0]
