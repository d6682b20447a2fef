"""Models such as a user would write, which train in no time."""

import time

import numpy as np

from models.contract import Model


class Longest(Model):
    strength: float = 1.0

    @property
    def layers(self):
        return set()

    def fit(self, corpus, training):
        return {"passages": np.array(len(corpus.examples))}

    def scores(self, weights, corpus):
        lengths = [np.diff(e.starts)[e.answer_rows] for e in corpus.examples]
        return self.strength * np.concatenate(lengths)


class Reader(Longest):
    """The longer the passage and the question, the surer it is."""

    def scores(self, weights, corpus):
        context = [
            np.diff(e.starts)[0] / 100 + np.diff(e.starts)[1 + e.asked] / 10
            for e in corpus.examples
        ]
        return np.concatenate(context) * super().scores(weights, corpus) / 10

    def ablations(self, weights, corpus):
        return {"lengths": 1 / np.bincount(corpus.questions)[corpus.questions]}


class Endless(Longest):
    def fit(self, corpus, training):
        while True:
            time.sleep(0.1)
            training.advance(1e-6)
