"""Kernel ridge regression on the difference between a question's answers."""

from typing import Annotated

from pydantic import Field

from features.corpus import Corpus
from models.contract import Featured, Model, Rate, Scorer, Size, Training, Weights


class Kernel(Featured):
    penalty: Rate = 1.5
    # How many pairs of a right and a wrong answer are solved at once. The cost is cubic.
    contests: Annotated[int, Field(ge=100, le=20_000)] = 10_000
    shards: Annotated[int, Field(ge=1, le=100)] = 4  # at most this many such solutions are averaged
    # How many principal components of the named features, and of the text vectors, it keeps.
    rank: Size | None = None  # None keeps them whole

    @property
    def layers(self) -> set[str]:
        return super().layers | {"glove"}

    def pretraining(self) -> Model:
        return self

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        from models.kernel.ridge import fit

        return fit(self, corpus, training)

    def scorer(self, weights: Weights) -> Scorer:
        from models.kernel.ridge import scorer

        return scorer(self, weights)
