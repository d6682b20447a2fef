import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from competition.scoring.metrics import QuestionIndex


def test_intervals_resample_passages(sample):
    index = QuestionIndex(sample["train"])
    clustered = index.score((index.passages % 2).astype(float))
    scattered = index.score(np.random.default_rng(0).permutation(index.passages % 2))
    assert clustered.accuracy == scattered.accuracy == 0.5
    assert clustered.high - clustered.low > 1.5 * (scattered.high - scattered.low)


def test_few_or_uniform_passages_give_no_interval(sample):
    for passages, hits in (
        (sample["train"][:4], lambda ids: ids % 2),
        (sample["train"], np.ones_like),
    ):
        index = QuestionIndex(passages)
        score = index.score(hits(index.passages))
        assert (score.low, score.high) == (None, None)


def test_one_passage_proves_no_difference(sample):
    index = QuestionIndex(sample["train"][:1])
    difference = index.difference(np.ones(len(index.asked)))
    assert (difference.gain, difference.low, difference.p) == (1, None, 1)


def test_log_loss_stays_finite():
    index = QuestionIndex(read(INPUTS / "quiz.csv"))
    probabilities = np.array([0.5, 0.5, 0, 1, 1, 0, 0])
    assert index.log_loss(probabilities) == pytest.approx(np.log(2 * 1e15) / 3)
