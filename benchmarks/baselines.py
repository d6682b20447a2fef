"""The two plain implementations that our training is measured against.

Each returns the seconds that an epoch would take, from a few dozen steps on all cores.
"""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from features.corpus import Corpus
from features.runtime.tasks import Advance
from models.batching import padded
from models.contract import Training
from models.trian import Trian2018

ROWS, STEPS = 32, 24


def seconds_per_epoch(
    triples: int, collate: Callable[[np.ndarray], Any], step: Callable[[np.ndarray, Any], object]
) -> float:
    """Only `step` is timed, which flatters the baselines."""
    batches = np.random.default_rng(0).permutation(triples)[: ROWS * (STEPS + 2)].reshape(-1, ROWS)
    times = []
    for rows in batches:
        batch = collate(rows)
        started = time.perf_counter()
        step(rows, batch)
        times.append(time.perf_counter() - started)
    return float(np.mean(times[2:])) * triples / ROWS  # the first steps warm up


def published_trian(corpus: Corpus, advance: Advance) -> float:
    """A triple per row, shuffled batches of 32, packed LSTMs, Adamax."""
    import torch
    from torch import nn
    from torch.nn.utils import rnn

    from models.trian.inputs import training_inputs
    from models.trian.published import PublishedNetwork

    class Packed(PublishedNetwork):
        def encode(self, lstm: Any, inputs: list[torch.Tensor], mask: torch.Tensor) -> torch.Tensor:
            rows = rnn.pack_padded_sequence(torch.cat(inputs, 2), mask.sum(1), True, False)
            return self.dropout(rnn.pad_packed_sequence(lstm(rows)[0], True)[0])

        def read(self, *parts: Any) -> torch.Tensor:
            words, (alignment, question), labels, features, batch = parts
            inputs = [words, self.dropout(alignment @ question), labels, features]
            return self.encode(self.passage_lstm, inputs, batch["passage_mask"])

    torch.set_num_threads(os.cpu_count() or 1)
    model = Trian2018()
    inputs: Any = training_inputs(model, corpus, Training())[1]
    triples = [(e, answer) for e in corpus.examples for answer in range(len(e.asked))]

    def row(number: int) -> dict[str, np.ndarray]:
        example, answer = triples[number]
        arrays = inputs.batch([example], slice(answer, answer + 1))
        by_name = {name: array[0] for name, array in arrays.items() if "_" in name}
        return {name: a[by_name[name.split("_")[0] + "_mask"]] for name, a in by_name.items()}

    def collate(rows: np.ndarray) -> dict[str, torch.Tensor]:
        parts = [row(number) for number in rows]
        batch = {name: torch.tensor(padded([part[name] for part in parts])) for name in parts[0]}
        return {**batch, **dict.fromkeys(["passage", "question"], torch.arange(len(rows)))}

    network: Any = Packed(model, collate(np.arange(1)))
    network.dropout = nn.Dropout(model.dropout)
    for name in "passage_lstm", "question_lstm", "answer_lstm":
        size = getattr(network, name).forwards.input_size
        setattr(network, name, nn.LSTM(size, model.hidden, bidirectional=True))
    optimiser = torch.optim.Adamax(network.parameters(), 0.002)
    labels = torch.tensor(corpus.correct, dtype=torch.float32)

    def step(rows: np.ndarray, batch: dict[str, torch.Tensor]) -> None:
        optimiser.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(network(batch)[0], labels[rows]).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 10)
        optimiser.step()

    return seconds_per_epoch(len(triples), collate, step)


def plain_zmu(corpus: Corpus, advance: Advance) -> float:
    """Keras's own biLSTMs on a triple per row, padded to the longest text of the data."""
    import tensorflow as tf

    tf.config.threading.set_intra_op_parallelism_threads(os.cpu_count())
    tf.config.threading.set_inter_op_parallelism_threads(os.cpu_count())
    import keras
    from keras import layers

    from models.zmu import Zmu
    from models.zmu.preprocessing import Preprocessor, fit_preprocessing

    model = Zmu(framework="bilstm-attention")
    preprocessor = Preprocessor(model, corpus, fit_preprocessing(model, corpus))
    triples = [
        (texts[0] + 1, texts[question] + 1, texts[answer] + 1)
        for example in corpus.examples
        for texts in [preprocessor.texts(example)]
        for question, answer in zip(example.question_rows, example.answer_rows)
    ]
    columns = [padded(column) for column in zip(*triples)]
    vectors = np.roll(preprocessor.vectors, 1, axis=0)  # the blank row first, for padding
    embed = layers.Embedding(*vectors.shape, weights=[vectors], trainable=False, mask_zero=True)
    inputs = [keras.Input(column.shape[1:], dtype="int32") for column in columns]
    passage, question, answer = (
        layers.Bidirectional(layers.LSTM(64, return_sequences=True))(embed(text)) for text in inputs
    )
    matrices = [layers.Flatten()(layers.Dot(2)([text, question])) for text in (passage, answer)]
    joint = layers.Dropout(0.3)(layers.Concatenate()(matrices))
    network = keras.Model(inputs, layers.Dense(2, activation="softmax")(joint))
    network.compile("adam", "sparse_categorical_crossentropy")
    labels = corpus.correct.astype(int)
    return seconds_per_epoch(
        len(triples),
        lambda rows: [column[rows] for column in columns],
        lambda rows, batch: network.train_on_batch(batch, labels[rows]),
    )
