"""From a corpus to a model's inputs: its named features, plus the neighbour features, scaled.

Training, scoring and ablations all take this one route. The three kinds of learner differ only in
how their inputs are scaled.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import ClassVar

import numpy as np

from features.columns import Columns, as_rows, groups
from features.corpus import Corpus, over_question
from features.runtime.errors import UserError
from models import neighbours
from models.contract import Featured, Weights

MIN_SPREAD = 0.05  # added to each standard deviation, so a nearly constant feature is not blown up
SCALER_SAMPLE = 50_000  # answers are enough for a network's means and deviations
LARGEST = np.finfo(np.float32).max


class NamedFeatures(ABC):
    """The features of a fitted model, in the order of the names in its weights."""

    # Counts of votes run into the hundreds, which only trees can take as they are.
    arcsinh_neighbours: ClassVar[bool] = True

    def __init__(self, model: Featured, weights: Weights) -> None:
        self.model, self.weights = model, weights
        self.names: list[str] = weights["columns"].tolist()
        self.index = neighbours.load_index(weights) if model.neighbours else None
        # Members with equal keys have equal features. A user's own may depend on any setting.
        has_own_features = type(model).features is not Featured.features
        source = self if has_own_features else (model.evidence, model.siblings, model.fourlang)
        self._sharing_key = source, self.index, model.neighbours, self.arcsinh_neighbours

    @classmethod
    def fit(
        cls,
        model: Featured,
        corpus: Corpus,
        seed: int,
        first: Columns | None = None,
        last: Columns | None = None,
    ) -> tuple[Weights, np.ndarray]:
        """The weights (index, names and scaler), and the training answers' `rows`.

        `first` and `last` are further features that the learner computes itself.
        """
        columns = (first or {}) | _checked_features(model, corpus)
        weights: Weights = {}
        if model.neighbours:
            weights, looked_up = neighbours.fit_index(corpus, model.neighbours, seed)
            columns |= cls._compressed(looked_up)
        columns |= last or {}
        weights["columns"] = np.array(list(columns))
        weights |= cls._fit_scaler(columns, corpus.questions)
        return weights, as_rows(columns, list(columns))

    def rows(self, corpus: Corpus, extra: Columns | None = None) -> np.ndarray:
        """[answers, features], not yet scaled. `extra` has what `fit` got as `first` and `last`."""
        names, table = corpus.memoised(self._sharing_key, lambda: self._table(corpus))
        if not extra and names == self.names:
            return table
        return as_rows(dict(zip(names, table.T)) | (extra or {}), self.names)

    def _table(self, corpus: Corpus) -> tuple[list[str], np.ndarray]:
        """The names and [answers, features] of the model's and the neighbours' features."""
        columns = _checked_features(self.model, corpus)
        if self.index:
            columns |= self._compressed(self.index.features(corpus, self.model.neighbours))
        return list(columns), as_rows(columns, list(columns))

    def inputs(self, rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
        """[answers, 2 × features], as the learner takes them."""
        return self._scaled(with_relative_features(rows, questions))

    @property
    def groups(self) -> list[str]:
        return list(groups(self.names))

    def ablated_inputs(self, rows: np.ndarray, questions: np.ndarray) -> Iterator[np.ndarray]:
        """For each of `groups`, the inputs when a question's answers all get their mean in it."""
        means = over_question(np.add, rows, questions) / np.bincount(questions)[questions, None]
        for is_in_group in groups(self.names).values():
            yield self.inputs(np.where(is_in_group, means, rows).astype(rows.dtype), questions)

    @classmethod
    def _compressed(cls, columns: Columns) -> Columns:
        if not cls.arcsinh_neighbours:
            return columns
        return {name: np.arcsinh(column) for name, column in columns.items()}

    @staticmethod
    @abstractmethod
    def _fit_scaler(columns: Columns, questions: np.ndarray) -> Weights: ...

    @abstractmethod
    def _scaled(self, inputs: np.ndarray) -> np.ndarray: ...


class NetworkFeatures(NamedFeatures):
    """Centred, with a standard deviation of about a half."""

    @staticmethod
    def _fit_scaler(columns: Columns, questions: np.ndarray) -> Weights:
        is_sampled = questions % (1 + len(questions) // SCALER_SAMPLE) == 0
        rows = np.array([column[is_sampled] for column in columns.values()], np.float32).T
        renumbered = np.unique(questions[is_sampled], return_inverse=True)[1]
        inputs = with_relative_features(rows, renumbered)
        return {"column_means": inputs.mean(0), "column_scales": 0.5 / (inputs.std(0) + MIN_SPREAD)}

    def _scaled(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs - self.weights["column_means"]) * self.weights["column_scales"]


class UnstandardisedFeatures(NetworkFeatures):
    """For a network with `standardise=false`. Only 4lang's features, which run low, are doubled."""

    def _scaled(self, inputs: np.ndarray) -> np.ndarray:
        scales = [2 if name.startswith("4lang.") else 1 for name in self.names]
        return inputs * np.array(scales * 2, np.float32)


class KernelFeatures(NamedFeatures):
    """Standardised, then shrunk so that a row has about unit length."""

    @staticmethod
    def _fit_scaler(columns: Columns, questions: np.ndarray) -> Weights:
        inputs = with_relative_features(as_rows(columns, list(columns)), questions)
        spreads = inputs.std(0) + MIN_SPREAD
        length = np.linalg.norm(inputs.std(0) / spreads) + 1e-6
        return {"means": inputs.mean(0), "spreads": spreads * length}

    def _scaled(self, inputs: np.ndarray) -> np.ndarray:
        return (inputs - self.weights["means"]) / self.weights["spreads"]


class TreeFeatures(NamedFeatures):
    """Not scaled, but rounded, so that floating-point noise does not pick a branch."""

    arcsinh_neighbours = False

    @staticmethod
    def _fit_scaler(columns: Columns, questions: np.ndarray) -> Weights:
        return {}

    def _scaled(self, inputs: np.ndarray) -> np.ndarray:
        return inputs.round(4, out=inputs)


def with_relative_features(rows: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """[answers, 2 × features]: each answer's features, then those minus the other answers' mean."""
    other_counts = np.bincount(questions)[questions, None] - 1
    other_means = (over_question(np.add, rows, questions) - rows) / other_counts
    relative = np.subtract(rows, other_means, out=other_means)  # in place, as it may take a GB
    return np.hstack([rows, relative], dtype=rows.dtype)


def _checked_features(model: Featured, corpus: Corpus) -> Columns:
    """The model's features, each of which must have one finite number for each answer."""
    count = sum(len(example.asked) for example in corpus.examples)
    columns = {}
    for name, values in model.features(corpus).items():
        try:
            column = np.asarray(values)
            if column.dtype.kind not in "biuf":
                column = column.astype(float)
        except (TypeError, ValueError) as error:
            raise UserError(f"the feature {name} must hold numbers ({error})") from error
        if column.shape != (count,):
            raise UserError(
                f"the feature {name} has the shape {column.shape}; "
                f"give one number for each of the {count:,} answers"
            )
        columns[name] = column
    is_finite = abs(np.array(list(columns.values()))) <= LARGEST  # networks use single precision
    if not is_finite.all():
        feature, answer = np.argwhere(~is_finite)[0]
        name = list(columns)[feature]
        raise UserError(
            f"the feature {name} is {columns[name][answer]} for the answer "
            f"{corpus.answer_texts[answer][:60]!r}; give a finite number there, such as 0"
        )
    return columns
