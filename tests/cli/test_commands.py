"""The commands, from the outside, on the bundled sample."""

import re
import shutil
import subprocess
import sys
from collections import defaultdict

import pytest
from conftest import INPUTS, ROOT, metrics, probabilities, rows

from competition.cli import main
from competition.data import splits
from competition.data.splits import SAMPLE
from competition.members import build_members
from competition.scoring import submission
from features.runtime import cache

QUICK = ["--data", "sample", "--model", "4lang"]
TEST = SAMPLE / "test-data.xml"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    two_at_once = ["--ensemble", "2", "--jobs", "2"]
    assert main(["submit", "--data", "sample", *two_at_once, "--out", str(folder)]) == 0
    return folder


def test_the_upload_scores_as_reported_and_beats_chance(finished, mcscript):
    score = metrics(finished)["systems"]["ensemble"]["test"]
    assert score["low"] > 0.5
    assert f"({score['right']}/56)" in mcscript(
        "score", finished / "submission.zip", "--gold", TEST
    )
    assert re.fullmatch(r"(\d+,\d+,[01]\n){56}", (finished / "answer.txt").read_text())


def test_test_labels_change_nothing(finished, mcscript, tmp_path, forget_members):
    forget_members()
    (tmp_path / "test.xml").write_text(
        re.sub(r' (correct|type|scenario)="[^"]*"', "", TEST.read_text())
    )
    out = tmp_path / "run"
    mcscript(
        "submit", "--data", "sample", "--test", tmp_path / "test.xml", "--ensemble", 2, "--out", out
    )
    assert probabilities(out) == probabilities(finished)
    assert metrics(out)["scored"] == ["dev"]


def test_any_mix_is_a_prefix_of_a_larger_one():
    large = build_members(20, [], 0)
    for count in range(1, 20):
        members = build_members(count, [], 0)
        assert [(m.model, m.seed) for m in members] == [(m.model, m.seed) for m in large[:count]]
        assert sum(member.weight for member in members) == pytest.approx(count)
    assert len({member.label for member in large + build_members(20, [], seed=1)}) == 40


def test_a_moved_run_predicts_without_its_cache_or_files(mcscript, tmp_path, forget_members):
    (tmp_path / "c.tsv").write_text("usedfor\tkettle\twater\n")
    words = "the i a to and it my of in was we on with for then so that had up at".split()
    (tmp_path / "v.txt").write_text(
        "".join(f"{w} {n / 20} -0.5 0.1\n" for n, w in enumerate(words))
    )
    sources = ["--conceptnet", tmp_path / "c.tsv", "--glove", tmp_path / "v.txt"]
    small = ["--model", "trian", "zmu-cnn", "--set", "epochs=1", "vectors=glove", "--jobs", 1]
    mcscript("submit", "--data", "sample", *small, *sources, "--out", tmp_path / "run")
    for name in "c.tsv", "v.txt":
        (tmp_path / name).unlink()
    forget_members()
    shutil.rmtree(cache.folder("arrays"))
    moved = (tmp_path / "run").rename(tmp_path / "moved")
    mcscript("predict", moved, TEST, "--out", tmp_path / "again")
    assert probabilities(tmp_path / "again") == probabilities(moved)


def test_cross_validation(mcscript, tmp_path):
    printed = mcscript(
        "cv", *QUICK, "lexical", "--folds", 2, "--set", "trees=50", "--out", tmp_path
    )
    assert re.search(r"fold 0.*fold 1.*out-of-fold", printed)
    folds = defaultdict(set)
    for row in rows(tmp_path / "oof.csv"):
        folds[row["passage_id"]].add(row["fold"])
    assert len(rows(tmp_path / "oof.csv")) == 392
    assert sorted(map(tuple, folds.values())) == [("0",)] * 14 + [("1",)] * 14
    assert metrics(tmp_path)["folds"]["lexical"]["oof"] > 0.6
    mcscript("predict", tmp_path, TEST, "--jobs", 2, "--out", tmp_path / "again")
    assert probabilities(tmp_path / "again") == probabilities(tmp_path)


def test_only_cross_validation_does_without_test(mcscript, refusal, tmp_path):
    alone = ["--train", SAMPLE / "train-data.xml", "--model", "4lang", "--out", tmp_path]
    assert "add --test" in refusal("submit", *alone)
    assert "add --test" in refusal("cv", *alone, "--sample-submission", "sample.csv")
    mcscript("cv", *alone, "--folds", 2)
    assert metrics(tmp_path)["scored"] == ["oof"]
    assert not (tmp_path / "answer.txt").exists()


def test_one_pretraining_serves_all_seeds_and_folds(mcscript, refusal, tmp_path, forget_members):
    forget_members()
    small = ["--model", "trian", "--set", "epochs=1", "hidden=4", "--folds", 2, "--ensemble", 2]
    pretrain = ["--pretrain", INPUTS / "quiz.csv", "--jobs", 2]
    mcscript("cv", "--data", "sample", *small, *pretrain, "--out", tmp_path)
    assert len(list(cache.folder("members").iterdir())) == 1 + 2 * 2
    assert "--pretrain FILE again" in refusal("submit", "--data", "sample", "--retrain", tmp_path)


