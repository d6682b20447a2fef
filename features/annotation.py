"""Tokens with lemmas, tags and dependencies. Each distinct text meets spaCy once."""

import json
import sqlite3
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import accumulate, groupby
from typing import Any, NamedTuple

from features import resources
from features.runtime import cache, progress, workers
from features.runtime.tasks import Advance

CHARACTERS_PER_WORKER = 150_000  # less is done sooner than another process starts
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


def annotate(texts: Iterable[str], jobs: int = 1) -> dict[str, Text]:
    """Parse the texts. An empty one gets a single blank token, so no array has an empty row."""
    wanted = list(dict.fromkeys(texts))
    found = _recall(wanted)
    missing = [text for text in wanted if text not in found]
    if missing:
        _annotate_in_parallel(missing, jobs)
        found |= _recall(missing)
    return found


def single_spaced(text: str) -> str:
    return " ".join(text.split()) or " "


def _annotate_in_parallel(texts: list[str], jobs: int) -> None:
    resources.spacy_folder()  # download here, where the user sees it
    size = sum(map(len, texts))
    jobs = min(jobs, 1 + size // CHARACTERS_PER_WORKER)
    texts = sorted(texts, key=len)  # dealt out in turn, this gives equal shares
    shares = [partial(_parse_and_store, texts[start::jobs]) for start in range(jobs)]
    with (
        progress.task(f"Parsing {len(texts):,} texts", size) as advance,
        workers.pool(jobs) as pool,
    ):
        others = [pool.submit(workers.call, share, advance) for share in shares[1:]]
        shares[0](advance)
        for other in others:
            other.result()


def _parse_and_store(texts: list[str], advance: Advance) -> None:
    nlp = resources.pipeline()
    ends = dict(zip(texts, accumulate(map(len, texts))))
    for _, group in groupby(texts, key=lambda text: ends[text] // CHARACTERS_PER_BATCH):
        batch = list(group)
        documents = nlp.pipe(map(single_spaced, batch), disable=["ner"], batch_size=len(batch))
        rows = [(text, json.dumps(_tokens(document))) for text, document in zip(batch, documents)]
        with _store() as store:
            store.executemany("INSERT OR IGNORE INTO texts VALUES (?, ?)", rows)
        advance(sum(map(len, batch)))


def _tokens(document: Any) -> list[Token]:
    return [
        Token(
            DIGITS.get(token.text, token.text),
            NUMBERS.get(token.text, token.lemma_.lower()),
            token.tag_,
            token.dep_,
            token.head.i,
            number,
        )
        for number, sentence in enumerate(document.sents)
        for token in sentence
    ]


def _recall(texts: list[str]) -> dict[str, Text]:
    found: dict[str, Text] = {}
    with _store() as store:
        for text in texts:
            for (row,) in store.execute("SELECT tokens FROM texts WHERE text = ?", (text,)):
                found[text] = [
                    Token._make([*map(sys.intern, token[:4]), *token[4:]])
                    for token in json.loads(row)
                ]
    return found


@contextmanager
def _store() -> Iterator[sqlite3.Connection]:
    key = cache.digest(cache.source_digest("features/annotation.py"), resources.SPACY_VERSION)
    path = cache.folder("annotations") / f"{key}.sqlite"
    create = "CREATE TABLE IF NOT EXISTS texts (text TEXT PRIMARY KEY, tokens TEXT)"
    try:
        with closing(sqlite3.connect(path, timeout=600)) as store:
            store.execute(create)
    except sqlite3.OperationalError:
        raise  # a full disk, say: the file is not at fault
    except sqlite3.DatabaseError:
        path.unlink()  # cut short: start afresh
    with closing(sqlite3.connect(path, timeout=600)) as store, store:
        store.execute(create)
        yield store
