"""ZMU's four frameworks as published: Li and Zhou 2018, sections 2.1 to 2.4.

One dense layer weighs the joined features, and none of those depends on both passage and answer.
So the passage adds the same to each of a question's answers, and cannot change their order.
"""

import keras
import tensorflow as tf
from keras import layers

from models.contract import Weights
from models.zmu import Zmu2018
from models.zmu.encoders import TEXTS, Tensor, encoder, last, mask_of


class Branch(layers.Layer):
    """One text's own embedding and encoder."""

    def __init__(self, model: Zmu2018, text: str, tuned: int, dimensions: int) -> None:
        super().__init__(name=text)
        self.tunes = tuned > 0
        if self.tunes:
            self.offsets = layers.Embedding(1 + tuned, dimensions, "zeros", name=f"{text}_offsets")
        self.encoder = encoder(model, f"{text}_")
        self.dropout = layers.Dropout(model.dropout)

    def call(self, batch: dict[str, Tensor], training: bool = False) -> tuple[Tensor, Tensor]:
        """The states [texts, tokens, size], zero over padding, and the texts' lengths."""
        words, rows = tf.unique(tf.reshape(batch[self.name], [-1]))
        vectors = tf.gather(batch["vectors"], words)
        if self.tunes:
            tuned = tf.gather(batch["offsets"], words)  # 0 for a word that must stay as it is
            vectors += self.offsets(tuned) * tf.cast(tuned > 0, tf.float32)[:, None]
        rows = tf.reshape(rows, tf.shape(batch[self.name]))
        inputs = tf.gather(self.encoder.prepare(self.dropout(vectors, training=training)), rows)
        states, lengths = self.encoder(inputs, batch[f"{self.name}_lengths"])
        return self.dropout(states, training=training) * mask_of(states, lengths), lengths


class PublishedNetwork(keras.Model):
    """Classifies each (passage, question, answer) triple as true or false."""

    def __init__(self, model: Zmu2018, weights: Weights, dimensions: int) -> None:
        super().__init__()
        self.framework = model.framework
        self.longest = weights["longest"].tolist()  # passage, question and answer, in tokens
        tuned = len(weights["tuned_words"])
        self.branches = [Branch(model, text, tuned, dimensions) for text in TEXTS]
        self.dot = layers.Dot(axes=2)
        self.flatten = layers.Flatten()
        self.classify = layers.Dense(2, name="classify")

    def call(self, batch: dict[str, Tensor], training: bool = False) -> Tensor:
        """[answers], the log-odds that each one's triple is true."""
        encoded = [branch(batch, training=training) for branch in self.branches]
        passage_of, question_of = batch["question_owners"], batch["answer_owners"]

        if self.framework.endswith("attention"):  # equation 1, twice
            passage, question, answer = (states for states, _ in encoded)
            passage_size, question_size, answer_size = self.longest
            with_passage = self.dot([tf.gather(passage, passage_of), question])
            with_answer = self.dot([answer, tf.gather(question, question_of)])
            features = [
                tf.gather(self.flat(with_passage, passage_size, question_size), question_of),
                self.flat(with_answer, answer_size, question_size),
            ]
        else:
            passage, question, answer = map(self.vector, encoded, self.longest)
            passage = tf.gather(passage, passage_of)
            features = [tf.gather(passage, question_of), tf.gather(question, question_of), answer]

        false, true = tf.unstack(self.classify(tf.concat(features, axis=1)), axis=1)
        return true - false

    def vector(self, encoded: tuple[Tensor, Tensor], longest: int) -> Tensor:
        """[texts, size]: the LSTM's last state, or all that the CNN's two poolings leave."""
        states, lengths = encoded
        if self.framework == "lstm":
            return last(states, lengths)
        return self.flat(states, (longest + 3) // 4, states.shape[2])

    def flat(self, matrices: Tensor, rows: int, columns: int) -> Tensor:
        """[texts, rows × columns], as if every text had been padded to the longest."""
        _, height, width = tf.unstack(tf.shape(matrices))
        padded = tf.pad(matrices, [(0, 0), (0, rows - height), (0, columns - width)])
        return self.flatten(tf.ensure_shape(padded, [None, rows, columns]))

    def loss_on(self, batch: dict[str, Tensor], correct: Tensor) -> Tensor:
        """The cross-entropy of the two-way softmax, each triple on its own."""
        labels, log_odds = tf.cast(correct, tf.float32), self(batch, training=True)
        return tf.reduce_mean(tf.nn.sigmoid_cross_entropy_with_logits(labels, log_odds))
