"""The four frameworks of Li and Zhou's ZMU system (SemEval-2018), in Keras."""

from typing import Literal

import numpy as np

from features.corpus import Corpus
from models.contract import Count, Epochs, Network, Rate, Scorer, Share, Size, Training, Weights
from models.frameworks import require

Framework = Literal["cnn", "lstm", "lstm-attention", "bilstm-attention"]


class ZmuFamily(Network):
    """The preprocessing defaults to that of row 9 in the paper's table."""

    framework: Framework
    vectors: Literal["glove", "word2vec", "both"] = "both"
    drop: Literal["frequent", "stop-words"] = "frequent"
    frequent_words: Count = 20
    keep_answerable: bool = True  # off, "yes" and "no" are dropped like any other word
    augment: bool = True
    hidden: Size = 64
    dropout: Share = 0.3

    @property
    def layers(self) -> set[str]:
        return {*self.vector_sets, *(["traits"] if self.drop == "stop-words" else [])}

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        require("tensorflow")
        from models.zmu.training import fit

        return fit(self, corpus, training)

    def scorer(self, weights: Weights) -> Scorer:
        require("tensorflow")
        from models.zmu.training import scorer

        return scorer(self, weights)


class Zmu2018(ZmuFamily):
    """The published networks."""

    tuned_words: Count = 0  # how many of the commonest words may move from their pretrained vectors
    vector_length: Rate = 8
    epochs: Epochs = 12
    batch_passages: Size = 1
    batch_questions: Count = 64
    learning_rate: Rate = 0.002
    calibrate: bool = False

    def word_vectors(self, corpus: Corpus) -> np.ndarray:
        """The built-in word2vec has unit length, on which these networks learn too slowly."""
        from features.indexing import unit

        sets = [self.vector_length * unit(corpus.tables[name]) for name in self.vector_sets]
        return np.concatenate(sets, axis=1)

    def rate_at(self, progress: float) -> float:
        return self.learning_rate


class Zmu(ZmuFamily):
    """Our redesign of them."""

    answer_matrix: bool = True  # with attention, also match answer with passage
    epochs: Epochs = 6
    batch_passages: Size = 12
    learning_rate: Rate = 0.004
