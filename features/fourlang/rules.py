"""From dependencies to 4lang edges."""

import functools
import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from features import wordnet
from features.annotation import Text, Token
from features.fourlang.dependencies import NOBODY, Arc, arcs_of
from features.fourlang.graphs import Graph, without_loops

# H is the head, D the dependent and M the marker; other names stand for themselves.
# Dependencies that are not listed give no edge.
RULES = {
    "nsubj": "H 1 D, D 0 H",
    "csubj": "H 1 D, D 0 H",
    "xsubj": "H 1 D",
    "agent": "H 1 D",
    "nsubjpass": "H 2 D",
    "csubjpass": "H 2 D",
    "dobj": "H 2 D",
    "xcomp": "H 2 D",
    "oprd": "H 2 D",
    "ccomp": "H 2 D",
    "acomp": "H 0 D",
    "amod": "H 0 D",
    "advmod": "H 0 D",
    "nummod": "H 0 D",
    "npadvmod": "H 0 D",
    "dep": "H 0 D",
    "prt": "H 0 D",
    "advcl": "H 0 D",
    "neg": "H 0 not",
    "appos": "H 0 D, D 0 H",
    "poss": "has 1 D, has 2 H",
    "prep": "M 1 H, M 2 D",
}
PREPOSITIONS = {
    "of": "has 1 D, has 2 H",
    "with": "instrument 1 H, instrument 2 D",
    "out_of": "notin 1 H, notin 2 D",
}
WITHOUT_DOING = "lack 1 H, lack 2 D"
MODIFIERS = dict.fromkeys(["compound", "nmod", "acl", "parataxis"], "H 0 D")
CONCEPTS = {
    "have": "has",
    **dict.fromkeys(["me", "my", "mine", "myself"], "i"),
    **dict.fromkeys(["your", "yours", "yourself"], "you"),
    **dict.fromkeys(["him", "his", "himself"], "he"),
    **dict.fromkeys(["her", "hers", "herself"], "she"),
    **dict.fromkeys(["its", "itself"], "it"),
    **dict.fromkeys(["us", "our", "ours", "ourselves"], "we"),
    **dict.fromkeys(["them", "their", "theirs", "themselves"], "they"),
}


@dataclass(frozen=True)
class Options:
    """The defaults follow the original 4lang library."""

    modifiers: bool = False  # keep compounds and clausal modifiers, as its rewrite does
    share_arguments: bool = True  # joined verbs share objects even if they have their own


@functools.lru_cache(2**16)
def _name(lemma: str, tag: str) -> str:
    if tag == "JJ" and lemma.endswith(("ed", "en", "ing")):  # frozen → freeze
        return wordnet.base_form(lemma, "v") or lemma
    return CONCEPTS.get(lemma, lemma)


def concept(token: Token) -> str:
    return _name(token.lemma, token.tag)


def sentences(text: Text) -> Iterator[Text]:
    """Each sentence as a text of its own."""
    start = 0
    for _, tokens in itertools.groupby(text, key=lambda token: token.sentence):
        sentence = [token._replace(head=token.head - start) for token in tokens]
        start += len(sentence)
        yield sentence


def build(text: Text, options: Options = Options()) -> Graph:
    return functools.reduce(Graph.__or__, sentence_graphs(text, options))


def sentence_graphs(text: Text, options: Options = Options()) -> list[Graph]:
    return [
        graph_of(sentence, arcs_of(sentence, options.share_arguments), options)
        for sentence in sentences(text)
    ]


def graph_of(sentence: Text, arcs: list[Arc], options: Options = Options()) -> Graph:
    names = [concept(token) for token in sentence]
    edges = []
    for arc in arcs:
        roles = {"H": names[arc.head], "D": names[arc.dependent], "M": arc.marker}
        for source, label, target in _edges(_rule(arc, sentence, options)):
            edges.append((roles.get(source, source), label, roles.get(target, target)))
    words = {
        (name, token.tag[:1] if name == token.lemma else "V")
        for name, token in zip(names, sentence)
        if token.tag not in ("IN", "TO") and any(map(str.isalnum, name))
    }
    root = next((names[arc.dependent] for arc in arcs if arc.head == NOBODY), None)
    return Graph(without_loops(edges), frozenset(words), root)


def _rule(arc: Arc, sentence: Text, options: Options) -> str:
    if arc.head == NOBODY:
        return ""
    if arc.marker == "without" and sentence[arc.dependent].tag.startswith("V"):
        return WITHOUT_DOING
    if options.modifiers and arc.label in MODIFIERS:
        return MODIFIERS[arc.label]
    return PREPOSITIONS.get(arc.marker) or RULES.get(arc.label, "")


@functools.cache
def _edges(rule: str) -> list[tuple[str, int, str]]:
    parts = (edge.split() for edge in rule.split(", ") if edge)
    return [(source, int(label), target) for source, label, target in parts]
