"""The neighbour index, its features and its cache."""

import functools
import operator
from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from features.featurise import featurise
from features.records import Answer, Passage, Question
from models import bags, neighbours
from models.contract import Training
from models.lexical import Lexical
from models.neighbours import fit_index, load_index


def test_a_training_story_cannot_look_up_its_own_labels(sample):
    corpus = featurise(sample["dev"], Lexical().layers)
    first, *others = corpus.examples
    flipped = replace(corpus, examples=[replace(first, correct=~first.correct), *others])
    before, after = (np.array([*fit_index(data, 30, 0)[1].values()]) for data in (corpus, flipped))
    in_first = corpus.owners == 0
    np.testing.assert_array_equal(before[:, in_first], after[:, in_first])
    assert (before[:, ~in_first] != after[:, ~in_first]).any()


@pytest.mark.parametrize("blank", [False, True])
def test_neighbours_say_the_same_in_training_and_afterwards(sample, blank):
    """Or a model would meet features that it never learned from, as on questions without a text."""
    passages = [replace(p, text="") if blank else p for p in sample["dev"]]
    corpus = featurise(passages, Lexical().layers)
    weights, in_training = fit_index(corpus, 30, 0)
    for name, column in load_index(weights).features(corpus, 30).items():
        np.testing.assert_allclose(column, in_training[name], atol=1e-6, err_msg=name)


def test_neighbour_features_ignore_how_other_rows_spell_a_lemma(sample):
    def story(text, question):
        answers = Answer("0", "yes"), Answer("1", "no, they should do it")
        return Passage("0", text, (Question("0", question, answers),))

    model = Lexical()
    weights, _ = fit_index(featurise(sample["dev"], model.layers), 30, 0)
    asked = story("I did not wash up.", "Did they not go up?")
    others = [story("I'm done. We didn't mind the ups and downs.", "Who's done with the ups?")]
    alone, among_others = (
        load_index(weights).features(featurise(passages, model.layers), 30)
        for passages in ([asked], [asked, *others])
    )
    for name, column in alone.items():
        np.testing.assert_array_equal(column, among_others[name][:2], err_msg=name)


def test_neighbours_support_what_such_stories_usually_tell():
    def story(number, text, right="the bathroom", wrong="the garage"):
        pair = Answer("0", right, True), Answer("1", wrong, False)
        return Passage(str(number), text, (Question("0", "Where was it?", pair),))

    known = [
        story(0, "Ann took a shower in the bathroom and sang an opera."),
        story(1, "The bathroom was cold, so Bob's shower was brief and miserable."),
        story(2, "Cy parked his truck in the garage.", "the garage", "the bathroom"),
    ]
    model = Lexical()
    weights, _ = fit_index(featurise(known, model.layers), 30, 0)
    asked = featurise([story(3, "Di enjoys a hot shower.")], model.layers)
    columns = load_index(weights).features(asked, 30)
    for name in "script.novel_usual_untold", "neighbours.same_answer_balance":
        bathroom, garage = columns[name]
        assert bathroom > 0.5 > garage


def test_a_dense_slice_is_the_sparse_slice():
    texts = sparse.random(20, 50, 0.2, "csr", random_state=0)
    rows, words = np.array([7, 0, 7, 19]), np.array([2, 3, 30, 41])
    np.testing.assert_array_equal(
        bags.dense_slice(texts, rows, words), texts[rows][:, words].toarray()
    )


@pytest.fixture
def lookups(monkeypatch):
    """An empty cache, and the number of passages in each lookup that is really computed."""
    sizes, look_up = [], neighbours.NeighbourIndex._look_up

    def counted(index, corpus, *arguments):
        sizes.append(len(corpus.examples))
        return look_up(index, corpus, *arguments)

    monkeypatch.setattr(neighbours, "_cache", neighbours._Cache(64, 2**26))
    monkeypatch.setattr(neighbours.NeighbourIndex, "_look_up", counted)
    return sizes


def test_members_on_the_same_data_look_up_once(sample, lookups):
    corpus = featurise(sample["dev"], Lexical().layers)
    for seed, model in enumerate([Lexical(trees=2), Lexical(trees=3, leaves=3)]):
        weights = model.fit(corpus.subset([0, 1, 2]), Training(seed))
        model.probabilities(weights, corpus.subset([3]))
        model.ablations(weights, corpus.subset([3]))
    assert lookups == [3, 1]


def test_the_cache_tells_labels_counts_and_corpora_apart(sample, lookups):
    corpus = featurise(sample["dev"], Lexical().layers)
    train, asked = corpus.subset([0, 1, 2]), corpus.subset([3])
    flipped = replace(train, examples=[replace(e, correct=~e.correct) for e in train.examples])
    weights, other_weights = fit_index(train, 2, 0)[0], fit_index(flipped, 2, 0)[0]
    index = load_index(weights)
    assert index is load_index({name: array.copy() for name, array in weights.items()})
    results = [
        index.features(asked, 2),
        index.features(asked, 1),
        index.features(corpus.subset([0]), 2),
        load_index(other_weights).features(asked, 2),
    ]
    assert len({np.array(list(columns.values())).tobytes() for columns in results}) == 4
    assert lookups == [3, 3, 1, 1, 1, 1]


def test_the_cache_is_bounded_and_drops_the_least_recently_used():
    cache = neighbours._Cache(max_entries=3, max_bytes=10)
    for key in b"aaaa", b"bbbb", b"aaaa", b"cccc", b"far too large":
        assert cache.get(key, key.upper, len) == key.upper()
    assert list(cache._entries) == [b"aaaa", b"cccc"]
    for key in b"d", b"e":
        cache.get(key, key.upper, len)
    assert list(cache._entries) == [b"cccc", b"d", b"e"]


def test_neighbour_weights_are_added_from_left_to_right():
    """The trees of format 1 split on the last digits of this sum."""
    weights = np.random.default_rng(0).random(1000)
    texts = neighbours.Texts(np.ones((1000, 1)), np.ones(1000))
    ours = neighbours.Texts(np.ones((1, 1)), np.ones(1))
    pairs = neighbours.Pairs(ours, ours), neighbours.Pairs(texts, texts)
    (total,) = neighbours._votes(*pairs, weights, weights > 0.5)["any_question_cases"]
    assert total == functools.reduce(operator.add, weights) != weights.sum()


def test_a_bags_squares_are_added_from_left_to_right():
    """The trees of format 1 split on the last digits of the cosines."""
    weights = np.random.default_rng(0).random((20, 300))
    texts, columns = np.indices(weights.shape).reshape(2, -1)
    values = np.sqrt(weights**2)
    lengths = np.sqrt([functools.reduce(operator.add, row) for row in values**2])
    assert (lengths != np.sqrt((values**2).sum(1))).any()
    actual = bags.bag(texts, columns, weights.ravel()).data
    np.testing.assert_array_equal(actual, (values / lengths[:, None]).ravel())
