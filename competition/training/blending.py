"""Putting members' probabilities together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from competition.scoring import submission
from competition.stored.results import Outcome
from competition.training.engine import Engine
from competition.training.jobs import Fitted, Job, Result, as_target
from competition.training.members import Member
from features.records import Passage

Votes = Mapping[Member, np.ndarray]


def outside_votes(files: Sequence[Path], passages: Sequence[Passage]) -> dict[str, np.ndarray]:
    read = submission.read_probabilities
    return {f"blend/{number}": read(file, passages) for number, file in enumerate(files)}


def blend(votes: Votes, outside: Sequence[np.ndarray] = ()) -> np.ndarray:
    """The weighted mean. An outside system weighs as much as the average member."""
    weights = [*(member.weight for member in votes), *[1.0] * len(outside)]
    return np.average([*votes.values(), *outside], axis=0, weights=weights)


def outcome(
    passages: Sequence[Passage],
    votes: Votes,
    outside: Mapping[str, np.ndarray] | None = None,
    folds: np.ndarray | None = None,
) -> Outcome:
    outside = outside or {}
    labelled = {member.label: probabilities for member, probabilities in votes.items()}
    return Outcome(passages, {**labelled, **outside}, blend(votes, list(outside.values())), folds)


def over_folds(results: Mapping[Member, Sequence[Result]], target: str) -> Votes:
    """Each member's probabilities for a target, averaged over its folds."""
    return {
        member: np.mean([result.probabilities[target] for result in folds], axis=0)
        for member, folds in results.items()
    }


def consult(
    engine: Engine, fitted: Mapping[Member, Sequence[Fitted]], passages: Sequence[Passage]
) -> Votes:
    """Trained members' votes on new passages."""
    target = as_target("test", passages)
    jobs = {m: [Job(m, fit, [target]) for fit in fits] for m, fits in fitted.items()}
    return over_folds(engine.run(jobs), "test")
