"""Our route through spaCy's pipeline gives what spaCy's own gives."""

import re

import numpy as np
import pytest

from features import parser, resources

AWKWARD = [
    " ",
    "I'm gonna say we gotta go, so let's. C'mon y'all, it ain't far; there's 2 of 'em.",
    "We are gon",
    "na na, we got",
    "ta, let",
    "'s there",
    "There were 10 geese 😀😀 at https://example.org, and THERE ARE more. There're none.",
    "M: Doin' nothin'? W: I'd've gone.",
]


@pytest.fixture(scope="module")
def texts(sample):
    written = (text for passage in sample["dev"] for text in passage.texts)
    return [*AWKWARD, *(" ".join(text.split()) for text in written)]


def test_the_parse_is_spacys(texts):
    expected = [
        [
            (*parser._labels_of(token), token.head.i, number)
            for number, sentence in enumerate(document.sents)
            for token in sentence
        ]
        for document in resources.pipeline().pipe(texts)
    ]
    assert parser.parse(texts) == expected


def test_a_parse_depends_neither_on_its_batch_nor_on_what_is_cached(texts, monkeypatch):
    together = parser.parse(texts)
    monkeypatch.setattr(parser, "MAX_CACHED", 0)
    assert [parser.parse([text])[0] for text in texts] == together


def test_not_even_a_last_digit_of_the_encoder_depends_on_the_batch():
    random = np.random.default_rng(0)
    texts = [random.standard_normal((length, 96), np.float32) for length in (1, 5, 31, 32, 3, 211)]
    for text, in_batch in zip(texts, parser._encode(texts), strict=True):
        np.testing.assert_array_equal(parser._encode([text])[0], in_batch)


def test_every_rule_for_several_tokens_starts_with_a_known_opener():
    rules = resources.pipeline().get_pipe("attribute_ruler").patterns
    longer = [pattern for rule in rules for pattern in rule["patterns"] if len(pattern) > 1]
    assert {len(pattern) for pattern in longer} == {2}
    for first, _ in longer:
        if isinstance(word := first.get("LOWER"), dict):
            matched = [opener for opener in parser.PAIR_OPENERS if re.match(word["REGEX"], opener)]
            assert (word["REGEX"], matched) == ("^y'?$", ["y", "y'"])
        else:
            assert word in parser.PAIR_OPENERS or first["DEP"] == parser.PAIR_OPENING_DEPENDENCY
