"""What is particular to single models."""

import numpy as np
import pytest
import torch
from sklearn.ensemble import HistGradientBoostingClassifier

from features.featurise import featurise
from features.records import Answer, Passage, Question
from models.contract import Training
from models.lexical import neighbours, trees
from models.trian import Trian, Trian2018
from models.trian.layers import BiLSTM, Dropout
from models.trian.published import PublishedNetwork
from models.trian.training import Reader
from models.zmu import Zmu
from models.zmu.preprocessing import Preprocessor, frequent_words


def split_directions(name):
    """Our name for a weight of PyTorch's two-way LSTM."""
    way = "backwards" if name.endswith("_reverse") else "forwards"
    return name.replace("lstm.", f"lstm.{way}.").removesuffix("_reverse")


def test_published_network_matches_the_authors(real_data):
    arrays = np.load(real_data.parent / "reference" / "trian-2018-forward.npz")
    given = {name.split("/")[1]: torch.tensor(value) for name, value in arrays.items()}
    batch = {**given, "passage": torch.arange(6)}
    for text in "passage", "question", "answer":
        words = given[f"{text}_words"]
        batch[f"{text}_vectors"] = given["words.weight"][words]
        batch[f"{text}_mask"], batch[f"{text}_offsets"] = words > 0, 0 * words
    relations = [given[f"passage_{text}_relations"] for text in ("question", "answer")]
    batch["passage_relations"] = torch.stack(relations, 2)

    network = PublishedNetwork(Trian2018(hidden=8, conceptnet=True), batch).eval()
    theirs = {split_directions(name): value for name, value in given.items()}
    for name, weight in network.state_dict().items():
        if name != "offsets.weight":
            weight[: len(theirs[name])] = theirs[name]
    found = network(batch)[0].sigmoid().detach()
    np.testing.assert_allclose(found, given["probability"], atol=1e-5, rtol=0)


def test_bilstm_equals_the_packed_one():
    torch.manual_seed(0)
    lengths = [1, 90, 3, 2, 70, 5]
    tokens, packed, ours = (
        torch.randn(sum(lengths), 4),
        torch.nn.LSTM(4, 3, bidirectional=True),
        BiLSTM(4, 3),
    )
    ours.load_state_dict(
        {split_directions(f"lstm.{k}")[5:]: v for k, v in packed.state_dict().items()}
    )
    expected = torch.cat([packed(text)[0] for text in tokens.split(lengths)])
    torch.testing.assert_close(ours(tokens, torch.tensor(lengths)), expected)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.4)(torch.ones(1001, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize("model", [Trian(), Trian2018(fourlang=True, hidden=8)])
def test_every_weight_gets_a_gradient(model, sample):
    corpus = featurise(sample["dev"], model.layers)
    reader = Reader(model, corpus, None)
    reader.loss(corpus.examples).backward()
    matrices = [(name, p) for name, p in reader.network.named_parameters() if p.dim() == 2]
    assert [name for name, weight in matrices if not weight.grad.any()] == []


def test_fine_tuning_starts_from_the_pretrained_weights(sample):
    model = Trian(epochs=1, hidden=8)
    first, second = (featurise(sample[name], model.layers) for name in ("dev", "test"))
    start = model.fit(first, Training())
    tuned = Trian(epochs=1, hidden=8, learning_rate=1e-9).fit(second, Training(5, start))
    np.testing.assert_allclose(
        model.probabilities(tuned, first), model.probabilities(start, first), atol=1e-5
    )


def test_exported_trees_predict_as_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(300, 5))
    boosting = HistGradientBoostingClassifier(max_iter=20).fit(rows, rows[:, 0] * rows[:, 1] > 0)
    gaps = trees.predict(trees.export(boosting), rows) - boosting.decision_function(rows)
    assert np.ptp(gaps) < 1e-9


def test_a_training_story_cannot_look_up_its_own_labels(sample):
    corpus = featurise(sample["dev"], ["traits"])
    memory = neighbours.remember(corpus)
    flipped = {**memory, "correct": memory["correct"] ^ (memory["owners"] == 0)}
    before, after = (neighbours.consult(m, corpus, 30, is_training=True) for m in (memory, flipped))
    own = memory["owners"] == 0
    np.testing.assert_array_equal(before[own], after[own])
    assert (before[~own] != after[~own]).any()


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
    texts = Preprocessor(model, corpus, frequent_words(model, corpus)).texts(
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
