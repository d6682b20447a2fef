"""Known data sets and other shapes of table. Every row here is model-written."""

import ast
import json
import re
import shlex

import pandas as pd
import pytest
from conftest import INPUTS, ROOT

from competition.data import layouts, readers
from competition.data.frames import to_frame
from competition.data.rows import read
from features.runtime.errors import UserError

LAYOUTS = INPUTS / "layouts"
P, Q, X, Y = "Ida cooked soup in the kitchen.", "What did Ida cook?", "some rice", "some soup"
WHY = "The answer is the soup as it says."
CHOICES = {"text": [X, Y], "label": ["A", "B"]}
SENTENCES = ["Ida cooked", "soup in", "the", "kitchen."]


def rights(frame):
    return [answers[label] for answers, label in zip(frame.answers, frame.label)]


@pytest.mark.parametrize(
    ("name", "labels", "passage"),
    [
        ("copa.jsonl", [0, 1, 1], "The pavement"),
        ("copa-all-ones.jsonl", [1, 1], "Ida dropped"),
        ("hellaswag.jsonl", [0, 3], "A woman"),
        ("swag.csv", [0, 3], "A woman"),
        ("belebele.jsonl", [0, 1, 2, 3], "Ida cooked"),
        ("kahoot.xlsx", [0, 1, 2, 3], ""),
        ("kahoot.csv", [0, 1, 2, 3], ""),
        ("truthful.jsonl", [0, 1, 2, 3], ""),
        ("long.jsonl", [0, 1, 2, 3], "Ida cooked"),
        ("medmcqa-from0.jsonl", [0, 1, 3], ""),
        ("mmlu-headerless.csv", [0, 1, 2, 3], ""),
        ("mmlu-headerless-twin-first.csv", [2, 0, 1, 3], ""),
    ],
)
def test_files_as_they_come(name, labels, passage):
    frame = read(LAYOUTS / name)
    assert frame.label.tolist() == labels
    assert " ".join(frame.passage[0].split()[:2]) == passage
    assert read(frame).equals(frame)


def test_letters_that_start_late_go_by_name():
    assert rights(read(LAYOUTS / "late-letters.csv")) == ["soup"]


def test_other_xml_is_refused_for_its_layout(tmp_path):
    (tmp_path / "long.xml").write_text("<data>" + "<q/>" * 5000 + "</data>")
    for path in LAYOUTS / "moodle.xml", tmp_path / "long.xml":
        with pytest.raises(UserError, match="XML must have MCScript's layout"):
            read(path)


def row(names, *cells):
    return dict(zip(names.split(), cells, strict=True))


