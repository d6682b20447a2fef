import pandas as pd
import pytest
from conftest import INPUTS

from competition.data.frames import from_any, to_frame
from competition.data.readers import read
from features.records import questions_of, rows_of
from features.runtime.errors import UserError

QUIZZES = INPUTS / "quizzes"
RIGHT = ["soup", "hens", "to the harbour", "None"]


@pytest.fixture
def frame():
    return to_frame(read(QUIZZES / "plain.csv"))


def rights(source, y=None):
    """The right answers, in the order of the source's rows."""
    passages = from_any(source, y)
    order = rows_of(passages)
    by_row = dict(zip(order, (q.answers[q.right].text for _, q in questions_of(passages))))
    return [by_row[row] for row in range(len(order))]


def test_a_frame_a_path_and_dicts_are_the_same(frame):
    assert " ".join(frame) == "passage_id question_id passage question answers label"
    for source in frame, frame.to_dict("records"), QUIZZES / "plain.csv":
        assert from_any(source) == read(QUIZZES / "plain.csv")


def test_rows_keep_their_order(frame):
    shuffled = frame.iloc[[3, 0, 2, 1]]
    assert rights(shuffled) == [RIGHT[row] for row in (3, 0, 2, 1)]
    assert to_frame(from_any(shuffled)).equals(shuffled.reset_index(drop=True))


def test_numbers_are_positions_in_any_slice(frame):
    assert rights(frame[frame.label == 1]) == ["to the harbour"]


@pytest.mark.parametrize("y", [[1, 1, 1, 1], pd.Series(list("BBBB"), index=[9, 8, 7, 6])])
def test_y_replaces_the_labels(frame, y):
    for source in frame, QUIZZES / "plain.csv":
        assert rights(source, y) == ["milk", "cat", "to the harbour", "Two"]


def test_frames_with_the_same_ids_can_be_joined(frame):
    other = frame.assign(passage=frame.passage + " The end.")
    assert rights(pd.concat([frame, other, frame])) == RIGHT * 3


def test_frames_that_pandas_read():
    assert rights(pd.read_parquet(QUIZZES / "race-hf.parquet")) == RIGHT
    merged = pd.read_csv(QUIZZES / "merged-passage.csv", keep_default_na=False, na_values=[""])
    assert from_any(merged, columns={"fill_down": True}) == read(QUIZZES / "plain.csv")
    passages = from_any(pd.read_csv(INPUTS / "kaggle" / "test.csv", index_col="id"))
    assert passages == read(INPUTS / "kaggle" / "test.csv")


def test_refusals(frame):
    with pytest.raises(UserError, match="y has 2 labels for 4 rows"):
        from_any(frame, [0, 1])
    with pytest.raises(UserError, match="marks no right answers"):
        from_any(frame.drop(columns="label"), labelled=True)
    with pytest.raises(UserError, match="ndarray; pass a DataFrame"):
        from_any(frame.to_numpy())
