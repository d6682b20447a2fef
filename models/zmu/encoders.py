"""The encoders of both kinds of ZMU network.

Each has two steps: `prepare` for a batch's distinct words, then a call on padded rows of those.
A mask is 1 for real tokens and 0 for padding, which never alters a real token's state.
"""

from typing import Any

import tensorflow as tf
from keras import layers, ops

from models.zmu import ZmuFamily

Tensor = Any
TEXTS = ("passage", "question", "answer")


def encoder(model: ZmuFamily, prefix: str = "") -> "Convolutions | Recurrence":
    """The prefix tells its weights from another encoder's."""
    if model.framework == "cnn":
        return Convolutions(prefix)
    return Recurrence(2 if model.framework == "bilstm-attention" else 1, model.hidden, prefix)


def mask_of(rows: Tensor, lengths: Tensor) -> Tensor:
    """[texts, tokens, 1]"""
    return tf.sequence_mask(lengths, tf.shape(rows)[1], tf.float32)[..., None]


def last(states: Tensor, lengths: Tensor) -> Tensor:
    """[texts, size], the state at each text's last token."""
    return tf.gather(states, lengths - 1, batch_dims=1)


class Convolutions(layers.Layer):
    """64 and 32 filters of width 3, each followed by pooling by 2."""

    def __init__(self, prefix: str) -> None:
        super().__init__(name=f"{prefix}encoder")
        self.filters = [
            layers.Conv1D(count, 3, padding="same", activation="relu", name=prefix + name)
            for name, count in (("first", 64), ("second", 32))
        ]
        self.pool = layers.MaxPooling1D(2, padding="same")

    def prepare(self, vectors: Tensor) -> Tensor:
        return vectors

    def call(self, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        states = rows * mask_of(rows, lengths)
        for convolve in self.filters:
            # Zeros never beat a ReLU's output, so the pool ignores padding.
            states = self.pool(convolve(states) * mask_of(states, lengths))
            lengths = (lengths + 1) // 2
        return states, lengths


class Recurrence(layers.Layer):
    """Keras's LSTM or biLSTM, but its input kernel is applied once to each distinct word."""

    def __init__(self, directions: int, hidden: int, prefix: str) -> None:
        super().__init__(name=f"{prefix}encoder")
        self.inputs = layers.Dense(directions * 4 * hidden, name=f"{prefix}inputs")
        shape = directions, hidden, 4 * hidden
        self.kernel = self.add_weight(shape, "orthogonal", name="recurrent")

    def prepare(self, vectors: Tensor) -> Tensor:
        return self.inputs(vectors)

    def call(self, rows: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        def turn(parts: list[Tensor]) -> list[Tensor]:
            # Reversed within its length, a row still has its padding last, where it is harmless.
            return [parts[0], *(tf.reverse_sequence(part, lengths, 1, 0) for part in parts[1:])]

        kernel = ops.convert_to_tensor(self.kernel)
        directions, hidden, _ = kernel.shape

        def step(state: tuple[Tensor, Tensor], inputs: Tensor) -> tuple[Tensor, Tensor]:
            output, cell = state  # [directions, texts, hidden] each
            i, f, o, g = tf.split(inputs + output @ kernel, 4, axis=2)
            cell = tf.sigmoid(f + 1) * cell + tf.sigmoid(i) * tf.tanh(g)
            return tf.sigmoid(o) * tf.tanh(cell), cell

        steps = tf.transpose(tf.stack(turn(tf.split(rows, directions, axis=2))), [2, 0, 1, 3])
        start = tf.zeros([directions, tf.shape(rows)[0], hidden])
        outputs, _ = tf.scan(step, steps, (start, start), parallel_iterations=1)
        return tf.concat(turn(tf.unstack(tf.transpose(outputs, [1, 2, 0, 3]))), axis=2), lengths
