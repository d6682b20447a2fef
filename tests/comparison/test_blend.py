"""The leaderboard and blends, on made-up runs of known skill."""

import json

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, passages_of

from competition.cli import results
from competition.comparison import selection
from competition.comparison.blend import blend
from competition.comparison.compare import compare
from competition.comparison.leaderboard import leaderboard
from competition.members import configure
from competition.run import Fit, Member, Predictions, Run
from competition.scoring import sample_submission, submission
from competition.scoring.metrics import QuestionIndex
from competition.storage import run_folder
from competition.storage.loading import load_run
from features.corpus import softmax
from features.runtime.errors import UserError


def passages(name, count):
    return passages_of(count, 4, name)


DATA = {"oof": passages("train", 150), "dev": passages("dev", 50), "test": passages("test", 20)}
INDEX = QuestionIndex(DATA["oof"])
FOLDS = INDEX.passages[INDEX.questions] % 3


def guesses(questions, skill, seed, sureness=1):
    index = QuestionIndex(questions)
    noise = np.random.default_rng(seed).normal(size=len(index.correct))
    return softmax(sureness * (skill * index.correct + noise), index.questions)


def store(folder, skill, leaves, data=DATA, test_skill=None, template=None, **settings):
    member, predictions = Member.of("lexical", configure("lexical", {"leaves": leaves}), 0), {}
    for split, questions in data.items():
        guessed = guesses(
            questions, test_skill if test_skill and split == "test" else skill, leaves
        )
        predictions[split] = Predictions(
            questions, {member.label: guessed}, guessed, FOLDS if split == "oof" else None
        )
    settings = {
        "command": "cv",
        "members": [member.describe()],
        "train": "t",
        "hide": None,
    } | settings
    run = Run(settings, predictions, {member: [Fit({"w": np.array(leaves)}, 30.0)] * 3})
    with run_folder.claim(folder, settings, False):
        run_folder.save(folder, run, template)
    return folder


def outside(folder, skill, data=DATA):
    folder.mkdir()
    for split, name in ("oof", "oof.csv"), ("test", "probabilities.csv"):
        submission.write_probabilities(folder / name, data[split], guesses(data[split], skill, 99))
    return folder


@pytest.fixture(scope="module")
def week(tmp_path_factory):
    root = tmp_path_factory.mktemp("week")
    return [
        store(root / "weak", 0.5, 4, test_skill=9),
        store(root / "good", 1.3, 8),
        store(root / "best", 1.6, 16, hide=None),
    ]


def test_the_leaderboard_ranks_out_of_fold_and_shows_what_differs(week):
    board = leaderboard(week[0].parent)
    assert board.run.tolist() == [str(folder) for folder in reversed(week)]
    assert board.columns.tolist()[-3:] == ["dev", "seconds", "lexical.leaves"]
    assert board["lexical.leaves"].tolist() == [16, 8, 4]
    assert board.gap.tolist() == pytest.approx(board.accuracy - board.accuracy[0])
    assert board.gap_high[2] < 0
    shown = leaderboard(week[0].parent, show_test=True)
    assert shown.run.equals(board.run)
    assert shown.test[2] == 1


def test_different_data_is_never_ranked_together(tmp_path, capsys):
    held_out = {split: DATA[split] for split in ("dev", "test")}
    store(tmp_path / "a", 1, 4, code="before")
    store(tmp_path / "a-edited", 2, 4, code="after")
    store(tmp_path / "b", 1, 4, DATA | {"oof": passages("other", 150)})
    store(tmp_path / "c", 1, 4, held_out)
    store(tmp_path / "d", 1, 4, held_out, train="more")
    store(tmp_path / "e", 1, 4, {"test": DATA["test"]})
    (store(tmp_path / "f", 1, 4) / "stored" / "oof.npz").unlink()
    board = leaderboard(tmp_path)
    assert board.table.tolist() == [1, 1, 2, 3, 4]
    assert board.code.dropna().tolist() == ["after", "before"]
    assert capsys.readouterr().err.count("Not ranked") == 2


