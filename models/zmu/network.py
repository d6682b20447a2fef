"""ZMU's networks. A mask is 1 for real tokens and 0 for padding, which never alters a score."""

from typing import Any, NamedTuple

import keras
import tensorflow as tf
from keras import layers, ops

from models.batching import NEVER
from models.zmu import Zmu

Tensor = Any
SHARPNESS = 8  # of the attention over cosines
BINS = (1.0, 0.85, 0.7, 0.5, 0.3)


class Encoded(NamedTuple):
    states: Tensor  # [texts, tokens, size]
    lengths: Tensor

    def take(self, rows: Tensor) -> "Encoded":
        return Encoded(tf.gather(self.states, rows), tf.gather(self.lengths, rows))

    def unit(self) -> "Encoded":
        return Encoded(tf.nn.l2_normalize(self.states, axis=2), self.lengths)


def mask_of(rows: Tensor, lengths: Tensor) -> Tensor:
    """[texts, tokens, 1]"""
    return tf.sequence_mask(lengths, tf.shape(rows)[1], tf.float32)[..., None]


def peak(states: Tensor, mask: Tensor) -> Tensor:
    return ops.max(states + NEVER * (1 - mask), axis=1)


class Convolutions(layers.Layer):
    """64 and 32 filters of width 3, each followed by pooling by 2."""

    def __init__(self) -> None:
        super().__init__(name="encoder")
        self.filters = [
            layers.Conv1D(count, 3, padding="same", activation="relu", name=name)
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
    """An LSTM or biLSTM whose input kernel meets each distinct word once, not each token."""

    def __init__(self, directions: int, hidden: int) -> None:
        super().__init__(name="encoder")
        self.inputs = layers.Dense(directions * 4 * hidden, name="inputs")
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
            output, memory = state  # [directions, texts, hidden] each
            enter, forget, leave, news = tf.split(inputs + output @ kernel, 4, axis=2)
            memory = tf.sigmoid(forget + 1) * memory + tf.sigmoid(enter) * tf.tanh(news)
            return tf.sigmoid(leave) * tf.tanh(memory), memory

        steps = tf.transpose(tf.stack(turn(tf.split(rows, directions, axis=2))), [2, 0, 1, 3])
        start = tf.zeros([directions, tf.shape(rows)[0], hidden])
        outputs, _ = tf.scan(step, steps, (start, start), parallel_iterations=1)
        return tf.concat(turn(tf.unstack(tf.transpose(outputs, [1, 2, 0, 3]))), axis=2), lengths


class ZmuNetwork(keras.Model):
    """One encoder serves all three texts, so that their dot products mean something."""

    def __init__(self, model: Zmu) -> None:
        super().__init__()
        self.framework, self.answer_matrix = model.framework, model.answer_matrix
        directions = 2 if model.framework == "bilstm-attention" else 1
        cnn = model.framework == "cnn"
        self.encoder = Convolutions() if cnn else Recurrence(directions, model.hidden)
        self.dropout = layers.Dropout(model.dropout)
        self.joint = layers.Dense(2 * model.hidden, activation="relu", name="joint")
        self.score = layers.Dense(1, use_bias=False, name="score")

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        """[answers], logits."""
        words = self.encoder.prepare(self.dropout(batch["vectors"], training=training))
        passage, question, answer = (
            Encoded(*self.encoder(tf.gather(words, batch[name]), batch[f"{name}_lengths"]))
            for name in ("passage", "question", "answer")
        )
        passage_of, question_of = batch["question_owners"], batch["answer_owners"]
        passages = tf.gather(self.summarise(passage), passage_of)  # [questions, size]
        questions, answers, matches = self.summarise(question), self.summarise(answer), []

        if self.framework.endswith("attention"):
            # Unit length bounds the dot products, which lets a histogram describe them.
            passage, question, answer = (text.unit() for text in (passage, question, answer))
            read, asked = passage.take(passage_of), question.take(question_of)
            in_passage, in_answer = matrix(question, read), matrix(asked, answer)
            passages += attend(in_passage, question, read)
            answers += attend(in_answer, asked, answer)
            matches = [
                tf.gather(histogram(in_passage, question), question_of),
                histogram(in_answer, asked),
            ]
            if self.answer_matrix:
                matches.append(histogram(matrix(answer, read.take(question_of)), answer))

        passages, questions = (tf.gather(rows, question_of) for rows in (passages, questions))
        texts = [passages, questions, answers, passages * answers, questions * answers]
        joint = [self.dropout(tf.concat(texts, axis=1), training=training), *matches]
        return self.score(self.joint(tf.concat(joint, axis=1)))[:, 0]

    def summarise(self, text: Encoded) -> Tensor:
        """[texts, size]: the plain LSTM's last output; otherwise each unit's peak."""
        if self.framework == "lstm":
            return tf.gather(text.states, text.lengths - 1, batch_dims=1)
        return peak(text.states, mask_of(*text))


def matrix(rows: Encoded, columns: Encoded) -> Tensor:
    """[texts, row tokens, column tokens], the dot products; padding columns never match."""
    products = tf.matmul(rows.states, columns.states, transpose_b=True)
    return products + NEVER * (1 - tf.transpose(mask_of(*columns), [0, 2, 1]))


def attend(products: Tensor, rows: Encoded, columns: Encoded) -> Tensor:
    """[texts, size]: the columns' states, weighted by their best product with any row."""
    weights = tf.nn.softmax(SHARPNESS * peak(products, mask_of(*rows)))
    return SHARPNESS / 2 * tf.matmul(weights[:, None], columns.states)[:, 0]


def histogram(products: Tensor, rows: Encoded) -> Tensor:
    """[texts, 2 × bins]: how many of the rows, and what share, have their best match in each bin.

    The paper flattens the matrix, which would tie a score to the padded length.
    """
    best, mask = ops.max(products, axis=2, keepdims=True), mask_of(*rows)
    counts = ops.sum(mask * tf.exp(-tf.square((best - BINS) / 0.15)), axis=1)
    return 3 * tf.concat([tf.math.log1p(counts), counts / ops.sum(mask, axis=1)], axis=1)
