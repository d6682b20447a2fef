"""The values of named features, on stories small enough to work out by hand."""

import pytest

from features.columns import unpack
from features.featurise import featurise
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError

STORY = "Lisa baked a cake. Then she washed the dishes. Tom did not buy milk. Tom sold a bicycle."
DIALOGUE = "M: I play tennis on Sundays. W: I prefer chess, but you are fitter."


def features(text, question, *answers, others=()):
    def asked(text, answers):
        return Question("0", text, tuple(Answer(str(i), value) for i, value in enumerate(answers)))

    passage = Passage("0", text, (asked(question, answers), *(asked(q, a) for q, *a in others)))
    layers = ["overlap", "evidence", "siblings"]
    corpus = featurise([passage], layers)
    columns = {name: value for layer in layers for name, value in unpack(corpus, layer).items()}
    return {
        name: value[: len(answers)].astype(float).round(2).tolist()
        for name, value in columns.items()
    }


def leader(columns, name):
    first, second = columns[name]
    assert first != second
    return int(second > first)


def test_coverage_and_gaps():
    columns = features(STORY, "What did Lisa bake?", "cakes", "bread")
    assert columns["coverage.answer_word"] == [0, 0]
    assert columns["coverage.answer_lemma"] == [1, 0]
    assert columns["gaps.answer_farthest"][0] > columns["gaps.answer_farthest"][1] > 0
    assert columns["gaps.novel_nouns_missing"][0] == 0 < columns["gaps.novel_nouns_missing"][1]


def test_wording():
    columns = features(STORY, "Who did not bake?", "Tom", "not the baker")
    assert columns["wording.answer_length"] == [0, 1.1]  # logarithms
    assert columns["wording.answer_negations"] == [0, 1]
    assert columns["wording.question_negations"] == columns["wording.asks_who"] == [1, 1]
    assert columns["wording.asks_what"] == columns["wording.told_of_i"] == [0, 0]


def test_sentences_windows_and_best_evidence_prefer_the_questions_place():
    columns = features(STORY, "What was baked?", "cake", "bicycle")
    assert columns["sentences.best_for_answer"] == [1, 1]
    assert columns["sentences.novel_with_question"] == [1, 0]
    for name in "windows.within_2", "best_evidence.exact_1_product", "topic.at_question":
        assert leader(columns, name) == 0
    assert leader(columns, "windows.place") == leader(columns, "order.place") == 1


def test_yes_and_no_get_the_questions_evidence_with_a_sign():
    told, denied = (
        features(STORY, q, "Yes", "No") for q in ("Did Lisa bake?", "Did Tom buy milk?")
    )
    assert told["yes_no.polarity"] == [1, -1]
    assert leader(told, "yes_no.stem") == 0
    assert told["negation.yes_denied"] == [0, 0]
    assert denied["negation.yes_denied"][0] > 0.8


def test_a_pronoun_counts_as_the_name_before_it():
    columns = features(STORY, "Who washed the dishes?", "Lisa", "Tom")
    assert columns["sentences.novel_with_question"] == [0, 0]
    assert columns["best_evidence.exact_1_at_question"] == pytest.approx([1, 0], abs=0.02)


def test_order_follows_the_questions_cue():
    for cue, expected in ("after", 1), ("before", 0):
        columns = features(STORY, f"What came {cue} washing dishes?", "cake", "bicycle")
        assert leader(columns, "order.cued_side") == expected


def test_speakers():
    columns = features(DIALOGUE, "What does the woman like?", "tennis", "chess")
    assert columns["speakers.question_speaks"] == [1, 1]
    assert columns["speakers.question_said_it"][1] == 1
    assert leader(columns, "speakers.question_heard_it") == 0


def test_rivals():
    columns = features(STORY, "How was it?", "hot", "cold", "always a bicycle")
    assert columns["rivals.opposed"] == [1, 1, 0]
    assert columns["rivals.absolutes"] == [0, 0, 1]


def test_only_siblings_look_at_other_questions():
    question = STORY, "What did Lisa bake?", "cake", "bread"
    alone, among = (
        features(*question),
        features(*question, others=[("Who ate the bread?", "A", "B")]),
    )
    assert among["siblings.answer_in_questions_stem"] == [0, 1]
    changed = [name for name in alone if alone[name] != among[name]]
    assert {name.partition(".")[0] for name in changed} == {"siblings"}


def test_a_misspelt_layer_is_refused(sample):
    with pytest.raises(UserError, match=r"no layer 'glov'.*glove"):
        featurise(sample["dev"], ["glov"])
