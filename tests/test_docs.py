import re

from conftest import ROOT

from competition.data.readers import read
from features.records import questions_of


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


def test_quiz_examples(tmp_path):
    for language, name in ("csv", "quiz.csv"), ("json", "quiz.jsonl"):
        (tmp_path / name).write_text(blocks("data.md", language)[0])
        _, question = questions_of(read(tmp_path / name))[-1]
        assert question.answers[question.right].text == "Sam"
