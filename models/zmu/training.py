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
from models.contract import Training, Weights
from models.zmu import Zmu
from models.zmu.network import Tensor, ZmuNetwork
from models.zmu.preprocessing import Preprocessor, frequent_words


class Reader:
    """A built network, ready for the words of one corpus."""

    def __init__(self, model: Zmu, corpus: Corpus, weights: Weights | None) -> None:
        tf.config.experimental.enable_op_determinism()
        self.frequent = weights["frequent"].tolist() if weights else frequent_words(model, corpus)
        self.preprocessor = Preprocessor(model, corpus, self.frequent)
        self.network = ZmuNetwork(model)
        batch = self.preprocessor.collate(corpus.examples[:1])
        self.network(batch)
        if weights:
            count = len(self.network.trainable_weights)
            for number, variable in enumerate(self.network.trainable_weights):
                variable.assign(weights[f"weight_{number}_of_{count}"])
        # Open shapes, so that one trace serves batches of every length.
        self.signature = {
            name: tf.TensorSpec([None] * array.ndim, array.dtype) for name, array in batch.items()
        }
        self.signature["vectors"] = tf.TensorSpec([None, batch["vectors"].shape[1]])

    def compiled(self, function: Callable[..., Tensor], *more: Any) -> Callable[..., Tensor]:
        return tf.function(function, [self.signature, *more], autograph=False)

    def weights(self) -> Weights:
        variables = self.network.trainable_weights
        learned = {f"weight_{i}_of_{len(variables)}": v.numpy() for i, v in enumerate(variables)}
        return {**learned, "frequent": np.array(self.frequent, str)}


def fit(model: Zmu, corpus: Corpus, training: Training) -> Weights:
    keras.utils.set_random_seed(training.seed)
    reader = Reader(model, corpus, training.start)
    variables = reader.network.trainable_weights
    optimiser = keras.optimizers.Adam()
    optimiser.build(variables)

    def update(batch: dict[str, Tensor], correct: Tensor, rate: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            logits, questions = reader.network(batch, training=True), batch["answer_owners"]
            # Cross-entropy under a softmax over each question's answers.
            margins = logits - tf.gather(tf.boolean_mask(logits, correct), questions)
            loss = tf.reduce_mean(tf.math.log(tf.math.segment_sum(tf.exp(margins), questions)))
        optimiser.learning_rate = rate
        gradients = map(tf.convert_to_tensor, tape.gradient(loss, variables))
        optimiser.apply(list(gradients), variables)
        return loss

    update = reader.compiled(update, tf.TensorSpec([None], tf.bool), tf.TensorSpec([]))
    random = np.random.default_rng([training.seed, 1])

    def step(examples: list[Example], rate: float) -> float:
        correct = np.concatenate([example.correct for example in examples])
        return float(
            update(reader.preprocessor.collate(examples, random), correct, np.float32(rate))
        )

    losses = run_epochs(model, corpus.examples, training, step)
    return {**reader.weights(), "losses": losses}


def scores(model: Zmu, weights: Weights, corpus: Corpus) -> np.ndarray:
    reader = Reader(model, corpus, weights)
    score = reader.compiled(lambda batch: reader.network(batch))
    return score_all(
        corpus.examples, 16, lambda batch: score(reader.preprocessor.collate(batch)).numpy()
    )
