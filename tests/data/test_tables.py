import json
import zipfile

import openpyxl
import pytest
from conftest import INPUTS

from competition.data.readers import read
from features.records import questions_of
from features.runtime.errors import UserError

QUIZZES = INPUTS / "quizzes"
PLAIN = read(QUIZZES / "plain.csv")


@pytest.fixture
def table(tmp_path):
    """Read some text, or records, as a file."""

    def save(content, name="quiz.csv", **columns):
        text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read(tmp_path / name, columns=columns)

    return save


def texts(passages):
    return [passage.texts for passage in passages]


def rights(passages):
    return [question.answers[question.right].text for _, question in questions_of(passages)]


def ids(passages):
    return [f"{passage.id},{question.id}" for passage, question in questions_of(passages)]


@pytest.mark.parametrize(
    "name",
    """plain.csv correct-answer-column.csv cosmos.csv flat-columns.jsonl merged-passage.csv
    nan-option.jsonl option-letters.csv options-column-kept.csv quiz-lines.json quiz-records.json
    quiz.xlsx race-hf.csv race-hf.jsonl race-hf.parquet""".split(),
)
def test_one_quiz_in_many_layouts(name):
    passages = read(QUIZZES / name)
    assert texts(passages) == texts(PLAIN)
    assert [len(passage.texts) for passage in passages] == [11, 11]
    assert rights(passages) == ["soup", "hens", "to the harbour", "None"]


def test_ids_in_the_file_are_kept(table):
    assert ids(read(QUIZZES / "cosmos.csv")) == ["0,x##0", "0,x##1", "1,x##2", "1,x##3"]
    assert ids(read(QUIZZES / "race-hf.parquet"))[1:3] == ["middle1.txt,1", "middle2.txt,0"]
    assert ids(table("id,story,question,A,B\n007,p,q,x,y\n007,p,r,x,y")) == ["007,0", "007,1"]


def test_speech_keeps_its_quotation_marks(table):
    passages = read(QUIZZES / "sheets-quote.tsv")
    assert passages[0].text == f'"Lunch!" called Mira. {PLAIN[0].text}'
    assert rights(passages) == rights(PLAIN)
    unclosed = table('passage\tquestion\tA\tB\n"Hi\tq\tx\ty\nBye"\tr\tx\ty', "quiz.tsv")
    assert [passage.text for passage in unclosed] == ['"Hi', 'Bye"']


def test_a_fifth_answer():
    passages = read(QUIZZES / "letter-columns.csv")
    assert {question.answers[4].text for _, question in questions_of(passages)} == {"nothing"}
    assert rights(passages) == rights(PLAIN)


def test_hidden_labels():
    assert read(QUIZZES / "hidden-labels.csv") == [passage.unlabelled() for passage in PLAIN]


def test_no_answer_column_is_lost():
    assert read(QUIZZES / "optional-columns.csv")[0].texts[2:] == ["Ann", "Bob", "Sam", "Mia"]


def test_labels_go_by_the_columns_names(table):
    assert rights(read(QUIZZES / "column-gap.csv")) == ["Sam"]
    assert rights(table("question,answer_2,answer_1,label\nq,x,y,1")) == ["y"]
    assert rights(table("question,option_a,option_c,label\nq,x,y,C")) == ["y"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("siqa.jsonl", "label_from_0 or label_from_1.*--columns label_from_1=label$"),
        ("misspelt-column.csv", "anwser_2 may hold answers"),
        ("answer-beside-options.csv", "answer 'Sam' names none"),
        ("two-labels.csv", "label and label_text disagree"),
    ],
)
def test_doubtful_quizzes_are_refused(name, message):
    with pytest.raises(UserError, match=message):
        read(QUIZZES / name)


@pytest.mark.parametrize(
    ("name", "columns", "right"),
    [
        ("siqa.jsonl", {"label_from_1": "label"}, "soup"),
        ("siqa.jsonl", {"label_from_0": "label"}, "tea"),
        ("two-labels.csv", {"label": "Label Text"}, "Ann"),
        ("two-labels.csv", {"ignore": "label_text"}, "Sam"),
        ("answer-beside-options.csv", {"answers": "option_1,answer", "label": "answer"}, "Sam"),
    ],
)
def test_the_user_settles_doubts(name, columns, right):
    assert rights(read(QUIZZES / name, columns=columns))[0] == right


def test_any_names_will_do_and_a_line_tells_the_roles(table, capsys):
    quiz = "Quiz 3\nbody,ask,x,y,pick,level\np,q,Ann,Sam,B,easy"
    passages = table(quiz, passage="body", question="ask", answers="x,y", label="pick")
    assert (texts(passages), rights(passages)) == ([["p", "q", "Ann", "Sam"]], ["Sam"])
    line = "quiz.csv: passage=body question=ask answers=x,y label=pick; ignored level\n"
    assert capsys.readouterr().err.endswith(line)


