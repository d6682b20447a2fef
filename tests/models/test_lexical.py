"""The boosted trees and the word model under them."""

from dataclasses import replace

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier

from features.featurise import featurise
from models.contract import Training
from models.lexical import Lexical, trees


def test_exported_trees_predict_as_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(300, 5))
    boosting = HistGradientBoostingClassifier(max_iter=20).fit(rows, rows[:, 0] * rows[:, 1] > 0)
    gaps = trees.Forest(trees.export(boosting)).predict(rows) - boosting.decision_function(rows)
    assert np.ptp(gaps) < 1e-9


def test_copies_of_training_stories_do_not_fool_the_trees(sample):
    """With labels at random, the word model seems to know them only if it has seen a copy."""
    model, random = Lexical(trees=100), np.random.default_rng(0)
    corpus = featurise(sample["train"], model.layers)
    coins = [np.repeat(random.integers(2, size=e.question_count), 2) for e in corpus.examples]
    noise = [replace(e, correct=e.correct ^ (c > 0)) for e, c in zip(corpus.examples, coins)]
    weights = model.fit(replace(corpus, examples=noise * 2), Training())
    forks = weights["tree_feature_idx"][weights["tree_is_leaf"] == 0] % len(weights["columns"])
    assert np.mean(weights["columns"][forks] == "word_model.score") < 0.05
