"""Putting members' probabilities together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from competition.members import Member
from competition.run import Predictions, Run
from competition.scoring import submission
from competition.training.jobs import Ablations
from features.records import Passage

Votes = Mapping[Member, np.ndarray]


def blend(votes: Votes) -> np.ndarray:
    """The weighted mean."""
    return np.average(list(votes.values()), axis=0, weights=[member.weight for member in votes])


def outcome(
    passages: Sequence[Passage], votes: Votes, ablations: Mapping[Member, Ablations] | None = None
) -> Predictions:
    """A member that lacks a feature group keeps its vote when that group is taken away."""
    ablations = ablations or {}
    groups = dict.fromkeys(group for own in ablations.values() for group in own)
    without = {
        group: blend({member: ablations[member].get(group, vote) for member, vote in votes.items()})
        for group in groups
    }
    labelled = {member.label: vote for member, vote in votes.items()}
    return Predictions(passages, labelled, blend(votes), ablations=without)


def outside_votes(
    files: Sequence[str | Path], passages: Sequence[Passage]
) -> dict[str, np.ndarray]:
    read = submission.read_probabilities
    return {f"blend/{number}": read(Path(file), passages) for number, file in enumerate(files)}


def joined_by(outside: Mapping[str, np.ndarray], run: Run) -> Run:
    """The run with outside systems' votes on test. Each weighs as much as the average member."""
    if not outside:
        return run
    test, own = run.predictions["test"], run.weights
    theirs = dict.fromkeys(outside, sum(own.values()) / len(own))
    test = with_outside(test, outside, own | theirs)
    return replace(run, predictions={**run.predictions, "test": test}, outside=theirs)


def with_outside(
    own: Predictions, outside: Mapping[str, np.ndarray], weights: Mapping[str, float]
) -> Predictions:
    """The members' outcome with others' votes mixed in. `weights` are everyone's, by label."""
    shares = [
        sum(weights[label] for label in own.by_system),
        *(weights[label] for label in outside),
    ]

    def mixed(members: np.ndarray) -> np.ndarray:
        return np.average([members, *outside.values()], axis=0, weights=shares)

    ablations = {group: mixed(muted) for group, muted in own.ablations.items()}
    votes = {**own.by_system, **outside}
    return replace(own, by_system=votes, ensemble=mixed(own.ensemble), ablations=ablations)
