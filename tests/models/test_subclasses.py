"""What a user's own model can override and read."""

import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from features.featurise import featurise
from features.runtime.errors import UserError
from models.contract import Built, Training, as_probabilities, loaded
from models.lexical import Lexical


class Tfidf(Built):
    @property
    def layers(self):
        return set()

    def texts(self, corpus):
        return [f"{q} {a}" for q, a in zip(corpus.question_texts, corpus.answer_texts)]

    def fit(self, corpus, training):
        pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
        pipeline.fit(self.texts(corpus), corpus.correct)
        return {"pipeline": np.frombuffer(pickle.dumps(pipeline), np.uint8)}

    def scorer(self, weights):
        pipeline = pickle.loads(weights["pipeline"].tobytes())
        return lambda corpus: pipeline.decision_function(self.texts(corpus))


def test_a_scikit_learn_pipeline_is_a_model_whose_weights_are_arrays(sample, tmp_path):
    model = Tfidf()
    corpus = featurise(sample["dev"], model.layers)
    weights = model.fit(corpus, Training())
    model.save(weights, tmp_path / "weights.npz")
    probabilities = loaded(model, model.load(tmp_path / "weights.npz")).probabilities(corpus)
    np.testing.assert_array_equal(probabilities, model.probabilities(weights, corpus))
    assert (probabilities[corpus.correct] > 0.5).mean() > 0.8


def test_a_corpus_gives_texts_and_other_columns_for_each_answer(sample):
    passages = sample["dev"][:2]
    corpus = featurise(passages, set())
    triples = [(p, q, a) for p in passages for q in p.questions for a in q.answers]
    texts = zip(corpus.passage_texts, corpus.question_texts, corpus.answer_texts, strict=True)
    assert list(texts) == [(p.text, q.text, a.text) for p, q, a in triples]
    with pytest.raises(UserError, match=r"column 'source', which the data lacks"):
        corpus.column("source")

    examples = [
        replace(example, columns=[{"source": (p.id, q.id)} for q in p.questions])
        for example, p in zip(corpus.examples, passages)
    ]
    corpus = replace(corpus, examples=examples)
    assert corpus.column("source") == [(p.id, q.id) for p, q, _ in triples]
    with pytest.raises(UserError, match=r"'sauce'.*its other columns are 'source'"):
        corpus.column("sauce")


class OwnScores(Lexical):
    def scores(self, weights, corpus):
        return -super().scores(weights, corpus)


class OwnScorer(Lexical):
    def scorer(self, weights):
        scorer = super().scorer(weights)
        return lambda corpus: -scorer(corpus)


class OwnProbabilities(Lexical):
    def probabilities(self, weights, corpus):
        return as_probabilities(-self.scores(weights, corpus), corpus)

    def ablations(self, weights, corpus):
        return {"all": np.full(len(corpus.correct), 0.5)}


@pytest.fixture(scope="module")
def fitted(sample):
    corpus = featurise(sample["dev"], Lexical().layers)
    return Lexical(trees=3).fit(corpus, Training()), corpus


@pytest.mark.parametrize("model", [OwnScores(), OwnScorer(), OwnProbabilities()])
def test_a_loaded_model_keeps_a_subclasss_overrides(model, fitted):
    weights, corpus = fitted
    scores = Lexical().scores(weights, corpus)
    assert np.ptp(scores) > 0
    ready = loaded(model, weights)
    np.testing.assert_array_equal(ready.probabilities(corpus), as_probabilities(-scores, corpus))
    np.testing.assert_equal(ready.ablations(corpus), model.ablations(weights, corpus))


def test_a_loaded_model_is_built_once_for_probabilities_and_ablations(fitted):
    weights, corpus = fitted
    builds = []

    class Counted(Lexical):
        def build(self, weights):
            builds.append(weights)
            return super().build(weights)

    ready = loaded(Counted(), weights)
    for _ in range(2):
        ready.probabilities(corpus)
        ready.ablations(corpus)
    assert len(builds) == 1
