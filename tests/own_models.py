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


class Memoriser(Longest):
    """Sure of the right answer to a question that it was trained on, and of nothing else."""

    def pairs(self, corpus):
        texts = corpus.passage_texts, corpus.question_texts, corpus.answer_texts
        return np.array(["|".join(parts) for parts in zip(*texts)])

    def fit(self, corpus, training):
        return {"right": self.pairs(corpus)[corpus.correct]}

    def scores(self, weights, corpus):
        return 5.0 * np.isin(self.pairs(corpus), weights["right"])


class Hinted(Longest):
    """Prefers the answer that the table's `hint` column spells out."""

    def scores(self, weights, corpus):
        return 5.0 * (np.array(corpus.column("hint")) == np.array(corpus.answer_texts))


class Pretrainable(Longest):
    def pretraining(self):
        return self


class Endless(Longest):
    def fit(self, corpus, training):
        while True:
            time.sleep(0.1)
            training.advance(1e-6)
