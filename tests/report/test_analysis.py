"""The figures of report.html."""

import numpy as np
import pytest
from conftest import passages_of
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from competition.report import analysis, html
from competition.report.analysis import question_word
from competition.run import Predictions
from competition.scoring.metrics import QuestionIndex
from features.records import Answer, Question


def for_first_answers(shares):
    return np.column_stack([shares, 1 - np.array(shares)]).ravel()


@pytest.mark.parametrize(
    ("text", "answers", "word"),
    [
        ("Was it day or night?", ["Day", "Night"], "either/or"),
        ("Did they have a map or no map?", ["A map", "No map"], "either/or"),
        ("Did they eat or drink?", ["Yes, both", "No"], "yes/no"),
        ("Didn't they pay?", ["They did", "They did not"], "yes/no"),
        ("When they left, was it dark?", ["no", "yes"], "yes/no"),
        ("With whom did they go?", ["No one", "Ann"], "who"),
        ("Who came, Ann or Bob?", ["Ann", "Bob"], "who"),
        ("", ["", "?"], "other"),
    ],
)
def test_question_words(text, answers, word):
    assert question_word(Question("0", text, tuple(Answer(a, a) for a in answers))) == word


def test_a_tiny_group_does_not_top_a_breakdown():
    is_correct = np.array([0] * 4 + [0, 1] * 20 + [1] * 40, float)
    names = ["tiny"] * 4 + ["weak"] * 40 + ["strong"] * 40
    weak, strong, tiny = analysis.breakdown(QuestionIndex(passages_of(84, 1)), is_correct, names)
    assert (weak.name, strong.name, tiny.name) == ("weak", "strong", "tiny")
    assert (weak.size, weak.accuracy) == (40, 0.5)
    assert (weak.low, weak.high) == pytest.approx(
        binomtest(20, 40).proportion_ci(method="wilson"), abs=1e-4
    )


def test_questions_that_are_all_right_or_all_wrong_on_a_passage_count_as_one():
    is_correct = np.array([0, 1] * 10, float)
    (alone,) = analysis.breakdown(QuestionIndex(passages_of(20, 1)), is_correct, ["all"] * 20)
    (shared,) = analysis.breakdown(
        QuestionIndex(passages_of(20, 5)), is_correct.repeat(5), ["all"] * 100
    )
    assert (shared.low, shared.high) == pytest.approx((alone.low, alone.high))


def test_calibration():
    probabilities = for_first_answers([0.95, 0.95, 0.95, 0.05, 0.65])
    points, error = analysis.calibration(QuestionIndex(passages_of(5, 1)), probabilities)
    assert np.allclose(points, [(0.65, 1), (0.95, 0.75)])
    assert error == pytest.approx((0.35 + 4 * 0.2) / 5)


def test_importance_is_what_an_ablation_loses():
    passages, full = passages_of(40, 1), for_first_answers([0.8] * 40)
    ablated = {"idle": full, "vital": for_first_answers([0.4] * 10 + [0.8] * 30)}
    vital, idle = analysis.importance(
        QuestionIndex(passages), Predictions(passages, {}, full, None, ablated)
    )
    assert (vital.name, vital.accuracy.gain) == ("vital", 0.25)
    assert vital.log_loss.gain == pytest.approx(np.log(2) / 4)
    assert 0 < vital.log_loss.low < vital.log_loss.gain < vital.log_loss.high
    assert idle.accuracy.gain == idle.log_loss.gain == 0


def test_the_agreement_of_many_members_is_averaged_by_model():
    choices = {f"a/{seed}": np.array([0, 2]) for seed in range(20)} | {"b/0": np.array([0, 3])}
    assert analysis.agreement(choices) == {"a": [1, 0.5], "b": [0.5, None]}


@pytest.mark.parametrize("order", ["abc", "cba"])
def test_accuracy_by_size_is_the_mean_over_orders_of_the_members(order):
    passages = passages_of(3, 1)
    shares = {"a": [0.9, 0.9, 0.9], "b": [0.0, 0.8, 0.8], "c": [0.8, 0.0, 0.3], "unused": [0.0] * 3}
    by_system = {label: for_first_answers(shares[label]) for label in [*order, "unused"]}
    predictions = Predictions(passages, by_system, by_system["a"])
    weights = {"a": 1, "b": 1, "c": 1, "unused": 0}
    points = analysis.accuracy_by_size(QuestionIndex(passages), predictions, weights)
    assert np.allclose(points, [(1, 6 / 9), (2, 5 / 9), (3, 1)])


@given(st.lists(st.floats(-50, 50), min_size=1) | st.lists(st.integers(1, 1000), min_size=1))
def test_an_axis_has_room_for_its_values(values):
    axis = html.axis("title", values)
    assert 2 <= len({axis.tick_label(tick) for tick in axis.ticks}) == len(axis.ticks) <= 8
    assert all(0 <= axis.place(value) <= 1 for value in values)
