"""One graph for a question and an answer: the answer takes the place of the wh-word."""

from features.annotation import Text
from features.fourlang.dependencies import NOBODY, SUBJECTS, Arc, arcs_of
from features.fourlang.graphs import Edge, Graph, rename, without_loops
from features.fourlang.rules import build, concept, graph_of, sentences

WH_WORDS = {"who", "whom", "whose", "what", "which", "where", "when", "why", "how"}


def wh_position(question: Text) -> int | None:
    """The first wh-word that asks, and does not open a relative or an adverbial clause."""
    for position, token in enumerate(question):
        subordinate = question[token.head].dependency in ("relcl", "advcl") and position > 0
        if token.lemma in WH_WORDS and not subordinate:
            return position
    return None


def merge(question: Text, answer: Text) -> Graph:
    """Without a wh-word, or an answer with a root, this is the plain union."""
    asking, answering = build(question), build(answer)
    position, root = wh_position(question), answering.root
    if position is not None and root is not None:
        edges = _put_in_place(asking, question, position, answer, root)
        asking = Graph(edges, asking.words, asking.root)
    return asking | answering


def _put_in_place(
    asking: Graph, question: Text, position: int, answer: Text, root: str
) -> frozenset[Edge]:
    wh_word = question[position]
    head = question[wh_word.head]
    if wh_word.dependency == "det":  # which room → bedroom, which is a room
        noun = concept(head)
        return rename(asking.edges, noun, root) | without_loops([(root, 0, noun)])
    if wh_word.lemma == "how" and head.lemma in ("many", "much"):  # how many eggs → two eggs
        rest = (edge for edge in asking.edges if edge.target != "how")
        return rename(rest, head.lemma, root)

    opening = next(sentences(answer))
    phrase = next(arc for arc in arcs_of(opening) if arc.head == NOBODY)
    if wh_word.dependency == "advmod" and phrase.marker:  # where → in(verb, room)
        gone = {wh_word.lemma}
        subjects = [t for t in question if t.head == wh_word.head and t.dependency in SUBJECTS]
        if head.lemma == "be" and subjects:  # where was the cake → in(cake, oven)
            gone, head = gone | {"be"}, subjects[0]
        link = Arc(len(opening), "prep", phrase.dependent, phrase.marker)
        rest = (edge for edge in asking.edges if not gone & {edge.source, edge.target})
        return frozenset(rest) | graph_of([*opening, head], [link]).edges
    return rename(asking.edges, wh_word.lemma, root)
