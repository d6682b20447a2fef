"""The same question gets the same answer: in any container, beside any others, by any interface."""

import json
import random

import numpy as np
import pandas as pd
import polars
import pyarrow
import pytest
from conftest import INPUTS, probabilities, rows

import mcscript as api
from competition.data.splits import SAMPLE
from features import chunks

FRAMES = INPUTS / "frames"
TINY = {"trian.epochs": 1, "trian.hidden": 8, "lexical.trees": 20}
# Each lemma here has one spelling that is a stop word and one that is not.
AWKWARD = "done doing did n't not cans can going went made making using used parts part".split()
ODD_IDS = ["007", "7", "Q_a1", "é-1", "1.5", "x y", "NA", "1e3"]
ROUNDING = 1e-5  # float32 sums depend a little on the size of a batch


def draw_questions(seed, count=24):
    """Stories from the sample, so that they have neighbours, with awkward words mixed in."""
    draw = random.Random(seed)
    stories = api.read(SAMPLE / "test-data.xml").drop_duplicates("passage").passage.tolist()
    passages = [None, *(f"{s} We {' '.join(draw.sample(AWKWARD, 2))}." for s in stories[:5])]
    questions = []
    for number in range(count):
        passage = draw.choice(passages)
        words = (passage or stories[0]).replace(".", "").split()
        answers = [
            f"{word} {draw.choice(words)}" for word in draw.sample(AWKWARD, draw.randint(2, 5))
        ]
        if len(answers) > 2 and draw.random() < 0.5:
            answers[draw.randrange(len(answers) - 1)] = None
        ids = draw.choice(["ABCDE", "12345", "vwxyz"])[: len(answers)]
        questions.append(
            {
                "passage_id": ODD_IDS[passages.index(passage)],
                "question_id": f"{draw.choice(ODD_IDS)}.{number}q",
                "passage": passage,
                "question": f"What was {draw.choice(AWKWARD)} with the {draw.choice(words)}?",
                "answers": answers,
                "answer_ids": list(ids),
            }
        )
    return questions


QUESTIONS = draw_questions(seed=0)


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("routes") / "questions.jsonl"
    path.write_text("".join(json.dumps(question) + "\n" for question in QUESTIONS))
    return path


@pytest.fixture(scope="module")
def run(file):
    ensemble = api.Ensemble(models=["trian", "kernel", "lexical"], settings=TINY, jobs=1)
    return ensemble.fit(SAMPLE / "train-data.xml", test=file).save(file.with_name("run"))


@pytest.fixture(scope="module")
def ensemble(run):
    with api.load(run, jobs=1) as loaded:
        yield loaded


@pytest.fixture(scope="module")
def expected(run):
    """[questions, 5], from the probabilities.csv that training wrote."""
    stored = {
        tuple(row.values())[:3]: row["probability"] for row in rows(run / "probabilities.csv")
    }
    table = np.zeros((len(QUESTIONS), 5))
    for row, question in zip(table, QUESTIONS):
        for position, (name, text) in enumerate(zip(question["answer_ids"], question["answers"])):
            if text:
                row[position] = stored.pop((question["passage_id"], question["question_id"], name))
    assert not stored
    return pytest.approx(table, abs=ROUNDING)


CONTAINERS = {
    "path": lambda file: file,
    "read": api.read,
    "dicts": lambda file: QUESTIONS,
    "pandas": lambda file: pd.DataFrame(QUESTIONS),
    "index": lambda file: pd.DataFrame(QUESTIONS).set_index(["passage_id", "question_id"]),
    "arrow": lambda file: pyarrow.Table.from_pylist(QUESTIONS),
    "polars": lambda file: polars.DataFrame(QUESTIONS),
}


@pytest.mark.parametrize("container", CONTAINERS)
def test_the_container_changes_nothing(ensemble, run, file, expected, container, tmp_path):
    questions = CONTAINERS[container](file)
    assert ensemble.predict_proba(questions) == expected
    assert ensemble.predict(questions).tolist() == expected.expected.argmax(1).tolist()
    upload = ensemble.write_submission(questions, tmp_path)
    assert upload.read_bytes() == (run / "submission.zip").read_bytes()


def test_the_other_questions_change_nothing(ensemble, expected, monkeypatch):
    alone = [ensemble.ask(q["passage"], q["question"], q["answers"]) for q in QUESTIONS]
    assert np.array([np.pad(row, (0, 5 - len(row))) for row in alone]) == expected

    strangers = [{**q, "passage_id": f"other {q['passage_id']}"} for q in draw_questions(seed=1)]
    crowd = [*QUESTIONS, *strangers]
    order = np.random.default_rng(0).permutation(len(crowd))
    shuffled = ensemble.predict_proba([crowd[row] for row in order])
    assert shuffled[np.argsort(order)][: len(QUESTIONS)] == expected

    monkeypatch.setattr(chunks, "CHARACTERS", 1500)
    assert ensemble.predict_proba(QUESTIONS) == expected


def test_the_predict_command_repeats_the_run(run, file, mcscript, tmp_path):
    mcscript("predict", run, file, "--jobs", 1, "--out", tmp_path)
    assert probabilities(tmp_path) == pytest.approx(probabilities(run), abs=ROUNDING)
    assert (tmp_path / "submission.zip").read_bytes() == (run / "submission.zip").read_bytes()


@pytest.mark.parametrize(
    ("name", "sample", "names"),
    [
        ("blank-in-the-middle.csv", "none-sample.csv", ["ACD", "BCD", "ACD", "ABCD"]),
        ("arc-nested.jsonl", "arc-sample.csv", ["ABCD", "1234", "ABC", "1234", "ABCDE"]),
        ("arc-nested.parquet", "arc-sample.csv", ["ABCD", "1234", "ABC", "1234", "ABCDE"]),
        ("wino.jsonl", "wino-sample-one.lst", ["12"] * 3),
        ("indexed.csv", None, ["abcd"] * 4),
        ("sciq.csv", None, ["0123"] * 3),
    ],
)
def test_python_submits_what_the_command_does(
    ensemble, run, mcscript, monkeypatch, tmp_path, name, sample, names
):
    file, sample = FRAMES / name, sample and FRAMES / sample
    upload = "submission.csv" if sample else "answer.txt"
    monkeypatch.setattr(api.Ensemble, "predictor", ensemble.predictor)  # which is already warm
    mcscript(
        "predict",
        run,
        file,
        "--out",
        tmp_path,
        *(["--sample-submission", sample] if sample else []),
    )
    written = (tmp_path / upload).read_text("utf-8")
    chosen = [line.split(",")[-1] for line in written.splitlines()[-len(names) :]]
    assert all(answer in allowed for answer, allowed in zip(chosen, names, strict=True))

    readers = {".csv": pd.read_csv, ".parquet": pd.read_parquet}
    frame = readers.get(file.suffix, lambda path: pd.read_json(path, lines=True))(file)
    for number, questions in enumerate([api.read(file), frame, frame.to_dict("records")]):
        ensemble.write_submission(questions, tmp_path / str(number), sample)
        assert (tmp_path / str(number) / upload).read_text("utf-8") == written
