"""Tokens with lemmas, tags and dependencies. Each distinct text meets spaCy once."""

import functools
import json
import sys
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from features import resources
from features.runtime import fingerprint
from features.runtime.text_store import TextStore

TEXTS_IN_MEMORY = 30_000  # a chunk's texts and its words' definitions, many times over
CHARACTERS_PER_BATCH = 10_000  # the parser slows down once a batch outgrows the CPU's cache
DIGITS = dict(zip("0123456789", "zero one two three four five six seven eight nine".split()))
NUMBERS = DIGITS | {"10": "ten", "12": "twelve", "15": "fifteen", "20": "twenty", "30": "thirty"}


class Token(NamedTuple):
    word: str
    lemma: str  # lower case
    tag: str  # Penn Treebank
    dependency: str
    head: int  # position in the text; a sentence's root is its own head
    sentence: int


Text = Sequence[Token]
_recent: OrderedDict[str, Text] = OrderedDict()


def annotate(texts: Iterable[str]) -> dict[str, Text]:
    """Parse the texts. An empty one gets a single blank token, so no array has an empty row."""
    wanted = list(dict.fromkeys(texts))
    found = {text: _recent.pop(text) for text in wanted if text in _recent}
    stored = _store().read([text for text in wanted if text not in found])
    found |= {text: _from_json(row) for text, row in stored.items()}
    for batch in _batches([text for text in wanted if text not in found]):
        parsed = _parse(batch)
        _store().write({text: json.dumps(tokens) for text, tokens in parsed.items()})
        found |= parsed
    _recent.update(found)
    while len(_recent) > TEXTS_IN_MEMORY:
        _recent.popitem(last=False)
    return {text: found[text] for text in wanted}


def single_spaced(text: str) -> str:
    return " ".join(text.split()) or " "


def _batches(texts: list[str]) -> Iterator[list[str]]:
    texts = sorted(texts, key=len)
    ends = dict(zip(texts, accumulate(map(len, texts))))
    for _, batch in groupby(texts, key=lambda text: ends[text] // CHARACTERS_PER_BATCH):
        yield list(batch)


def _parse(texts: list[str]) -> dict[str, Text]:
    spaced = map(single_spaced, texts)
    documents = resources.pipeline().pipe(spaced, disable=["ner"], batch_size=len(texts))
    return dict(zip(texts, map(_tokens, documents)))


def _tokens(document: Any) -> list[Token]:
    return [
        Token(
            sys.intern(DIGITS.get(token.text, token.text)),
            sys.intern(NUMBERS.get(token.text, token.lemma_.lower())),
            sys.intern(token.tag_),
            sys.intern(token.dep_),
            token.head.i,
            number,
        )
        for number, sentence in enumerate(document.sents)
        for token in sentence
    ]


def _from_json(row: str) -> Text:
    return [Token._make([*map(sys.intern, token[:4]), *token[4:]]) for token in json.loads(row)]


@functools.cache
def _store() -> TextStore:
    return TextStore("annotations", fingerprint.reached_from([__name__]))