@pytest.mark.parametrize(
    "record",
    [
        {"question": "q", "choices": {"text": ["x", "y"], "label": ["1", "2"]}, "answerKey": "2"},
        {"question": "q", "options": {"A": "x", "B": "y"}, "answer": "y", "answer_idx": "B"},
        {
            "question": "q",
            "choices": "{'text': array(['x', 'y'], dtype=object), 'label': ['A', 'B']}",
            "key": "B",
        },
        {
            "question": {
                "stem": "q",
                "choices": [{"text": "x", "label": "B"}, {"text": "y", "label": "A"}],
            },
            "answerKey": "A",
        },
    ],
)
def test_answers_as_objects(table, record):
    passages = table([record], "quiz.jsonl")
    assert (texts(passages), rights(passages)) == ([["", "q", "x", "y"]], ["y"])


def test_answers_that_carry_their_own_marks():
    assert read(QUIZZES / "answer-objects.jsonl")[0].texts[2:] == ["Ann", "Sam"]


def test_only_a_sheet_has_merged_cells(table):
    records = [{"passage": text, "question": "q", "answers": ["x", "y"]} for text in ("p", None)]
    assert [passage.text for passage in table(records, "quiz.jsonl")] == ["p", ""]
    assert ids(table("passage_id,passage,question,A,B\n7,p,q,x,y\n,,r,x,y")) == ["7,0", "7,1"]


@pytest.mark.parametrize(
    ("content", "columns", "message"),
    [
        ("passage,question,label\np,q,0", {}, "holds the answers"),
        ("passage,frage,A,B\np,q,x,y", {}, "passage, frage, A, B.*--columns question=frage$"),
        ("question,A,B,Solution\nq,x,y,A", {}, "Solution may hold the right answers"),
        ("question,A,B,D\nq,x,y,z", {}, "D may hold answers"),
        ("question,A,B,,label\nq,x,y,z,A", {}, "Unnamed: 3 may hold answers"),
        ("body,question,A,B\nSam dried the car today.,q,x,y", {}, "--columns passage=body"),
        ("question,option_a,option_2\nq,x,y", {}, "not one series"),
        ("question,A,B,options\nq,x,y,['x' 'z']", {}, "line 2: options differs"),
        ("question,options\nq,x|y", {}, "line 2: options is 'x.y'; write a list"),
        ("Who?,x,y\n,x,y", {"question": 0, "answers": [1, 2]}, "line 2: column 0 is blank"),
        ("question,A,B,label\nq,x,y,-1\nr,x,y,1", {}, "line 2: label '-1'"),
        ("id,question,A,B\n=1+1,q,x,y", {}, "cannot go into answer.txt"),
        ("question,A,B\nq,x,y", {"pasage": "A"}, "no such role"),
        ("question,A,B\nq,x,y", {"passage": "body"}, "no such column; it has question, A, B"),
    ],
)
def test_refusals_name_the_true_cause(table, content, columns, message):
    with pytest.raises(UserError, match=message):
        table(content, **columns)


def test_labels_beside_the_data_in_a_zip(tmp_path):
    records = [{"context": "p", "question": q, "answerA": "x", "answerB": "y"} for q in "qr"]
    with zipfile.ZipFile(path := tmp_path / "set.zip", "w") as archive:
        for split, labels in ("train", "1\n"), ("dev", "2\r\n1\r\n"):
            archive.writestr(f"set/{split}.jsonl", "\n".join(map(json.dumps, records)))
            archive.writestr(f"set/{split}-labels.lst", labels)
            archive.writestr(f"__MACOSX/set/._{split}.jsonl", "\0")
        archive.extractall(tmp_path)
    assert rights(read(f"{path}:dev")) == rights(read(tmp_path / "set/dev.jsonl")) == ["y", "x"]
    with pytest.raises(UserError, match=r"train-labels\.lst has 1 lines for 2 questions"):
        read(f"{path}:train")
    with pytest.raises(UserError, match=r"holds set/train\.jsonl, set/dev\.jsonl; name one"):
        read(path)


def test_a_workbook_with_several_sheets(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "quiz.xlsx"
    book.active.append(["Read me first"])
    for name in "Train", "Test":
        sheet = book.create_sheet(name)
        for row in ["My quiz"], [], ["ID", "Question", "A", "B", "Key"], [100, name, 0, 2.5, "A"]:
            sheet.append(row)
    book.save(path)
    passages = read(f"{path}:Test")
    assert (ids(passages), texts(passages)) == (["0,100"], [["", "Test", "0", "2.5"]])
    with pytest.raises(UserError, match="Train, Test all hold questions"):
        read(path)
