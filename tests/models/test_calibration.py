"""No member may be clearly worse than guessing, even where there is nothing to learn."""

import random

import numpy as np
import pytest

from features.featurise import featurise
from features.records import Answer, Passage, Question
from models import calibration
from models.contract import Training
from models.kernel import Kernel
from models.lexical import Lexical
from models.trian import Trian

WORDS = """apple soup bread cheese rice cake pasta salad fish pizza hammer shovel ladder pencil
bucket wrench brush towel rope drill river garden window doctor teacher market letter""".split()
GUESSING = np.log(4)


@pytest.fixture(scope="module")
def noise():
    """Training and held-out questions whose labels are random."""
    draw = random.Random(0)

    def question(number):
        texts = [" ".join(draw.sample(WORDS, 2)) for _ in range(4)]
        answers = (Answer(str(i), text, i == 0) for i, text in enumerate(texts))
        return Question(str(number), f"What about the {draw.choice(WORDS)}?", tuple(answers))

    passages = [
        Passage(str(number), " ".join(draw.sample(WORDS, 9)), tuple(map(question, range(4))))
        for number in range(140)
    ]
    corpus = featurise(passages, Trian().layers)
    return corpus.subset(range(90)), corpus.subset(range(90, 140))


def log_loss(model, train, held_out):
    probabilities = model.probabilities(model.fit(train, Training()), held_out)
    return -np.log(probabilities[held_out.correct]).mean()


@pytest.mark.parametrize(
    "model",
    [
        Trian(
            hidden=16, epochs=14, learning_rate=0.02, dropout=0, passage_lstm=False, neighbours=0
        ),
        Lexical(trees=60, learning_rate=1.0, neighbours=0),
    ],
    ids=["trian", "lexical"],
)
def test_a_model_that_memorises_noise_does_not_sound_sure(model, noise):
    assert log_loss(model.model_copy(update={"calibrate": False}), *noise) > GUESSING + 0.15
    assert log_loss(model, *noise) < GUESSING + 0.06


def test_the_kernel_does_not_either(noise):
    assert log_loss(Kernel(neighbours=0), *noise) < GUESSING + 0.02


def test_calibrated_scores_keep_their_scale_and_inflated_ones_lose_it(noise):
    train, _ = noise
    scores = np.random.default_rng(0).normal(size=len(train.correct)) + train.correct
    assert calibration.fit_scale(scores, train) == 1
    assert calibration.fit_scale(4 * scores, train) == pytest.approx(0.3, abs=0.06)


def test_whole_stories_are_held_out_and_tiny_data_is_spared(noise):
    train, _ = noise
    twice = train.subset([*range(90), *range(90)])
    first, second = calibration.hold_out(twice, seed=0).reshape(2, -1)
    assert first.tolist() == second.tolist()
    assert 0.1 < first.mean() <= calibration.HELD_OUT_SHARE
    assert not calibration.hold_out(train.subset(range(10)), seed=0).any()
