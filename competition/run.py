"""What a run has found, as the commands, the run folder and the reports pass it around."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np

from competition.members import Member
from competition.training.jobs import Fitted
from features.records import Passage

Settings = dict[str, Any]  # all that decides a run's result, as JSON


@dataclass(frozen=True)
class Predictions:
    """The probabilities for one split: "oof", "dev" or "test"."""

    passages: Sequence[Passage]
    by_system: Mapping[str, np.ndarray]  # by member's label
    ensemble: np.ndarray
    folds: np.ndarray | None = None  # [answers]
    # By feature group: the ensemble's probabilities without it, as in `Model.ablations`.
    ablations: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Described:
    """A member without its code: enough to report on it, and to store it again."""

    label: str
    description: Mapping[str, Any]

    @property
    def name(self) -> str:
        return self.description["name"]

    @property
    def weight(self) -> float:
        return self.description["weight"]

    def describe(self) -> dict[str, Any]:
        return dict(self.description)

    def within(self, origin: str, weight: float) -> "Described":
        """As a member of a blend, whose label says which run it came from."""
        origins = ":".join(filter(None, [origin, self.description.get("origin")]))
        changes = {"origin": origins, "weight": weight}
        return Described(f"{origin}:{self.label}", self.describe() | changes)


M = TypeVar("M", Member, Described)


@dataclass(frozen=True)
class Run(Generic[M]):
    settings: Settings
    predictions: Mapping[str, Predictions]
    fitted: Mapping[M, Sequence[Fitted]]  # one for each fold
    sources: Mapping[str, Path] = field(default_factory=dict)
    left_out: Sequence[str] = ()  # the labels of members that a time limit had no room for
    outside: Mapping[str, float] = field(default_factory=dict)  # weights of other voters, if not 1

    @property
    def weights(self) -> dict[str, float]:
        """By label, the say of everyone who voted: the members, then any outside systems."""
        weights = {member.label: member.weight for member in self.fitted}
        for outcome in self.predictions.values():
            for label in outcome.by_system:
                weights.setdefault(label, self.outside.get(label, 1.0))
        return weights
