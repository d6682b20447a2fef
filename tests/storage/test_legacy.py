"""Run folders as each format stores them."""

import json
import shutil

import pytest
from conftest import INPUTS

from competition.data.splits import SAMPLE
from competition.storage import run_folder
from features.runtime.errors import UserError

RUNS = INPUTS / "runs-format-1"
TEST = SAMPLE / "test-data.xml"


@pytest.mark.parametrize(
    ("name", "members", "arguments"),
    [
        ("every-model", 8, [TEST]),
        ("folds", 4, [TEST, "--blend", RUNS / "every-model" / "probabilities.csv"]),
        ("odd-questions", 5, [INPUTS / "odd-but-valid.xml"]),
        ("../runs-format-2/mix", 3, [TEST]),
    ],
)
def test_they_predict_the_same(mcscript, tmp_path, name, members, arguments):
    mcscript("predict", RUNS / name, *arguments, "--out", tmp_path)
    then, now = (run_folder.load(f).predictions["test"].by_system for f in (RUNS / name, tmp_path))
    assert len(then) == members
    for label, votes in then.items():
        errors = abs(now[label] - votes)
        # On another processor, rounding in the last digit can flip a branch of a tree.
        assert (errors < 1e-4).mean() >= 0.9, label
        assert errors.max() < 0.02, label


def test_they_open_whole(sample):
    run = run_folder.load(RUNS / "folds")
    assert [outcome.passages for outcome in run.predictions.values()] == list(sample.values())
    assert run.predictions["oof"].folds[0] == 1
    assert run.weights == {"trian/0": 0.75, "lexical/0": 1.5, "trian/1": 0.75, "blend/0": 1}
    first, *_ = run.fitted.values()
    assert sum(fit.seconds for fit in first) == pytest.approx(2.503, abs=1e-3)


@pytest.mark.parametrize(
    ("source", "target"),
    [("lexical", "4lang"), ("trian", "trian-2018"), ("zmu-lstm", "zmu-lstm-attention")],
)
def test_another_members_weights_are_refused(tmp_path, source, target):
    stored = shutil.copytree(RUNS / "every-model", tmp_path / "run") / "stored"
    shutil.copy(stored / f"{source}-0-0.npz", stored / f"{target}-0-0.npz")
    with pytest.raises(UserError, match=f"{target}-0-0.npz does not hold"):
        run_folder.load(stored.parent)


@pytest.mark.parametrize(
    "place",
    [
        ["sources"],
        ["splits", 0],
        ["members", 1],
        ["members", 0, "weights", 1],
        ["members", 0, "settings", "hidden"],
        ["settings", "blend"],
    ],
)
def test_an_incomplete_manifest_is_refused(tmp_path, place):
    record = holder = json.loads((RUNS / "folds" / "run.json").read_text())
    for key in place[:-1]:
        holder = holder[key]
    del holder[place[-1]]
    (tmp_path / "run.json").write_text(json.dumps(record))
    with pytest.raises(UserError, match=r"damaged \(run.json"):
        run_folder.load(tmp_path)
