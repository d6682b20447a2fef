"""Outside systems: other people's models, of which a run holds only the probabilities."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from competition.run import Output, Predictions, Run
from competition.scoring.submission import answer_ids, read_probabilities
from features.records import Passage, wording
from features.runtime.errors import UserError


@dataclass(frozen=True, eq=False)
class OutsideSystem:
    label: str
    relative_weight: float | None  # over the members' total; None for that of the average member
    # Its probabilities [answers] for these passages, if it has answered any.
    passages: Sequence[Passage] = field(default=(), repr=False)
    probabilities: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)

    def has_answered(self, passages: Sequence[Passage]) -> bool:
        same_ids = answer_ids(self.passages) == answer_ids(passages)
        return same_ids and wording(self.passages) == wording(passages)


def systems_of(run: Run) -> list[OutsideSystem]:
    """The outside systems of a run that has members too, with their test probabilities."""
    total, test = sum(member.weight for member in run.fitted), run.predictions.get("test")
    return [
        OutsideSystem(label, weight / total, test.passages, test.by_system[label])
        if test
        else OutsideSystem(label, weight / total)
        for label, weight in run.outside.items()
    ]


def answering(
    passages: Sequence[Passage], systems: Sequence[OutsideSystem], files: Sequence[str | Path]
) -> list[OutsideSystem]:
    """The systems, each with its probabilities for the passages.

    A file in a folder that is named like a system is that system's. The other files go to the
    other systems in order, and any that are left over join as new systems.
    """
    paths = [
        Path(file) / "probabilities.csv" if Path(file).is_dir() else Path(file) for file in files
    ]
    path_of = {}
    for system in systems:
        named = [path for path in paths if path.absolute().parent.name == _name(system)]
        if named:
            path_of[system.label] = paths.pop(paths.index(named[0]))
    unnamed = [system for system in systems if system.label not in path_of]
    new = range(len(systems), len(systems) + len(paths) - len(unnamed))
    added = [OutsideSystem(f"blend/{number}", None) for number in new]
    path_of |= {system.label: path for system, path in zip([*unnamed, *added], paths)}

    missing = [s for s in systems if s.label not in path_of and not s.has_answered(passages)]
    if missing:
        raise needs_files(missing)
    return [
        replace(s, passages=passages, probabilities=read_probabilities(path_of[s.label], passages))
        if s.label in path_of
        else s
        for s in [*systems, *added]
    ]


def needs_files(systems: Sequence[OutsideSystem]) -> UserError:
    names = [_name(system) for system in systems]
    files = " ".join("FILE" if "/" in name else f"{name}/probabilities.csv" for name in names)
    return UserError(
        f"the run blends the outside system {' and '.join(names)}, so it needs that system's "
        f"probabilities for these questions; add --blend {files} "
        "(in Python, blend= of fit or write_submission)"
    )


def _name(system: OutsideSystem) -> str:
    """Its folder's name, or a label such as "blend/0" if it joined as a bare file."""
    return system.label.rpartition(":")[2].removesuffix("/")


def with_systems(run: Run, systems: Sequence[OutsideSystem]) -> Run:
    """The members' run, with the systems' probabilities blended into its test predictions."""
    total = sum(member.weight for member in run.fitted)
    weights = {s.label: total * (s.relative_weight or 1 / len(run.fitted)) for s in systems}
    predictions = dict(run.predictions)
    if systems and (test := predictions.get("test")):
        theirs = [
            Predictions.of_system(test.passages, system.label, Output(system.probabilities, {}))
            for system in systems
        ]
        predictions["test"] = Predictions.blended([test, *theirs], [total, *weights.values()])
    return replace(run, predictions=predictions, outside=weights)
