import subprocess
import sys
import zipfile

import numpy as np
import pytest
from conftest import INPUTS, ROOT

from competition.data.readers import read
from competition.scoring.metrics import QuestionIndex
from competition.scoring.submission import answer_ids, read_probabilities, write_probabilities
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
    index = QuestionIndex(sample["train"])
    clustered = index.score((index.passages % 2).astype(float))
    scattered = index.score(np.random.default_rng(0).permutation(index.passages % 2))
    assert clustered.accuracy == scattered.accuracy == 0.5
    assert clustered.high - clustered.low > 1.5 * (scattered.high - scattered.low)


def test_few_or_uniform_passages_give_no_interval(sample):
    for passages, hits in (
        (sample["train"][:4], lambda ids: ids % 2),
        (sample["train"], np.ones_like),
    ):
        index = QuestionIndex(passages)
        score = index.score(hits(index.passages))
        assert (score.low, score.high) == (None, None)


def test_one_passage_proves_no_difference(sample):
    index = QuestionIndex(sample["train"][:1])
    difference = index.difference(np.ones(len(index.asked)))
    assert (difference.gain, difference.low, difference.p) == (1, None, 1)


def test_log_loss_stays_finite():
    index = QuestionIndex(read(INPUTS / "quiz.csv"))
    probabilities = np.array([0.5, 0.5, 0, 1, 1, 0, 0])
    assert index.log_loss(probabilities) == pytest.approx(np.log(2 * 1e15) / 3)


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


def test_users_text_cannot_command_the_terminal(refusal, tmp_path):
    (tmp_path / "a.txt").write_text("12,\x1b[2J\x9b\u202e,1", encoding="utf-8")
    assert r"12,\x1b[2J\x9b\u202e" in refusal("score", tmp_path / "a.txt", "--gold", GOLD)


def test_scoring_loads_no_large_library():
    code = "import sys, competition.cli.score as s; s.run(s.Path(sys.argv[1]), sys.argv[2])"
    files = INPUTS / "quizzes" / "answers.txt", INPUTS / "quizzes" / "plain.csv"
    command = [sys.executable, "-c", f"{code}; print(*sys.modules)", *files]
    loaded = subprocess.check_output(command, cwd=ROOT, text=True).split()
    assert "(4/4)" in loaded
    assert not {"pandas", "pyarrow", "scipy", "sklearn"}.intersection(loaded)
