"""Outside systems: other people's models, of which a run holds only the probabilities."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from competition.run import Output, Predictions, Run
from competition.scoring.metrics import QuestionIndex
from competition.scoring.submission import read_probabilities
from features.records import Passage, questions_of, wording
from features.runtime import cache
from features.runtime.errors import UserError


@dataclass(frozen=True, eq=False)
class OutsideSystem:
    label: str
    relative_weight: float | None  # over the members' total; None for that of the average member
    # Its probabilities [answers] for these passages, if it has answered any.
    passages: Sequence[Passage] = field(default=(), repr=False)
    probabilities: np.ndarray = field(default_factory=lambda: np.empty(0), repr=False)

    @property
    def digest(self) -> str:
        return cache.digest(self.probabilities.tolist())

    def look_up(self, passages: Sequence[Passage]) -> np.ndarray | None:
        """[answers], its probabilities for these questions; None unless it has answered them all.

        A question is known by its texts, so neither its id nor the other questions matter.
        """
        if wording(self.passages) == wording(passages):  # which may hold a question twice
            return self.probabilities
        probability_of = dict(zip(_answer_keys(self.passages), self.probabilities))
        wanted = _answer_keys(passages)
        if not all(key in probability_of for key in wanted):
            return None
        values = np.array([probability_of[key] for key in wanted])
        return values / QuestionIndex(passages).totals(values)


def _answer_keys(passages: Sequence[Passage]) -> list[Hashable]:
    """For each answer: its passage, its question, that question's answers, and its own text."""
    return [
        (passage.text, question.text, *sorted(a.text for a in question.answers), answer.text)
        for passage, question in questions_of(passages)
        for answer in question.answers
    ]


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
        named = [path for path in paths if path.absolute().parent.name == _name(system.label)]
        if named:
            path_of[system.label] = paths.pop(paths.index(named[0]))
    unnamed = [system for system in systems if system.label not in path_of]
    new = range(len(systems), len(systems) + len(paths) - len(unnamed))
    added = [OutsideSystem(f"blend/{number}", None) for number in new]
    path_of |= {system.label: path for system, path in zip([*unnamed, *added], paths)}

    answered, missing = [], []
    for system in [*systems, *added]:
        path = path_of.get(system.label)
        probabilities = read_probabilities(path, passages) if path else system.look_up(passages)
        if probabilities is None:
            missing.append(system)
        else:
            answered.append(replace(system, passages=passages, probabilities=probabilities))
    if missing:
        raise _needs_files([system.label for system in missing])
    return answered


def _needs_files(labels: Sequence[str]) -> UserError:
    names = [_name(label) for label in labels]
    files = " ".join("FILE" if "/" in name else f"{name}/probabilities.csv" for name in names)
    return UserError(
        f"the run blends the outside system {' and '.join(names)}, which has not answered these "
        f"questions; use a run of our members alone, or add --blend {files} "
        "(in Python, blend= of fit or write_submission)"
    )


def _name(label: str) -> str:
    """Its folder's name, or a label such as "blend/0" if it joined as a bare file."""
    return label.rpartition(":")[2].removesuffix("/")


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
