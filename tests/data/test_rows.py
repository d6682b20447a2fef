"""A file gives the same rows and the same submission in every container."""

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from conftest import INPUTS

from competition.data.rows import Rows, read
from competition.scoring import sample_submission, submission
from competition.scoring.metrics import QuestionIndex
from features.runtime.errors import UserError

FRAMES = INPUTS / "frames"


def by_pandas(path):
    if path.suffix == ".jsonl":
        return pd.read_json(path, lines=True)
    return pd.read_parquet(path) if path.suffix == ".parquet" else pd.read_csv(path)


CONTAINERS = {
    "path": lambda path: path,
    "read": read,
    "read, as dicts": lambda path: read(path).to_dict("records"),
    "pandas": by_pandas,
    "pandas, nullable": lambda path: by_pandas(path).convert_dtypes(),
    "pandas, normalised": lambda path: pd.json_normalize(by_pandas(path).to_dict("records")),
    "dicts": lambda path: by_pandas(path).to_dict("records"),
    "dict of lists": lambda path: by_pandas(path).to_dict("list"),
    "iterable": lambda path: iter(by_pandas(path).to_dict("records")),
    "arrow": lambda path: pyarrow.table(by_pandas(path)),
}


@pytest.fixture(params=CONTAINERS)
def rows_of(request):
    return lambda name: Rows.of(CONTAINERS[request.param](FRAMES / name))


def oracle(rows):
    """The probabilities of a model that is always right."""
    return QuestionIndex(rows.passages).correct.astype(float)


def labels(rows):
    return rows.positions(np.flatnonzero(oracle(rows))).tolist()


@pytest.mark.parametrize(
    ("name", "positions", "sample", "submitted"),
    [
        ("blank-in-the-middle.csv", [2, 3, 2, 1], "none-sample.csv", "CDCB"),
        ("none-in-the-middle.csv", [2, 3, 2, 1], "none-sample.csv", "CDCB"),
        ("arc-nested.jsonl", [1, 2, 1, 3, 4], "arc-sample.csv", "B3B4E"),
        ("arc-nested.parquet", [1, 2, 1, 3, 4], "arc-sample.csv", "B3B4E"),
        ("wino.jsonl", [1, 0, 0], "wino-sample-one.lst", "211"),
    ],
)
def test_labels_and_submissions(rows_of, tmp_path, name, positions, sample, submitted):
    rows = rows_of(name)
    assert labels(rows) == rows.table(oracle(rows)).argmax(axis=1).tolist() == positions
    template = sample_submission.read(FRAMES / sample, rows.passages)
    template.write(tmp_path / "out.csv", oracle(rows))
    lines = (tmp_path / "out.csv").read_text().splitlines()
    assert "".join(line[-1] for line in lines[-len(positions) :]) == submitted
    submission.write(tmp_path, rows.passages, oracle(rows))
    lines = (tmp_path / "answer.txt").read_text().splitlines()
    assert "".join(line[-1] for line in lines).upper() == submitted


def test_a_missing_passage_stays_missing(rows_of):
    passages = rows_of("sciq.csv").passages
    assert passages == Rows.of(FRAMES / "sciq.csv").passages
    assert [bool(passage.text) for passage in passages] == [True, False, True]


def test_a_frame_is_never_filled_down():
    frame = pd.DataFrame({"passage": ["p", None], "question": "q", "A": "x", "B": "y"})
    assert [passage.text for passage in Rows.of(frame).passages] == ["p", ""]


def test_the_order_of_distractors_depends_on_their_own_row_only():
    frame = pd.read_csv(FRAMES / "sciq.csv")
    assert read(frame.iloc[::-1, ::-1]).answers.tolist()[::-1] == read(frame).answers.tolist()


def test_ids_in_an_index_count():
    frame = pd.read_csv(FRAMES / "indexed.csv", dtype={"passage_id": float})
    rows = Rows.of(frame.set_index(["passage_id", "question_id"]))
    assert rows.passages == Rows.of(FRAMES / "indexed.csv").passages
    assert [passage.id for passage in rows.passages] == ["41", "17"]


