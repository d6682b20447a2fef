"""What every model offers: fit, probabilities, save, load."""

import functools
import zipfile
from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal, Protocol

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from features.columns import Columns, unpack
from features.corpus import Corpus, softmax
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, unwatched

Weights = dict[str, np.ndarray]  # all that a model learned
Scorer = Callable[[Corpus], np.ndarray]  # gives [answers]
Size = Annotated[int, Field(ge=1, le=2048)]
Count = Annotated[int, Field(ge=0, le=100_000)]
Epochs = Annotated[int, Field(ge=1, le=1000)]
Share = Annotated[float, Field(ge=0, lt=1)]
Rate = Annotated[float, Field(gt=0, allow_inf_nan=False)]


@dataclass(frozen=True)
class Training:
    """What one fit is given besides its data."""

    seed: int = 0
    start: Weights | None = None  # pretrained weights to start from
    advance: Advance = unwatched  # the shares add up to 1
    after_epoch: Callable[[Scorer], None] | None = None  # gets the network's scorer so far


class Model(BaseModel):
    """A system with its settings. It never changes: `fit` returns what was learned."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @property
    @abstractmethod
    def layers(self) -> set[str]:
        """The layers of `features.featurise` that its corpora need."""

    @abstractmethod
    def fit(self, corpus: Corpus, training: Training) -> Weights:
        """Learn from a labelled corpus. A "losses" entry, if any, is the learning curve."""

    @abstractmethod
    def scores(self, weights: Weights, corpus: Corpus) -> np.ndarray:
        """[answers], each answer's log-probability up to a constant per question."""

    def probabilities(self, weights: Weights, corpus: Corpus) -> np.ndarray:
        """[answers], summing to 1 over each question's answers."""
        return as_probabilities(self.scores(weights, corpus), corpus)

    def scorer(self, weights: Weights) -> Scorer:
        """`scores` with these weights, as a function of the corpus."""
        return functools.partial(self.scores, weights)

    def ablations(self, weights: Weights, corpus: Corpus) -> dict[str, np.ndarray]:
        """By feature group, the probabilities when that group no longer tells answers apart."""
        return {}

    def pretraining(self) -> "Model | None":
        """The model to fit on pretraining data first; None if it cannot be fine-tuned."""
        return None

    @staticmethod
    def save(weights: Weights, path: Path) -> None:
        with path.open("wb") as file:
            np.savez(file, allow_pickle=False, **weights)

    @staticmethod
    def load(path: Path) -> Weights:
        try:
            with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
                return dict(arrays)
        except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
            raise UserError(f"{path}: the weights are missing or damaged; train again") from error


class Built(Model):
    """A model that builds something from its weights, such as a network, before it can score."""

    @abstractmethod
    def scorer(self, weights: Weights) -> Scorer:
        """Build it, once for any number of corpora."""

    def scores(self, weights: Weights, corpus: Corpus) -> np.ndarray:
        return self.scorer(weights)(corpus)


class AblatingScorer(Protocol):
    """A network or forest that has been built from its weights."""

    def scores(self, corpus: Corpus) -> np.ndarray: ...

    def ablations(self, corpus: Corpus) -> dict[str, np.ndarray]: ...


class Ablatable(Built):
    """A model that builds one object for both its scores and its ablations."""

    @abstractmethod
    def build(self, weights: Weights) -> AblatingScorer: ...

    def scorer(self, weights: Weights) -> Scorer:
        return self.build(weights).scores

    def ablations(self, weights: Weights, corpus: Corpus) -> dict[str, np.ndarray]:
        return self.build(weights).ablations(corpus)


@dataclass(frozen=True)
class LoadedModel:
    """A model's `probabilities` and `ablations`, with its weights already given."""

    probabilities: Callable[[Corpus], np.ndarray]
    ablations: Callable[[Corpus], dict[str, np.ndarray]]


def loaded(model: Model, weights: Weights) -> LoadedModel:
    """Build the model's network, forest or index once, for any number of corpora.

    Where a subclass overrides a method, that method is called for each corpus instead.
    """

    def inherits(base: type, method: str) -> bool:
        return getattr(type(model), method) is getattr(base, method)

    probabilities: Scorer = functools.partial(model.probabilities, weights)
    ablations: Callable[[Corpus], Columns] = functools.partial(model.ablations, weights)
    built = model.build(weights) if isinstance(model, Ablatable) else None
    if built and inherits(Ablatable, "ablations"):
        ablations = built.ablations
    if inherits(Model, "probabilities") and inherits(Built, "scores"):
        scorer = built.scores if built and inherits(Ablatable, "scorer") else model.scorer(weights)
        return LoadedModel(lambda corpus: as_probabilities(scorer(corpus), corpus), ablations)
    return LoadedModel(probabilities, ablations)


def as_probabilities(scores: np.ndarray, corpus: Corpus) -> np.ndarray:
    if not np.isfinite(scores).all():
        raise UserError("its scores are not finite; check the word vectors and settings")
    return softmax(scores, corpus.questions)


class Featured(Built):
    """A model that uses named features of each answer."""

    evidence: bool = True
    fourlang: bool = False
    siblings: bool = False  # whether it may look at the passage's other questions and answers
    neighbours: Count = 30  # how many similar training stories it looks up

    @property
    def layers(self) -> set[str]:
        return {"traits", "matches", *self._feature_layers()}

    def features(self, corpus: Corpus) -> Columns:
        """[answers] each, by "group.name". Override it to add your own."""
        layers = (unpack(corpus, layer) for layer in self._feature_layers())
        return {name: column for layer in layers for name, column in layer.items()}

    def _feature_layers(self) -> list[str]:
        optional = {"evidence": self.evidence, "siblings": self.siblings, "4lang": self.fourlang}
        return ["overlap", *(layer for layer, wanted in optional.items() if wanted)]


class Network(Built):
    """A model that learns by gradient descent on word vectors."""

    vectors: Literal["glove", "word2vec", "both"]
    epochs: Epochs | None
    usual_epochs: Epochs = 5  # for 9,000 questions, if `epochs` is None
    pretrain_epochs: Epochs = 2
    batch_passages: Size
    batch_questions: Count = 0
    learning_rate: Rate
    dropout: Share
    calibrate: bool = True  # whether its scores are scaled down to fit held-out stories

    def scale(self, weights: Weights) -> float:
        """The factor by which the network's outputs become its scores."""
        return float(weights["scale"]) if self.calibrate else 1.0

    @property
    def vector_sets(self) -> list[str]:
        return ["word2vec", "glove"] if self.vectors == "both" else [self.vectors]

    def epochs_for(self, questions: int) -> int:
        """Unless they are set: the more data, the fewer. Ten times as much halves them."""
        scaled = self.usual_epochs * min(2.5, (9000 / questions) ** 0.3)
        return self.epochs or max(1, round(scaled))

    def rate_at(self, progress: float) -> float:
        """The learning rate when that share of training is done: up for a tenth, then down."""
        return self.learning_rate * min(progress / 0.1, (1 - progress) / 0.9)

    def word_vectors(self, corpus: Corpus) -> np.ndarray:
        """[vocabulary, dimensions]"""
        return np.concatenate([corpus.tables[name] for name in self.vector_sets], axis=1)

    def pretraining(self) -> Model:
        return self.model_copy(update={"epochs": self.pretrain_epochs})
