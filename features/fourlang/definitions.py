"""Definition graphs from WordNet's glosses, and expansion with them."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from features import resources, wordnet
from features.annotation import Text, annotate
from features.fourlang.graphs import Edge, Entry, Graph, rename
from features.fourlang.rules import sentence_graphs
from features.lexicon import synsets

Definitions = Mapping[Entry, frozenset[Edge]]
CLEAN_UP = [
    (r'\(.*?\)|\[.*?\]|".*?"', ""),
    (r";.*", ""),
    (r"\bsomeone (or something that|who|whose job)\b( is\b)?|^\s*someone\b", ""),
    (r"\ba (kind|type) of\b", "a"),
    (r",? etc\b", ", etc"),
]


def clean(gloss: str) -> str:
    for pattern, replacement in CLEAN_UP:
        gloss = re.sub(pattern, replacement, gloss)
    return " ".join(gloss.split())


def gloss_of(entry: Entry) -> str:
    """The gloss of the word's first sense; "" if it has none."""
    for sense in synsets(*entry)[:1]:
        # A bare verb phrase is too easily parsed as a noun phrase.
        opening = "to " if sense.part_of_speech == "v" else ""
        return opening + clean(wordnet.definition(sense)).removeprefix("to ")
    return ""


def attach(headword: str, gloss: Text) -> frozenset[Edge]:
    """The gloss's graph with the headword in the place of its root."""
    graph = sentence_graphs(gloss)[0]
    if any(name == headword for name, _ in graph.words):
        return graph.edges
    if graph.root is None:
        return frozenset()
    return rename(graph.edges, graph.root, headword) | {Edge(headword, 0, graph.root)}


def define(entries: Iterable[Entry]) -> Definitions:
    glosses = {entry: gloss for entry in sorted(set(entries)) if (gloss := gloss_of(entry))}
    parsed = annotate(glosses.values())
    return {entry: attach(entry[0], parsed[gloss]) for entry, gloss in glosses.items()}


def expand(graph: Graph, definitions: Definitions) -> Graph:
    """One round: the words that definitions bring in are not expanded."""
    stop_words = resources.stop_words()
    added = (definitions.get(entry, ()) for entry in graph.words if entry[0] not in stop_words)
    return replace(graph, edges=graph.edges.union(*added))
