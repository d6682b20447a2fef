"""ZMU's networks. A mask is 1 for real tokens and 0 for padding, which never alters a score."""

from typing import Any

import keras
import tensorflow as tf
from keras import layers, ops

from models.zmu import Zmu

Tensor = Any
NEVER = -1e4  # a logit that vanishes in a softmax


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
    def __init__(self, model: Zmu) -> None:
        super().__init__()
        self.framework = model.framework
        directions = 2 if model.framework == "bilstm-attention" else 1
        cnn = model.framework == "cnn"
        self.encoder = Convolutions() if cnn else Recurrence(directions, model.hidden)
        self.dropout = layers.Dropout(model.dropout)
        self.joint = layers.Dense(2 * model.hidden, activation="relu")
        self.score = layers.Dense(1, use_bias=False)

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        """[answers], logits."""
        words = self.encoder.prepare(self.dropout(batch["vectors"], training=training))
        passage, question, answer = (
            self.encoder(tf.gather(words, batch[name]), batch[f"{name}_lengths"])
            for name in ("passage", "question", "answer")
        )
        question_owners, answer_owners = batch["question_owners"], batch["answer_owners"]
        if self.framework.endswith("attention"):
            question_states, question_lengths = question
            asked = [tf.gather(part, answer_owners) for part in question]
            passages = self.attend(*(tf.gather(part, question_owners) for part in passage), *question)
            questions = peak(question_states, mask_of(question_states, question_lengths))
            answers = self.attend(*answer, *asked)
        else:
            passages = tf.gather(self.summarise(*passage), question_owners)
            questions, answers = self.summarise(*question), self.summarise(*answer)
        passages, questions = tf.gather(passages, answer_owners), tf.gather(questions, answer_owners)
        joint = [passages, questions, answers, passages * answers, questions * answers[:, : questions.shape[1]]]
        joint = self.joint(self.dropout(tf.concat(joint, axis=1), training=training))
        return self.score(joint)[:, 0]

    def summarise(self, states: Tensor, lengths: Tensor) -> Tensor:
        """[texts, size]: each filter's peak, or the LSTM's last output."""
        if self.framework == "cnn":
            return peak(states, mask_of(states, lengths))
        return tf.gather(states, lengths - 1, batch_dims=1)

    def attend(self, states: Tensor, lengths: Tensor, question: Tensor, question_lengths: Tensor) -> Tensor:
        """[texts, 2 × size]: the states' peak, and their mean weighted by the attention matrix."""
        mask = mask_of(states, lengths)
        matrix = tf.matmul(question, states, transpose_b=True)  # [texts, question tokens, tokens]
        relevance = peak(matrix, mask_of(question, question_lengths))[..., None]
        weights = tf.nn.softmax(relevance + NEVER * (1 - mask), axis=1)
        return tf.concat([peak(states, mask), ops.sum(weights * states, axis=1)], axis=1)
