"""`explain`, from the command line and from Python."""

import re
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from conftest import INPUTS, ROOT, probabilities, rows

from competition.cli import main
from competition.data.rows import Rows
from competition.ensemble import load
from competition.explain import occlusion
from competition.run import Predictions
from features.fourlang import Edge

STORY = "It was late (10 o'clock!). John paid the bill. Then everyone went home."
ASKED = STORY, "Who paid the bill?", ["Mary", "John"]


def train(command, folder, *options):
    arguments = [command, "--data", "sample", "--out", folder, *options]
    assert main(list(map(str, arguments))) == 0
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    models = ["--model", "4lang", "lexical", "--set", "siblings=true", "trees=20"]
    return train("cv", tmp_path_factory.mktemp("explain"), "--folds", 2, *models)


@pytest.fixture(scope="module")
def ensemble(folder):
    with load(folder) as loaded:
        yield loaded


def single(*asked):
    return Rows.single(*asked).passages[0]


def reader(*clues):
    """A stand-in ensemble: each clue in the passage moves the second answer's probability."""

    def predict(passages, ablate=False):
        second = np.array([0.4 + sum(n for clue, n in clues if clue in p.text) for p in passages])
        both = np.column_stack([1 - second, second]).ravel()
        return Predictions(passages, {"reader/0": both}, both)

    return predict


def test_evidence_is_what_taking_a_sentence_away_changes(ensemble):
    why = ensemble.explain(*ASKED)
    assert " ".join(sentence.text for sentence in why.sentences) == STORY
    assert why.probabilities == pytest.approx(ensemble.ask(*ASKED))
    assert why.without_passage == pytest.approx(ensemble.ask("", *ASKED[1:]), abs=1e-6)
    sentence, weight = why.evidence[0]
    assert (why.choice, sentence) == (1, "John paid the bill.")
    without = ensemble.ask(STORY.replace(sentence, ""), *ASKED[1:])
    assert weight == pytest.approx(why.probabilities[1] - without[1], abs=1e-6)
    assert [label.partition("/")[0] for label in why.votes] == ["4lang", "lexical"]
    assert why.leading_groups[0].text in str(why)


def test_evidence_against_the_choice_counts_by_its_size(ensemble):
    predict = reader(("John", 0.5), ("late", 0.1), ("home", -0.2))
    why = occlusion.explain(predict, ensemble.predictor, single(*ASKED))
    assert [weight for _, weight in why.evidence] == pytest.approx([0.5, -0.2, 0.1])


def test_it_says_so_if_no_sentence_matters(ensemble, tmp_path):
    why = occlusion.explain(reader(), ensemble.predictor, single(*ASKED))
    assert "No single sentence matters" in str(why)
    assert "Without the passage\n   60.0%  Mary\n   40.0%  John" in str(why)
    why.draw(tmp_path / "why.png")
    assert (tmp_path / "why.png").read_bytes().startswith(b"\x89PNG")


def test_a_question_without_a_passage_has_no_sentences_and_no_graphs(ensemble):
    why = ensemble.explain("", *ASKED[1:])
    assert why.sentences == []
    assert "has no passage" in str(why)
    assert not re.search("Evidence|Without the passage|4lang graphs", str(why))


def test_a_unique_question_id_is_enough(mcscript, tmp_path):
    files = ["--train", INPUTS / "kaggle" / "train.csv", "--test", INPUTS / "kaggle" / "test.csv"]
    mcscript("submit", *files, "--model", "4lang", "--out", tmp_path)
    assert mcscript("explain", tmp_path, "102") == mcscript("explain", tmp_path, "2,102")


def test_ids_that_test_and_dev_lack_are_found_out_of_fold(ensemble):
    def explained(split):
        return occlusion.explain_by_ids(ensemble.predictor, ensemble.run_, split, "20,0")

    assert explained(None) == explained("oof")


def test_graphs_are_printed_only_if_a_member_uses_them(ensemble, monkeypatch):
    assert "4lang graphs" in str(ensemble.explain(*ASKED))
    monkeypatch.setattr(ensemble.predictor, "layers", {"glove"})
    why = occlusion.explain(reader(), ensemble.predictor, single(*ASKED))
    assert "4lang graphs" not in str(why)


