import re

import numpy as np
import pytest
from conftest import INPUTS

from competition.data.readers import read
from competition.data.rows import Rows
from competition.data.rows import read as mcscript_read
from competition.scoring import sample_submission
from competition.scoring.metrics import QuestionIndex
from competition.scoring.score_file import score_file
from features.records import first_label
from features.runtime.errors import UserError

QUIZZES = INPUTS / "quizzes"
# Three questions, the first and last about one passage. The right answers are y, x and z.
SCATTERED = "passage,question,answerA,answerB,answerC,label\np,q,x,y,z,B\nr,q,x,y,z,A\np,s,x,y,z,C"
WITH_IDS = "id,prompt,A,B,C,answer\n007,q,x,y,z,B\nb#1,r,x,y,z,A\n1e3,s,x,,z,C"


@pytest.fixture
def filled(tmp_path):
    """What becomes of a sample file if the right answer comes first, then the later ones."""

    def fill(sample, quiz=WITH_IDS):
        (tmp_path / "quiz.csv").write_text(quiz)
        (tmp_path / "sample.csv").write_text(sample)
        passages = read(tmp_path / "quiz.csv")
        index = QuestionIndex(passages)
        places = np.arange(len(index.correct)) - index.offsets[index.questions]
        probabilities = np.where(index.correct, 0.5, 0.1 + places / 10)
        template = sample_submission.read(tmp_path / "sample.csv", passages)
        template.write(tmp_path / "submission.csv", probabilities)
        assert score_file(tmp_path / "submission.csv", passages).is_correct.all()
        return (tmp_path / "submission.csv").read_text().replace("00000000", "")

    return fill


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("id,answer\n1e3,A\n007,A\nb#1,A", "id,answer\n1e3,C\n007,B\nb#1,A\n"),
        (
            "id,note,label\n007,=1,A\nb#1,,A\n1e3,-2,A",
            "id,note,label\n007,'=1,B\nb#1,,A\n1e3,-2,C\n",
        ),
        ("id,y\n007,\nb#1,\n1e3,", "id,y\n007,B\nb#1,A\n1e3,C\n"),
        ("Key;ID\na;007\na;B#1\na;1e3", "Key,ID\nb,007\na,B#1\nc,1e3\n"),
        ("id,label\n007,0\nb#1,0\n1e3,0", "id,label\n007,1\nb#1,0\n1e3,2\n"),
        ("id,label\n007,1\nb#1,2\n1e3,3", "id,label\n007,2\nb#1,1\n1e3,3\n"),
        ("id,top\n007,A B C\nb#1,A B C\n1e3,A B C", "id,top\n007,B C A\nb#1,A C B\n1e3,C A\n"),
        (
            "id,p_c,p_a,p_b\n007,0,0,0\nb#1,0,0,0\n1e3,0,0,0",
            "id,p_c,p_a,p_b\n007,0.3,0.1,0.5\nb#1,0.3,0.5,0.2\n1e3,0.5,0.1,0.0\n",
        ),
    ],
)
def test_a_submission_follows_its_sample(filled, sample, expected):
    assert filled(sample) == expected


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("3\n1\n1\n", "2\n1\n3\n"),
        ("id,label\n0,A\n1,A\n2,A", "id,label\n0,B\n1,A\n2,C\n"),
        ("id,label\n3,A\n2,A\n1,A", "id,label\n3,C\n2,A\n1,B\n"),
        (
            "passage_id,question_id,y\n0,0,A\n0,1,A\n1,0,A",
            "passage_id,question_id,y\n0,0,B\n0,1,C\n1,0,A\n",
        ),
    ],
)
def test_questions_without_ids_go_by_their_rows(filled, sample, expected):
    assert filled(sample, SCATTERED) == expected


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ("id,y\n007,A\nb#1,A", "lacks 1 of the 3 questions, first 1e3"),
        ("id,y\n7,A\nb#1,A\n1e3,A", "line 2: no question has the id '7'"),
        ("id,y\n0,A\n1,A\n2,A", "no question has the id '0'"),
        ("id,y\n007,A\n007,A\nb#1,A\n1e3,A", "007 comes twice"),
        ("id,y\n007,1\nb#1,1\n1e3,1", "from 0 or from 1"),
        ("id,y\n007,0.5\nb#1,0.5\n1e3,0.5", "0.5 are not names"),
        ("id,A,B\n007,0,0\nb#1,0,0\n1e3,0,0", "do not match the answers"),
        ("id\n007\nb#1\n1e3", "0 columns that could hold the chosen answer"),
        ("3\n1\n", "2 rows for 3 questions"),
        ("", "empty"),
    ],
)
def test_a_sample_that_does_not_fit_is_refused(filled, sample, message):
    with pytest.raises(UserError, match=f"sample.csv: .*{message}"):
        filled(sample)


