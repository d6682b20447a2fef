"""The commands, from the outside, on the bundled sample."""

import csv
import io
import json
import re
import shutil
import subprocess
import sys
from collections import defaultdict

import numpy as np
import pytest
from conftest import INPUTS, ROOT

from competition.cli import main
from competition.commands import reproduce
from competition.commands.papers import TABLES
from competition.data.splits import SAMPLE
from competition.request import Request
from competition.scoring import submission
from competition.scoring.sheet import Sheet
from competition.stored import run_folder
from competition.training import machines
from competition.training.members import plan
from features.runtime import cache

QUICK = ["--data", "sample", "--model", "4lang"]
TEST = SAMPLE / "test-data.xml"


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    assert main(["submit", "--data", "sample", "--ensemble", "2", "--out", str(folder)]) == 0
    return folder


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def probabilities(folder):
    return [float(row["probability"]) for row in rows(folder / "probabilities.csv")]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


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


def test_a_smaller_ensemble_reuses_members(finished, mcscript, tmp_path, monkeypatch):
    monkeypatch.delattr(machines, "connect")
    mcscript("submit", "--data", "sample", "--ensemble", 1, "--out", tmp_path)
    assert list(metrics(tmp_path)["systems"]) == ["trian/0", "ensemble"]


def test_edited_code_trains_again(mcscript, tmp_path, monkeypatch):
    mcscript("submit", *QUICK, "--out", tmp_path)
    before = len(list(cache.folder("members").iterdir()))
    real = cache.source_digest
    monkeypatch.setattr(
        cache, "source_digest", lambda files: real(files) + "x" * ("models" in files)
    )
    mcscript("submit", *QUICK, "--out", tmp_path)
    assert len(list(cache.folder("members").iterdir())) == before + 1


def test_any_mix_is_a_prefix_of_a_larger_one():
    large = plan(Request(ensemble=20))
    for count in range(1, 20):
        members = plan(Request(ensemble=count))
        assert [(m.model, m.seed) for m in members] == [(m.model, m.seed) for m in large[:count]]
        assert sum(member.weight for member in members) == pytest.approx(count)
    assert len({member.label for member in large + plan(Request(ensemble=20, seed=1))}) == 40


def test_a_moved_run_predicts_without_its_cache_or_files(mcscript, tmp_path, forget_members):
    (tmp_path / "c.tsv").write_text("usedfor\tkettle\twater\n")
    shutil.copy(INPUTS / "vectors-glove.txt", tmp_path / "v.txt")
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
    mcscript("predict", tmp_path, TEST, "--out", tmp_path / "again")
    assert probabilities(tmp_path / "again") == probabilities(tmp_path)


def test_one_pretraining_serves_all_seeds_and_folds(mcscript, tmp_path, forget_members):
    forget_members()
    small = ["--model", "trian", "--set", "epochs=1", "hidden=4", "--folds", 2, "--ensemble", 2]
    mcscript("cv", "--data", "sample", *small, "--pretrain", INPUTS / "quiz.csv", "--out", tmp_path)
    assert len(list(cache.folder("members").iterdir())) == 1 + 2 * 2


def test_outside_systems_vote(finished, mcscript, refusal, tmp_path):
    mcscript("submit", *QUICK, "--out", tmp_path / "alone")
    mcscript(
        "submit", *QUICK, "--blend", finished / "probabilities.csv", "--out", tmp_path / "both"
    )
    expected = [
        (a + b) / 2 for a, b in zip(probabilities(tmp_path / "alone"), probabilities(finished))
    ]
    assert probabilities(tmp_path / "both") == pytest.approx(expected, abs=1e-8)
    assert "--blend" in refusal("predict", tmp_path / "both", TEST, "--out", tmp_path / "new")


def test_other_settings_overwrite_only_when_asked(mcscript, refusal, tmp_path):
    mcscript("cv", *QUICK, "--folds", 2, "--out", tmp_path)
    assert "--overwrite" in refusal("submit", *QUICK, "--out", tmp_path)
    mcscript("submit", *QUICK, "--out", tmp_path, "--overwrite")
    assert {path.name for path in tmp_path.iterdir()} == {*run_folder.ENTRIES} - {"oof.csv"}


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


