"""Boosted trees over the features, the word model's score and the neighbours' votes."""

import numpy as np

from features.columns import Columns, as_rows, groups
from features.corpus import Corpus, against_rivals, muted
from models.contract import Weights, as_probabilities
from models.lexical import Lexical, words
from models.lexical.trees import Forest
from models.neighbours.memory import Neighbours

WORD_MODEL, PRETRAINED = "word_model.score", "pretrained.score"


def tree_inputs(rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
    inputs = against_rivals(rows, questions)
    return inputs.round(4, out=inputs)  # rounding noise must not pick a branch


class Stack:
    """A fitted `Lexical`, ready to score."""

    def __init__(self, model: Lexical, weights: Weights) -> None:
        self.model, self.weights, self.names = model, weights, weights["columns"].tolist()
        self.neighbours = Neighbours(model, weights)
        self.forest = Forest(weights)
        prefix = f"{PRETRAINED}/"
        start = {n.removeprefix(prefix): a for n, a in weights.items() if n.startswith(prefix)}
        self.pretrained = Stack(model, start) if start else None

    def scores(self, corpus: Corpus) -> np.ndarray:
        return self._judge(self._rows(corpus), corpus.questions)

    def ablations(self, corpus: Corpus) -> Columns:
        rows, questions = self._rows(corpus), corpus.questions
        return {
            group: as_probabilities(self._judge(muted(rows, own, questions), questions), corpus)
            for group, own in groups(self.names).items()
        }

    def _rows(self, corpus: Corpus) -> np.ndarray:
        columns = {
            WORD_MODEL: words.scores(self.weights, words.crosses(corpus)),
            **self.model.features(corpus),
            **self.neighbours.consult(corpus),
        }
        if self.pretrained:
            columns[PRETRAINED] = self.pretrained.scores(corpus)
        return as_rows(columns, self.names)

    def _judge(self, rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
        # The trees give log-odds against n - 1 rivals, which overstates a gap by n / (n - 1).
        shrinkage = 1 - 1 / self.weights["usual_answers"]
        return shrinkage * self.forest.predict(tree_inputs(rows, questions))
