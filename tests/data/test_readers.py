import gzip
import io
import json
import tarfile

import pytest
from conftest import INPUTS

from competition.data import limits
from competition.data.readers import read
from features.records import is_labelled, questions_of
from features.runtime.errors import UserError

QUIZ = (INPUTS / "quiz.csv").read_text()
ODD = (INPUTS / "odd-but-valid.xml").read_text(encoding="utf-8")
HEADER = "passage,question,answer_a,answer_b"
RACE = {
    "id": "m1",
    "article": "Sam ran.",
    "questions": ["Who?"],
    "options": [["Al", "Sam"]],
    "answers": ["B"],
}


@pytest.fixture
def saved(tmp_path):
    def save(name, content, encoding="utf-8"):
        (tmp_path / name).write_bytes(
            content.encode(encoding) if isinstance(content, str) else content
        )
        return tmp_path / name

    return save


def key(passages):
    return [f"{p.id},{q.id},{q.answers[q.right].id}" for p, q in questions_of(passages)]


def relabel(*labels):
    header, *rows = QUIZ.splitlines()
    return "\n".join([header, *(row[:-1] + label for row, label in zip(rows, labels))])


def separated(delimiter):
    return QUIZ.replace(", then", "@").replace(",", delimiter).replace("@", ", then")


def archive(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, record in files.items():
            entry, content = tarfile.TarInfo(name), json.dumps(record).encode()
            entry.size = len(content)
            tar.addfile(entry, io.BytesIO(content))
    return gzip.compress(buffer.getvalue(), mtime=0)  # undated, as it ends up in a test's id


def test_right_answers_go_by_id_not_position():
    assert key(read(INPUTS / "odd-but-valid.xml")) == ["12,4,1", "12,9,2", "b-7,0,1"]


def test_quiz():
    passages = read(INPUTS / "quiz.csv")
    assert key(passages) == ["1,0,0", "1,1,1", "2,0,2"]
    assert [len(q.answers) for _, q in questions_of(passages)] == [2, 2, 3]
    assert passages[1].texts[2:] == ["12", "2", "None"]


@pytest.mark.parametrize(
    "content",
    [
        separated(";"),
        separated("\t"),
        "sep=;\n" + separated(";"),
        "\ufeff" + QUIZ,
        QUIZ.encode("utf-16"),
        QUIZ.replace("\n", "\r\n"),
        QUIZ.replace("\n", "\r"),
        QUIZ.replace("\n", "\n\n,,,,,,,\n"),
        QUIZ.replace("\n", ",,\n"),
        "My quiz,,,\n\n" + QUIZ,
        QUIZ.replace("passage_id,question_id,passage", "Passage ID, QUESTION-ID ,Passage"),
        QUIZ.replace("washed the", "washed\n\u00a0the"),
        relabel("A", "b", "C"),
        relabel("1", "2", "3"),
        relabel("0.0", "1.0", "2.0"),
        relabel("0.000e+00", "1.000e+00", "2E+00"),
        relabel("(a)", "B.", "Option C"),
        relabel("a towel", "Yes", "None"),
    ],
)
def test_quiz_as_people_save_it(saved, content):
    assert read(saved("quiz.csv", content)) == read(INPUTS / "quiz.csv")


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + ODD,
        "\n" + ODD.replace("\n", "\r\n"),
        ODD.replace("Zoë", "Zoe\u0308"),
        ODD.replace("blue mug", "<i>blue</i> mug"),
        ODD.replace('"1.0"', '"1.0" encoding="windows-1252"').encode("cp1252"),
        ODD.replace('"1.0"', '"1.0" encoding="UTF-16"').encode("utf-16"),
    ],
)
def test_xml_as_people_save_it(saved, content):
    assert read(saved("odd.xml", content)) == read(INPUTS / "odd-but-valid.xml")


def test_a_column_name_settles_how_labels_count(saved):
    assert key(read(saved("a.csv", f"{HEADER},label_from_0\np,q,x,y,1"))) == ["0,0,b"]
    assert key(read(saved("a.csv", f"{HEADER},label_from_1\np,q,x,y,1"))) == ["0,0,a"]


def test_xml2json_with_only_children(saved):
    answers = [
        {"@id": "0", "@text": "x", "@correct": "False"},
        {"@id": "1", "@text": "y", "@correct": "True"},
    ]
    questions = {"question": {"@id": "3", "@text": "q", "answer": answers}}
    for text in "story", {"#text": "story"}:
        document = {"data": {"instance": {"@id": "7", "text": text, "questions": questions}}}
        passages = read(saved("a.json.gz", gzip.compress(json.dumps(document).encode())))
        assert key(passages) == ["7,3,1"]
        assert passages[0].text == "story"


def test_dream_and_mctest(saved):
    item = {"question": "q", "choice": ["x", "y", "z"], "answer": "z"}
    assert key(read(saved("d.json", json.dumps([[["M: Hi."], [item], "1-2"]])))) == ["1-2,0,2"]
    story = saved("mc.tsv", "mc500.dev.0\tAuthor\tOne.\\newlineTwo." + "\tone: q\tw\tx\ty\tz" * 4)
    assert not is_labelled(read(story))
    with pytest.raises(UserError, match=r"right answers are in mc\.ans"):
        read(story, labelled=True)
    saved("mc.ans", "A\tB\tC\tD\r\n")
    (passage,) = read(story)
    assert [question.right for question in passage.questions] == [0, 1, 2, 3]
    assert passage.texts[:2] == ["One. Two.", "q"]