def test_the_export_holds_no_formula_and_replaces_only_itself(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    store(tmp_path / "=1+1", 1, 4)
    for _ in range(2):
        results.leaderboard(tmp_path.relative_to(tmp_path), tmp_path / "board.csv")
    assert pd.read_csv("board.csv").run.tolist() == ["'=1+1"]
    with pytest.raises(UserError, match="another name"):
        results.leaderboard(tmp_path, tmp_path / "=1+1" / "oof.csv")


def test_a_full_disk_leaves_no_export_that_a_rerun_would_refuse(week, tmp_path, monkeypatch):
    def full_disk(frame, path, **options):
        path.touch()
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(pd.DataFrame, "to_csv", full_disk)
        with pytest.raises(OSError, match="No space"):
            results.leaderboard(week[0].parent, tmp_path / "board.csv")
    assert not list(tmp_path.iterdir())
    results.leaderboard(week[0].parent, tmp_path / "board.csv")
    assert len(pd.read_csv(tmp_path / "board.csv")) == 3


def test_a_folder_of_two_csv_files_is_ranked_and_compared(tmp_path, capsys):
    ours, theirs = store(tmp_path / "ours", 1, 4), outside(tmp_path / "bert", 3)
    (outside(tmp_path / "test-only", 1) / "oof.csv").unlink()
    board = leaderboard(tmp_path, show_test=True)
    assert board.run.tolist() == [str(theirs), str(ours)]
    assert board.models.tolist() == ["outside", "lexical"]
    assert board.test[0] > board.test[1]
    assert "test-only" in capsys.readouterr().err
    assert compare(ours, theirs).gain == pytest.approx(-board.gap[1])
    assert compare(theirs, ours, "test").gain == pytest.approx(board.test[1] - board.test[0])


def test_a_hidden_run_compares_with_the_full_one(week, tmp_path, capsys):
    results.compare([store(tmp_path, 0.3, 16, hide="passage"), week[2]])
    assert "The second minus the first: +" in capsys.readouterr().out


@pytest.mark.parametrize("seed", range(5))
def test_noise_gets_no_weight_even_beside_systems_that_are_too_sure(seed):
    sure = [guesses(DATA["oof"], 1, 10 + number, sureness=8) for number in range(2)]
    noise = [guesses(DATA["oof"], 0, seed, sureness) for sureness in (0, 0.01, 1)]
    weights = selection.fit(INDEX, np.array(sure + noise), np.ones(600, bool))
    assert weights == pytest.approx([0.5, 0.5, 0, 0, 0], abs=0.1)
    assert not weights[2:].any()


def test_a_fold_plays_no_part_in_the_weights_that_score_it():
    probabilities = np.array([guesses(DATA["oof"], 1, seed) for seed in range(3)])
    before = selection.cross_fit(INDEX, probabilities, FOLDS)
    probabilities[0, FOLDS == 0] = INDEX.correct[FOLDS == 0]
    after = selection.cross_fit(INDEX, probabilities, FOLDS)
    assert ((before == after).all(0) == (FOLDS == 0)).all()


def test_a_fitted_blend_is_a_run_of_its_parts_members(week, tmp_path):
    folder, weights, metrics = blend([*week, outside(tmp_path / "noise", 0)], out=tmp_path / "all")
    assert weights["best"] > weights["good"] > weights["weak"] >= weights["noise"] == 0
    systems = metrics["systems"]
    for split in "oof", "dev":
        assert systems["ensemble"][split]["right"] > systems["best:lexical/0"][split]["right"]
    assert json.loads((folder / "metrics.json").read_text())["scored"] == ["oof", "dev"]

    run = run_folder.load_trained(folder)
    for member, fits in run.fitted.items():
        assert member.weight == pytest.approx(weights[member.origin])
        assert fits[0].weights["w"] == member.model.leaves
    test, oof = run.predictions["test"], run.predictions["oof"]
    assert test.ensemble == pytest.approx(
        sum(w * test.by_system[k] for k, w in run.weights.items())
    )
    assert oof.ensemble != pytest.approx(sum(w * oof.by_system[k] for k, w in run.weights.items()))

    again = blend([folder, week[0]], [3, 1], tmp_path / "again", show_test=True)
    assert "test" in again.metrics["scored"]
    restored = run_folder.load_trained(again.folder)
    assert restored.weights["all:best:lexical/0"] == pytest.approx(0.75 * weights["best"])
    assert list(restored.weights) == list(restored.predictions["test"].by_system)


def test_parts_that_cannot_predict_together_still_give_an_upload(week, tmp_path):
    blended = blend(
        [week[2], store(tmp_path / "blind", 2, 5, hide="passage")], out=tmp_path / "out"
    )
    assert load_run(blended.folder).weights == {f"{k}/": w for k, w in blended.weights.items()}
    assert (blended.folder / "submission.zip").exists()
    with pytest.raises(UserError, match="only predictions"):
        run_folder.load_trained(blended.folder)


def test_a_blend_with_an_outside_system_keeps_our_members(week, tmp_path):
    blended = blend([week[2], outside(tmp_path / "bert", 2)], out=tmp_path / "out")
    run = run_folder.load_trained(blended.folder)
    expected = {"best:lexical/0": blended.weights["best"], "bert/": blended.weights["bert"]}
    assert run.weights == pytest.approx(expected)
    assert list(run.outside) == ["bert/"]
    assert (blended.folder / "submission.zip").exists()


def test_a_blend_takes_its_parts_sample_submission(week, tmp_path):
    rows = [f"{p.id},{q.id},0\n" for p in DATA["test"] for q in p.questions]
    (tmp_path / "sample.csv").write_text("passage_id,question_id,answer_id\n" + "".join(rows))
    template = sample_submission.read(tmp_path / "sample.csv", DATA["test"])
    part = store(tmp_path / "part", 1, 5, template=template)
    (tmp_path / "sample.csv").unlink()
    blended = blend([week[0], part], [0, 1], tmp_path / "out")
    assert (blended.folder / "submission.csv").read_text() == (part / "submission.csv").read_text()


def test_runs_of_format_1_blend(tmp_path):
    old = [INPUTS / "runs-format-1" / name for name in ("every-model", "folds")]
    blended = blend(old, [1, 3], tmp_path)
    ensembles = [load_run(folder).predictions["test"].ensemble for folder in (*old, blended.folder)]
    assert ensembles[2] == pytest.approx(0.25 * ensembles[0] + 0.75 * ensembles[1])


def test_refusals(week, tmp_path):
    other = {"oof": passages("other", 150), "test": passages("other", 21)}
    for folders, options, message in [
        ([outside(tmp_path / "a", 1)], {}, "at least one run"),
        (
            [week[0], outside(tmp_path / "b", 1, DATA | {"oof": DATA["dev"]})],
            {},
            "oof.csv: it lacks",
        ),
        (
            [week[0], store(tmp_path / "c", 1, 4, DATA | {"oof": other["oof"]})],
            {},
            "different data",
        ),
        (
            [week[0], store(tmp_path / "d", 1, 4, DATA | {"test": other["test"]})],
            {},
            "different test",
        ),
        ([store(tmp_path / "e", 1, 4, {"test": DATA["test"]}), week[0]], {}, "give --weights"),
        ([week[0], tmp_path / "nowhere"], {}, "neither run.json"),
        ([week[0], week[0]], {}, "twice"),
        (week, {"weights": [1, 2]}, "one for each"),
        (week, {"weights": [1, np.nan, 1]}, "finite"),
        (week, {"out": week[0], "overwrite": True}, "its input"),
    ]:
        with pytest.raises(UserError, match=message):
            blend(folders, **{"out": tmp_path / "out"} | options)
