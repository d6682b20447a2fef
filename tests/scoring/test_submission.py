import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from competition.scoring.score_file import score_file
from competition.scoring.submission import (
    answer_ids,
    read_probabilities,
    write,
    write_probabilities,
)
from features.runtime.errors import UserError

ROWS = """passage_id,question_id,answer_id,probability
2,0,2,1
2,0,1,1
2,0,0,0
1,1,1,.5
1,1,0,.5
1,0,0,.9
"""


def test_outside_probabilities_join_by_id(tmp_path):
    (tmp_path / "p.csv").write_text(ROWS + '1,0,1,"0,1"\n')
    probabilities = read_probabilities(tmp_path / "p.csv", read(INPUTS / "quiz.csv"))
    assert probabilities.tolist() == [0.9, 0.1, 0.5, 0.5, 0, 0.5, 0.5]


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


def test_questions_with_ids_of_their_own_are_matched_in_any_order(tmp_path):
    header, *lines = ["id,question,A,B,label", "q7,Who?,x,y,A", "q8,Why?,x,y,B"]
    for name, rows in ("test.csv", lines), ("reversed.csv", lines[::-1]):
        (tmp_path / name).write_text("\n".join([header, *rows]))
    write(tmp_path, read(tmp_path / "test.csv"), np.array([0.75, 0.25, 0, 1]))
    reordered = read(tmp_path / "reversed.csv")
    assert score_file(tmp_path / "answer.txt", reordered).is_correct.all()

    path = tmp_path / "probabilities.csv"
    assert read_probabilities(path, reordered).tolist() == [0, 1, 0.75, 0.25]
    path.write_text("\n".join(line.partition(",")[2] for line in path.read_text().splitlines()))
    assert read_probabilities(path, reordered).tolist() == [0, 1, 0.75, 0.25]


def test_predictions_for_other_questions_are_not_blended(sample, tmp_path):
    """Training and test passages both count from 0, so the ids alone would fit."""
    count = len(answer_ids(sample["train"]))
    halves, path = np.full(count, 0.5), tmp_path / "p.csv"
    write_probabilities(path, sample["train"], halves)
    with pytest.raises(UserError, match="about another file"):
        read_probabilities(path, sample["train"][:5])
    write_probabilities(path, sample["train"], halves, fold=np.zeros(count, int))
    with pytest.raises(UserError, match="predicts training questions"):
        read_probabilities(path, sample["train"])
    assert len(read_probabilities(path, sample["train"], out_of_fold=True)) == count