def test_race_is_read_in_parts_and_never_unpacked(saved, tmp_path):
    files = {"RACE/train/middle/1.txt": RACE, "../high/1.txt": {**RACE, "id": "h1"}}
    path = saved("RACE.tar.gz", archive(files))
    assert key(read(path)) == ["h1,0,1", "m1,0,1"]
    assert key(read(f"{path}:middle")) == ["m1,0,1"]
    assert list(tmp_path.iterdir()) == [path]
    assert not (tmp_path.parent / "high").exists()
    (tmp_path / "RACE" / "middle").mkdir(parents=True)
    saved("RACE/middle/1.txt", json.dumps(RACE))
    assert key(read(tmp_path / "RACE")) == ["m1,0,1"]
    assert key(read(tmp_path / "RACE/middle/1.txt")) == ["m1,0,1"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", ODD[:400], "broken XML.*line"),
        ("a.xml", "", "broken XML"),
        ("a.xml", "<data/>", "no questions"),
        (
            "a.xml",
            ODD.replace('correct="True" id="1" text="blue"', 'id="1" text="blue"'),
            "12, question 4 has 0 right",
        ),
        ("a.xml", ODD.replace('"false"', '"true"'), "12, question 9 has 4 right"),
        ("a.xml", ODD.replace('"false"', '"maybe"'), "write True or False"),
        ("a.xml", ODD.replace("b-7", "12"), "two passages have the id 12"),
        ("a.xml", ODD.replace('id="9"', 'id="4"'), "two questions have the id 4"),
        ("a.xml", ODD.replace('id="3" text=""', 'id="2" text=""'), "two answers have the id 2"),
        ("a.xml", ODD.replace("b-7", "=1+1"), "cannot go into answer.txt"),
        ("a.xml", ODD.replace(' text="red"', ""), "question 4: an answer has no text"),
        ("a.xml", '<!DOCTYPE data [<!ENTITY a "b">]><data>&a;</data>', "entities"),
        ("a.xml", '<!DOCTYPE data [<!ENTITY a SYSTEM "quiz.csv">]><data>&a;</data>', "entities"),
        ("a.xml", ODD.replace("&amp;", "&nbsp;"), "undefined entity"),
        ("a.xml", "<data><instance>" + "<a/>" * 5000, "limit"),
        (
            "a.xml",
            ODD.replace("Zoë", "a " * limits.PASSAGE_CHARACTERS),
            "passage 12, characters.*limit",
        ),
        ("a.csv", f"{HEADER},label\np,q,x,y,1", "from 0 or from 1.*label_from_0"),
        ("a.csv", f"{HEADER},label\np,q,2,1,2", "two ways"),
        ("a.csv", relabel("0", "1", "3"), "line 4: label '3'"),
        ("a.csv", relabel("0", "", "2"), "question 1 has 0 right"),
        ("a.csv", f"{HEADER}\np,q,x,", "at least two"),
        ("a.csv", f"{HEADER}\nwell, then,q,x,y", "line 2: more cells"),
        ("a.csv", f'{HEADER}\np,q,x,"y\np,r,x,y', "quotes"),
        ("a.csv", f"{HEADER}\nZoë,q,x,y".encode("cp1252"), "not UTF-8"),
        ("a.csv", QUIZ.replace("2,0,Ana", "1,2,Ana"), "another text"),
        ("a.csv", HEADER + "\np,q,x,y" * 201, "limit"),
        ("a.csv", f"{HEADER}\np,,x,y", "line 2: the question is blank"),
        ("a.csv", "a,b\n1,2", "columns .a, b. is the question"),
        ("a.jsonl", json.dumps({"passage": "p", "question": "q", "answers": ["x"] * 27}), "limit"),
        ("a.jsonl", '{"question": "q"}\n{"passage": "p"', "line 2: broken JSON"),
        ("a.json", "{", "broken JSON"),
        ("a.json", "[[1]]", "unexpected layout"),
        ("a.tar.gz", archive({"1.txt": RACE})[:40], "cannot be read"),
        ("a.docx", "", "unknown format"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_refusals_name_the_file_and_the_fault(saved, name, content, message):
    with pytest.raises(UserError, match=f"{name}: .*{message}"):
        read(saved(name, content))


def test_size_is_counted_after_unzipping(saved, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", 2**20)
    with pytest.raises(UserError, match="limit of 1 MB"):
        read(saved("a.xml.gz", gzip.compress(b" " * 2**21)))


@pytest.mark.parametrize(
    ("name", "questions"),
    [
        ("mcscript/test-data.xml", 2797),
        ("mcscript-extra/trial-data.json", 342),
        ("mcscript-extra/dev-typed.json.gz", 1411),
        ("socialiqa/socialiqa-train-dev.zip:dev", 1954),
        ("cosmosqa/valid.csv", 2985),
        ("dream/dev.json", 2040),
        ("mctest/mc500.dev.tsv", 200),
        ("race/RACE.tar.gz:dev/middle", 1436),
    ],
)
def test_real_files(real_data, name, questions):
    assert len(questions_of(read(real_data / name, labelled=True))) == questions
