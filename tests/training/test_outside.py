"""An outside system, from its arrays to a retrained blend."""

import numpy as np
import pytest
from conftest import metrics, probabilities, rows
from own_models import Longest

import mcscript as api
from competition.data.splits import SAMPLE
from competition.storage.loading import load_run

OURS = ["--model", "own_models:Longest"]


@pytest.fixture(scope="module")
def tables():
    """Shuffled, so that a passage's questions lie apart."""
    names = "train", "dev", "test"
    return {n: api.read(SAMPLE / f"{n}-data.xml").sample(frac=1, random_state=0) for n in names}


def guesses(table):
    """[rows, 2], right in four rows of five."""
    for_the_label = np.random.default_rng(0).uniform(0.4, 0.9, len(table))
    first = np.where(table.label == 0, for_the_label, 1 - for_the_label)
    return np.column_stack([first, 1 - first])


@pytest.fixture(scope="module")
def week(tables, tmp_path_factory):
    root, train, test = tmp_path_factory.mktemp("week"), tables["train"], tables["test"]
    files = [SAMPLE / f"{name}-data.xml" for name in ("train", "test")]
    api.Ensemble(models=[Longest], jobs=1).fit(files[0], test=files[1], folds=2).save(root / "ours")
    api.save_predictions(root / "bert", train, guesses(train), test, guesses(test))
    api.blend([root / "ours", root / "bert"], [1, 3], root / "blend")
    return root


def test_saved_predictions_are_ranked_compared_and_reported(week, tables):
    train = tables["train"]
    by_ids = {
        (r["passage_id"], r["question_id"], r["answer_id"]): r for r in rows(week / "bert/oof.csv")
    }
    stored = [
        float(by_ids[*ids, "1"]["probability"]) for ids in zip(train.passage_id, train.question_id)
    ]
    assert stored == pytest.approx(guesses(train)[:, 1])

    accuracy = (guesses(train).argmax(1) == train.label).mean()
    board = api.leaderboard(week).set_index("run")
    assert board.table.tolist() == [1] * 3
    assert board.accuracy[str(week / "bert")] == pytest.approx(accuracy)
    ours = api.load(week / "ours", models=[Longest])
    gain = api.compare(ours, week / "bert")
    assert gain == api.compare(week / "ours", str(week / "bert"))
    assert gain.low < gain.gain == pytest.approx(accuracy - board.accuracy[str(week / "ours")])
    assert metrics(week / "bert")["scored"] == ["oof"]
    assert "bert/" in (week / "bert" / "report.html").read_text(encoding="utf-8")


def test_a_blank_answer_keeps_its_column_and_nan_rows_are_left_out(tmp_path):
    train = [{"question": f"Q{n}?", "answers": ["a", None, "c"], "label": 2} for n in range(3)]
    oof = [[0.1, 0.6, 0.3], [np.nan] * 3, [0.5, 0, 0.5]]
    api.save_predictions(tmp_path, train, oof)
    assert load_run(tmp_path).predictions["oof"].ensemble == pytest.approx([0.25, 0.75, 0.5, 0.5])
    assert len(rows(tmp_path / "left_out.csv")) == 1


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda oof: oof[:, 1], r"shape \(196,\)"),
        (lambda oof: oof[1:], r"\(196, 2\)"),
        (np.log, "row .* of oof is not probabilities"),
        (lambda oof: oof * np.nan, "every passage has NaN"),
    ],
)
def test_arrays_that_are_not_probabilities_are_refused(tables, tmp_path, spoil, message):
    with pytest.raises(api.UserError, match=message):
        api.save_predictions(tmp_path, tables["train"], spoil(guesses(tables["train"])))


def test_retraining_keeps_the_outside_votes_and_weights(week, mcscript, tmp_path):
    retrain = ["--data", "sample", "--retrain", week / "blend", *OURS, "--train-on-dev"]
    mcscript("submit", *retrain, "--out", tmp_path)
    final = load_run(tmp_path)
    assert final.weights == pytest.approx({"ours:Longest/0": 0.25, "bert/": 0.75})
    assert [fit.weights["passages"] for (fit,) in final.fitted.values()] == [28 + 6]
    assert probabilities(tmp_path) == pytest.approx(probabilities(week / "blend"))


def test_other_test_questions_need_that_systems_file(week, tables, mcscript, refusal, tmp_path):
    train, dev, file = tables["train"], tables["dev"], SAMPLE / "dev-data.xml"
    data = ["--train", SAMPLE / "train-data.xml", "--test", file]
    retrain = ["submit", *data, "--retrain", week / "blend", *OURS, "--out", tmp_path / "final"]
    assert "add --blend bert/probabilities.csv" in refusal(*retrain)

    api.save_predictions(tmp_path / "bert", train, guesses(train), dev, guesses(dev))
    mcscript(*retrain, "--blend", tmp_path / "bert" / "probabilities.csv")
    test = load_run(tmp_path / "final").predictions["test"]
    assert test.ensemble == pytest.approx(
        0.25 * test.by_system["ours:Longest/0"] + 0.75 * test.by_system["bert/"]
    )
    assert sorted(test.by_system["bert/"]) == pytest.approx(sorted(guesses(dev).flat))
    predict = ["predict", week / "blend", file, *OURS, "--blend", tmp_path / "bert"]
    mcscript(*predict, "--out", tmp_path / "again")
    assert probabilities(tmp_path / "again") == pytest.approx(probabilities(tmp_path / "final"))


def test_python_answers_with_the_whole_blend_or_refuses(week, tables, tmp_path):
    train, test, outside = SAMPLE / "train-data.xml", tables["test"], [week / "bert"]
    ensemble = api.Ensemble(models=[Longest]).fit(train, test=test, blend=outside)
    confidence, row = ensemble.predictions("test").confidence, test.iloc[0]
    with api.load(ensemble.save(tmp_path), models=[Longest]) as loaded:
        assert loaded.predict_proba(test[::-1]).max(1)[::-1] == pytest.approx(confidence)
        for answer in loaded.ask, lambda *question: loaded.explain(*question).probabilities:
            assert max(answer(row.passage, row.question, row.answers[::-1])) == pytest.approx(
                confidence[0]
            )
            with pytest.raises(api.UserError, match="outside system"):
                answer("Ann ran.", "Who ran?", ["Ann", "Bob"])
