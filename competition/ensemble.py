"""Putting members' probabilities together."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from competition import submission
from competition.engine import Engine, Fitted, Job, Part
from competition.members import Member
from competition.run_folder import Outcome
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


def consult(
    engine: Engine, fitted: Mapping[Member, Sequence[Fitted]], passages: Sequence[Passage]
) -> Votes:
    """Each trained member's probabilities, averaged over its folds."""
    target = as_target("test", passages)
    jobs = [Job(member, fit, [target]) for member, fits in fitted.items() for fit in fits]
    results = iter(engine.run(jobs))
    return {
        member: np.mean([next(results).probabilities["test"] for _ in fits], axis=0)
        for member, fits in fitted.items()
    }


def as_target(name: str, passages: Sequence[Passage]) -> Part:
    """Passages to be answered. No worker ever receives their labels."""
    return Part(name, [passage.unlabelled() for passage in passages])
