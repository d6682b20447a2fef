"""The papers' tables."""

import io
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from conftest import INPUTS

from competition import papers
from competition.cli import main, reproduce
from competition.data import splits
from competition.ensemble import Ensemble
from competition.papers import TABLES
from competition.report import reproduction
from competition.report.reproduction import verdict
from competition.scoring.metrics import Difference, QuestionIndex
from features.records import questions_of
from models import MODELS


@pytest.fixture
def as_if_mcscript(monkeypatch):
    monkeypatch.setattr(papers, "is_mcscript", lambda split, questions: True)
    monkeypatch.setattr(reproduce, "is_mcscript", papers.is_mcscript)


def test_reproduce(mcscript, as_if_mcscript):
    printed = mcscript("reproduce", "4lang-baseline", "--data", "sample")
    assert re.search(r"support, expanded graphs +\| 68.3 +\| [6-9]\d\.\d\d", printed)
    assert printed.count("Our control, graphs against lemma overlap") == 3
    assert "claimed" not in printed


def test_other_data_gets_no_figure_of_the_paper_and_no_verdict(sample, capsys):
    index = QuestionIndex(sample["dev"])
    text = printed(capsys, "4lang-1", index, {1: [1.0 - index.correct], 3: [index.correct * 1.0]})
    assert "4lang adds half a point: +100.00 points" in text
    assert "This is not MCScript's data" in text
    assert not re.search(r"80\.[29]|claimed", text)


def test_other_training_data_gets_no_verdict_on_mcscripts_questions(sample, capsys, as_if_mcscript):
    index = QuestionIndex(sample["dev"])
    rows = {1: [1.0 - index.correct], 3: [index.correct * 1.0]}
    assert "claimed" in printed(capsys, "4lang-1", index, rows)
    assert "claimed" not in printed(capsys, "4lang-1", index, rows, trained_on_mcscript=False)


def test_mcscript_is_known_by_its_content(real_data):
    data = splits.load(real_data / "mcscript")
    assert papers.is_mcscript("train", questions_of(data.train))
    assert papers.is_mcscript(
        papers.WH_QUESTIONS, questions_of(reproduce._wh_questions(data.train))
    )
    assert papers.is_mcscript("test", questions_of(data.test))
    renumbered = [replace(passage, id=f"p{passage.id}") for passage in reversed(data.dev)]
    assert papers.is_mcscript("dev", questions_of(renumbered))
    assert not papers.is_mcscript("dev", questions_of(data.dev[1:]))


def test_a_table_needs_labels_to_score(refusal, tmp_path):
    (tmp_path / "new.csv").write_text("passage,question,answer_0,answer_1\nAl ran.,Who?,Al,Bo")
    files = ["--train", INPUTS / "quiz.csv", "--test", tmp_path / "new.csv"]
    assert "add --dev" in refusal("reproduce", "zmu", *files)


def test_letters_that_the_output_lacks_are_spelled_out(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), "ascii", write_through=True))
    assert main(["reproduce", "4lang-baseline", "--data", "sample"]) == 0
    assert rb"\xb1 is the deviation" in sys.stdout.buffer.getvalue()


def printed(capsys, name, index, rows, trained_on_mcscript=True):
    by_row = {number: np.array(seeds) for number, seeds in rows.items()}
    reproduction.print_split(TABLES[name], "test", index, by_row, {}, trained_on_mcscript)
    return capsys.readouterr().out


def test_an_ensembled_table_scores_the_blend_and_shows_its_members(sample, capsys, as_if_mcscript):
    index = QuestionIndex(sample["dev"])
    sure, mistaken = index.correct * 1.0, 0.6 - 0.2 * index.correct
    weak, strong = [mistaken] * 3, [sure, mistaken, mistaken]
    text = printed(capsys, "4lang-3", index, {1: weak, 2: weak, 3: strong, 4: strong})
    assert re.search(r"3. 4lang +\| 82.8 +\| 100.00 \(members 33.33 ± 57.74\)", text)
    assert "4lang adds half a point: +100.00 points" in text
    assert "ConceptNet adds under half a point: +0.00 points" in text


def test_an_ensembled_table_counts_the_blends_ties(sample, capsys):
    index = QuestionIndex(sample["dev"])
    opposed = [index.correct * 1.0, 1.0 - index.correct]
    assert "| 100.0% |" in printed(capsys, "4lang-3", index, {1: opposed})


@pytest.mark.parametrize(
    ("low", "high", "on_a_gain", "on_none"),
    [
        (0.1, 0.6, "supported", "undecided"),
        (0.6, 0.9, "supported", "contradicted"),
        (-0.76, 0.78, "undecided", "undecided"),
        (-0.4, 0.4, "contradicted", "supported"),
        (0.1, 0.4, "contradicted", "supported"),  # a gain, but not the one claimed
        (None, None, "undecided", "undecided"),
    ],
)
def test_verdicts_on_half_a_point(low, high, on_a_gain, on_none):
    gain = Difference(0, low, high, 1)
    assert (verdict(gain, 0.5), verdict(gain, 0.5, denied=True)) == (on_a_gain, on_none)


def test_one_lucky_seed_supports_no_claim(sample, capsys, as_if_mcscript):
    index = QuestionIndex(sample["train"])
    right, wrong = index.correct * 1.0, 1.0 - index.correct
    mostly = np.where(index.questions % 5, right, wrong)
    steady = printed(capsys, "4lang-1", index, {1: [wrong] * 3, 3: [mostly] * 3})
    lucky = printed(capsys, "4lang-1", index, {1: [wrong] * 3, 3: [mostly, wrong, wrong]})
    assert steady.rstrip().endswith("claimed +0.50: supported")
    assert lucky.rstrip().endswith("claimed +0.50: undecided")
    assert "ConceptNet" not in lucky  # its rows were not run


def test_a_claim_is_as_large_as_the_papers_rows_show_it():
    table = TABLES["zmu"]
    sizes = [table.claimed(claim, claim.pairs, "dev") for claim in table.claims]
    assert sizes == pytest.approx([0.9, 1.215, 2.705, 1.14])


def test_zmu_is_shown_at_the_last_epoch_and_at_the_best_on_dev(mcscript):
    command = "reproduce zmu --data sample --rows 10 --set epochs=3 hidden=4 --jobs 1"
    text = mcscript(*command.split())
    on_dev = next(line for line in text.splitlines() if "GloVe alone" in line)
    last, best = map(float, re.findall(r"([\d.]+) ±", on_dev))
    assert last <= best
    assert text.count("optimistic on dev") == 1


def test_the_knowledge_tables_keep_their_recipe():
    def first_row(**options):
        table = TABLES["4lang-3"]
        return reproduce._members(table.rows[0], table, Ensemble(**options))[0].model

    tuned = first_row(settings={"epochs": 2})
    assert (tuned.optimiser, tuned.siblings, tuned.fourlang, tuned.epochs) == (
        "adamw",
        True,
        False,
        2,
    )
    assert TABLES["4lang-1"].rows[0].model == "trian-2018"
    assert first_row(models=["trian-2018"]) == MODELS["trian-2018"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("zmu --rows 2 11", "has rows 1 to 10"),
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
