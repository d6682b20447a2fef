import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from conftest import ROOT, rows
from nbclient import NotebookClient
from own_models import Longest

import mcscript
from competition import members
from competition.data.readers import read
from competition.data.splits import SAMPLE
from competition.storage.loading import load_run
from features.featurise import featurise
from features.records import questions_of
from models import MODELS
from models.contract import Training


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


@pytest.fixture
def competition(tmp_path, monkeypatch):
    """A folder with the files that the examples name, and a default mix that trains in a moment."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(MODELS, "shortest", Longest(strength=-1))
    mix = [members.Preset("shortest", {})], {"shortest": 1}
    monkeypatch.setattr(members, "default_mix", lambda questions: mix)
    Path("test.csv").write_text("id,passage,question,A,B\n7,Ann ran.,Who ran?,Bo,Ann")
    Path("sample_submission.csv").write_text("id,answer\n7,A\n")


def test_the_ensemble_examples(competition):
    names = {"__name__": "__main__"}
    for example in blocks("python.md", "python")[:-2]:
        exec(example, names)
    assert len(load_run(Path("runs/mine")).fitted) == 3
    assert Path("runs/upload/submission.csv").read_text() == "id,answer\n7,B\n"
    assert names["search"].best_score_ > 0.6
    assert names["result"].questions == len(names["table"]) == 196
    assert names["both"].predictions()["Tfidf/0"].between(0, 1).all()
    (hedges,), _ = names["mine"].run_.fitted.values()
    assert "hedges.maybe" in hedges.weights["columns"]


def test_the_serving_example(competition):
    mcscript.Ensemble().fit(SAMPLE / "train-data.xml").save("runs/mine")
    names = {}
    exec(*blocks("serving.md", "python"), names)
    assert names["replies"] == [pytest.approx([0.5, 0.5])] * 8  # both answers are one word long


def test_the_library_examples(capsys):
    for example in blocks("python.md", "python")[-2:]:
        exec(example, {})
    confidence, support, *dot = capsys.readouterr().out.splitlines()
    assert float(confidence) > 0.7
    assert float(support) == 1
    assert dot[0] == "digraph {"


def test_the_notebook(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(ROOT / "examples" / "quickstart.ipynb", as_version=4)
    NotebookClient(notebook).execute(cwd=tmp_path)
    chosen = [row["answer"] for row in rows(tmp_path / "runs" / "quiz" / "submission.csv")]
    right = mcscript.read(SAMPLE / "test-data.xml").label.map({0: "A", 1: "B"})
    assert (right == chosen).mean() > 0.6


def test_the_example_model(sample):
    names = {}
    exec(*blocks("architecture.md", "python"), names)
    model = names["Shortest"]()
    corpus = featurise(sample["dev"][:1], model.layers)
    probabilities = model.probabilities(model.fit(corpus, Training()), corpus)
    (example,) = corpus.examples
    lengths = np.diff(example.starts)[example.answer_rows]
    assert (np.sign(np.diff(probabilities)) == -np.sign(np.diff(lengths)))[::2].all()


def test_quiz_examples(tmp_path):
    for language, name in ("csv", "quiz.csv"), ("json", "quiz.jsonl"):
        (tmp_path / name).write_text(blocks("data.md", language)[0])
        _, question = questions_of(read(tmp_path / name))[-1]
        assert question.answers[question.right].text == "Sam"
