"""A run: its members, their trained weights and their predictions."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from features.records import Passage, first_label, questions_of
from features.runtime.errors import UserError
from models.contract import Model, Weights

Settings = dict[str, Any]  # everything that decides a run's result, as JSON


@dataclass(frozen=True)
class Member:
    """One model of an ensemble, with its settings, seed and weight."""

    name: str
    settings: Mapping[str, Any] = field(hash=False)  # the model's, as JSON
    seed: int
    weight: float = 1.0
    origin: str = ""  # in a blend, the run that it came from
    # None for a stored member whose class has not been named: reading a run never imports code.
    loaded_model: Model | None = field(default=None, compare=False, repr=False)
    needs_pretraining: bool = field(default=False, compare=False)  # to train it again as it was

    @classmethod
    def of(cls, name: str, model: Model, seed: int, weight: float = 1.0) -> "Member":
        return cls(name, {}, seed, weight).with_model(model)

    def with_model(self, model: Model) -> "Member":
        return replace(self, settings=model.model_dump(mode="json"), loaded_model=model)

    @property
    def model(self) -> Model:
        if self.loaded_model is None:
            raise UserError(
                f"the run has a model of its own, {self.name}; if you trust its code, "
                f"add --model FILE:{self.name} (in Python, models=[{self.name}])"
            )
        return self.loaded_model

    @property
    def label(self) -> str:
        """As in "trian/0" or, in a blend, "first-run:trian/0"."""
        label = f"{self.name}/{self.seed}"
        return f"{self.origin}:{label}" if self.origin else label

    def describe(self) -> dict[str, Any]:
        """Its entry in run.json."""
        origin = {"origin": self.origin} if self.origin else {}
        identity = {"name": self.name, "seed": self.seed, "weight": self.weight, **origin}
        return identity | {"settings": dict(self.settings)}


class Fit(NamedTuple):
    """What one member learned on one fold, and how long that took."""

    weights: Weights
    seconds: float


class Output(NamedTuple):
    """One system's probabilities. They are flat arrays with an entry for each answer."""

    probabilities: np.ndarray
    ablations: Mapping[str, np.ndarray]  # by feature group, the probabilities without it


def join_outputs(
    outputs: Sequence[Output], join: Callable[[Sequence[np.ndarray]], np.ndarray]
) -> Output:
    """Apply `join` to the probabilities, and to each ablation.

    An output that lacks a feature group is unchanged when that group is ablated.
    """
    groups = dict.fromkeys(group for output in outputs for group in output.ablations)
    ablations = {
        group: join([output.ablations.get(group, output.probabilities) for output in outputs])
        for group in groups
    }
    return Output(join([output.probabilities for output in outputs]), ablations)


def weighted_mean(outputs: Sequence[Output], weights: Any = None) -> Output:
    """`weights` is [outputs], or [outputs, answers] if they vary by answer. None means equal."""
    return join_outputs(outputs, lambda arrays: np.average(arrays, axis=0, weights=weights))


@dataclass(frozen=True)
class Predictions:
    """A run's probabilities for one split: "oof", "dev" or "test"."""

    passages: Sequence[Passage]
    by_system: Mapping[str, np.ndarray]  # by the label of each member and outside system
    ensemble: np.ndarray
    folds: np.ndarray | None = None  # [answers]
    ablations: Mapping[str, np.ndarray] = field(default_factory=dict)  # of the ensemble

    @classmethod
    def of_system(cls, passages: Sequence[Passage], label: str, output: Output) -> "Predictions":
        probabilities, ablations = output
        return cls(passages, {label: probabilities}, probabilities, ablations=ablations)

    @classmethod
    def of_members(
        cls, passages: Sequence[Passage], outputs: Mapping[Member, Output]
    ) -> "Predictions":
        parts = [cls.of_system(passages, m.label, output) for m, output in outputs.items()]
        return cls.blended(parts, [member.weight for member in outputs])

    @classmethod
    def blended(cls, parts: Sequence["Predictions"], weights: Any) -> "Predictions":
        """The weighted mean of predictions for the same passages. Every ensemble is made here."""
        mean = weighted_mean([Output(part.ensemble, part.ablations) for part in parts], weights)
        by_system = {label: p for part in parts for label, p in part.by_system.items()}
        folds = next((part.folds for part in parts if part.folds is not None), None)
        return cls(parts[0].passages, by_system, mean.probabilities, folds, mean.ablations)

    def subset(self, passages: Sequence[Passage]) -> "Predictions":
        """The predictions for some of its passages and questions, in their order, found by id."""
        answers_of, first = {}, 0
        for passage, question in questions_of(self.passages):
            answers_of[passage.id, question.id] = range(first, first + len(question.answers))
            first += len(question.answers)
        answers = np.array([i for p, q in questions_of(passages) for i in answers_of[p.id, q.id]])
        return Predictions(
            passages,
            {label: probabilities[answers] for label, probabilities in self.by_system.items()},
            self.ensemble[answers],
            None if self.folds is None else self.folds[answers],
            {group: probabilities[answers] for group, probabilities in self.ablations.items()},
        )


def lowest_answer_id(passages: Sequence[Passage]) -> str:
    return min(answer.id for _, question in questions_of(passages) for answer in question.answers)


def first_label_for(
    test: Sequence[Passage], in_training: int | None, lowest_id_in_training: str | None
) -> int | None:
    """The number, 0 or 1, that a submission gives the first answer; None if unknown.

    The training labels decide, unless the test file names its answers in another way.
    """
    in_test = first_label(test)
    is_other_layout = lowest_id_in_training not in (None, lowest_answer_id(test))
    return in_test if is_other_layout and in_test is not None else in_training


@dataclass(frozen=True)
class Run:
    """The result of training or blending. An outside system alone is a run without members."""

    settings: Settings
    predictions: Mapping[str, Predictions]  # by split
    fitted: Mapping[Member, Sequence[Fit]]  # a fit for each fold
    sources: Mapping[str, Path] = field(default_factory=dict)  # vector and ConceptNet files
    left_out: Sequence[str] = ()  # the labels of members that did not finish within the time limit
    outside: Mapping[str, float] = field(default_factory=dict)  # outside systems' weights, by label
    # By "train" and "pretrain", the passages left out because they also occur in another split.
    leaks: Mapping[str, Sequence[Passage]] = field(default_factory=dict)
    trained_on: frozenset[int] = frozenset()  # hashes of the passages that the members have seen
    classes: Sequence[int | str] = ()  # what the training labels called each answer position
    first_label: int | None = None  # 0 or 1, if the training file's labels counted from that
    lowest_answer_id: str | None = None  # in the training file
    folder: Path | None = None  # that it was loaded from
    sample_submission: Path | None = None  # the copy in that folder, if it has one

    @property
    def weights(self) -> dict[str, float]:
        """By label: the members' weights, then the outside systems'."""
        return {member.label: member.weight for member in self.fitted} | dict(self.outside)

    @property
    def training_seconds(self) -> float:
        return sum(fit.seconds for fits in self.fitted.values() for fit in fits)
