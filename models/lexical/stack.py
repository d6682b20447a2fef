"""Boosted trees over the overlap features, the word model's score and the neighbours' votes."""

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from features.corpus import Corpus, against_rivals
from models.contract import Training, Weights
from models.lexical import Lexical, neighbours, trees, words

INNER_FOLDS = 5


def fit(model: Lexical, corpus: Corpus, training: Training) -> Weights:
    crosses = words.crosses(corpus)
    columns = np.unique(crosses.indices)
    crosses = crosses[:, columns]
    right, wrong = words.contests(corpus.questions, corpus.correct)
    margins = crosses[right] - crosses[wrong]
    weights = neighbours.remember(corpus)
    weights |= {
        "word_columns": columns,
        "word_weights": words.fit_contests(margins, model.word_penalty),
    }

    # The trees must see the word model as it does on stories that it has not seen.
    folds = np.random.default_rng(training.seed).permutation(len(corpus.examples)) % INNER_FOLDS
    folds = folds[weights["owners"]]
    word_scores = np.zeros(len(folds))
    for fold in np.unique(folds):
        if (seen := folds[wrong] != fold).any():
            inner = words.fit_contests(margins[seen], model.word_penalty)
            word_scores[folds == fold] = crosses[folds == fold] @ inner
    training.advance(0.3)

    rows = _rows(model, weights, corpus, word_scores, is_training=True)
    training.advance(0.3)
    boosting = HistGradientBoostingClassifier(
        max_iter=model.trees,
        max_leaf_nodes=model.leaves,
        learning_rate=model.learning_rate,
        min_samples_leaf=min(40, 1 + len(rows) // 20),
        l2_regularization=10,
        max_features=0.2,
        max_bins=63,
        early_stopping=False,
        random_state=training.seed,
    ).fit(rows, corpus.correct)
    training.advance(0.4)
    return weights | trees.export(boosting)


def scores(model: Lexical, weights: Weights, corpus: Corpus) -> np.ndarray:
    word_scores = words.crosses(corpus)[:, weights["word_columns"]] @ weights["word_weights"]
    # A tree's output is the log-odds against the rivals, so the gap between two counts it twice.
    return trees.predict(weights, _rows(model, weights, corpus, word_scores, is_training=False)) / 2


def _rows(
    model: Lexical, weights: Weights, corpus: Corpus, word_scores: np.ndarray, is_training: bool
) -> np.ndarray:
    parts = [word_scores, corpus.stacked("overlap")]
    if model.neighbours:
        parts.append(neighbours.consult(weights, corpus, model.neighbours, is_training))
    if model.fourlang:
        parts.append(corpus.stacked("graph_support"))
    rows = against_rivals(np.column_stack(parts), corpus.questions)
    return rows.round(4)  # rounding noise must not pick a branch
