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
from models.zmu import Zmu
from models.zmu.network import Tensor, ZmuNetwork
from models.zmu.preprocessing import Preprocessor, frequent_words

Batch = dict[str, Tensor]


class Reader:
    """A network, built to fit the given batch."""

    def __init__(self, model: Zmu, batch: Batch, weights: Weights | None) -> None:
        tf.config.experimental.enable_op_determinism()
        self.network = ZmuNetwork(model)
        self.network(batch)
        # A layer's name and the variable's own, as in "joint/kernel".
        self.variables = {
            "/".join(v.path.split("/")[-2:]): v for v in self.network.trainable_weights
        }
        if weights:
            for name, variable in self.variables.items():
                variable.assign(weights[name])
        # Open shapes, so that one trace serves batches of every length.
        self.signature = {
            name: tf.TensorSpec([None] * array.ndim, array.dtype) for name, array in batch.items()
        }
        self.signature["vectors"] = tf.TensorSpec([None, batch["vectors"].shape[1]])
        self.score = self.compiled(lambda batch: self.network(batch))

    def compiled(self, function: Callable[..., Tensor], *more: Any) -> Callable[..., Tensor]:
        return tf.function(function, [self.signature, *more], autograph=False)

    def gradients(self, batch: Batch, correct: Tensor) -> tuple[Tensor, list[Tensor]]:
        """The cross-entropy under a softmax over each question's answers, and its gradients."""
        with tf.GradientTape() as tape:
            logits, questions = self.network(batch, training=True), batch["answer_owners"]
            margins = logits - tf.gather(tf.boolean_mask(logits, correct), questions)
            loss = tf.reduce_mean(tf.math.log(tf.math.segment_sum(tf.exp(margins), questions)))
        gradients = tape.gradient(loss, list(self.variables.values()))
        return loss, list(map(tf.convert_to_tensor, gradients))


def fit(model: Zmu, corpus: Corpus, training: Training) -> Weights:
    keras.utils.set_random_seed(training.seed)
    start = training.start
    frequent = start["frequent"].tolist() if start else frequent_words(model, corpus)
    preprocessor = Preprocessor(model, corpus, frequent)
    reader = Reader(model, preprocessor.collate(corpus.examples[:1]), start)
    variables = list(reader.variables.values())
    optimiser = keras.optimizers.Adam()
    optimiser.build(variables)

    def update(batch: Batch, correct: Tensor, rate: Tensor) -> Tensor:
        loss, gradients = reader.gradients(batch, correct)
        optimiser.learning_rate = rate
        optimiser.apply(gradients, variables)
        return loss

    update = reader.compiled(update, tf.TensorSpec([None], tf.bool), tf.TensorSpec([]))
    random = np.random.default_rng([training.seed, 1])

    def step(examples: list[Example], rate: float) -> float:
        correct = np.concatenate([example.correct for example in examples])
        return float(update(preprocessor.collate(examples, random), correct, np.float32(rate)))

    losses = run_epochs(model, corpus.examples, training, step)
    learned = {name: variable.numpy() for name, variable in reader.variables.items()}
    return {**learned, "frequent": np.array(frequent, str), "losses": losses}


def scorer(model: Zmu, weights: Weights) -> Scorer:
    reader = None

    def scores(corpus: Corpus) -> np.ndarray:
        nonlocal reader
        collate = Preprocessor(model, corpus, weights["frequent"].tolist()).collate
        reader = reader or Reader(model, collate(corpus.examples[:1]), weights)
        score = reader.score
        return score_all(corpus.examples, 16, lambda batch: score(collate(batch)).numpy())

    return scores
