"""Users' own models, searches, time limits, hidden text and retraining, through the commands."""

import shutil
import subprocess
import sys
import time

import pytest
from conftest import INPUTS, ROOT, metrics, probabilities, rows
from own_models import Longest, Pretrainable

import mcscript as api
from competition.comparison.leaderboard import leaderboard
from competition.data import readers
from competition.data.splits import SAMPLE
from competition.members import share_weights, total_weights
from competition.run import Member
from competition.storage.loading import load_run
from competition.training import preparation
from competition.training.trainer import Trainer
from features.runtime.tasks import OutOfTime, check_deadline
from models import MODELS

TEST = SAMPLE / "test-data.xml"
LONGEST, READER, ENDLESS = (f"own_models:{name}" for name in ("Longest", "Reader", "Endless"))


def on_sample(*models):
    return ["--data", "sample", "--model", *models]


def test_an_edited_model_is_trained_again_and_never_imported_unasked(tmp_path):
    def command(*arguments):
        script = [sys.executable, "-B", ROOT / "submit.py", *arguments]
        return subprocess.run(script, cwd=tmp_path, capture_output=True, text=True)

    file = shutil.copy(ROOT / "tests" / "own_models.py", tmp_path / "mine.py")
    assert not command(*on_sample("mine:Longest"), "--out", "first").returncode
    file.write_text(file.read_text().replace("return self.strength", "return -self.strength"))
    assert not command(*on_sample("mine.py:Longest"), "--out", "second").returncode
    flipped = [1 - p for p in probabilities(tmp_path / "first")]
    assert probabilities(tmp_path / "second") == pytest.approx(flipped, abs=1e-8)
    assert leaderboard(tmp_path).code.nunique() == 2
    assert "--model FILE:Longest" in command("--data", "sample", "--retrain", "first").stderr


def test_a_line_in_the_table_names_a_model(mcscript, tmp_path, monkeypatch):
    monkeypatch.setitem(MODELS, "longest", Longest())
    mcscript(
        "submit", *on_sample("longest"), "--set", "longest.strength=2", "--out", tmp_path / "a"
    )
    mcscript("predict", tmp_path / "a", TEST, "--out", tmp_path / "b")
    assert probabilities(tmp_path / "b") == probabilities(tmp_path / "a")


def test_a_search_ends_in_the_leaderboard(mcscript, tmp_path):
    grid = ["--set", "Longest.strength=-1,1", "Reader.strength=1,3", "--folds", 2]
    printed = mcscript("cv", *on_sample(LONGEST, READER), *grid, "--out", tmp_path)
    assert len(list(tmp_path.iterdir())) == 4
    assert all(folder.name in printed for folder in tmp_path.iterdir())
    run = load_run(tmp_path / "Longest.strength=-1+Reader.strength=3")
    assert [member.describe()["settings"]["strength"] for member in run.fitted] == [-1, 3]


def test_folds_ignore_the_seed_and_test_is_scored_only_if_asked(mcscript, tmp_path):
    folds = ["cv", *on_sample(LONGEST), "--folds", 2]
    mcscript(*folds, "--out", tmp_path / "a")
    mcscript(*folds, "--seed", 7, "--show-test", "--out", tmp_path / "b")
    assert rows(tmp_path / "a" / "oof.csv") == rows(tmp_path / "b" / "oof.csv")
    assert metrics(tmp_path / "a")["scored"] == ["oof", "dev"]
    assert metrics(tmp_path / "b")["scored"] == ["oof", "dev", "test"]


@pytest.mark.parametrize("part", ["passage", "question"])
def test_hidden_text_stays_hidden(mcscript, tmp_path, part):
    full, blind, again = (tmp_path / name for name in ("full", "blind", "again"))
    mcscript("cv", *on_sample(READER), "--folds", 2, "--out", full)
    mcscript("cv", *on_sample(READER), "--folds", 2, "--hide", part, "--out", blind)
    mcscript("predict", blind, TEST, "--model", READER, "--out", again)
    assert probabilities(again) == probabilities(blind) != probabilities(full)
    assert "on the out-of-fold questions" in mcscript("compare", blind, full)


