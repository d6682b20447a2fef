"""Fitting and scoring the ZMU networks."""

import os

os.environ["KERAS_BACKEND"] = "tensorflow"  # whatever the user's keras.json prefers

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from features.corpus import Corpus, Example
from models.batching import run_epochs, score_all
from models.contract import Scorer, Training, Weights
from models.zmu import Zmu, Zmu2018, ZmuFamily
from models.zmu.encoders import Tensor
from models.zmu.preprocessing import Preprocessor, survey
from models.zmu.published import PublishedNetwork
from models.zmu.redesign import RedesignedNetwork

Batch = dict[str, Tensor]


class Reader:
    """A network, built to fit the corpus's vectors. `known` has its weights, if `trained`."""

    def __init__(self, model: ZmuFamily, corpus: Corpus, known: Weights, trained: bool) -> None:
        tf.config.experimental.enable_op_determinism()
        self.model, self.known = model, known
        batch = Preprocessor(model, corpus, known).collate(corpus.examples[:1])
        dimensions = batch["vectors"].shape[1]
        self.network: keras.Model
        if isinstance(model, Zmu2018):
            self.network = PublishedNetwork(model, known, dimensions)
        elif isinstance(model, Zmu):
            self.network = RedesignedNetwork(model)
        self.network(batch)
        # A layer's name and the variable's own, as in "joint/kernel".
        self.variables = {
            "/".join(v.path.split("/")[-2:]): v for v in self.network.trainable_weights
        }
        if trained:
            for name, variable in self.variables.items():
                variable.assign(known[name])
        # Open shapes, so that one trace serves batches of every length.
        self.signature = {
            name: tf.TensorSpec([None] * array.ndim, array.dtype) for name, array in batch.items()
        }
        self.signature["vectors"] = tf.TensorSpec([None, dimensions])
        self.score = self.compiled(lambda batch: self.network(batch))

    def compiled(self, function: Callable[..., Tensor], *more: Any) -> Callable[..., Tensor]:
        return tf.function(function, [self.signature, *more], autograph=False)

    def scores(self, corpus: Corpus) -> np.ndarray:
        collate = Preprocessor(self.model, corpus, self.known).collate
        return score_all(corpus.examples, 16, lambda batch: self.score(collate(batch)).numpy())


def fit(model: ZmuFamily, corpus: Corpus, training: Training) -> Weights:
    keras.utils.set_random_seed(training.seed)
    known = training.start or survey(model, corpus)
    reader = Reader(model, corpus, known, trained=bool(training.start))
    variables = list(reader.variables.values())
    optimiser = keras.optimizers.Adam()
    optimiser.build(variables)

    def update(batch: Batch, correct: Tensor, rate: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            loss = reader.network.loss_on(batch, correct)
        optimiser.learning_rate = rate
        optimiser.apply(list(map(tf.convert_to_tensor, tape.gradient(loss, variables))), variables)
        return loss

    update = reader.compiled(update, tf.TensorSpec([None], tf.bool), tf.TensorSpec([]))
    collate = Preprocessor(model, corpus, known).collate
    random = np.random.default_rng([training.seed, 1])

    def step(examples: list[Example], rate: float) -> float:
        correct = np.concatenate([example.correct for example in examples])
        return float(update(collate(examples, random), correct, np.float32(rate)))

    losses = run_epochs(model, corpus.examples, training, step, reader.scores)
    learned = {name: variable.numpy() for name, variable in reader.variables.items()}
    return {**known, **learned, "losses": losses}


def scorer(model: ZmuFamily, weights: Weights) -> Scorer:
    reader = None

    def scores(corpus: Corpus) -> np.ndarray:
        nonlocal reader
        reader = reader or Reader(model, corpus, weights, trained=True)
        return reader.scores(corpus)

    return scores
