"""Three-way attentive networks (Wang et al. 2018, arXiv 1803.00191), in PyTorch."""

from typing import Literal

from features.corpus import Corpus
from models.contract import (
    Ablatable,
    AblatingScorer,
    Count,
    Epochs,
    Featured,
    Network,
    Rate,
    Share,
    Size,
    Training,
    Weights,
)
from models.frameworks import require


class TrianFamily(Network, Ablatable):
    vectors: Literal["glove", "word2vec", "both"] = "glove"
    hidden: Size
    tuned_words: Count  # how many of the commonest words may move from their pretrained vectors
    fourlang: bool
    conceptnet: bool = False  # --conceptnet turns it on
    optimiser: Literal["muon", "adamw"] = "muon"
    weight_decay: Share = 0.01
    fine_tuning: Rate = 1  # the share of the learning rate that is used after pretraining

    @property
    def layers(self) -> set[str]:
        optional = {"4lang": self.fourlang, "conceptnet": self.conceptnet}
        return {
            "traits",
            "matches",
            *self.vector_sets,
            *(name for name, on in optional.items() if on),
        }

    def fit(self, corpus: Corpus, training: Training) -> Weights:
        require("torch")
        from models.trian.training import fit

        return fit(self, corpus, training)

    def build(self, weights: Weights) -> AblatingScorer:
        require("torch")
        from models.trian.training import TrianScorer

        return TrianScorer(self, weights)


class Trian2018(TrianFamily):
    """The published network."""

    hidden: Size = 96
    tuned_words: Count = 8
    fourlang: bool = False
    epochs: Epochs = 3
    pretrain_epochs: Epochs = 1
    batch_passages: Size = 6
    learning_rate: Rate = 0.0025
    weight_decay: Share = 0.2
    dropout: Share = 0.15  # the published 0.4 suits its 50 epochs
    calibrate: bool = False

    @property
    def layers(self) -> set[str]:
        return super().layers | {"entities"}


class Trian(TrianFamily, Featured):
    """Its tuned descendant."""

    hidden: Size = 48
    passage_lstm: bool = True
    overlap: bool = True  # whether it also uses the named features
    standardise: bool = True  # whether those are centred and scaled first
    tuned_words: Count = 2000
    fourlang: bool = False
    epochs: Epochs | None = None
    batch_passages: Size = 6
    batch_questions: Count = 36  # so that passages with one question each still make a full batch
    learning_rate: Rate = 0.004
    weight_decay: Share = 0.5
    fine_tuning: Rate = 0.3
    dropout: Share = 0.2
    word_dropout: Share = 0.1

    @property
    def layers(self) -> set[str]:
        return super().layers | set(self._feature_layers())
