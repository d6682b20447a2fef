"""Each check finds its planted fault, and raises no alarm on clean data."""

from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from made_up import WORDS, clean, predictions, relabelled, with_answers, with_right_text

from competition.audit.findings import Finding, p_above_chance, worst_first
from competition.audit.repeats import find_repeats
from competition.audit.shift import find_shifts
from competition.audit.shortcuts import find_shortcuts
from competition.audit.suspects import find_suspects, list_suspects
from competition.data.folds import units_of
from competition.data.readers import read
from features.records import Answer, Passage, Question


def alarms(findings):
    return {one.check: one for one in findings if one.level in ("serious", "warning")}


def shortcuts(passages, seed=0, **skills):
    partial = {
        part: predictions(passages, skills.get(part, 0), 2 * seed + number)
        for number, part in enumerate(["passage", "question"])
    }
    return find_shortcuts(predictions(passages, 3), partial, np.arange(len(passages)))


def shift(train, test, seed=0):
    (finding,) = find_shifts(train, units_of(train), {"test": test}, seed)
    return finding


def right_first(_, question):
    return sorted(question.answers, key=lambda answer: not answer.correct)


@pytest.mark.parametrize(("count", "questions"), [(10, 4), (60, 1), (30, 6)])
def test_clean_data_has_no_shortcut(count, questions):
    for seed in range(10):
        assert not alarms(shortcuts(clean(seed, count, questions), seed))


@pytest.mark.parametrize("questions", [1, 10])
def test_guessing_is_significant_no_more_often_than_p_says(questions):
    """With ten questions, a passage's are all right or all wrong together."""
    random, units = np.random.default_rng(0), np.repeat(np.arange(40), questions)
    chance = np.full(len(units), 0.25)
    p = [
        p_above_chance(1.0 * (random.random(40) < 0.25)[units], chance, units) for _ in range(2000)
    ]
    assert 0.01 < np.mean(np.less(p, 0.05)) < 0.06
    assert np.mean(np.less(p, 0.005)) < 0.008


def test_a_favoured_position_is_found_in_forty_questions():
    findings = alarms(shortcuts(with_answers(clean(0, 10), right_first)))
    assert findings.keys() == {"position"}
    position = findings["position"]
    assert "the 1st answer scores 100.0%" in position.summary
    assert (position.level, position.size, position.high) == ("serious", 1, 1)
    assert position.details["chance"] < position.low < 1


def test_the_last_answer_is_a_position_where_their_number_varies():
    last = with_answers(clean(0), lambda _, question: right_first(_, question)[::-1])
    assert "the last answer scores 100.0%" in alarms(shortcuts(last))["position"].summary


def test_long_right_answers_are_found():
    padded = with_right_text(clean(0), lambda _, answer: answer.text + " and so on" * 5)
    findings = alarms(shortcuts(padded))
    assert findings.keys() == {"longest"}
    assert findings["longest"].low > 0.9


def test_a_rule_that_is_worse_than_chance_is_reported_as_its_opposite():
    findings = alarms(shortcuts(with_right_text(clean(0), lambda *_: "zq")))
    assert "the shortest answer scores 100.0%" in findings["longest"].summary
    assert "overlaps least with the passage" in findings["overlap"].summary


def test_right_answers_that_quote_the_passage_are_found():
    quoted = with_right_text(clean(0), lambda passage, _: " ".join(passage.text.split()[:3]))
    assert alarms(shortcuts(quoted)).keys() == {"overlap"}


@pytest.mark.parametrize("part", ["passage", "question"])
def test_a_reader_that_needs_no_passage_or_question_is_found(part):
    (finding,) = alarms(shortcuts(clean(0), **{part: 1})).values()
    assert finding.check == f"without_{part}"
    assert finding.details["chance"] < finding.low < finding.high < finding.details["reader"]
    assert len(finding.questions) == round(240 * finding.size)


def test_clean_data_has_no_repeats():
    findings = list(find_repeats({"train": clean(0), "dev": clean(1, 9), "test": clean(2, 9)}))
    assert [finding.level for finding in findings] == ["ok"] * 9


def test_a_retokenised_copy_is_found_within_and_between_files():
    train, test = clean(0), clean(1, 10)
    train.append(replace(clean(2, 1)[0], id="copy", text=train[7].text.upper() + " ."))
    train.append(replace(clean(3, 1)[0], id="leak", text=test[4].text.replace(" ", " , ")))
    findings = alarms(find_repeats({"train": train, "test": test}))
    assert findings.keys() == {"copies", "leak_from_train"}
    assert findings["copies"].details == {"groups": [["7", "copy"]]}
    leak = findings["leak_from_train"]
    assert (leak.level, leak.split, leak.size) == ("serious", "test", 0.1)
    assert leak.details == {"copies": {"4": ["leak"]}}
    assert leak.questions == ["4,0", "4,1", "4,2", "4,3"]