def test_damaged_runs_are_refused(finished, refusal, tmp_path):
    folder = shutil.copytree(finished, tmp_path / "run")
    weights = folder / "stored" / "trian-0-0.npz"
    weights.write_bytes(weights.read_bytes()[:9999])
    assert "trian-0-0.npz" in refusal("predict", folder, TEST)
    (folder / "run.json").write_text('{"format": 99}')
    assert "upgrade" in refusal("predict", folder, TEST)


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
        ("submit --train a.xml", "add --test"),
        ("cv --data sample --folds 29", "only 28 stories"),
        ("cv --data sample --folds 1", "2 to 50"),
        ("reproduce 4lang-2 --data sample", "add --pretrain"),
        ("explain nowhere 1,1", "no run.json"),
    ],
)
def test_refusals(refusal, arguments, message):
    assert message in refusal(*arguments.split())


def test_compare(finished, mcscript, tmp_path):
    mcscript("submit", *QUICK, "--out", tmp_path)
    printed = mcscript("compare", tmp_path, finished, "--split", "test")
    before, after = (
        metrics(f)["systems"]["ensemble"]["test"]["right"] for f in (tmp_path, finished)
    )
    assert f"{100 * (after - before) / 56:+.2f} points" in printed
    assert printed.count("| gained") - printed.count("| lost") == after - before
    assert "+0.00 to +0.00" in mcscript("compare", finished, finished)


def test_explain(finished, mcscript, tmp_path):
    first = 100 * probabilities(finished)[0]
    assert f"{first:.1f}%" in mcscript("explain", finished, "0,0")
    typed = [
        "--passage",
        "John paid $5 or $_{6 [/b].",
        "--question",
        "Who paid?",
        "--answers",
        "John",
        "Ann",
    ]
    printed = mcscript("explain", finished, *typed, "--picture", tmp_path / "a.png")
    assert "+ pay -1-> john" in printed
    assert "  pay -1-> ann" in printed
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_table_needs_labels_to_score(refusal, tmp_path):
    (tmp_path / "new.csv").write_text("passage,question,answer_0,answer_1\nAl ran.,Who?,Al,Bo")
    files = ["--train", INPUTS / "quiz.csv", "--test", tmp_path / "new.csv"]
    assert "add --dev" in refusal("reproduce", "zmu", *files)


def test_letters_that_the_output_lacks_are_spelled_out(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["reproduce", "4lang-baseline", "--data", "sample"]) == 0
    assert rb"\xb1 is the deviation" in sys.stdout.buffer.getvalue()


def test_reproduce(mcscript):
    printed = mcscript("reproduce", "4lang-baseline", "--data", "sample")
    assert re.search(r"support, expanded graphs +\| 68.3 +\| [6-9]\d\.\d\d", printed)
    assert printed.count("graphs beat lemma overlap") == 3


def test_an_ensembled_table_scores_the_blend_and_shows_its_members(sample, capsys):
    sheet = Sheet(sample["dev"])
    sure, mistaken = sheet.correct * 1.0, 0.6 - 0.2 * sheet.correct
    weak, strong = [mistaken] * 3, [sure, mistaken, mistaken]
    reproduce._print(TABLES["4lang-3"], "test", sheet, np.array([weak, weak, strong, strong]))
    printed = capsys.readouterr().out
    assert re.search(r"3. 4lang +\| 82.8 +\| 100.00 \(members 33.33 ± 57.74\)", printed)
    assert "4lang adds half a point: +100.00 points" in printed
    assert "should be nil): +0.00 points" in printed


def test_an_ensembled_table_counts_the_blends_ties(sample, capsys):
    sheet = Sheet(sample["dev"])
    opposed = [sheet.correct * 1.0, 1.0 - sheet.correct]
    reproduce._print(TABLES["4lang-3"], "test", sheet, np.array([opposed] * 4))
    assert capsys.readouterr().out.count("| 100.0% |") == 4


def test_a_members_result_does_not_depend_on_the_one_before_it(mcscript, tmp_path, forget_members):
    small = ["--data", "sample", "--model", "zmu-cnn", "--set", "epochs=1", "--ensemble", 2]
    for jobs in "12":  # one process for both members, then one each
        forget_members()
        mcscript("submit", *small, "--jobs", jobs, "--out", tmp_path / jobs)
    assert probabilities(tmp_path / "1") == probabilities(tmp_path / "2")


def test_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", ROOT / "submit.py", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--ensemble N" in done.stdout
    assert not re.search(r"\b(torch|tensorflow|spacy|scipy|sklearn)\b", done.stderr)
