"""Gradient boosting on named features, word crosses and similar training stories."""

from typing import Annotated

from pydantic import Field

from features.corpus import Corpus
from models.contract import Ablatable, AblatingScorer, Featured, Model, Rate, Training, Weights


class Lexical(Featured, Ablatable):
    trees: Annotated[int, Field(ge=1, le=10_000)] = 800
    leaves: Annotated[int, Field(ge=2, le=1000)] = 8
    learning_rate: Rate = 0.03
    word_penalty: Rate = 1.0
    calibrate: bool = True  # whether its scores are scaled down to fit held-out stories

    def pretraining(self) -> Model:
        return self

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        from models.lexical.training import fit

        return fit(self, corpus, training)

    def build(self, weights: Weights) -> AblatingScorer:
        from models.lexical.stack import Stack

        return Stack(self, weights)