# Each has the right answer Y, beside the passage and the question that it should give.
RECORDS = {
    "αNLI": (P, "", row("story_id obs1 obs2 hyp1 hyp2 label", "s", P[:10], P[11:], X, Y, 2)),
    "ARC": ("", Q, row("id question choices answerKey", "a", Q, CHOICES, "B")),
    "ARC, CSV": (
        "",
        Q,
        row(
            "questionID AnswerKey isMultipleChoiceQuestion examName question",
            "a",
            "B",
            1,
            P,
            f"{Q} (A) {X} (B) {Y}",
        ),
    ),
    "BIG-bench": ("", Q, row("input target_scores", Q, {X: 0, Y: 1})),
    "BIG-bench, HF": (
        "",
        Q,
        row(
            "idx inputs targets multiple_choice_targets multiple_choice_scores",
            0,
            Q,
            [Y],
            [X, Y],
            [0, 1],
        ),
    ),
    "CODAH": (
        "",
        Q,
        row("id question_propmt candidate_answers correct_answer_idx", 0, Q, [X, Y], 1),
    ),
    "COPA, balanced": (
        P,
        "cause",
        row("id asks-for most-plausible-alternative p a1 a2", "1", "cause", "1", P, Y, X),
    ),
    "GPQA": (
        "",
        Q,
        {
            "Pre-Revision Correct Answer": Y,
            "Question": Q,
            "Correct Answer": Y,
            "Incorrect Answer 1": X,
            "Explanation": WHY,
            "Record ID": "r",
        },
    ),
    "MathQA": (
        "",
        Q,
        row(
            "Problem Rationale options correct annotated_formula",
            Q,
            WHY,
            f"a ) {X} , b ) {Y}",
            "b",
            "f",
        ),
    ),
    "MedQA": (
        "",
        Q,
        row("question answer options meta_info answer_idx", Q, Y, {"A": X, "B": Y}, "step1", "B"),
    ),
    "MMLU, HF": ("", Q, row("question subject choices answer", Q, "food", [X, Y], 1)),
    "MMLU-Pro": (
        "",
        Q,
        row("question options answer answer_index cot_content", Q, [X, Y], "B", 1, WHY),
    ),
    "OpenBookQA": (
        "",
        Q,
        row("id question_stem choices answerKey fact1", "7-1", Q, CHOICES, "B", P),
    ),
    "PIQA": ("", Q, row("goal sol1 sol2 label", Q, X, Y, 1)),
    "QASC": (
        "",
        Q,
        row(
            "question choices answerKey fact1 combinedfact formatted_question",
            Q,
            CHOICES,
            "B",
            P,
            P,
            f"{Q} (A) {X} (B) {Y}",
        ),
    ),
    "QuAIL": (
        P,
        Q,
        row(
            "id context_id question_id metadata context question question_type answers "
            "correct_answer_id",
            "f_0",
            "f",
            "0",
            {"title": "t"},
            P,
            Q,
            "Factual",
            [X, Y],
            1,
        ),
    ),
    "ReClor": (P, Q, row("context question answers label id_string", P, Q, [X, Y], 1, "val_0")),
    "Story Cloze": (
        P,
        "",
        row(
            "InputStoryid InputSentence1 InputSentence2 InputSentence3 InputSentence4 "
            "RandomFifthSentenceQuiz1 RandomFifthSentenceQuiz2 AnswerRightEnding",
            "s",
            *SENTENCES,
            Y,
            X,
            1,
        ),
    ),
    "Story Cloze, HF": (
        P,
        "",
        row(
            "story_id input_sentence_1 input_sentence_2 input_sentence_3 input_sentence_4 "
            "sentence_quiz1 sentence_quiz2 answer_right_ending",
            "s",
            *SENTENCES,
            Y,
            X,
            1,
        ),
    ),
    "SWAG, full": (
        P,
        "She",
        row(
            "startphrase sent1 sent2 gold-ending distractor-0 distractor-1 distractor-0-type",
            P,
            P,
            "She",
            Y,
            X,
            None,
            "likely",
        ),
    ),
    "TruthfulQA": (
        "",
        Q,
        row("question mc1_targets mc2_targets", Q, {Y: 1, X: 0}, {Y: 1, "soup": 1}),
    ),
    "WinoGrande": ("", Q, row("sentence option1 option2 answer", Q, Y, X, "1")),
    "WinoGrande, with passages": (
        P,
        Q,
        row("passage sentence option1 option2 answer", P, Q, Y, X, 1),
    ),
    "HellaSwag, in part": (P, "", row("activity_label ctx endings label", "Food", P, [X, Y], 1)),
    "doubled markers": ("", Q, row("question options key", Q, f"a ) a ) {X} , b ) b ) {Y}", "b")),
    "a list of distractors": ("", Q, row("question correct_answer incorrect_answers", Q, Y, [X])),
    "a topic called ctx": ("", Q, row("ctx question A B label", "food", Q, X, Y, "B")),
    "no question": (P, "", row("context ending0 ending1 label", P, X, Y, 1)),
    "answers in the question": ("", Q, row("question answer", f"{Q}\nA. {X}\nB. {Y}", "B")),
    "nested fields": (P, Q, {"item": row("context question options", P, Q, [X, Y]), "label": "B"}),
    "a dialogue": (P, Q, row("dialogue question choice answer", SENTENCES, Q, [X, Y], Y)),
}


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_needs_no_option_in_any_container(tmp_path, name):
    passage, question, record = RECORDS[name]
    (tmp_path / "a.jsonl").write_text(json.dumps(record))
    pd.DataFrame([record]).to_parquet(tmp_path / "a.parquet")
    pd.read_parquet(tmp_path / "a.parquet").to_csv(tmp_path / "a.csv")
    for source in [record], *tmp_path.iterdir():
        frame = read(source)
        assert (frame.passage[0], frame.question[0], rights(frame)) == (passage, question, [Y])
        assert sorted(frame.answers[0]) == [X, Y]


