import subprocess
import sys
import zipfile

import pytest
from conftest import INPUTS, ROOT

GOLD = INPUTS / "odd-but-valid.xml"


def test_windows_answers(mcscript):
    assert "(2/3)" in mcscript("score", INPUTS / "answers-windows.txt", "--gold", GOLD)


def test_answers_with_every_cell_quoted(mcscript, tmp_path):
    (tmp_path / "a.txt").write_text('"12","4","1",""\n"12"," 9"," 2",""\n"b-7";"0";"0"\n')
    assert "(2/3)" in mcscript("score", tmp_path / "a.txt", "--gold", GOLD)


@pytest.mark.parametrize(("name", "place"), [("missing", "b-7,0"), ("twice", "12,4")])
def test_incomplete_answers_are_refused(refusal, name, place):
    assert place in refusal("score", INPUTS / f"answers-{name}.txt", "--gold", GOLD)


def test_a_folder_inside_the_zip_is_refused(refusal, tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(INPUTS / "answers-windows.txt", "run/answer.txt")
    assert "CodaLab" in refusal("score", tmp_path / "a.zip", "--gold", GOLD)


def test_labels_without_their_questions_are_refused_with_what_is_missing(refusal, tmp_path):
    (tmp_path / "solution.csv").write_text("id,label\n7,0\n8,1\n")
    line = refusal("score", tmp_path / "solution.csv", "--gold", tmp_path / "solution.csv")
    assert "add any labels to it as a column" in line


def test_a_participants_answers(mcscript, real_data):
    answers = real_data / "mcscript-extra" / "participant-dev-answers.txt"
    assert "807/1411" in mcscript("score", answers, "--gold", real_data / "mcscript/dev-data.xml")


def test_users_text_cannot_command_the_terminal(refusal, tmp_path):
    (tmp_path / "a.txt").write_text("12,\x1b[2J\x9b\u202e,1", encoding="utf-8")
    assert r"12,\x1b[2J\x9b\u202e" in refusal("score", tmp_path / "a.txt", "--gold", GOLD)


def test_scoring_loads_no_large_library():
    code = "import sys, competition.cli.score as s; s.score(s.Path(sys.argv[1]), sys.argv[2])"
    files = INPUTS / "quizzes" / "answers.txt", INPUTS / "quizzes" / "plain.csv"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)", *files]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert "(4/4)" in loaded
    assert not {"pandas", "pyarrow", "scipy", "sklearn"}.intersection(loaded)
