"""What a run has found, as the commands, the run folder and the reports pass it around."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from competition.training.jobs import Fitted
from competition.training.members import Member
from features.featurise import Sources
from features.records import Passage

Settings = dict[str, Any]  # all that decides a run's result, as JSON


@dataclass(frozen=True)
class Outcome:
    """The probabilities for one split: "oof", "dev" or "test"."""

    passages: Sequence[Passage]
    votes: Mapping[str, np.ndarray]  # by member's label
    ensemble: np.ndarray
    folds: np.ndarray | None = None  # [answers]
    # By feature group: the ensemble's probabilities without it, as in `Model.ablations`.
    ablations: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Run:
    settings: Settings
    outcomes: Mapping[str, Outcome]
    fitted: Mapping[Member, Sequence[Fitted]]  # one for each fold
    sources: Sources = field(default_factory=dict)
