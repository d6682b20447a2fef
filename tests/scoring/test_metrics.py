import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from competition.scoring.metrics import MOST_CLUSTERS, QuestionIndex
from features.records import Answer, Passage, Question


def test_intervals_treat_a_passage_as_a_cluster(sample):
    index = QuestionIndex(sample["train"])
    clustered = index.score((index.passages % 2).astype(float))
    scattered = index.score(np.random.default_rng(0).permutation(index.passages % 2))
    assert clustered.accuracy == scattered.accuracy == 0.5
    assert clustered.high - clustered.low > 1.5 * (scattered.high - scattered.low)


def test_few_or_uniform_passages_give_no_interval(sample):
    for passages, is_correct in (
        (sample["train"][:4], lambda ids: ids % 2),
        (sample["train"], np.ones_like),
    ):
        index = QuestionIndex(passages)
        score = index.score(is_correct(index.passages))
        assert (score.low, score.high) == (None, None)


def test_one_passage_proves_no_difference(sample):
    index = QuestionIndex(sample["train"][:1])
    difference = index.difference(np.ones(len(index.asked)))
    assert (difference.gain, difference.low, difference.p) == (1, None, 1)


def index_of(sizes):
    """Passages with these numbers of questions."""
    question = Question("0", "Who?", (Answer("0", "a", True), Answer("1", "b", False)))
    return QuestionIndex([Passage(str(n), "", (question,) * size) for n, size in enumerate(sizes)])


def simulate(index, accuracy, random):
    """[questions], which are right. Each passage has its own accuracy, with the given mean."""
    by_passage = random.beta(6 * accuracy, 6 * (1 - accuracy), index.passages[-1] + 1)
    return (random.random(len(index.passages)) < by_passage[index.passages]).astype(float)


def miss_rate(results, truth):
    return np.mean([r.low is not None and not r.low <= truth <= r.high for r in results])


@pytest.mark.parametrize("passages", [5, 6, 8, 10, 20, 50])
def test_intervals_cover_the_truth_and_agree_with_p(passages):
    random, trials = np.random.default_rng(passages), range(300)
    allowed = 0.05 + 2 * np.sqrt(0.05 * 0.95 / len(trials))  # two standard errors of the simulation
    index = index_of(random.integers(1, 13, passages))
    for accuracy in 0.5, 0.85, 0.97:
        scores = [index.score(simulate(index, accuracy, random)) for _ in trials]
        assert miss_rate(scores, accuracy) <= allowed
        assert accuracy > 0.9 or np.mean([score.low is not None for score in scores]) > 0.8
    for first, second in (0.7, 0.7), (0.85, 0.7), (0.97, 0.93):
        gains = (simulate(index, first, random) - simulate(index, second, random) for _ in trials)
        differences = list(map(index.difference, gains))
        assert miss_rate(differences, first - second) <= allowed
        shown = [d for d in differences if d.low is not None]
        assert all((d.low > 0 or d.high < 0) == (d.p <= 0.05) for d in shown)


def test_the_paired_test_is_exact_on_few_passages():
    gains = np.array([1, 0, 1, 1] * 3, float)
    five, six = index_of([2] * 5).difference(gains[:10]), index_of([2] * 6).difference(gains)
    assert (five.low, five.high, five.p) == (None, None, 2 / 2**5)
    assert (six.low, six.high, six.p) == (0.5, 1, 2 / 2**6)


@pytest.mark.parametrize("passages", [400, 3 * MOST_CLUSTERS])
def test_on_large_data_intervals_are_the_normal_ones(passages):
    index, random = index_of([4] * passages), np.random.default_rng(0)
    first, second = simulate(index, 0.85, random), simulate(index, 0.8, random)
    for values, result in (first, index.score), (first - second, index.difference):
        margin = 1.96 * values.reshape(passages, 4).mean(1).std() / np.sqrt(passages)
        expected, measured = values.mean() + np.array([-margin, margin]), result(values)
        assert [measured.low, measured.high] == pytest.approx(expected, abs=margin / 8)


def test_log_loss_stays_finite():
    index = QuestionIndex(read(INPUTS / "quiz.csv"))
    probabilities = np.array([0.5, 0.5, 0, 1, 1, 0, 0])
    assert index.log_loss(probabilities) == pytest.approx(np.log(2 * 1e15) / 3)
