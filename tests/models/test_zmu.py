"""ZMU's preprocessing, and its published networks beside ones made of stock Keras layers."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np

from features.featurise import featurise
from features.records import Answer, Passage, Question
from models.batching import padded
from models.frameworks import require
from models.zmu import Zmu, Zmu2018
from models.zmu.preprocessing import Preprocessor, fit_preprocessing


def zmu_texts(random=None, **settings):
    answers = (Answer("0", "Yes."), Answer("1", "the"))
    story = Passage(
        "0",
        "The cat sat, the dog ran. Yes, the bird sang yes.",
        (Question("0", "Who ran?", answers),),
    )
    model = Zmu(framework="cnn", vectors="glove", frequent_words=2, **settings)
    corpus = featurise([story], model.layers)
    words = [*(word.text for word in corpus.vocabulary), ""]
    texts = Preprocessor(model, corpus, fit_preprocessing(model, corpus)).texts(
        corpus.examples[0], random
    )
    return [" ".join(words[word] for word in text) for text in texts]


def test_zmu_drops_words_but_keeps_answers_answerable():
    assert zmu_texts() == ["cat sat dog ran Yes bird sang yes", "Who ran", "Yes", "the"]
    assert zmu_texts(keep_answerable=False) == ["cat sat dog ran bird sang", "Who ran", "", ""]
    assert zmu_texts(drop="stop-words")[1] == "ran"


def test_zmu_shuffles_within_sentences():
    random = np.random.default_rng(0)
    passages = {zmu_texts(random, keep_answerable=False)[0] for _ in range(10)}
    assert len(passages) > 2
    assert all(set(passage.split()[:4]) == {"cat", "sat", "dog", "ran"} for passage in passages)


def test_the_published_networks_cut_texts_to_the_longest_in_training(sample):
    model, story = Zmu2018(framework="cnn", vectors="glove"), sample["dev"][0]
    fitted = fit_preprocessing(
        model, featurise([replace(story, text="Ann fed nine hungry geese.")], model.layers)
    )
    corpus = featurise([story], model.layers)
    batch = Preprocessor(model, corpus, fitted).collate(corpus.examples)
    assert batch["passage"].shape[1] == fitted["longest"][0] <= 5


def ours_and_stock(corpus):
    """The log-odds of both, where the stock network takes a padded triple in each row."""
    require("tensorflow")
    import keras
    from keras import layers

    from models.zmu.training import Runner

    model = Zmu2018(framework="bilstm-attention", vectors="glove", hidden=4)
    fitted = fit_preprocessing(model, corpus)
    preprocessor = Preprocessor(model, corpus, fitted)
    runner = Runner(model, preprocessor, fitted, trained=False)
    weights = {name: variable.numpy() for name, variable in runner.variables.items()}

    def stock_gates(array):
        i, f, o, g = np.split(array, 4, -1)
        return np.concatenate([i, f, g, o], -1)

    def encode(text, vectors):
        lstm = layers.Bidirectional(layers.LSTM(4, return_sequences=True))
        states = lstm(layers.Masking()(vectors))
        kernels = np.split(weights[f"{text}_inputs/kernel"], 2, -1)
        bias = np.repeat([0, 1, 0, 0], 4)
        pairs = zip(kernels, weights[f"{text}_encoder/recurrent"])
        lstm.set_weights([stock_gates(array) for pair in pairs for array in (*pair, bias)])
        return states

    inputs = [keras.Input((int(length), 300)) for length in fitted["longest"]]
    passage, question, answer = map(encode, ["passage", "question", "answer"], inputs)
    matrices = [layers.Flatten()(layers.Dot(2)([text, question])) for text in (passage, answer)]
    classify = layers.Dense(2)
    stock = keras.Model(inputs, classify(layers.Concatenate()(matrices)))
    classify.set_weights([weights["classify/kernel"], weights["classify/bias"]])

    triples = [
        [preprocessor.vectors[texts[row]] for row in (0, question, answer)]
        for example in corpus.examples
        for texts in [preprocessor.texts(example)]
        for question, answer in zip(example.question_rows, example.answer_rows)
    ]
    false, true = stock.predict([padded(column) for column in zip(*triples)], verbose=0).T
    return runner.scores(preprocessor), true - false


def test_the_published_network_is_the_one_that_stock_layers_give(sample):
    corpus = featurise(sample["dev"][:2], ["glove"])
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        ours, stock = process.submit(ours_and_stock, corpus).result()
    assert np.ptp(ours) > 0.1
    np.testing.assert_allclose(ours, stock, atol=1e-4)
