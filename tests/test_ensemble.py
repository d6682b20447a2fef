"""The Python object, as a notebook uses it."""

import json
import multiprocessing
import os
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from conftest import INPUTS, ROOT
from own_models import Hinted, Longest, Memoriser, Reader
from sklearn.model_selection import GroupKFold, KFold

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
    ensemble = api.Ensemble(models=[Longest(), Reader], jobs=1)
    with ensemble.fit(train, folds=2, **held_out):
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
    ensemble = api.Ensemble(models=[Longest], jobs=1).fit(train, dev=train[leaked], folds=2)
    assert (np.isnan(ensemble.oof_[:, 0]) == leaked).all()


def test_a_member_without_a_feature_group_keeps_its_vote(fitted):
    for split in "oof", "dev":
        predictions = fitted.run_.predictions[split]
        assert predictions.ablations["lengths"] == pytest.approx(
            (predictions.by_system["Longest/0"] + 0.5) / 2
        )


def test_folds_keep_a_passage_together(train):
    folds = api.folds(train, 4)
    assert sorted(np.concatenate([held for _, held in folds])) == list(range(len(train)))
    for seen, held in folds:
        assert not {*train.passage.iloc[seen]} & {*train.passage.iloc[held]}


def test_a_loaded_run_keeps_its_out_of_fold_probabilities(fitted, tmp_path):
    loaded = api.load(fitted.save(tmp_path), models=[Longest, Reader])
    np.testing.assert_array_equal(loaded.oof_, fitted.oof_)
    assert loaded.predictions().equals(fitted.predictions())


def test_predictions_has_a_row_for_each_question_in_the_callers_order(fitted, train):
    table, rows = fitted.predictions("oof"), np.arange(len(train))
    for column in "passage_id", "question_id", "question", "answers", "label":
        assert table[column].tolist() == train[column].tolist()
    assert table.choice.tolist() == fitted.predict(train).tolist()
    assert table.confidence.tolist() == fitted.oof_.max(1).tolist()
    assert table.correct.equals(table.choice == table.label)
    for fold, (_, held_out) in enumerate(api.folds(train, 2)):
        assert np.flatnonzero(table.fold == fold).tolist() == held_out.tolist()
    members = table[["Longest/0", "Reader/0"]].mean(axis=1)
    assert members.tolist() == pytest.approx(fitted.oof_[rows, train.label])
    assert len(fitted.predictions("dev")) == 42
    with pytest.raises(api.UserError, match="it has oof, dev, test"):
        fitted.predictions("train")


def test_a_training_row_is_explained_as_held_out(train, tmp_path):
    """Also in a blend whose runs had other folds. A model that saw the row would be sure."""
    row = train.iloc[0]
    question = row.passage, row.question, row.answers
    with api.Ensemble(models=[Memoriser], jobs=1).fit(train, folds=2) as ensemble:
        assert ensemble.ask(*question)[row.label] > 0.7
        assert ensemble.explain(*question).probabilities == ensemble.oof_[0].tolist() == [0.5, 0.5]
        swapped = 1 - ensemble.predictions().fold
        ensemble.save(tmp_path / "a")
    api.Ensemble(models=[Memoriser], jobs=1).fit(train, folds=swapped).save(tmp_path / "b")
    blend = api.blend([tmp_path / "a", tmp_path / "b"], [1, 1], tmp_path / "blend")
    with api.load(blend.folder, models=[Memoriser]) as loaded:
        assert loaded.explain(*question).probabilities == [0.5, 0.5]


def test_a_users_folds_are_used_and_a_split_story_is_reported(train, capsys):
    by_row = KFold(2)
    ensemble = api.Ensemble(models=[Memoriser], jobs=1).fit(train, folds=by_row)
    assert ensemble.predictions().fold.tolist() == [0] * 98 + [1] * 98
    assert (ensemble.oof_ == 0.5).all()
    assert "Your folds split the stories" in capsys.readouterr().err
    assert ensemble.run_.settings["seen"]["oof"] > 20


def held_out(folds):
    return sorted(tuple(rows) for _, rows in folds)


