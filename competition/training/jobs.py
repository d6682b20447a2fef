"""What the engine is asked to do, and what it gives back."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from competition.members import Member
from features.records import Passage, questions_of, wording
from features.runtime import cache
from models.contract import Weights

Ablations = dict[str, np.ndarray]  # by feature group, the probabilities without it


@dataclass(frozen=True, eq=False)
class Part:
    """Passages, or with `positions` a fold of them. Folds share one featurised whole."""

    name: str
    passages: Sequence[Passage]
    positions: tuple[int, ...] | None = None
    ablate: bool = False  # as a target: whether to answer it without each feature group too

    @property
    def chosen(self) -> Sequence[Passage]:
        return (
            self.passages if self.positions is None else [self.passages[i] for i in self.positions]
        )

    @functools.cached_property
    def key(self) -> str:
        labels = [question.right for _, question in questions_of(self.passages)]
        return cache.digest(wording(self.passages), labels, self.positions, self.ablate)


def as_target(name: str, passages: Sequence[Passage], ablate: bool = False) -> Part:
    """Passages to be answered. No worker ever receives their labels."""
    return Part(name, [passage.unlabelled() for passage in passages], ablate=ablate)


class Fitted(NamedTuple):
    """One member's weights from one training."""

    key: str
    weights: Weights
    seconds: float


@dataclass(frozen=True)
class Job:
    member: Member
    source: Part | Fitted  # what to train on, or the training's outcome
    targets: Sequence[Part] = ()
    pretrain: Part | None = None
    by_epoch: bool = False  # whether a network also answers its targets after every epoch

    def pretraining(self) -> "Job | None":
        """The job that must come first, if any. It is the same for all seeds and folds."""
        model, data = self.member.model.pretraining(), self.pretrain
        if isinstance(self.source, Fitted) or not (model and data and data.passages):
            return None
        return Job(replace(self.member, model=model, seed=0), data)


@dataclass(frozen=True)
class Result:
    fitted: Fitted
    probabilities: dict[str, np.ndarray]  # by target's name
    ablations: dict[str, Ablations] = field(default_factory=dict)  # by target's name

    def by_epoch(self, target: str) -> np.ndarray:
        """[epochs, answers], if the job asked for them. Like the losses, they join the weights."""
        return self.fitted.weights[epochs_key(list(self.probabilities).index(target))]


def epochs_key(target: int) -> str:
    return f"by_epoch/{target}"