def test_ids_that_a_program_saved_as_floats(filled):
    quiz = "id,prompt,A,B,answer\n101,q,x,y,B\n102,r,x,y,A"
    assert filled("id,y\n102.0,A\n101.0,A", quiz) == "id,y\n102.0,A\n101.0,B\n"


@pytest.mark.parametrize(("example", "expected"), [("no", "yes no"), ("TRUE", "TRUE FALSE")])
def test_yes_or_no_is_written_as_the_sample_does(filled, example, expected):
    quiz = "id,question,answer\n1,q,true\n2,r,false"
    written = filled(f"id,y\n1,{example}\n2,{example}", quiz)
    assert re.findall(r"\d,(\w+)", written) == expected.split()


@pytest.mark.parametrize("cell", ["1", ""])
@pytest.mark.parametrize(("labels", "expected"), [("01", "1,1"), ("12", "1,2")])
def test_an_unclear_sample_counts_as_the_training_labels_do(tmp_path, cell, labels, expected):
    rows = [f"{number},q,['x' 'y'],{label}" for number, label in enumerate(labels)]
    (tmp_path / "train.csv").write_text("\n".join(["id,question,options,label", *rows]))
    (tmp_path / "test.csv").write_text("id,question,options\n1,q,['x' 'y']")
    (tmp_path / "sample.csv").write_text(f"id,label\n1,{cell}")
    frame = mcscript_read(tmp_path / "train.csv")
    for train in (
        Rows.of(tmp_path / "train.csv"),
        Rows.of(frame),
        Rows.of(frame[1:], frame.label[1:]),
    ):
        first = first_label(train.passages)
        template = sample_submission.read(
            tmp_path / "sample.csv", read(tmp_path / "test.csv"), first
        )
        template.write(tmp_path / "out.csv", np.array([0.1, 0.9]))
        assert (tmp_path / "out.csv").read_text().split()[1] == expected


def test_ones_for_a_list_of_answers_are_refused_if_no_labels_count(filled):
    with pytest.raises(UserError, match="from 0 or from 1"):
        filled("id,y\n7,1", "id,question,options,label\n7,q,['x' 'y'],B")


def test_kaggles_science_exam(tmp_path):
    passages = read(INPUTS / "kaggle" / "test.csv")
    template = sample_submission.read(INPUTS / "kaggle" / "sample_submission.csv", passages)
    template.write(tmp_path / "out.csv", np.tile([0.1, 0.3, 0.0, 0.4, 0.2], 4))
    rows = [f"{number},D B E" for number in range(100, 104)]
    assert (tmp_path / "out.csv").read_text().splitlines() == ["id,prediction", *rows]


def test_ranked_lists_get_their_mean_average_precision(mcscript, tmp_path):
    (tmp_path / "gold.csv").write_text(WITH_IDS)
    (tmp_path / "mine.csv").write_text("ID,prediction\n007,b a\nB#1,C A\n1e3,A A")
    printed = mcscript("score", tmp_path / "mine.csv", "--gold", tmp_path / "gold.csv")
    assert "(1/3)\nMAP@2 0.5000" in printed


@pytest.mark.parametrize(
    ("answers", "gold"),
    [("answers", "plain"), ("answers-header", "plain"), ("answers-capitals", "option-letters")],
)
def test_answers_with_a_header_or_in_capitals(mcscript, answers, gold):
    assert "(4/4)" in mcscript(
        "score", QUIZZES / f"{answers}.txt", "--gold", QUIZZES / f"{gold}.csv"
    )
