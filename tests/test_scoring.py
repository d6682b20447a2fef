import zipfile

import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from competition.scoring.sheet import Sheet
from competition.scoring.submission import read_probabilities
from features.runtime.errors import UserError

GOLD = INPUTS / "odd-but-valid.xml"
ROWS = """passage_id,question_id,answer_id,probability
2,0,2,1
2,0,1,1
2,0,0,0
1,1,1,.5
1,1,0,.5
1,0,0,.9
"""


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


def test_a_participants_answers(mcscript, real_data):
    answers = real_data / "mcscript-extra" / "participant-dev-answers.txt"
    assert "807/1411" in mcscript("score", answers, "--gold", real_data / "mcscript/dev-data.xml")


def test_intervals_resample_passages(sample):
    sheet = Sheet(sample["train"])
    clustered = sheet.score((sheet.passages % 2).astype(float))
    scattered = sheet.score((np.arange(len(sheet.passages)) % 2).astype(float))
    assert clustered.accuracy == scattered.accuracy == 0.5
    assert clustered.high - clustered.low > 0.3 > 0.1 > scattered.high - scattered.low


def test_outside_probabilities_join_by_id(tmp_path):
    (tmp_path / "p.csv").write_text(ROWS + '1,0,1,"0,1"\n')
    found = read_probabilities(tmp_path / "p.csv", read(INPUTS / "quiz.csv"))
    assert found.tolist() == [0.9, 0.1, 0.5, 0.5, 0, 0.5, 0.5]


@pytest.mark.parametrize(
    ("last", "message"),
    [
        ("", "lacks 1 .* first 1,0,1"),
        ("1,0,0,.9", "twice"),
        ("1,0,1,nan", "0 to 1"),
        ("1,0,1,7", "0 to 1"),
    ],
)
def test_bad_outside_probabilities(tmp_path, last, message):
    (tmp_path / "p.csv").write_text(ROWS + last)
    with pytest.raises(UserError, match=message):
        read_probabilities(tmp_path / "p.csv", read(INPUTS / "quiz.csv"))
