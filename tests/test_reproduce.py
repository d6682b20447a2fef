"""The papers' tables."""

import io
import re
import sys

import numpy as np
import pytest
from conftest import INPUTS

from competition.cli import main
from competition.commands import reproduce
from competition.commands.papers import TABLES
from competition.ensemble import Ensemble
from competition.scoring.sheet import Sheet
from models import MODELS


def test_reproduce(mcscript):
    printed = mcscript("reproduce", "4lang-baseline", "--data", "sample")
    assert re.search(r"support, expanded graphs +\| 68.3 +\| [6-9]\d\.\d\d", printed)
    assert printed.count("graphs beat lemma overlap") == 3


def test_a_table_needs_labels_to_score(refusal, tmp_path):
    (tmp_path / "new.csv").write_text("passage,question,answer_0,answer_1\nAl ran.,Who?,Al,Bo")
    files = ["--train", INPUTS / "quiz.csv", "--test", tmp_path / "new.csv"]
    assert "add --dev" in refusal("reproduce", "zmu", *files)


def test_letters_that_the_output_lacks_are_spelled_out(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["reproduce", "4lang-baseline", "--data", "sample"]) == 0
    assert rb"\xb1 is the deviation" in sys.stdout.buffer.getvalue()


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


def test_the_knowledge_tables_keep_their_recipe():
    def first_row(**options):
        table = TABLES["4lang-1"]
        return reproduce._members(table.rows[0], table, Ensemble(**options))[0].model

    tuned = first_row(settings={"epochs": 2})
    assert (tuned.optimiser, tuned.siblings, tuned.fourlang, tuned.epochs) == (
        "adamw",
        True,
        False,
        2,
    )
    assert first_row(models=["trian-2018"]) == MODELS["trian-2018"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("4lang-2", "add --pretrain"),
        ("zmu --model trian-2018", "no TriAN to replace"),
        ("zmu --set augment=false", "rows of table zmu differ"),
        ("zmu --set framework=cnn", "rows of table zmu differ"),
        ("4lang-baseline --set measure=overlap", "differ"),
        ("4lang-1 --set trian.fourlang=true", "differ"),
        ("4lang-baseline --set epochs=1", "4lang has measure"),
    ],
)
def test_options_that_would_spoil_a_table(refusal, arguments, message):
    assert message in refusal("reproduce", *arguments.split(), "--data", "sample")
