"""The 4lang paper's baseline: the answer whose graph the passage supports best wins."""

from typing import Literal

import numpy as np

from features.columns import unpack
from features.corpus import Corpus, softmax
from models.contract import Model, Training, Weights


class Support(Model):
    # "overlap" is the plain share of lemmas found in the passage: what the graphs have to beat.
    measure: Literal["support", "unexpanded", "sentence", "overlap"] = "support"

    @property
    def layers(self) -> set[str]:
        return {"4lang"}

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        """Learn only a scale, which makes supports into probabilities and changes no choice."""
        values, questions, correct = self._values(corpus), corpus.questions, corpus.correct
        scales = np.geomspace(0.1, 100, 40)
        fits = [np.log(softmax(scale * values, questions)[correct]).sum() for scale in scales]
        training.advance(1)
        return {"scale": scales[np.argmax(fits)]}

    def scores(self, weights: Weights, corpus: Corpus) -> np.ndarray:
        return weights["scale"] * self._values(corpus)

    def _values(self, corpus: Corpus) -> np.ndarray:
        return unpack(corpus, "4lang")[f"4lang.{self.measure}"]
