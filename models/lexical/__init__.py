"""Gradient boosting on overlap features, word crosses and similar training stories."""

from typing import Annotated

import numpy as np
from pydantic import Field

from features.corpus import Corpus
from models.contract import Count, Model, Rate, Training, Weights


class Lexical(Model):
    trees: Annotated[int, Field(ge=1, le=10_000)] = 800
    leaves: Annotated[int, Field(ge=2, le=1000)] = 8
    learning_rate: Rate = 0.03
    word_penalty: Rate = 1.0
    neighbours: Count = 30
    fourlang: bool = True

    @property
    def layers(self) -> set[str]:
        return {"traits", "matches", "overlap", *(["4lang"] if self.fourlang else [])}

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        from models.lexical.stack import fit

        return fit(self, corpus, training)

    def scores(self, weights: Weights, corpus: Corpus) -> np.ndarray:
        from models.lexical.stack import scores

        return scores(self, weights, corpus)