def test_outside_systems_vote(finished, mcscript, refusal, tmp_path):
    mcscript("submit", *QUICK, "--out", tmp_path / "alone")
    mcscript(
        "submit", *QUICK, "--blend", finished / "probabilities.csv", "--out", tmp_path / "both"
    )
    expected = [
        (a + b) / 2 for a, b in zip(probabilities(tmp_path / "alone"), probabilities(finished))
    ]
    assert probabilities(tmp_path / "both") == pytest.approx(expected, abs=1e-8)
    mcscript("predict", tmp_path / "both", TEST, "--out", tmp_path / "again")
    assert probabilities(tmp_path / "again") == pytest.approx(expected, abs=1e-8)
    other = SAMPLE / "dev-data.xml"
    assert "--blend" in refusal("predict", tmp_path / "both", other, "--out", tmp_path / "new")


def test_failures_leave_earlier_results_whole(finished, refusal, tmp_path, monkeypatch):
    def content():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    def full_disk(*arguments):
        raise OSError(28, "No space left on device")

    folder = shutil.copytree(finished, tmp_path / "run")
    before, again = content(), ["--data", "sample", "--out", folder, "--overwrite"]
    line = refusal("submit", *again, "--model", "trian", "--set", "learning_rate=1e30")
    assert "trian/0 failed: its loss became" in line
    monkeypatch.setattr(submission, "write_probabilities", full_disk)
    assert "No space left" in refusal("submit", *again, "--model", "4lang")
    assert content() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("submit --data sample --model bert", "choose from trian"),
        ("submit --data nowhere", "train-data.xml: no such file"),
        ("submit --data sample --ensemble 101", "1 to 100"),
        ("submit --data sample --ensemble 1 --model trian lexical", "raise it"),
        ("submit --data sample --set trian.speed=9", "trian has"),
        ("submit --data sample --set dropout=2", "trian.dropout=2"),
        ("submit --data sample --set conceptnet=true", "add --conceptnet"),
        ("submit --data sample --model lexical --glove x", "none of these models"),
        ("submit --data sample --conceptnet x", "x: no such file"),
        ("cv --data sample --folds 29", "only 28 stories"),
        ("cv --data sample --folds 1", "2 to 50"),
        ("submit --data sample --set epochs", "write [MODEL.]SETTING=VALUE"),
        ("submit --data sample --set epochs=1,2", "only cv searches"),
        ("submit --data sample --time-limit 0", "above 0"),
        ("submit --data sample --model nowhere:Mine", "No module named 'nowhere'"),
        ("submit --data sample --model pathlib:Path", "is no model"),
        ("cv --data sample --set trees=1,2,3,4,5 leaves=2,3,4,5,6 epochs=1,2,3,4,5", "125 comb"),
        ("explain nowhere 1,1", "no run.json"),
        ("audit --sample-submission x", "see mcscript audit --help"),
    ],
)
def test_refusals(refusal, arguments, message):
    assert message in refusal(*arguments.split())


def test_explain_takes_a_typed_question_and_an_own_model(mcscript, tmp_path):
    own = ["--model", "own_models:Longest"]
    mcscript("submit", "--data", "sample", *own, "--out", tmp_path)
    typed = ["--passage", "Ann ran.", "--question", "Who ran?", "--answers", "Ann", "old Bob"]
    assert "73.1%" in mcscript("explain", tmp_path, *typed, *own)  # a lead of one word


def test_compare(finished, mcscript, tmp_path):
    mcscript("submit", *QUICK, "--out", tmp_path)
    printed = mcscript("compare", tmp_path, finished, "--split", "test")
    before, after = (
        metrics(f)["systems"]["ensemble"]["test"]["right"] for f in (tmp_path, finished)
    )
    assert f"{100 * (after - before) / 56:+.2f} points" in printed
    assert printed.count("| gained") - printed.count("| lost") == after - before
    assert "+0.00 points" in mcscript("compare", finished, finished)


def test_a_members_result_does_not_depend_on_the_one_before_it(mcscript, tmp_path, forget_members):
    small = ["--data", "sample", "--model", "zmu-cnn", "--ensemble", 2]
    small += ["--set", "epochs=1", "hidden=4", "vectors=glove"]
    for jobs in "12":  # one process for both members, then one each
        forget_members()
        mcscript("submit", *small, "--jobs", jobs, "--out", tmp_path / jobs)
    assert probabilities(tmp_path / "1") == probabilities(tmp_path / "2")


def test_running_out_of_memory_is_one_line(refusal, monkeypatch):
    monkeypatch.setattr(splits, "load", lambda **_: bytearray(2**62))
    assert "out of memory" in refusal("submit", *QUICK)


def test_a_reader_that_leaves_early_is_no_error(finished):
    command = [sys.executable, "-u", "-m", "competition", "compare", finished, finished]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=ROOT, **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", ROOT / "submit.py", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--ensemble N" in done.stdout
    assert not re.search(r"\b(torch|tensorflow|spacy|scipy|sklearn|pandas)\b", done.stderr)