def test_text_that_the_data_lacks_cannot_be_hidden(refusal):
    train = ["--train", INPUTS / "kaggle" / "train.csv"]
    assert "no passages to hide" in refusal("cv", *train, "--hide", "passage")


def test_a_time_limit_leaves_out_who_cannot_finish(mcscript, refusal, tmp_path):
    mcscript("submit", *on_sample(LONGEST), "--out", tmp_path / "alone")
    limited = ["submit", *on_sample(LONGEST, ENDLESS), "--time-limit", 2]
    assert "Endless/0" in mcscript(*limited, "--out", tmp_path / "limited")
    assert probabilities(tmp_path / "limited") == probabilities(tmp_path / "alone")
    assert load_run(tmp_path / "limited").left_out == ["Endless/0"]
    hopeless = ["submit", *on_sample(ENDLESS), "--time-limit", 1, "--out", tmp_path / "none"]
    assert "--time-limit" in refusal(*hopeless)


def test_the_full_run_replaces_a_limited_one_and_not_the_reverse(mcscript, refusal, tmp_path):
    full = ["submit", *on_sample(LONGEST), "--out", tmp_path]
    mcscript(*full, "--time-limit", 600)
    mcscript(*full)
    assert "--overwrite" in refusal(*full, "--time-limit", 600)


def test_a_model_keeps_its_weight_when_some_seeds_are_left_out():
    shares = [("a", 0, 0.5), ("b", 0, 2), ("a", 1, 0.5), ("c", 0, 1)]
    planned = [Member.of(name, Longest(), seed, weight) for name, seed, weight in shares]
    weights = [member.weight for member in share_weights(planned[:2], total_weights(planned))]
    assert weights == pytest.approx([2 / 3, 4 / 3])


def test_a_blend_is_retrained_on_all_the_data_with_its_weights(mcscript, refusal, tmp_path):
    first, second, blend, final = (tmp_path / name for name in ("a", "b", "blend", "final"))
    for strength, out in (1, first), (-1, second):
        mcscript(
            "cv", *on_sample(LONGEST), "--set", f"strength={strength}", "--folds", 2, "--out", out
        )
    mcscript("blend", first, second, "--weights", 3, 1, "--out", blend)
    again = ["submit", *on_sample(LONGEST), "--retrain", blend, "--train-on-dev", "--out", final]
    mcscript(*again)
    assert probabilities(final) == pytest.approx(probabilities(blend))
    fitted = load_run(final).fitted
    assert [fit.weights["passages"] for (fit,) in fitted.values()] == [28 + 6] * 2
    assert "drop --ensemble" in refusal(*again, "--ensemble", 3)


def test_retraining_and_predicting_keep_the_sample_submission_while_it_fits(mcscript, tmp_path):
    kaggle, first = INPUTS / "kaggle", tmp_path / "first"
    train = ["submit", "--train", kaggle / "train.csv", "--model", LONGEST, "--jobs", 1]
    sample = ["--sample-submission", kaggle / "sample_submission.csv"]
    mcscript(*train, "--test", kaggle / "test.csv", *sample, "--out", first)
    again = ["--test", kaggle / "test.csv", "--retrain", first, "--out", tmp_path / "same"]
    assert "| Longest/0 | 1.00" in mcscript(*train, *again)  # though nothing is scored
    assert rows(tmp_path / "same" / "submission.csv") == rows(first / "submission.csv")
    mcscript("predict", first, kaggle / "test.csv", "--model", LONGEST, "--out", tmp_path / "again")
    assert rows(tmp_path / "again" / "submission.csv") == rows(first / "submission.csv")
    printed = mcscript(*train, "--test", TEST, "--retrain", first, "--out", tmp_path / "other")
    assert "add --sample-submission" in printed
    assert not (tmp_path / "other" / "submission.csv").exists()


