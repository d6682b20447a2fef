"""Our redesign of ZMU's networks, in which the passage bears on the choice of answer."""

from typing import NamedTuple

import keras
import tensorflow as tf
from keras import layers, ops

from models.batching import NEVER
from models.zmu import Zmu
from models.zmu.encoders import TEXTS, Tensor, encoder, last, mask_of

SHARPNESS = 8  # of the attention over cosines
BINS = (1.0, 0.85, 0.7, 0.5, 0.3)


class Encoded(NamedTuple):
    states: Tensor  # [texts, tokens, size]
    lengths: Tensor

    def take(self, rows: Tensor) -> "Encoded":
        return Encoded(tf.gather(self.states, rows), tf.gather(self.lengths, rows))

    def unit(self) -> "Encoded":
        return Encoded(tf.nn.l2_normalize(self.states, axis=2), self.lengths)


def peak(states: Tensor, mask: Tensor) -> Tensor:
    return ops.max(states + NEVER * (1 - mask), axis=1)


class RedesignedNetwork(keras.Model):
    """One encoder serves all three texts, so that their dot products mean something."""

    def __init__(self, model: Zmu) -> None:
        super().__init__()
        self.framework, self.answer_matrix = model.framework, model.answer_matrix
        self.encoder = encoder(model)
        self.dropout = layers.Dropout(model.dropout)
        self.joint = layers.Dense(2 * model.hidden, activation="relu", name="joint")
        self.score = layers.Dense(1, use_bias=False, name="score")

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        """[answers], logits."""
        words = self.encoder.prepare(self.dropout(batch["vectors"], training=training))
        passage, question, answer = (
            Encoded(*self.encoder(tf.gather(words, batch[name]), batch[f"{name}_lengths"]))
            for name in TEXTS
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

    def loss_on(self, batch: dict[str, Tensor], correct: Tensor) -> Tensor:
        """The cross-entropy under a softmax over each question's answers."""
        logits, questions = self(batch, training=True), batch["answer_owners"]
        margins = logits - tf.gather(tf.boolean_mask(logits, correct), questions)
        return tf.reduce_mean(tf.math.log(tf.math.segment_sum(tf.exp(margins), questions)))

    def summarise(self, text: Encoded) -> Tensor:
        """[texts, size]: the plain LSTM's last output; otherwise each unit's peak."""
        if self.framework == "lstm":
            return last(*text)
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
    """[texts, 2 × bins]: how many rows, and what share, have their best match in each bin."""
    best, mask = ops.max(products, axis=2, keepdims=True), mask_of(*rows)
    counts = ops.sum(mask * tf.exp(-tf.square((best - BINS) / 0.15)), axis=1)
    return 3 * tf.concat([tf.math.log1p(counts), counts / ops.sum(mask, axis=1)], axis=1)
