"""`Ensemble` as a scikit-learn classifier."""

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS
from own_models import Longest, Pretrainable
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_predict, cross_validate

import mcscript
from competition.data.splits import SAMPLE

LETTERS = np.array(list("ABCDE"))
HALVES = [(np.arange(4), np.arange(4, 8)), (np.arange(4, 8), np.arange(4))]


@pytest.fixture(scope="module")
def train():
    return mcscript.read(SAMPLE / "train-data.xml")


def quiz(last_label):
    """The longest answer is right, except perhaps in the last row, which has a fifth answer."""
    answers = [
        ["a b" if place == row % 4 else f"w{place}" for place in range(4)] for row in range(8)
    ]
    answers[-1].append("fifth")
    passages = [f"Story number {row}." for row in range(8)]
    labels = [0, 1, 2, 3, 0, 1, 2, last_label]
    return pd.DataFrame({"passage": passages, "question": "?", "answers": answers, "label": labels})


def test_a_grid_search_varies_a_setting(train):
    grid = {"settings__strength": [3.0, -0.1]}
    ensemble, folds = mcscript.Ensemble(models=[Longest()], jobs=1), mcscript.folds(train, 2)
    search = GridSearchCV(ensemble, grid, cv=folds[:1], scoring="neg_log_loss", error_score="raise")
    search.fit(train, train.label)
    assert search.best_estimator_.settings == {"strength": -0.1}
    assert search.best_score_ == pytest.approx(-np.log(2), abs=0.1)
    assert not hasattr(clone(search.best_estimator_), "run_")


def test_letters_are_scored_in_other_processes_and_survive_saving(tmp_path):
    table = quiz(last_label=4)
    questions, letters = table.drop(columns="label"), LETTERS[table.label]
    ensemble = mcscript.Ensemble(models=[Longest()], jobs=1)
    results = cross_validate(
        ensemble, questions, letters, cv=HALVES, scoring="accuracy", n_jobs=2, return_estimator=True
    )
    assert results["test_score"].tolist() == [0.75, 1]

    fitted = results["estimator"][1]
    with mcscript.load(fitted.save(tmp_path), models=[Longest]) as loaded:
        assert loaded.classes_.tolist() == fitted.classes_.tolist() == list("ABCDE")
        assert loaded.predict(questions).tolist() == list("ABCDABCD")
        assert loaded.score(questions[4:], letters[4:]) == results["test_score"][0]


@pytest.mark.parametrize("y", [None, [False, True]])
def test_classes_are_the_same_after_loading(tmp_path, y):
    table = quiz(last_label=3) if y is None else [{"question": "?", "answers": ["no", "yes"]}] * 2
    fitted = mcscript.Ensemble(models=[Longest]).fit(table, y)
    loaded = mcscript.load(fitted.save(tmp_path), models=[Longest])
    assert repr(loaded.classes_.tolist()) == repr(y or [0, 1, 2, 3, 4])


@pytest.mark.parametrize(("last_label", "dropped"), [(4, []), (3, ["label"])])
def test_cross_val_predict_takes_one_five_answer_question_among_fours(last_label, dropped):
    table, ensemble = quiz(last_label), mcscript.Ensemble(models=[Longest], jobs=1)
    probabilities = cross_val_predict(
        ensemble, table.drop(columns=dropped), table.label, cv=HALVES, method="predict_proba"
    )
    assert probabilities.argmax(1).tolist() == [0, 1, 2, 3] * 2
    assert (probabilities[:, 4] > 0).tolist() == [False] * 7 + [True]
    assert probabilities.sum(1) == pytest.approx(1)


def test_a_clone_of_a_pretrained_run_is_never_trained_without_pretraining(train, tmp_path):
    pretrain = INPUTS / "quiz.csv"
    fitted = mcscript.Ensemble(models=[Pretrainable], pretrain=pretrain).fit(train)
    copy = clone(mcscript.load(fitted.save(tmp_path), models=[Pretrainable]))
    with pytest.raises(mcscript.UserError, match="--pretrain FILE again"):
        copy.fit(train)
    assert copy.set_params(pretrain=pretrain).fit(train).run_.settings == fitted.run_.settings