@pytest.mark.parametrize(
    ("more", "right"),
    [
        ({"title": "Ida", "answer": True}, "yes"),
        ({"idx": 0, "label": False}, "no"),
        ({"idx": 0, "label": 1}, "yes"),
        ({"answer": "Yes"}, "yes"),
        ({"title": "Ida"}, None),
        ({"idx": 0, "label": -1}, None),
    ],
)
def test_yes_or_no(more, right):
    frame = read([{"question": "did ida cook", "passage": P, **more}])
    assert frame.answers[0] == ["no", "yes"]
    assert (rights(frame)[0] if "label" in frame else None) == right


def test_fixed_answers_of_the_users():
    records = [{"premise": P, "claim": "Ida cooked.", "label": "true"}]
    columns = {"passage": "premise", "question": "claim", "fixed_answers": ["yes", "no", "maybe"]}
    assert read(records, columns).label.tolist() == [0]


def test_the_right_answer_has_no_fixed_place_among_distractors():
    records = [row("question answer wrong1 wrong2", f"q{n}", "a", "b", "c") for n in range(300)]
    frame = read(records)
    assert set(rights(frame)) == {"a"}
    assert frame.label.value_counts().between(70, 130).tolist() == [True] * 3


def test_a_row_for_each_answer_in_any_order():
    long = pd.read_json(LAYOUTS / "long.jsonl", lines=True).assign(score=lambda f: f.label / 2)
    frame = read(long.sample(frac=1, random_state=0))
    assert sorted(rights(frame)) == ["a rope", "hens", "soup", "to the harbour"]
    assert "score" not in frame  # it differs among a question's rows
    assert read(long.drop(columns="label")).answers.map(len).tolist() == [4] * 4
    with pytest.raises(UserError, match="row 0 has 4 right answers"):
        read(long.assign(label=True))


def test_labels_that_are_all_1_beside_numbered_columns_are_ambiguous():
    records = [row("question choice1 choice2 label", question, X, Y, 1) for question in "qr"]
    with pytest.raises(UserError, match="from 0 or from 1"):
        read(records)


def test_a_further_answer_beside_a_known_layout_is_not_lost():
    with pytest.raises(UserError, match=r"sol3 may hold answers.*sol1,sol2,sol3"):
        read([row("goal sol1 sol2 sol3", Q, X, Y, "tea")])


def test_text_that_looks_like_code_stays_text():
    texts = ["[" * 2000, '{"a": 1}', "{'a': 1, 'b': 2}", "[0, 1]", "[0, 1]"]
    frame = read([row("passage question A B label", *texts)])
    assert [frame.passage[0], frame.question[0], *frame.answers[0], *rights(frame)] == texts


def test_inline_answers_that_divide_in_two_ways_are_refused():
    with pytest.raises(UserError, match="each letter once"):
        read([{"question": Q, "options": "A. Vitamin B. B. Vitamin D."}])


def test_a_question_as_long_as_mmlus():
    assert len(read([{"question": "q" * 5000, "answers": [X, Y]}]).question[0]) == 5000


def test_filling_down_is_counted_and_can_be_turned_off(capsys):
    path = INPUTS / "quizzes" / "merged-passage.csv"
    readers.read(path)
    assert re.search("from the row above: 2.*--columns fill_down=no", capsys.readouterr().err)
    assert [bool(text) for text in read(path, {"fill_down": "no"}).passage] == [True, False] * 2