@pytest.mark.parametrize("length", [30, 0], ids=["passages", "no passages"])
def test_labels_conflict_only_if_they_name_different_texts(length):
    train = clean(0, questions=1, length=length)
    first, second = train[0].questions[0], train[1].questions[0]
    reordered = replace(first, answers=first.answers[::-1])
    train.append(replace(train[0], id="same", questions=(reordered,)))
    train.append(replace(train[1], id="other", questions=(relabelled(second),)))
    findings = alarms(find_repeats({"train": train}))
    assert findings["repeated_questions"].questions == ["0,0", "same,0"]
    assert findings["conflicting_labels"].questions == ["1,0", "other,0"]
    assert ("copies" in findings) == bool(length)


@pytest.mark.parametrize(
    ("texts", "is_repeat"),
    [(["At home.", "at home"], True), (["-1.5", "15"], False), (["?", "."], False)],
)
def test_repeated_answers(texts, is_repeat):
    answers = tuple(Answer(str(n), text, n == 0) for n, text in enumerate(texts))
    train = [Passage("0", "", (Question("0", "Which?", answers),))]
    assert ("repeated_answers" in alarms(find_repeats({"train": train}))) == is_repeat


def test_flipped_labels_head_the_suspects():
    true = clean(0, 100)
    flipped = [
        replace(p, questions=(relabelled(p.questions[0]), *p.questions[1:])) for p in true[:20]
    ]
    oof = replace(predictions(true, 5), passages=flipped + true[20:])
    first = list_suspects(oof).head(20)
    assert set(zip(first.passage_id, first.question_id)) == {(p.id, "0") for p in flipped}
    for row in first.itertuples():
        question = true[int(row.passage_id)].questions[0]
        assert row.suggested_answer == question.answers[question.right].text != row.given_answer
    finding = find_suspects(oof, np.arange(100))
    assert (finding.level, finding.questions[0]) == ("warning", f"{first.passage_id[0]},0")
    assert finding.low < 20 / 400 < finding.high


def test_the_run_without_the_question_reorders_the_suspects():
    oof = predictions(clean(0), 1)
    first = list_suspects(oof).iloc[0]
    only_first = [
        replace(
            p,
            questions=tuple(
                q if (p.id, q.id) == (first.passage_id, first.question_id) else relabelled(q)
                for q in p.questions
            ),
        )
        for p in oof.passages
    ]
    reordered = list_suspects(oof, predictions(only_first, 20))
    assert reordered.score.is_monotonic_decreasing
    assert reordered.iloc[-1].question == first.question


def test_a_guessing_reader_accuses_no_label():
    finding = find_suspects(predictions(clean(0), 0), np.arange(60))
    assert (finding.level, finding.questions) == ("unchecked", ())


def test_questions_that_share_a_passage_are_no_shift():
    """A classifier of single questions would tell these sets apart by their passages' topics."""
    for seed in range(10):
        passages = clean(seed, 60, questions=8)
        assert shift(passages[:40], passages[40:], seed).level == "ok"


def test_copies_of_a_few_stories_are_no_shift():
    copies = [replace(p, id=f"{p.id}-{n}") for p in clean(1, 5) for n in range(10)]
    assert shift(clean(0), copies).level == "unchecked"


def test_another_vocabulary_is_a_shift_and_its_words_are_named():
    test = [replace(p, text=p.text + " verily") for p in clean(1, 30, words=WORDS[:100])]
    finding = shift(clean(0), test)
    assert finding.level == "serious"
    assert 0.5 < finding.low < finding.size <= finding.high
    assert "words of the passages (" in finding.summary
    assert 'more often "verily"' in finding.summary
    assert "length" not in finding.summary
    assert len(finding.questions) == 30


@pytest.mark.parametrize(
    ("change", "aspect"),
    [({"length": 15}, "passage length"), ({"answers": [5]}, "number of answers")],
)
def test_another_shape_is_a_shift(change, aspect):
    finding = shift(clean(0), clean(1, 20, **change))
    assert finding.level == "serious"
    assert f"{aspect} (" in finding.summary


@pytest.mark.parametrize("count", [1, 4])
def test_too_few_stories_are_not_declared_alike(count):
    assert shift(clean(0), clean(1, count)).level == "unchecked"


def quail_passages(path):
    for text in ElementTree.parse(path).iter("text"):
        questions = (
            Question(q.get("id"), q.text, tuple(Answer(a.get("id"), a.text) for a in q))
            for q in text.iter("q")
        )
        yield Passage(text.get("id"), text.findtext("text_body"), tuple(questions))


def test_quails_challenge_set_is_a_shift_but_a_random_part_of_its_dev_is_not(real_data):
    dev = list(quail_passages(real_data / "quail" / "quail_1.3_dev_randomized.xml"))
    assert shift(dev, read(real_data / "quail" / "challenge.jsonl")).level == "serious"
    shuffled = [dev[number] for number in np.random.default_rng(0).permutation(len(dev))]
    assert shift(shuffled[30:], shuffled[:30]).level == "ok"


def test_findings_are_ordered_by_level_and_then_by_impact():
    ranked = [("serious", 0.1), ("warning", 0.9), ("warning", 0.2), ("unchecked", 0), ("ok", 1)]
    findings = [Finding("check", "train", level, "", impact=impact) for level, impact in ranked]
    assert worst_first(findings[::-1]) == findings