@pytest.mark.parametrize("y", [[2, 3, 2, 1], [2.0, 3.0, 2.0, 1.0], list("CDCB"), list("cdcb")])
def test_y_counts_the_blanks_and_names_the_classes(y):
    for source in FRAMES / "blank-in-the-middle.csv", read(FRAMES / "blank-in-the-middle.csv"):
        rows = Rows.of(source, np.array(y))
        assert labels(rows) == [2, 3, 2, 1]
        assert rows.classes[labels(rows)].tolist() == y
    assert rows.table(np.ones(13), width=5)[0].tolist() == [1, 0, 1, 1, 0]


def test_a_frame_from_read_keeps_everything():
    columns = {"passage": "p", "question": ["q", "r"], "option_a": "x", "option_c": "y"}
    optional = {
        "type": "t",
        "scenario": "s",
        "group": [7, 8],
        "fold": [0.0, 1.0],
        "level": [1, None],
    }
    source = pd.DataFrame({**columns, **optional, "label": "C", "target": "C"})
    (passage,) = Rows.of(source).passages
    assert [(q.group, q.fold, q.columns) for q in passage.questions] == [
        ("7", "0", (("level", "1"),)),
        ("8", "1", (("level", ""),)),
    ]
    assert (passage.scenario, passage.questions[0].kind) == ("s", "t")
    assert Rows.of(read(source)).passages == [passage]
    assert Rows.of(source, y=[0, 0]).passages[0].questions[0].columns == (("level", "1"),)


def test_xml_reads_back_from_its_frame():
    path = INPUTS / "odd-but-valid.xml"
    assert Rows.of(read(path)).passages == Rows.of(path).passages


def test_columns_added_to_a_frame_from_read_change_nothing():
    frame = read(FRAMES / "indexed.csv")
    more = frame.assign(p=0.5, A="x", choice=1, correct=True, answer="soup", wrong_ones=2)
    assert labels(Rows.of(more)) == [0, 1, 2, 3]
    assert labels(Rows.of(frame[["question", "answers", "label"]].assign(p=0.5))) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("answers", "texts", "places"),
    [
        ({"A": "Bob", "B": "Ann"}, ["Bob", "Ann"], [1, 1]),
        ([{"text": "Bob", "label": "A"}, {"text": "Ann", "label": "B"}], ["Bob", "Ann"], [1, 1]),
        (
            {"text": np.array(["Bob", "Ann", "Al"]), "label": list("ABC")},
            ["Bob", "Ann", "Al"],
            [1] * 3,
        ),
        ("(A) Bob (B) Ann", ["Bob", "Ann"], [1, 1]),
        (["", "Bob", None, np.nan, 2.0, pd.NA], ["Bob", "2"], [0, 1, 0, 0, 1, 0]),
        (pd.Series(["Bob", None, "Ann"]), ["Bob", "Ann"], [1, 0, 1]),
    ],
)
def test_a_single_question_is_read_as_a_row(answers, texts, places):
    rows = Rows.single(None, "Who?", answers)
    assert rows.passages == Rows.of([{"question": "Who?", "answers": answers}]).passages
    assert rows.passages[0].texts == ["", "Who?", *texts]
    assert rows.table(np.ones(len(texts))).tolist() == [places]


@pytest.mark.parametrize(
    ("answers", "message"),
    [("Ann", "one text"), (["Ann", None], "at least two"), (None, "write a list")],
)
def test_a_single_question_needs_two_answers(answers, message):
    with pytest.raises(UserError, match=message):
        Rows.single("p", "q", answers)


def test_polars():
    frame = polars.read_parquet(FRAMES / "arc-nested.parquet")
    assert labels(Rows.of(frame)) == labels(Rows.of(frame, frame["answerKey"])) == [1, 2, 1, 3, 4]
    with pytest.raises(UserError, match="collect"):
        Rows.of(frame.lazy())


def test_hugging_face_datasets():
    datasets = pytest.importorskip("datasets", reason="datasets is not among the requirements")
    data = datasets.Dataset.from_pandas(pd.read_parquet(FRAMES / "arc-nested.parquet"))
    for source in data.select([4, 0]), data.select([4, 0]).with_format("numpy"):
        assert labels(Rows.of(source)) == labels(Rows.of(source, source["answerKey"])) == [4, 1]
    with pytest.raises(UserError, match=r"such as its \['train'\]"):
        Rows.of(datasets.DatasetDict(train=data))
