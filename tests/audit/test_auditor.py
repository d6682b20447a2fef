"""`mcscript audit` and `mcscript.audit`, from files to the run folder."""

import json
from dataclasses import asdict, replace

import pandas
import pytest
from made_up import clean, relabelled, with_right_text
from own_models import Longest

import mcscript as package
from competition.audit import auditor
from competition.data.frames import to_frame
from competition.data.splits import Splits
from models.kernel import Kernel

FORMULA = '=HYPERLINK("é") and a great many more words, so that it is the longest answer'
READER = ["--model", "own_models:Longest", "--folds", 2, "--jobs", 1]
OPTIONS = {"models": [Longest], "folds": 2, "jobs": 1, "verbose": False}


def write(passages, path):
    to_frame(passages).to_json(path, orient="records", lines=True)
    return path


def findings_in(folder):
    return json.loads((folder / "audit.json").read_bytes())["findings"]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Forty questions with long right answers, one flipped label, and one passage of test."""
    folder, test = tmp_path_factory.mktemp("data"), clean(1, 5)
    train = with_right_text([*clean(0, 10), replace(test[0], id="leak")], lambda *_: FORMULA)
    first = train[0].questions
    train[0] = replace(train[0], questions=(relabelled(first[0]), *first[1:]))
    parts = {"train": train, "test": test, "unlabelled": [p.unlabelled() for p in test]}
    return {name: write(passages, folder / f"{name}.jsonl") for name, passages in parts.items()}


@pytest.fixture
def audit(mcscript, files, tmp_path):
    def run(out="audit", test="test"):
        data = ["--train", files["train"], "--test", files[test]]
        return mcscript("audit", *data, *READER, "--out", tmp_path / out)

    return run


def test_the_command_prints_and_saves_the_planted_faults_worst_first(audit, tmp_path):
    printed, folder = audit(), tmp_path / "audit"
    findings = findings_in(folder)
    serious = [finding["check"] for finding in findings if finding["level"] == "serious"]
    shortcuts = ["longest", "without_passage", "without_question", "overlap"]
    assert serious == [*shortcuts, "leak_from_train"]  # the planted answer overlaps least
    words = " ".join(printed.split())
    places = [words.index(finding["summary"]) for finding in findings]
    assert places == sorted(places)
    assert all(finding["advice"] in words for finding in findings)
    assert "longest answer scores 97.5% (" in words

    (suspect,) = pandas.read_csv(folder / "suspects.csv").itertuples()
    assert (suspect.rank, suspect.passage_id, suspect.question_id) == (1, 0, 0)
    assert suspect.suggested_answer == f"'{FORMULA}"
    listed = json.loads((folder / "run.json").read_bytes())["files"]
    assert {"audit.json", "suspects.csv", "oof.csv", "left_out.csv"} <= listed.keys()
    assert "#split=test&amp;finding=leak_from_train" in (folder / "report.html").read_text("utf-8")


def test_test_labels_change_nothing(audit, tmp_path):
    audit("with"), audit("without", test="unlabelled")
    for name in "audit.json", "suspects.csv", "probabilities.csv", "stored/test.json":
        assert (tmp_path / "with" / name).read_bytes() == (tmp_path / "without" / name).read_bytes()
    assert json.loads((tmp_path / "with" / "metrics.json").read_bytes())["scored"] == ["oof"]


def test_it_is_a_run_like_cv_and_shares_its_cache(audit, mcscript, files, tmp_path):
    audit()
    cv = ["cv", "--train", files["train"], "--test", files["test"], *READER]
    assert "Training" not in mcscript(*cv, "--out", tmp_path / "cv")
    assert "Training" not in mcscript(*cv, "--hide", "passage", "--out", tmp_path / "hidden")
    assert (tmp_path / "cv/oof.csv").read_bytes() == (tmp_path / "audit/oof.csv").read_bytes()
    assert str(tmp_path / "audit") in mcscript("leaderboard", tmp_path)
    assert "+0.00 points" in mcscript("compare", tmp_path / "audit", tmp_path / "cv")
    explain = ["explain", tmp_path / "audit", "0,0", "--split", "oof", *READER[:2]]
    assert "HYPERLINK" in mcscript(*explain)


def test_python_finds_what_the_command_does(audit, files, tmp_path):
    printed = audit()
    result = package.audit(package.read(files["train"]), files["test"], **OPTIONS)
    as_json = json.loads(json.dumps([asdict(finding) for finding in result.findings]))
    assert as_json == findings_in(tmp_path / "audit")
    assert str(result) in printed
    assert result.suspects.suggested_answer.tolist() == [FORMULA]


def test_edited_suspects_are_never_replaced(audit, refusal, files, tmp_path):
    audit()
    (suspects := tmp_path / "audit" / "suspects.csv").write_text("my notes")
    data = ["--train", files["train"], "--test", files["test"]]
    assert "suspects.csv is in the way" in refusal(
        "audit", *data, *READER, "--out", suspects.parent
    )
    assert suspects.read_text() == "my notes"


def test_questions_without_passages_are_not_read_without_them(tmp_path):
    result = package.audit(to_frame(clean(0, 40, 1, length=0)), out=tmp_path, **OPTIONS)
    by_check = {finding.check: finding for finding in result.findings}
    assert "without_question" in by_check
    assert not {"without_passage", "copies", "shift"} & by_check.keys()
    assert "overlaps most with the question" in by_check["overlap"].summary
    assert {finding.level for finding in result.findings} == {"ok", "unchecked"}


def test_the_default_reader_is_the_kernel_with_one_shard_on_large_data(monkeypatch):
    def default_reader():
        (member,) = auditor.Auditor(package.Ensemble(), Splits(clean(0, 10)), 2).members
        return member.model

    assert default_reader() == Kernel()
    monkeypatch.setattr(auditor, "ONE_SHARD", 39)
    assert default_reader() == Kernel(shards=1)


@pytest.mark.parametrize("option", [{"folds": 0}, {"hide": "passage"}, {"time_limit": 60}])
def test_options_that_would_spoil_the_comparison_are_refused(files, option):
    with pytest.raises(package.UserError, match=f"^{next(iter(option))}="):
        package.audit(files["train"], **OPTIONS | option)
