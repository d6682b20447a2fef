"""The four frameworks of Li and Zhou's ZMU system (SemEval-2018), in Keras."""

from typing import Literal

from features.corpus import Corpus
from models.contract import Count, Epochs, Network, Rate, Scorer, Share, Size, Training, Weights


class Zmu(Network):
    """The defaults are row 9 of the paper's table."""

    framework: Literal["cnn", "lstm", "lstm-attention", "bilstm-attention"]
    vectors: Literal["glove", "word2vec", "both"] = "both"
    drop: Literal["frequent", "stop-words"] = "frequent"
    frequent_words: Count = 20
    keep_answerable: bool = True  # off, "yes" and "no" are dropped like any other word
    augment: bool = True
    answer_matrix: bool = True  # with attention, also match answer with passage; not in the paper
    hidden: Size = 64
    epochs: Epochs = 6
    batch_passages: Size = 12
    learning_rate: Rate = 0.004
    dropout: Share = 0.3

    @property
    def layers(self) -> set[str]:
        return {*self.vector_sets, *(["traits"] if self.drop == "stop-words" else [])}

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        from models.zmu.training import fit

        return fit(self, corpus, training)

    def scorer(self, weights: Weights) -> Scorer:
        from models.zmu.training import scorer

        return scorer(self, weights)
