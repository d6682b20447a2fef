"""Batches, padding and the training schedule: what the PyTorch and Keras networks share."""

import math
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any, Generic, TypeVar

import numpy as np

from features.corpus import Corpus, Example
from features.runtime.errors import UserError
from models import calibration
from models.contract import Network, Scorer, Training, Weights

NEVER = -1e4  # padding's logit; minus infinity would give NaN in a softmax over an empty row
CALIBRATE_AFTER = 0.7  # of the epochs; by then a network has overfitted nearly all that it will
CELLS_PER_BATCH = 200_000  # answers × passage tokens; bounds memory when passages are huge

Inputs = TypeVar("Inputs")


class LazyScorer(Generic[Inputs]):
    """Builds a network at the first call, since its sizes come from the inputs, and keeps it.

    `prepare` gives a corpus's inputs. `build` gives an object with a method `scores(inputs)`.
    """

    def __init__(
        self, prepare: Callable[[Corpus], Inputs], build: Callable[[Inputs], Any], scale: float
    ) -> None:
        self.prepare, self._build, self.scale = prepare, build, scale
        self._runner: Any = None

    def runner(self, inputs: Inputs) -> Any:
        if self._runner is None:
            self._runner = self._build(inputs)
        return self._runner

    def scores(self, corpus: Corpus) -> np.ndarray:
        inputs = self.prepare(corpus)
        return self.scale * self.runner(inputs).scores(inputs)


def batches(
    examples: Sequence[Example],
    passages: int,
    questions: int = 0,
    random: np.random.Generator | None = None,
) -> list[list[int]]:
    """Positions of passages of similar length; with `random`, mixed anew at each call.

    A batch is full once it has that many passages and that many questions.
    """
    lengths = np.array([example.passage_length for example in examples], float)
    if random:
        lengths *= random.uniform(0.93, 1.07, len(lengths))
    groups: list[list[int]] = []
    asked = answers = 0
    for position in np.argsort(lengths, kind="stable").tolist():
        example = examples[position]
        answers += len(example.asked)
        too_big = answers * example.passage_length > CELLS_PER_BATCH
        if not groups or too_big or (len(groups[-1]) >= passages and asked >= questions):
            groups.append([])
            asked, answers = 0, len(example.asked)
        groups[-1].append(position)
        asked += example.question_count
    if random:
        random.shuffle(groups)
    return groups


def run_epochs(
    model: Network,
    corpus: Corpus,
    training: Training,
    step: Callable[[list[Example], float], float],
    scores: Scorer,
) -> Weights:
    """Call `step(batch, learning rate)` through all epochs. `scores` uses the network as it stands.

    It returns each epoch's mean loss and, if the model calibrates, the scale of its scores. The
    stories that give the scale are trained on too, in the last epochs, so that none is wasted.
    """
    random = np.random.default_rng(training.seed)
    count = model.epochs_for(sum(example.question_count for example in corpus.examples))
    is_held_out = np.zeros(len(corpus.examples), bool)
    if model.calibrate:
        is_held_out = calibration.hold_out(corpus, training.seed)
    calibration_epoch = round(CALIBRATE_AFTER * count)

    epochs = []
    for number in range(1, count + 1):
        examples = list(compress(corpus.examples, ~is_held_out | (number > calibration_epoch)))
        positions = batches(examples, model.batch_passages, model.batch_questions, random)
        epochs.append([[examples[position] for position in batch] for batch in positions])

    total, done, losses, scale = sum(map(len, epochs)), 0, [], 1.0
    for number, epoch in enumerate(epochs, 1):
        losses.append(0.0)
        for batch in epoch:
            loss = step(batch, model.rate_at((done + 0.5) / total))
            if not math.isfinite(loss):
                raise UserError(f"its loss became {loss} in epoch {number}; lower learning_rate")
            losses[-1] += loss / len(epoch)
            done += 1
            training.advance(1 / total)
        if number == calibration_epoch and is_held_out.any():
            held_out = corpus.subset(np.flatnonzero(is_held_out))
            scale = calibration.fit_scale(scores(held_out), held_out)
        if training.after_epoch:
            training.after_epoch(lambda other, scale=scale: scale * scores(other))  # type: ignore[misc]
    return {"losses": np.array(losses), **({"scale": np.array(scale)} if model.calibrate else {})}


def score_all(
    examples: Sequence[Example], size: int, score: Callable[[list[Example]], np.ndarray]
) -> np.ndarray:
    """[answers, ...], in the examples' order, from `score(batch)`."""
    by_position: dict[int, np.ndarray] = {}
    for positions in batches(examples, size):
        batch = [examples[position] for position in positions]
        ends = np.cumsum([len(example.asked) for example in batch])
        by_position.update(zip(positions, np.split(score(batch), ends[:-1])))
    return np.concatenate([by_position[position] for position in range(len(examples))])


def padded(rows: Sequence[np.ndarray]) -> np.ndarray:
    """[rows, longest, ...], filled up with zeros."""
    table = np.zeros((len(rows), max(map(len, rows)), *rows[0].shape[1:]), rows[0].dtype)
    for target, row in zip(table, rows):
        target[: len(row)] = row
    return table
