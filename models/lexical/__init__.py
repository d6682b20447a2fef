"""Gradient boosting on overlap features, word crosses and similar training stories."""

import numpy as np

from features.corpus import Corpus
from models.contract import Epochs, Model, Rate, Size, Training, Weights


class Lexical(Model):
    trees: Epochs = 300
    leaves: Size = 16
    learning_rate: Rate = 0.03
    word_penalty: Rate = 1.0
    neighbours: int = 20
    fourlang: bool = True
    x: str = ""

    @property
    def layers(self) -> set[str]:
        return {"traits", "matches", *(["4lang"] if self.fourlang else [])}

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        from models.lexical.stack import fit

        return fit(self, corpus, training)

    def scores(self, weights: Weights, corpus: Corpus) -> np.ndarray:
        from models.lexical.stack import scores

        return scores(self, weights, corpus)