def test_a_test_file_that_overlaps_training_changes_no_fold(mcscript, tmp_path):
    train = api.read(SAMPLE / "train-data.xml")
    train[train.passage_id.isin(["3", "5"])].to_csv(tmp_path / "test.csv", index=False)
    whole, reduced, kept = (tmp_path / "runs" / name for name in ("whole", "reduced", "kept"))
    cv = ["cv", "--train", SAMPLE / "train-data.xml", "--folds", 2, "--jobs", 1, "--model", LONGEST]
    overlapping = [*cv, "--test", tmp_path / "test.csv", "--show-test"]
    mcscript(*cv, "--out", whole)
    printed = mcscript(*overlapping, "--out", reduced)
    assert "Left out 2 training passages" in printed
    assert "test*" not in printed
    assert [row["passage_id"] for row in rows(reduced / "left_out.csv")] == ["3", "5"]
    shared = [row for row in rows(whole / "oof.csv") if row["passage_id"] not in ("3", "5")]
    assert rows(reduced / "oof.csv") == shared

    printed = mcscript(*overlapping, "--keep-overlap", "--out", kept)
    assert "test*" in printed
    assert "2 of the 2 test passages were in the training data" in printed
    assert rows(kept / "oof.csv") == rows(whole / "oof.csv")
    assert not (kept / "left_out.csv").exists()

    assert f"Of the {len(shared) // 2} questions" in mcscript("compare", whole, reduced)
    board = leaderboard(tmp_path / "runs")
    assert board.table.tolist() == [1] * 3
    assert board.accuracy.nunique() == 1
    mcscript("blend", whole, reduced, "--weights", 1, 1, "--out", tmp_path / "given")
    mcscript("blend", kept, reduced, "--out", tmp_path / "fitted")
    assert rows(tmp_path / "given" / "oof.csv") == shared
    assert len(rows(tmp_path / "fitted" / "oof.csv")) == len(shared)

    again = ["predict", whole, tmp_path / "test.csv", "--model", LONGEST]
    printed = mcscript(*again, "--out", tmp_path / "again")
    assert "2 of the 2 test passages were in the training data" in printed


def test_folds_may_train_for_different_numbers_of_epochs(mcscript, tmp_path, monkeypatch):
    class Uneven(Longest):
        def fit(self, corpus, training):
            return {"losses": [1.0] * len(corpus.examples)}

    monkeypatch.setitem(MODELS, "uneven", Uneven())
    mcscript("cv", *on_sample("uneven"), "--folds", 3, "--out", tmp_path)
    (fits,) = load_run(tmp_path).fitted.values()
    assert {len(fit.weights["losses"]) for fit in fits} == {18, 19}
    assert metrics(tmp_path)["systems"]["uneven/0"]["losses"] == [1] * 19


def test_pretraining_data_that_takes_too_long_to_read_costs_only_its_members(
    mcscript, tmp_path, monkeypatch
):
    def read_for_ever(*arguments, **options):
        while True:
            check_deadline()
            time.sleep(0.01)

    monkeypatch.setitem(MODELS, "pretrainable", Pretrainable())
    monkeypatch.setattr(readers, "read", read_for_ever)
    monkeypatch.setattr(preparation, "PRETRAINING_READING_SHARE", 1e-4)
    limited = ["--pretrain", "huge.tar.gz", "--time-limit", 600, "--out", tmp_path]
    printed = mcscript("submit", *on_sample("pretrainable", LONGEST), *limited)
    assert "The time limit left out pretrainable/0." in printed
    assert (tmp_path / "submission.zip").exists()


def test_no_member_waits_for_the_features_of_pretraining_data(mcscript, tmp_path, monkeypatch):
    def build_unless_pretraining(trainer, tasks, *arguments):
        if any(task.pretraining for task in tasks):
            raise OutOfTime
        return build(trainer, tasks, *arguments)

    build = Trainer._build_features
    monkeypatch.setattr(Trainer, "_build_features", build_unless_pretraining)
    monkeypatch.setitem(MODELS, "pretrainable", Pretrainable(strength=7))  # not in the cache
    limited = ["--pretrain", INPUTS / "quiz.csv", "--time-limit", 600, "--out", tmp_path]
    mcscript("submit", *on_sample("pretrainable", LONGEST), "--seed", 3, *limited)
    assert load_run(tmp_path).left_out == ["pretrainable/300"]
    assert (tmp_path / "submission.zip").exists()


def test_a_sample_submission_is_checked_before_training(refusal, tmp_path):
    (tmp_path / "sample.csv").write_text("id,answer\nnobody,A\n")
    sample = ["--sample-submission", tmp_path / "sample.csv", "--out", tmp_path / "run"]
    assert "sample.csv" in refusal("submit", *on_sample(ENDLESS), *sample)