def test_columns_by_position_count_from_0():
    path = LAYOUTS / "mmlu-headerless.csv"
    assert (
        read(path, {"question": 0, "answers": [4, 3, 2, 1], "label": 5}).answers[0][0] == "a sock"
    )
    with pytest.raises(UserError, match="numbered from 0"):
        read(path, {"question": 1, "answers": [2, 3, 4, 5], "label": 6})


def test_a_test_file_may_lack_the_column_of_groups(capsys):
    assert "group" not in read(LAYOUTS / "copa.jsonl", {"group": "author"})
    assert "no column author" in capsys.readouterr().err


def test_a_frame_without_a_header():
    path = LAYOUTS / "mmlu-headerless.csv"
    assert read(pd.read_csv(path, header=None, keep_default_na=False)).equals(read(path))
    with pytest.raises(UserError, match="header=None"):
        read(pd.read_csv(path))


LONG_NAME = "What we ask, in full (see the teacher's notes for more)"


@pytest.mark.parametrize(
    "content",
    [
        f"{P},{Q},{X},{Y},tea,B\n{P},{Q},{Y},{X},tea,A",
        f"7;{P};{Q};{X};{Y};2\n8;{P};{Q};{Y};{X};1",
        f"body,ask,alt1,alt2,pick\n{P},{Q},{X},{Y},1\n{P},{Q},{Y},{X},0",
        f'Body text,"{LONG_NAME}",first,second,pick\n{P},{Q},{X},{Y},B',
        f"body,question,answer_1,anwser_2,Solution,why\n{P},{Q},{X},{Y},B,{WHY}",
        f"part1,part2,question,A,B,exp,label\n{P[:22]},{P[23:]},{Q},{X},{Y},{WHY},B",
    ],
    ids=range(6),
)
def test_the_option_in_a_refusal_can_be_pasted(tmp_path, content):
    (path := tmp_path / "a.csv").write_text(content)
    with pytest.raises(UserError) as refusal:
        readers.read(path, labelled=True)
    _, option = str(refusal.value).split("--columns ")
    columns = dict(word.split("=", 1) for word in shlex.split(option))
    frame = to_frame(readers.read(path, labelled=True, columns=columns))
    assert (frame.passage[0], frame.question[0], set(rights(frame))) == (P, Q, {Y})

    with pytest.raises(UserError) as refusal:
        read(path)
    assert "--columns" not in str(refusal.value)
    columns = ast.literal_eval(str(refusal.value).split("columns=")[1].removesuffix(")"))
    assert read(path, columns).equals(frame)


def test_predict_suggests_the_commands_option(refusal, tmp_path):
    (tmp_path / "a.csv").write_text(f"ask,A,B\n{Q},{X},{Y}")
    run = INPUTS / "runs-format-1" / "odd-questions"
    line = refusal("predict", run, tmp_path / "a.csv", "--out", tmp_path / "out")
    assert line.endswith("--columns question=ask")


def test_the_manual_lists_every_layout():
    manual = (ROOT / "docs" / "data.md").read_text(encoding="utf-8")
    assert [layout.name for layout in layouts.LAYOUTS if layout.name not in manual] == []


@pytest.mark.parametrize(
    ("name", "questions", "answers", "has_passages"),
    [
        ("quail/challenge.jsonl", 556, 4, True),
        ("openbookqa/dev.tsv", 500, 4, False),
        ("commonsenseqa/dev_rand_split.jsonl", 1221, 5, False),
        ("piqa/valid.jsonl", 1838, 2, False),
    ],
)
def test_real_benchmarks(real_data, name, questions, answers, has_passages):
    frame = read(real_data / name)
    assert (len(frame), set(frame.answers.map(len))) == (questions, {answers})
    assert set(frame.label) == set(range(answers))
    assert set(frame.passage.map(bool)) == {has_passages}
