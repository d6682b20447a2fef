"""What is particular to single models."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier

from features.featurise import featurise
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError
from models import bags
from models.contract import Training
from models.lexical import Lexical, trees
from models.neighbours.memory import Neighbours, remember
from models.trian import Trian, Trian2018
from models.trian.layers import BiLSTM, Dropout
from models.trian.muon import Muon
from models.trian.published import PublishedNetwork
from models.trian.recurrence import recur


def split_directions(name):
    """Our name for a weight of PyTorch's two-way LSTM."""
    way = "backwards" if name.endswith("_reverse") else "forwards"
    return name.replace("lstm.", f"lstm.{way}.").removesuffix("_reverse")


def test_published_network_matches_the_authors(real_data):
    arrays = np.load(real_data.parent / "reference" / "trian-2018-forward.npz")
    given = {name.split("/")[1]: torch.tensor(value) for name, value in arrays.items()}
    batch = {**given, "passage": torch.arange(6), "question": torch.arange(6)}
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


def test_the_bare_recurrence_has_the_outputs_and_gradients_of_an_lstm():
    torch.manual_seed(0)
    lstm = torch.nn.LSTM(4, 3, bias=False, batch_first=True)
    inputs, probe = torch.randn(5, 7, 4), torch.randn(5, 7, 3)
    theirs = lstm(inputs)[0]
    ours = recur((inputs @ lstm.weight_ih_l0.T)[None], lstm.weight_hh_l0[None])[0]
    torch.testing.assert_close(ours, theirs)
    gradients = (torch.autograd.grad(own, list(lstm.parameters()), probe) for own in (ours, theirs))
    torch.testing.assert_close(*gradients)


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = Dropout(0.4)(torch.ones(1001, 101))
    assert (dropped == 0).float().mean() == pytest.approx(0.4, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.02)


def test_muon_moves_a_matrix_equally_in_all_directions():
    torch.manual_seed(0)
    weight = torch.zeros(30, 10)
    weight.grad = torch.randn(30, 10) * torch.logspace(-1, 0.5, 10)
    optimiser = Muon([weight], weight_decay=0)
    optimiser.param_groups[0]["lr"] = 1
    optimiser.step()
    sizes = torch.linalg.svdvals(weight) / (0.2 * 30**0.5)
    assert 0.6 < sizes.min() < sizes.max() < 1.3
    assert (weight * weight.grad).sum() < 0


def test_exported_trees_predict_as_scikit_learn_does():
    rows = np.random.default_rng(0).normal(size=(300, 5))
    boosting = HistGradientBoostingClassifier(max_iter=20).fit(rows, rows[:, 0] * rows[:, 1] > 0)
    gaps = trees.Forest(trees.export(boosting)).predict(rows) - boosting.decision_function(rows)
    assert np.ptp(gaps) < 1e-9


def test_a_training_story_cannot_look_up_its_own_labels(sample):
    corpus = featurise(sample["dev"], Lexical().layers)
    first, *others = corpus.examples
    flipped = replace(corpus, examples=[replace(first, correct=~first.correct), *others])
    before, after = (
        np.array([*remember(Lexical(), own, 0)[1].values()]) for own in (corpus, flipped)
    )
    own = corpus.owners == 0
    np.testing.assert_array_equal(before[:, own], after[:, own])
    assert (before[:, ~own] != after[:, ~own]).any()


@pytest.mark.parametrize("blank", [False, True])
def test_neighbours_say_the_same_in_training_and_afterwards(sample, blank):
    """Or a model would meet features that it never learned from, as on questions without a text."""
    passages = [replace(p, text="") if blank else p for p in sample["dev"]]
    corpus = featurise(passages, Lexical().layers)
    memory, in_training = remember(Lexical(), corpus, 0)
    for name, column in Neighbours(Lexical(), memory).consult(corpus).items():
        np.testing.assert_allclose(column, in_training[name], atol=1e-6, err_msg=name)


