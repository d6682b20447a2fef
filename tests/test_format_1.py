"""Run folders that the first release stored."""

import pytest
from conftest import INPUTS

from competition.data.splits import SAMPLE
from competition.stored import run_folder

RUNS = INPUTS / "runs-format-1"
TEST = SAMPLE / "test-data.xml"


@pytest.mark.parametrize(
    ("name", "members", "arguments"),
    [
        ("every-model", 8, [TEST]),
        ("folds", 4, [TEST, "--blend", RUNS / "every-model" / "probabilities.csv"]),
        ("odd-questions", 5, [INPUTS / "odd-but-valid.xml"]),
    ],
)
def test_they_predict_the_same(mcscript, tmp_path, name, members, arguments):
    mcscript("predict", RUNS / name, *arguments, "--out", tmp_path)
    then, now = (run_folder.load(f).outcomes["test"].votes for f in (RUNS / name, tmp_path))
    assert len(then) == members
    for label, votes in then.items():
        assert now[label] == pytest.approx(votes, abs=1e-4), label