def test_folds_come_from_a_column_splits_or_a_splitter(train):
    parity = train.passage_id.astype(int).to_numpy() % 2
    expected = list(GroupKFold(2).split(train, groups=parity))
    grouped = train.assign(group=parity)
    for table, folds in [
        (train.assign(fold=np.where(parity, "odd", "even")), None),
        (train, expected),
        (train, iter(expected)),
        (train, parity),
        (grouped, 2),
        (grouped, GroupKFold(2)),
    ]:
        assert held_out(api.folds(table, folds)) == held_out(expected)
    with pytest.raises(api.UserError, match="fold column has 2 folds"):
        api.folds(train.assign(fold=parity), 3)
    with pytest.raises(api.UserError, match="held out exactly once"):
        api.folds(train, expected[:1])


def test_a_users_model_reads_other_columns(train, tmp_path):
    right, wrong = (
        [answers[label ^ flip] for answers, label in zip(train.answers, train.label)]
        for flip in (0, 1)
    )
    misled = api.Ensemble(models=[Hinted], jobs=1).fit(train.assign(hint=wrong), folds=2)
    ensemble = api.Ensemble(models=[Hinted], jobs=1).fit(train.assign(hint=right), folds=2)
    assert api.compare(misled, ensemble).accuracies == (0, 1)
    with pytest.raises(api.UserError, match=r"other settings \(columns\)"):
        misled.save(ensemble.save(tmp_path))

    row, typed = train.iloc[0], ("Ann ran.", "Who ran?", ["Ann", "Bob"])
    with api.load(tmp_path, models=[Hinted]) as loaded:
        assert loaded.score(train.assign(hint=wrong)) == 0
        assert loaded.explain(row.passage, row.question, row.answers).choice == row.label
        assert loaded.ask(*typed, hint="Bob").argmax() == 1
        assert loaded.explain(*typed, hint="Bob").choice == 1
        with pytest.raises(api.UserError, match="the column 'hint'"):
            loaded.ask(*typed)


def test_a_model_is_trained_again_only_when_a_file_that_it_reads_changes(
    train, tmp_path, monkeypatch
):
    class FromFile(Longest):
        def fit(self, corpus, training):
            with Path("log.txt").absolute().open("a") as log:
                log.write("trained\n")
            name = "strength"  # so that the code does not spell out the path
            strength = float(Path(f"{name}.txt").read_text())
            if strength == 2:  # as if the user saved the file meanwhile
                os.system(f"echo 30 > {name}.txt")
            return {"strength": np.array(strength)}

    def fit():
        ((result,),) = api.Ensemble(models=[FromFile]).fit(train).run_.fitted.values()
        return result.weights["strength"], Path("log.txt").read_text().count("trained")

    monkeypatch.chdir(tmp_path)
    Path("log.txt").touch()
    Path("strength.txt").write_text("1")
    assert fit() == fit() == (1, 1)
    Path("strength.txt").write_text("2")
    assert [fit(), fit(), fit()] == [(2, 2), (30, 3), (30, 3)]


def test_threads_that_ask_at_once_each_get_their_own_answer(fitted):
    questions = [(row["passage"], row["question"], row["answers"]) for row in RAGGED] * 4
    one_at_a_time = [fitted.ask(*question) for question in questions]
    with ThreadPoolExecutor(4) as threads:
        at_once = list(threads.map(lambda question: fitted.ask(*question), questions))
    for expected, answer in zip(one_at_a_time, at_once, strict=True):
        assert answer == pytest.approx(expected, abs=1e-5)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="Windows cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_child_forked_while_another_thread_asks_can_ask_too(fitted):
    question = "Ann ran.", "Who ran?", ["Ann did", "Bob"]
    expected, answers, stop = fitted.ask(*question).tolist(), [], threading.Event()
    is_asking = threading.Event()

    def keep_asking():
        while not stop.is_set():
            answers.append(fitted.ask(*question).tolist())
            is_asking.set()

    def ask_in_child():
        with fitted:
            assert fitted.ask(*question).tolist() == expected

    asker = threading.Thread(target=keep_asking)
    asker.start()
    is_asking.wait()
    child = multiprocessing.get_context("fork").Process(target=ask_in_child)
    child.start()
    child.join(120)
    child.kill()
    stop.set()
    asker.join()
    assert child.exitcode == 0
    assert [*answers, fitted.ask(*question).tolist()] == [expected] * (len(answers) + 1)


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


@pytest.mark.real
def test_the_default_ensemble_keeps_its_accuracy_on_mcscript(real_data):
    train, dev = (real_data / "mcscript" / f"{name}-data.xml" for name in ("train", "dev"))
    scores = api.Ensemble(size=2).fit(train, dev=dev).scores()
    assert scores.accuracy["dev", "ensemble"] > 0.855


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
