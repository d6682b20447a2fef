"""The Python object, as a notebook uses it."""

import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from conftest import INPUTS, ROOT
from own_models import Longest, Reader
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score, cross_validate

import mcscript as api
from competition.data.splits import SAMPLE
from models import MODELS

RAGGED = [
    {
        "passage": "Ann boiled an egg.",
        "question": "Who?",
        "answers": ["Ann did", "Bob"],
        "label": 0,
    },
    {"passage": "Bob ran home.", "question": "Where?", "answers": ["a", "b", "to it"], "label": 2},
    {
        "passage": "Ann boiled an egg.",
        "question": "What?",
        "answers": ["tea", "an egg"],
        "label": 1,
    },
]


@pytest.fixture(scope="module")
def train():
    """Shuffled, so that a passage's questions lie apart."""
    return api.read(SAMPLE / "train-data.xml").sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def fitted(train):
    held_out = {name: SAMPLE / f"{name}-data.xml" for name in ("dev", "test")}
    with api.Ensemble(models=[Longest(), Reader]).fit(train, folds=2, **held_out) as ensemble:
        yield ensemble


def test_rows_come_back_in_the_callers_order(fitted):
    table = fitted.predict_proba(RAGGED)
    for row, probabilities in zip(RAGGED, table):
        alone = fitted.ask(row["passage"], row["question"], row["answers"])
        assert probabilities == pytest.approx([*alone, 0][:3])
    assert fitted.predict(RAGGED).tolist() == [0, 2, 1]
    assert fitted.score(RAGGED) == 1
    assert fitted.score(RAGGED, [1, 2, 1]) == pytest.approx(2 / 3)


def test_out_of_fold_rows_are_in_order_too(fitted, train):
    assert fitted.oof_ == pytest.approx(fitted.predict_proba(train))  # these models learn nothing
    assert fitted.scores().accuracy["oof", "ensemble"] == fitted.score(train)
    assert "test" not in fitted.scores().index
    assert "test" in fitted.scores(show_test=True).index


def test_a_training_passage_that_is_also_in_dev_is_left_out(train):
    leaked = train.passage_id == "3"
    ensemble = api.Ensemble(models=[Longest]).fit(train, dev=train[leaked], folds=2)
    assert (np.isnan(ensemble.oof_[:, 0]) == leaked).all()


def test_a_member_without_a_feature_group_keeps_its_vote(fitted):
    for split in "oof", "dev":
        outcome = fitted.run_.predictions[split]
        assert outcome.ablations["lengths"] == pytest.approx(
            (outcome.by_system["Longest/0"] + 0.5) / 2
        )


def test_folds_keep_a_passage_together(train):
    folds = api.folds(train, 4)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(train)))
    for seen, held in folds:
        assert not {*train.passage.iloc[seen]} & {*train.passage.iloc[held]}


def test_scikit_learn_searches_it(train):
    grid = {"settings__strength": [3.0, -0.1]}
    ensemble, folds = api.Ensemble(models=[Longest()], jobs=1), api.folds(train, 2)
    search = GridSearchCV(ensemble, grid, cv=folds, scoring="neg_log_loss", error_score="raise")
    search.fit(train, train.label)
    assert search.best_estimator_.settings == {"strength": -0.1}
    assert search.best_score_ == pytest.approx(-np.log(2), abs=0.1)
    assert not hasattr(clone(search.best_estimator_), "run_")


def test_scikit_learn_scores_it_in_other_processes(train):
    ensemble, folds = api.Ensemble(models=[Longest()], jobs=1), api.folds(train, 2)
    found = cross_validate(
        ensemble, train, train.label, cv=folds, scoring="accuracy", n_jobs=2, return_estimator=True
    )
    assert found["test_score"] == pytest.approx(cross_val_score(ensemble, train, cv=folds))


def test_a_warm_ensemble_pickles(fitted):
    before = fitted.predict_proba(RAGGED)
    with pickle.loads(pickle.dumps(fitted)) as copy:
        assert copy.predict_proba(RAGGED) == pytest.approx(before)


def test_it_saves_the_commands_run_folder(mcscript, tmp_path):
    files = {name: SAMPLE / f"{name}-data.xml" for name in ("dev", "test")}
    ensemble = api.Ensemble(models=[MODELS["4lang"]], verbose=False)
    ours = ensemble.fit(SAMPLE / "train-data.xml", **files).save(tmp_path / "python")
    theirs = tmp_path / "command"
    mcscript("submit", "--data", "sample", "--model", "4lang", "--out", theirs)
    assert {path.name for path in ours.iterdir()} == {path.name for path in theirs.iterdir()}
    assert (ours / "submission.zip").read_bytes() == (theirs / "submission.zip").read_bytes()
    first, second = (json.loads((run / "run.json").read_text()) for run in (ours, theirs))
    assert first["settings"] == second["settings"]


def test_own_models_must_be_named_again(fitted, tmp_path):
    fitted.save(tmp_path)
    with pytest.raises(api.UserError, match=r"models=\[Longest\]"):
        api.load(tmp_path)
    with api.load(tmp_path, models=[Longest(strength=-5), Reader]) as loaded:
        assert loaded.predict_proba(RAGGED) == pytest.approx(fitted.predict_proba(RAGGED))


def test_a_submission_follows_its_sample(fitted, tmp_path):
    (tmp_path / "sample.csv").write_text("id,answer\nq3,A\nq1,A\nq2,A\n")
    test = [{**row, "id": f"q{number}"} for number, row in enumerate(RAGGED, 1)]
    upload = fitted.write_submission(test, tmp_path / "run", tmp_path / "sample.csv")
    assert upload.read_text() == "id,answer\nq3,B\nq1,A\nq2,C\n"


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda train: api.Ensemble().fit(train.drop(columns="label")), "no right answers"),
        (lambda train: api.Ensemble().predict(train), "call fit"),
        (lambda train: api.Ensemble(size=0).fit(train), "1 to 100"),
        (lambda train: api.Ensemble(seed=-1).fit(train), "0 to 1,000,000"),
        (lambda train: api.Ensemble().fit(train, folds=1), "2 to 50"),
        (lambda train: api.Ensemble(settings={"speed": 1}).fit(train), "lexical has"),
        (lambda train: api.Ensemble(hide="answers").fit(train), "passage or question"),
        (lambda train: api.Ensemble(models=[api.Model]).fit(train), "lacks fit, layers, scores"),
        (lambda train: api.Ensemble().set_params(trees=5), "settings__trees"),
        (lambda train: api.Ensemble().ask("Ann ran.", "Who?", "Ann"), "pass a list"),
        (lambda train: api.load(INPUTS / "runs-format-1" / "folds", ["lexical"]), "drop it"),
    ],
)
def test_refusals(train, attempt, message):
    with pytest.raises(api.UserError, match=message):
        attempt(train)


def importing(folder, check=""):
    code = f"import sys; sys.path.append({str(ROOT)!r}); import mcscript; {check}"
    return subprocess.run([sys.executable, "-c", code], cwd=folder, capture_output=True, text=True)


def test_importing_loads_nothing_heavy(tmp_path):
    (tmp_path / "models").mkdir()  # a folder of weights is no package
    loaded = importing(tmp_path, "print(*sys.modules)").stdout.split()
    assert "competition.ensemble" in loaded
    assert not {"torch", "tensorflow", "spacy", "sklearn", "pandas"} & {*loaded}


def test_a_users_module_of_the_same_name_is_named(tmp_path):
    (tmp_path / "models.py").write_text("")
    assert "models.py hides mcscript's own" in importing(tmp_path).stderr.splitlines()[-1]
