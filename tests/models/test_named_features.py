"""The named features of trian, kernel and lexical, and those that a user adds."""

from dataclasses import replace

import numpy as np
import pytest

from features.featurise import featurise
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError
from models.contract import Training
from models.kernel import Kernel
from models.lexical import Lexical
from models.trian import Trian


class Marked(Lexical):
    def features(self, corpus):
        answers = corpus.answer_texts
        return super().features(corpus) | {"mine.shouts": np.array(list(map(str.isupper, answers)))}


def test_a_subclass_adds_features_and_weights_ask_for_them_by_name():
    def story(number):
        pair = Answer("0", "TEA", True), Answer("1", "tea", False)
        return Passage(str(number), f"It is day {number}.", (Question("0", "Which?", pair),))

    model = Marked(trees=100, learning_rate=0.2)
    corpus = featurise([story(number) for number in range(20)], model.layers)
    weights = model.fit(corpus, Training())
    assert model.probabilities(weights, corpus)[0] > 0.7
    assert model.ablations(weights, corpus)["mine"][0] < model.probabilities(weights, corpus)[0]
    with pytest.raises(UserError, match=r"mine\.shouts"):
        Lexical().probabilities(weights, corpus)


@pytest.mark.parametrize(
    "model", [Lexical(trees=50, siblings=True), Trian(epochs=1, hidden=16, siblings=True)]
)
def test_siblings_can_be_turned_on(model, sample):
    weights = model.fit(featurise(sample["train"], model.layers), Training())
    story = sample["dev"][0]
    apart = [replace(story, questions=(question,)) for question in story.questions]
    together, alone = (
        model.probabilities(weights, featurise(passages, model.layers))
        for passages in ([story], apart)
    )
    assert abs(together - alone).max() > 1e-3


@pytest.mark.parametrize(
    "model", [Lexical(trees=2), Kernel(), Trian(epochs=1, hidden=4)], ids=lambda m: type(m).__name__
)
def test_a_bad_feature_is_refused_by_name_in_fit_and_predict(model, sample, monkeypatch):
    corpus = featurise(sample["dev"], model.layers)
    good, features = np.zeros(len(corpus.correct)), type(model).features

    def add_feature(values):
        def with_mine(self, corpus):
            return features(self, corpus) | {"mine.x": values}

        monkeypatch.setattr(type(model), "features", with_mine)

    add_feature(good.tolist())
    weights = model.fit(corpus, Training())
    for values, message in [
        (np.r_[good[1:], np.nan], "is nan for the answer"),
        ([None, *good[1:]], "is nan for the answer"),
        (np.r_[-np.inf, good[1:]], "is -inf for the answer"),
        (good + 1e300, "is 1e.300 for the answer"),
        (good[1:], f"has the shape .* each of the {len(good)} answers"),
        (good[:, None], "has the shape"),
        (["high"] * len(good), "must hold numbers"),
    ]:
        add_feature(values)
        with pytest.raises(UserError, match=f"the feature mine.x {message}"):
            model.fit(corpus, Training())
        with pytest.raises(UserError, match=f"the feature mine.x {message}"):
            model.probabilities(weights, corpus)
