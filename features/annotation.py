"""Tokens with lemmas, tags and dependencies. Each distinct text is parsed once, and cached."""

import functools
import json
import sys
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, groupby

from features import parser
from features.parser import Token
from features.runtime import cache, fingerprint
from features.runtime.text_store import TextStore

TEXTS_IN_MEMORY = 10_000  # a chunk's texts and its words' definitions, about twice over
CHARACTERS_PER_BATCH = 10_000  # the parser slows down once a batch outgrows the CPU's cache

Text = Sequence[Token]
_recent: OrderedDict[str, Text] = OrderedDict()


def annotate(texts: Iterable[str]) -> dict[str, Text]:
    """Parse the texts. An empty one gets a single blank token, so no array has an empty row."""
    wanted = list(dict.fromkeys(texts))
    tokens = {text: parse for text in wanted if (parse := _recent.pop(text, None))}
    stored = _store().read([text for text in wanted if text not in tokens])
    tokens |= {text: _from_json(row) for text, row in stored.items()}
    for batch in _batches([text for text in wanted if text not in tokens]):
        parsed = dict(zip(batch, parser.parse([single_spaced(text) for text in batch])))
        if cache.writable.get():
            _store().write({text: json.dumps(parsed[text]) for text in batch})
        tokens |= parsed
    _recent.update(tokens)
    while len(_recent) > TEXTS_IN_MEMORY:
        _recent.popitem(last=False)
    return {text: tokens[text] for text in wanted}


def single_spaced(text: str) -> str:
    return " ".join(text.split()) or " "


def _batches(texts: list[str]) -> Iterator[list[str]]:
    """Batches of texts of similar length, with about CHARACTERS_PER_BATCH in each."""
    texts = sorted(texts, key=len)
    ends = dict(zip(texts, accumulate(map(len, texts))))
    for _, batch in groupby(texts, key=lambda text: ends[text] // CHARACTERS_PER_BATCH):
        yield list(batch)


def _from_json(row: str) -> Text:
    return [Token._make([*map(sys.intern, token[:4]), *token[4:]]) for token in json.loads(row)]


@functools.cache
def _store() -> TextStore:
    return TextStore("annotations", fingerprint.reached_from([__name__]))