def test_neighbour_features_ignore_how_other_rows_spell_a_lemma(sample):
    def story(text, question):
        answers = Answer("0", "yes"), Answer("1", "no, they should do it")
        return Passage("0", text, (Question("0", question, answers),))

    model = Lexical()
    memory, _ = remember(model, featurise(sample["dev"], model.layers), 0)
    asked = story("I did not wash up.", "Did they not go up?")
    others = [story("I'm done. We didn't mind the ups and downs.", "Who's done with the ups?")]
    alone, in_company = (
        Neighbours(model, memory).consult(featurise(passages, model.layers))
        for passages in ([asked], [asked, *others])
    )
    for name, column in alone.items():
        np.testing.assert_array_equal(column, in_company[name][:2], err_msg=name)


def test_neighbours_vouch_for_what_such_stories_usually_tell():
    def story(number, text, right="the bathroom", wrong="the garage"):
        pair = Answer("0", right, True), Answer("1", wrong, False)
        return Passage(str(number), text, (Question("0", "Where was it?", pair),))

    known = [
        story(0, "Ann took a shower in the bathroom and sang an opera."),
        story(1, "The bathroom was cold, so Bob's shower was brief and miserable."),
        story(2, "Cy parked his truck in the garage.", "the garage", "the bathroom"),
    ]
    model = Lexical()
    memory, _ = remember(model, featurise(known, model.layers), 0)
    asked = featurise([story(3, "Di enjoys a hot shower.")], model.layers)
    columns = Neighbours(model, memory).consult(asked)
    for name in "script.novel_usual_untold", "neighbours.same_answer_balance":
        bathroom, garage = columns[name]
        assert bathroom > 0.5 > garage


def test_narrowed_bags_are_the_sparse_slice():
    texts = sparse.random(20, 50, 0.2, "csr", random_state=0)
    rows, words = np.array([7, 0, 7, 19]), np.array([2, 3, 30, 41])
    np.testing.assert_array_equal(
        bags.narrowed(texts, rows, words), texts[rows][:, words].toarray()
    )


def test_copies_of_training_stories_do_not_fool_the_trees(sample):
    """With labels at random, the word model seems to know them only if it has seen a copy."""
    model, random = Lexical(trees=100), np.random.default_rng(0)
    corpus = featurise(sample["train"], model.layers)
    coins = [np.repeat(random.integers(2, size=e.question_count), 2) for e in corpus.examples]
    noise = [replace(e, correct=e.correct ^ (c > 0)) for e, c in zip(corpus.examples, coins)]
    weights = model.fit(replace(corpus, examples=noise * 2), Training())
    forks = weights["tree_feature_idx"][weights["tree_is_leaf"] == 0] % len(weights["columns"])
    assert np.mean(weights["columns"][forks] == "word_model.score") < 0.05


class Marked(Lexical):
    def features(self, corpus):
        answers = [example.texts[row] for example in corpus.examples for row in example.answer_rows]
        return super().features(corpus) | {"mine.shouts": np.array(list(map(str.isupper, answers)))}


def test_a_subclass_adds_features_and_weights_ask_for_them_by_name():
    def story(number):
        pair = Answer("0", "TEA", True), Answer("1", "tea", False)
        return Passage(str(number), f"It is day {number}.", (Question("0", "Which?", pair),))

    model = Marked(trees=100, learning_rate=0.2)
    corpus = featurise([story(number) for number in range(20)], model.layers)
    weights = model.fit(corpus, Training())
    assert model.probabilities(weights, corpus)[0] > 0.7
    assert model.ablations(weights, corpus)["mine"][0] < model.probabilities(weights, corpus)[0]
    with pytest.raises(UserError, match=r"mine\.shouts"):
        Lexical().probabilities(weights, corpus)


@pytest.mark.parametrize(
    "model", [Lexical(trees=50, siblings=True), Trian(epochs=1, siblings=True)]
)
def test_siblings_can_be_turned_on(model, sample):
    weights = model.fit(featurise(sample["train"], model.layers), Training())
    story = sample["dev"][0]
    apart = [replace(story, questions=(question,)) for question in story.questions]
    together, alone = (
        model.probabilities(weights, featurise(passages, model.layers))
        for passages in ([story], apart)
    )
    assert abs(together - alone).max() > 1e-3
