"""ConceptNet relations between the tokens of an example and its texts."""

import functools
import json
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

from features.corpus import Corpus, Layer
from features.matching import best_match
from features.runtime import cache, fingerprint
from features.runtime.errors import UserError

RELATIONS = 256  # ids fit a byte; 0 is no relation
FORMATS = "use the official assertions dump or tab-separated relation, head, tail rows"


@dataclass(frozen=True)
class Index:
    terms: dict[str, int]
    relations: sparse.csr_array  # [terms + 1, terms + 1], symmetric; the last row is "unknown"


def triples(path: Path) -> Iterator[tuple[str, str, str]]:
    """Relation, head and tail of the English edges of weight 1 or more."""
    import smart_open

    try:
        with smart_open.open(path, encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                if line.startswith("/a/") and line.count("/c/en/") < 2:
                    continue  # most of the dump
                fields = line.strip().split("\t")
                if len(fields) == 5 and line.startswith("/a/"):
                    _, relation, head, tail, details = fields
                    english = head.startswith("/c/en/") and tail.startswith("/c/en/")
                    if english and json.loads(details)["weight"] >= 1:
                        yield relation[3:].lower(), head.split("/")[3], tail.split("/")[3]
                elif len(fields) == 3:
                    relation, head, tail = (f.strip().lower().replace(" ", "_") for f in fields)
                    yield relation, head, tail
                elif line.strip():
                    raise UserError(f"{path}, line {number}: not 3 or 5 columns; {FORMATS}")
    except (OSError, EOFError, ValueError, KeyError, zlib.error) as error:
        raise UserError(f"{path}: cannot read ConceptNet ({error}); {FORMATS}") from error


def index(path: Path) -> Index:
    terms: dict[str, int] = {}
    names: dict[str, int] = {}
    edges = array("i")
    for name, head, tail in triples(path):
        if head.count("_") < 2 and tail.count("_") < 2:  # we match words and word pairs only
            ends = terms.setdefault(head, len(terms)), terms.setdefault(tail, len(terms))
            edges.extend((names.setdefault(name, len(names)), *sorted(ends)))
    if not 0 < len(names) < RELATIONS:
        raise UserError(f"{path}: found {len(names)} English relations, not 1 to 255; {FORMATS}")
    relation_numbers, heads, tails = np.frombuffer(edges, np.int32).reshape(-1, 3).T
    # Among several relations the highest id wins: the rarest, which says the most.
    counts = np.bincount(relation_numbers)
    ranked = sorted(names, key=lambda name: (-counts[names[name]], name))
    ids = np.array([1 + ranked.index(name) for name in names], np.uint8)[relation_numbers]
    size = len(terms) + 1
    order = np.argsort(ids)[::-1]
    _, first_of_pair = np.unique((heads.astype(np.int64) * size + tails)[order], return_index=True)
    kept = order[first_of_pair]
    upper = sparse.csr_array((ids[kept], (heads[kept], tails[kept])), shape=(size, size))
    return Index(terms, upper.maximum(upper.T))


@functools.lru_cache(1)
def _cached_index(path: Path, content: str) -> Index:
    code = fingerprint.reached_from([__name__])
    if not code.is_running:
        return index(path)
    return cache.cached("arrays", cache.digest(code.key, content), lambda: index(path))


def relations(corpus: Corpus, file: Path) -> Layer:
    graph = _cached_index(file, cache.large_file_digest(file))
    arrays = relation_arrays(corpus, corpus.tables["content"], graph)
    return Layer([{"relation": array} for array in arrays])


def relation_arrays(corpus: Corpus, content: np.ndarray, graph: Index) -> list[np.ndarray]:
    """[texts, tokens] each: the relation of a token, or it and the next, to a word or pair."""
    unknown = len(graph.terms)
    forms = [word.text.lower() for word in corpus.vocabulary]
    singles = np.array(
        [
            graph.terms.get(form, graph.terms.get(word.lemma, unknown)) if wanted else unknown
            for form, word, wanted in zip(forms, corpus.vocabulary, content)
        ]
    )
    arrays = []
    for example in corpus.examples:
        words = example.words.tolist()
        pairs = [graph.terms.get(f"{forms[a]}_{forms[b]}", unknown) for a, b in pairwise(words)]
        terms = np.array([singles[words], [*pairs, unknown]])
        terms[1, example.starts[1:] - 1] = unknown  # no pair spans two texts
        distinct, local = np.unique(terms, return_inverse=True)
        single, pair = local.reshape(terms.shape)
        links = graph.relations[distinct][:, distinct].toarray()
        links = np.maximum(links[single], links[pair])
        links = np.maximum(links[:, single], links[:, pair])  # [tokens, tokens]
        arrays.append(best_match(example.starts, np.arange(len(words)), links))
    return arrays