def test_a_tied_member_is_not_shown_as_voting(ensemble):
    why = replace(ensemble.explain(*ASKED), votes={"a/0": [0.5, 0.5]}, choices={"a/0": 1})
    assert "50.0%  a/0  (tied)" in str(why)


def test_a_long_passage_is_taken_in_runs_of_sentences(ensemble):
    story = "The dog slept. " * 70 + "John paid."
    why = occlusion.explain(reader(("John", 0.5)), ensemble.predictor, single(story, *ASKED[1:]))
    assert len(why.sentences) == occlusion.MAX_SEGMENTS
    assert " ".join(sentence.text for sentence in why.sentences) == story
    assert why.evidence == [("The dog slept. John paid.", pytest.approx(0.5))]


def test_whatever_gives_support_is_marked(ensemble):
    mary, john = ensemble.explain(*ASKED).claims
    assert Edge("pay", 1, "john") in john.stated
    assert Edge("pay", 1, "mary") in mary.edges - mary.stated - mary.implied
    why = ensemble.explain("I have a kettle.", "Which one?", ["A kettle", "Nobody"])
    assert why.claims[0].support > 0
    assert not why.claims[0].stated
    assert re.search(r"~ .*kettle -0-> pot", str(why))


def test_text_stays_text(ensemble, tmp_path):
    odd = "\x1b[2J \x9b \uffff $_{6 or $5 [/b] <img src=x> --> 漢"
    why = ensemble.explain(f"John paid {odd}.", f"Who paid {odd}?", ["John", odd])
    assert all(line.isprintable() for line in str(why).splitlines())
    assert "<img" not in why._repr_html_()
    assert "&lt;img" in why._repr_html_()
    why.draw(tmp_path / "why.svg")
    assert ElementTree.parse(tmp_path / "why.svg").getroot().tag.endswith("svg")


def test_a_hidden_passage_is_no_evidence(ensemble, monkeypatch):
    monkeypatch.setitem(ensemble.run_.settings, "hide", "passage")
    why = ensemble.explain(*ASKED)
    assert (why.passage, why.evidence) == (STORY, [])
    assert why.probabilities == pytest.approx(why.without_passage)


def test_an_out_of_fold_question_gets_the_probability_that_the_run_gave_it(folder, mcscript):
    last = [row for row in rows(folder / "oof.csv") if row["fold"] == "1"][-1]
    printed = mcscript(
        "explain", folder, "{passage_id},{question_id}".format(**last), "--split=oof"
    )
    assert f"{float(last['probability']):.1%}" in printed.partition("Evidence")[0]


def test_an_outside_system_keeps_its_vote_and_spacy_stays_in_the_worker(folder, tmp_path):
    train("submit", tmp_path, "--model", "4lang", "--blend", folder / "probabilities.csv")
    code = "import sys; from competition.cli import main; main(); print('spacy' in sys.modules)"
    arguments = ["explain", tmp_path, "0,0", "--picture", tmp_path / "new" / "why.pdf"]
    printed = subprocess.check_output([sys.executable, "-c", code, *arguments], cwd=ROOT, text=True)
    assert f"{probabilities(tmp_path)[0]:.1%}" in printed.partition("Evidence")[0]
    assert "blend/0" in printed
    assert printed.endswith("why.pdf\nFalse\n")


def test_the_manuals_example(ensemble, monkeypatch, tmp_path, capsys):
    manual = (ROOT / "docs" / "analysis.md").read_text(encoding="utf-8")
    (example,) = re.findall("```python\n(.*?)```", manual, re.DOTALL)
    monkeypatch.setattr("mcscript.load", lambda _: ensemble)  # which is warm
    monkeypatch.chdir(tmp_path)
    exec(example, {})
    assert "Evidence" in capsys.readouterr().out
    assert (tmp_path / "runs" / "why.svg").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("0,99", "no question 0,99"),
        ("20,0 --split test", "no test question 20,0"),
        ("3", "more than one test question 3; put its passage's id first, as in 0,3"),
        ("0,0 --question Who?", "give either"),
        ("--passage Hi", "give either"),
        ("0,0 --picture why.gif", "end the name in .png"),
    ],
)
def test_refusals(folder, refusal, arguments, message):
    assert message in refusal("explain", folder, *arguments.split())
