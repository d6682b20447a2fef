"""Fitting and scoring the ZMU networks."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from features.corpus import Corpus, Example
from models.batching import LazyScorer, run_epochs, score_all
from models.contract import Scorer, Training, Weights
from models.zmu import Zmu, Zmu2018, ZmuFamily
from models.zmu.encoders import Tensor
from models.zmu.preprocessing import Preprocessor, fit_preprocessing
from models.zmu.published import PublishedNetwork
from models.zmu.redesign import RedesignedNetwork

Batch = dict[str, Tensor]
SCORED_AT_ONCE = 16  # passages


class Runner:
    """A network, sized for the inputs. If `trained`, it loads the `weights`."""

    def __init__(
        self, model: ZmuFamily, inputs: Preprocessor, weights: Weights, trained: bool
    ) -> None:
        tf.config.experimental.enable_op_determinism()
        batch = inputs.collate(inputs.examples[:1])
        dimensions = batch["vectors"].shape[1]
        self.network: keras.Model
        if isinstance(model, Zmu2018):
            self.network = PublishedNetwork(model, weights, dimensions)
        elif isinstance(model, Zmu):
            self.network = RedesignedNetwork(model)
        self.network(batch)
        # A layer's name and the variable's own, as in "joint/kernel".
        self.variables = {
            "/".join(v.path.split("/")[-2:]): v for v in self.network.trainable_weights
        }
        if trained:
            for name, variable in self.variables.items():
                variable.assign(weights[name])
        # Open shapes, so that one trace serves batches of every length.
        self.signature = {
            name: tf.TensorSpec([None] * array.ndim, array.dtype) for name, array in batch.items()
        }
        self.signature["vectors"] = tf.TensorSpec([None, dimensions])
        self.score = self.compiled(lambda batch: self.network(batch))

    def compiled(self, function: Callable[..., Tensor], *more: Any) -> Callable[..., Tensor]:
        return tf.function(function, [self.signature, *more], autograph=False)

    def scores(self, inputs: Preprocessor) -> np.ndarray:
        def score(examples: list[Example]) -> np.ndarray:
            return self.score(inputs.collate(examples)).numpy()

        return score_all(inputs.examples, SCORED_AT_ONCE, score)


def fit(model: ZmuFamily, corpus: Corpus, training: Training) -> Weights:
    keras.utils.set_random_seed(training.seed)
    weights = training.start or fit_preprocessing(model, corpus)
    inputs = Preprocessor(model, corpus, weights)
    runner = Runner(model, inputs, weights, trained=bool(training.start))
    variables = list(runner.variables.values())
    optimiser = keras.optimizers.Adam()
    optimiser.build(variables)

    def update(batch: Batch, correct: Tensor, rate: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            loss = runner.network.loss_on(batch, correct)
        optimiser.learning_rate = rate
        optimiser.apply(list(map(tf.convert_to_tensor, tape.gradient(loss, variables))), variables)
        return loss

    update = runner.compiled(update, tf.TensorSpec([None], tf.bool), tf.TensorSpec([]))
    random = np.random.default_rng([training.seed, 1])

    def step(examples: list[Example], rate: float) -> float:
        correct = np.concatenate([example.correct for example in examples])
        return float(update(inputs.collate(examples, random), correct, np.float32(rate)))

    def scores(other: Corpus) -> np.ndarray:
        return runner.scores(Preprocessor(model, other, weights))

    history = run_epochs(model, corpus, training, step, scores)
    learned = {name: variable.numpy() for name, variable in runner.variables.items()}
    return {**weights, **learned, **history}


def scorer(model: ZmuFamily, weights: Weights) -> Scorer:
    return LazyScorer(
        lambda corpus: Preprocessor(model, corpus, weights),
        lambda inputs: Runner(model, inputs, weights, trained=True),
        model.scale(weights),
    ).scores
