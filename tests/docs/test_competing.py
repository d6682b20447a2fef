"""The manual's week in a competition, as written."""

import glob
import re
import shlex
from pathlib import Path

import pandas as pd
import pytest
from conftest import ROOT

from competition.data.splits import SAMPLE
from competition.storage.loading import load_run


def test_a_competitors_week(mcscript, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = (ROOT / "docs" / "competing.md").read_text(encoding="utf-8")
    for language, block in re.findall(r"```(sh|python)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(block, {})
            continue
        for _, *words in map(shlex.split, block.splitlines()):
            printed = mcscript(*(name for w in words for name in sorted(glob.glob(w)) or [w]))
            assert ("| test" in printed) == (words[0] == "submit")

    board = pd.read_csv("week.csv")
    assert board.table.tolist() == [1] * 7
    assert set(board["lexical.leaves"]) >= {2, 4}

    blend, final = (load_run(Path(name)) for name in ("week/blend", "final"))
    assert final.weights == pytest.approx(blend.weights)
    outside = [run.predictions["test"].by_system["mine/"] for run in (blend, final)]
    assert outside[0].tolist() == outside[1].tolist()
    assert {len(fits) for fits in final.fitted.values()} == {1}
    mcscript(
        "predict",
        "week/blend",
        SAMPLE / "test-data.xml",
        "--blend",
        "week/mine",
        "--out",
        "again",
    )
    again = load_run(Path("again")).predictions["test"]
    assert again.ensemble == pytest.approx(blend.predictions["test"].ensemble)
    assert Path("in-time/submission.zip").exists()
