import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from competition.data.folds import assign_folds
from competition.data.frames import from_any, to_frame
from competition.data.readers import read
from competition.data.validation import tidy
from competition.scoring import submission
from competition.scoring.metrics import QuestionIndex
from competition.scoring.score_file import score_file
from features.corpus import softmax
from features.records import Answer, Passage, Question, questions_of

texts = st.text(st.characters(codec="utf-8"), max_size=12).map(tidy).map(tidy)
ids = st.text("abé019_", min_size=1, max_size=3)


def id_lists(fewest, most):
    return st.lists(ids, min_size=fewest, max_size=most, unique=True)


@st.composite
def questions(draw, name):
    names = draw(id_lists(2, 5))
    right = draw(st.sampled_from(names))
    answers = tuple(Answer(each, draw(texts), each == right) for each in names)
    return Question(name, draw(texts), answers, draw(texts))


@st.composite
def data_sets(draw):
    return [
        Passage(
            name,
            draw(texts),
            tuple(draw(questions(q)) for q in draw(id_lists(1, 3))),
            draw(texts),
        )
        for name in draw(id_lists(1, 4))
    ]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path),
    "txt": lambda frame, path: frame.assign(answers=frame.answers.map(as_array)).to_csv(path),
    "tsv": lambda frame, path: frame.to_csv(path, sep="\t", index=False),
    "json": lambda frame, path: frame.to_json(path, orient="records"),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
    "parquet": lambda frame, path: frame.to_parquet(path),
}


def as_array(answers):
    return np.array(answers, object)


@pytest.mark.parametrize("suffix", WRITERS)
@given(data_sets(), st.booleans())
def test_any_data_set_survives_writing_and_reading(folder, suffix, passages, labelled):
    frame = to_frame(passages if labelled else [passage.unlabelled() for passage in passages])
    frame["question"] += "?"  # CSV cannot tell an empty one from a missing one
    WRITERS[suffix](frame, path := folder / f"data.{suffix}")
    assert to_frame(read(path, columns={"label_from_0": "label"})).equals(frame)


words = st.text("abé ,;'\"", max_size=8).map(lambda text: tidy(f"it {text}s"))


@st.composite
def quizzes(draw):
    """Rows of (passage, question, answers, the right answer's position)."""
    rows = []
    for number in range(draw(st.integers(1, 4))):
        answers = draw(st.lists(words, min_size=2, max_size=4, unique=True))
        passage = draw(st.sampled_from(["Ida cooked soup.", "Olek rowed, then slept."]))
        right = draw(st.integers(0, len(answers) - 1))
        rows.append((passage, f"{draw(words)} {number}?", answers, right))
    return rows


def as_columns(passage, question, answers, right):
    cells = dict(zip("ABCD", [*answers, None, None]))
    return [{"passage": passage, "question": question, **cells, "label": "ABCD"[right]}]


def without_header(*row):
    return [dict(enumerate(as_columns(*row)[0].values()))]


def as_answer_rows(passage, question, answers, right):
    shared = {"passage": passage, "question": question}
    return [{**shared, "answer": text, "label": i == right} for i, text in enumerate(answers)]


def inline(passage, question, answers, right):
    listed = " ".join(f"({letter}) {text}" for letter, text in zip("ABCD", answers))
    return [{"passage": passage, "question": f"{question} {listed}", "label": "ABCD"[right]}]


def nested(passage, question, answers, right):
    choices = [{"text": text, "label": letter} for letter, text in zip("ABCD", answers)]
    item = {"stem": question, "choices": choices}
    return [{"passage": passage, "question": item, "answerKey": "ABCD"[right]}]


def with_distractors(passage, question, answers, right):
    wrong = {f"distractor{i}": text for i, text in enumerate(answers) if i != right}
    return [{"passage": passage, "question": question, "correct_answer": answers[right], **wrong}]


def with_flags(passage, question, answers, right):
    first, rest = passage.split(" ", 1)
    targets = {"choices": answers, "labels": [int(i == right) for i in range(len(answers))]}
    return [{"opening": first, "rest": rest, "question": question, "options": targets}]


SHAPES = {
    as_columns: {},
    without_header: {"passage": 0, "question": 1, "answers": [2, 3, 4, 5], "label": 6},
    as_answer_rows: {},
    inline: {},
    nested: {},
    with_distractors: {},
    with_flags: {"passage": "opening,rest"},
}


@pytest.mark.parametrize("shape", SHAPES)
@settings(max_examples=15)
@given(quizzes())
def test_any_quiz_is_the_same_in_every_shape_and_container(folder, shape, quiz):
    records = [record for row in quiz for record in shape(*row)]
    frame = pd.DataFrame(records)
    frame.to_json(folder / "quiz.jsonl", orient="records", lines=True)
    frame.rename(columns=str).to_parquet(folder / "quiz.parquet")
    frame.to_csv(folder / "quiz.csv", index=False, header=shape is not without_header)
    paths = [folder / f"quiz.{suffix}" for suffix in ("jsonl", "parquet", "csv")]
    order = sorted if shape is with_distractors else list
    for source in records, frame, pd.read_parquet(paths[1]), *paths:
        read_back = to_frame(from_any(source, columns=SHAPES[shape])).itertuples()
        assert [
            (r.passage, r.question, order(r.answers), r.answers[r.label]) for r in read_back
        ] == [
            (passage, question, order(answers), answers[right])
            for passage, question, answers, right in quiz
        ]


@given(data_sets(), st.integers(0, 99))
def test_any_probabilities_score_as_expected(folder, passages, seed):
    index = QuestionIndex(passages)
    scores = np.random.default_rng(seed).permutation(len(index.questions)) / 10
    probabilities = softmax(scores, index.questions)
    submission.write(folder, passages, probabilities)
    by_question = np.split(probabilities, index.offsets[1:])
    expected = [
        shares.argmax() == q.right for shares, (_, q) in zip(by_question, questions_of(passages))
    ]
    for name in "answer.txt", "submission.zip":
        assert score_file(folder / name, passages).is_correct.tolist() == expected
    assert zipfile.ZipFile(folder / "submission.zip").namelist() == ["answer.txt"]
    again = submission.read_probabilities(folder / "probabilities.csv", passages)
    np.testing.assert_allclose(again, probabilities, atol=1e-8)


@given(
    st.lists(st.tuples(texts, st.sampled_from([0.1, 0.4])), min_size=2, max_size=5), st.randoms()
)
def test_ties_do_not_depend_on_answer_order(options, random):
    def chosen(options):
        question = Question(
            "0", "", tuple(Answer(str(i), text) for i, (text, _) in enumerate(options))
        )
        (choice,) = QuestionIndex([Passage("0", "", (question,))]).choices(
            np.array([p for _, p in options])
        )
        return options[choice][0]

    assert chosen(options) == chosen(random.sample(options, len(options)))


@given(st.lists(st.integers(0, 27), max_size=10), st.integers(2, 7))
def test_folds_keep_copies_together_and_are_even(sample, copied, count):
    train = sample["train"]
    copies = [
        Passage(f"c{i}", train[i].text.upper().replace(".", " ."), train[i].questions)
        for i in copied
    ]
    passages = [*train, *copies]
    firsts = np.unique(QuestionIndex(passages).passages, return_index=True)[1]
    folds = assign_folds(passages, count)[firsts]
    assert folds[copied].tolist() == folds[len(train) :].tolist()
    sizes = np.bincount(folds, minlength=count)
    assert np.ptp(sizes) <= 1 + max(map(copied.count, copied), default=0)
