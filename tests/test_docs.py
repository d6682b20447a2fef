import re

import numpy as np
from conftest import ROOT

from competition.data.readers import read
from features.featurise import featurise
from features.records import questions_of
from models.contract import Training


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)


def test_python_examples(capsys):
    for example in blocks("python.md", "python"):
        exec(example, {})
    confidence, support, *dot = capsys.readouterr().out.splitlines()
    assert float(confidence) > 0.7
    assert float(support) == 1
    assert dot[0] == "digraph {"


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
