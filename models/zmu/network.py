"""ZMU's networks. A mask is 1 for real tokens and 0 for padding, which never alters a score."""

from typing import Any, NamedTuple

import keras
import tensorflow as tf
from keras import layers, ops

from models.zmu import Zmu

Tensor = Any
NEVER = -1e4  # a logit that vanishes in a softmax


class Encoded(NamedTuple):
    states: Tensor  # [texts, tokens, size]
    lengths: Tensor

    def take(self, rows: Tensor) -> "Encoded":
        return Encoded(tf.gather(self.states, rows), tf.gather(self.lengths, rows))


def mask_of(rows: Tensor, lengths: Tensor) -> Tensor:
    """[texts, tokens, 1]"""
    return tf.sequence_mask(lengths, tf.shape(rows)[1], tf.float32)[..., None]


def peak(states: Tensor, mask: Tensor) -> Tensor:
    return ops.max(states + NEVER * (1 - mask), axis=1)


class Convolutions(layers.Layer):
    """64 and 32 filters of width 3, each followed by pooling by 2."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = [layers.Conv1D(n, 3, padding="same", activation="relu") for n in (64, 32)]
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
        super().__init__()
        self.inputs = layers.Dense(directions * 4 * hidden)
        self.kernel = self.add_weight((directions, hidden, 4 * hidden), "orthogonal")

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
        self.framework = model.framework
        self.x = model.x
        directions = 2 if model.framework == "bilstm-attention" else 1
        cnn = model.framework == "cnn"
        self.encoder = Convolutions() if cnn else Recurrence(directions, model.hidden)
        self.dropout = layers.Dropout(model.dropout)
        self.joint = layers.Dense(2 * model.hidden, activation="relu")
        self.score = layers.Dense(1, use_bias=False)
        self.bilinear = layers.Dense(
            32 if cnn else directions * model.hidden, kernel_initializer="zeros"
        )

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        """[answers], logits."""
        words = self.encoder.prepare(self.dropout(batch["vectors"], training=training))
        passage, question, answer = (
            Encoded(*self.encoder(tf.gather(words, batch[name]), batch[f"{name}_lengths"]))
            for name in ("passage", "question", "answer")
        )
        passage_of, question_of = batch["question_owners"], batch["answer_owners"]
        passages = tf.gather(self.summarise(passage), passage_of)  # [questions, size]
        questions, answers = self.summarise(question), self.summarise(answer)
        if self.framework.endswith("attention"):
            read = passage.take(passage_of)
            passages += attend(read, question)
            questions += attend(question, read)
            answers += attend(answer, question.take(question_of))
            if "ap" in self.x:
                answers += attend(answer, read.take(question_of))
        passages, questions, answers = (
            self.dropout(x, training=training) for x in (passages, questions, answers)
        )
        passages, questions = (tf.gather(rows, question_of) for rows in (passages, questions))
        products = [passages * answers, questions * answers]
        joint = tf.concat([passages, questions, answers, *products], axis=1)
        score = self.score(self.joint(joint))[:, 0]
        return score + tf.reduce_sum(
            self.bilinear(tf.concat([passages, questions], 1)) * answers, 1
        )

    def summarise(self, text: Encoded) -> Tensor:
        """[texts, size]: the plain LSTM's last output; otherwise each unit's peak."""
        if self.framework == "lstm":
            return tf.gather(text.states, text.lengths - 1, batch_dims=1)
        return peak(text.states, mask_of(*text))


def attend(text: Encoded, question: Encoded) -> Tensor:
    """[texts, size]: the text's states, weighted by their best dot product with the question's."""
    matrix = tf.matmul(question.states, text.states, transpose_b=True)
    relevance = peak(matrix, mask_of(*question)) + NEVER * (1 - mask_of(*text)[..., 0])
    return tf.matmul(tf.nn.softmax(relevance)[:, None], text.states)[:, 0]
