import zipfile

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from competition.data import splits
from competition.data.frames import to_frame
from competition.data.readers import read
from competition.data.validation import tidy
from competition.scoring import submission
from competition.scoring.metrics import QuestionIndex
from competition.scoring.score_file import mark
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
    frame["question"] += "?"  # a index cannot hold an empty one
    WRITERS[suffix](frame, path := folder / f"data.{suffix}")
    assert to_frame(read(path, columns={"label_from_0": "label"})).equals(frame)


@given(data_sets(), st.integers(0, 99))
def test_any_probabilities_score_as_expected(folder, passages, seed):
    index = QuestionIndex(passages)
    scores = np.random.default_rng(seed).permutation(len(index.questions)) / 10
    probabilities = softmax(scores, index.questions)
    submission.write(folder, passages, probabilities)
    by_question = np.split(probabilities, index.offsets[1:])
    expected = [own.argmax() == q.right for own, (_, q) in zip(by_question, questions_of(passages))]
    for name in "answer.txt", "submission.zip":
        assert mark(folder / name, passages).is_correct.tolist() == expected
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
    folds = splits.folds([*train, *copies], count)
    assert folds[copied].tolist() == folds[len(train) :].tolist()
    sizes = np.bincount(folds, minlength=count)
    assert np.ptp(sizes) <= 1 + max(map(copied.count, copied), default=0)
