"""Boosted trees over the features, the word model's score and the neighbours' votes."""

import numpy as np

from features.columns import Columns
from features.corpus import Corpus
from models.contract import Weights, as_probabilities
from models.lexical import Lexical, words
from models.lexical.trees import Forest
from models.named_features import TreeFeatures

WORD_MODEL, PRETRAINED = "word_model.score", "pretrained.score"


class Stack:
    """A fitted `Lexical`, ready to score."""

    def __init__(self, model: Lexical, weights: Weights) -> None:
        self.weights = weights
        self.features = TreeFeatures(model, weights)
        self.scale = float(weights["scale"]) if model.calibrate else 1.0
        self.forest = Forest(weights)
        self.pretrained: Stack | None = None
        if PRETRAINED in self.features.names:
            prefix = f"{PRETRAINED}/"
            start = {n.removeprefix(prefix): a for n, a in weights.items() if n.startswith(prefix)}
            self.pretrained = Stack(model, start)

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self.predict(self.features.inputs(self._rows(corpus), corpus.questions))

    def ablations(self, corpus: Corpus) -> Columns:
        ablated = self.features.ablated_inputs(self._rows(corpus), corpus.questions)
        return {
            group: as_probabilities(self.predict(inputs), corpus)
            for group, inputs in zip(self.features.groups, ablated)
        }

    def _rows(self, corpus: Corpus) -> np.ndarray:
        stacked = {WORD_MODEL: words.scores(self.weights, words.crosses(corpus))}
        if self.pretrained:
            stacked[PRETRAINED] = self.pretrained.scores(corpus)
        return self.features.rows(corpus, stacked)

    def predict(self, inputs: np.ndarray) -> np.ndarray:
        # The trees give log-odds against n - 1 others, which overstates a gap by n / (n - 1).
        shrinkage = 1 - 1 / self.weights["usual_answers"]
        return self.scale * shrinkage * self.forest.predict(inputs)
