"""The 4lang rules, against the real parser."""

import pytest

from features import fourlang
from features.annotation import annotate
from features.featurise import featurise
from features.fourlang import Edge, Graph, Options
from features.fourlang.definitions import attach, clean, define
from features.records import Answer, Passage, Question

BEDROOM = "I went into my bedroom and flipped the light switch."


def edges(text):
    """Edges from "dog 0 bark; in(dog, room)"."""
    parsed = set()
    for part in text.split("; "):
        if "(" in part:
            name, first, second = part.replace("(", " ").replace(",", "").rstrip(")").split()
            parsed |= {Edge(name, 1, first), Edge(name, 2, second)}
        else:
            source, label, target = part.split()
            parsed.add(Edge(source, int(label), target))
    return parsed


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Water freezes.", "water 0 freeze; freeze 1 water"),
        ("frozen water", "water 0 freeze"),
        (
            BEDROOM,  # the parser takes "light" for an adjective, so its edge needs no option
            "go(i, switch); i 0 go; flip(i, switch); i 0 flip; into(go, bedroom); into 1 flip; "
            "has(i, bedroom); switch 0 light",
        ),
        ("The old bulb is not hot.", "bulb 0 old; hot 1 bulb; bulb 0 hot; hot 0 not"),
        ("The ladder is in the closet.", "in(ladder, closet)"),
        ("The dog that barked was fed by John.", "bark 1 dog; dog 0 bark; feed(john, dog)"),
        (
            "I cut the top of the cake with a knife.",
            "cut(i, top); i 0 cut; has(cake, top); instrument(cut, knife)",
        ),
        ("I want to swim.", "want(i, swim); i 0 want; swim 1 i"),
        ("She climbed out of the pool.", "climb 1 she; she 0 climb; notin(climb, pool)"),
        ("He sat next to the door.", "sit 1 he; he 0 sit; next_to(sit, door)"),
        ("We had no milk yesterday.", "has(we, milk); we 0 has; milk 0 not; at(has, yesterday)"),
        (
            "I left because it rained.",
            "leave 1 i; i 0 leave; rain 1 it; it 0 rain; because(leave, rain)",
        ),
    ],
)
def test_graphs(text, expected):
    assert fourlang.graph(text).edges == edges(expected)


@pytest.mark.parametrize(
    ("question", "answer", "expected"),
    [
        ("Who did it?", "John", "do(john, it); john 0 do"),
        (
            "Which room did the light go out in?",
            "Bedroom.",
            "go 1 light; light 0 go; go 0 out; in(go, bedroom); bedroom 0 room",
        ),
        ("Where did they eat?", "In the kitchen.", "eat 1 they; they 0 eat; in(eat, kitchen)"),
        ("Where was the cake?", "In the oven", "in(cake, oven)"),
        ("How many eggs did they use?", "2", "use(they, egg); they 0 use; egg 0 two"),
        ("Did they eat?", "Yes", "eat 1 they; they 0 eat"),
    ],
)
def test_merging(question, answer, expected):
    assert fourlang.merged(question, answer).edges == edges(expected)


def test_options():
    assert fourlang.graph("the kitchen door").edges == set()
    assert fourlang.graph("the kitchen door", Options(modifiers=True)).edges == edges(
        "door 0 kitchen"
    )
    text = "I washed the cup and dried the plate."
    assert Edge("wash", 2, "plate") in fourlang.graph(text).edges
    assert (
        Edge("wash", 2, "plate") not in fourlang.graph(text, Options(share_arguments=False)).edges
    )


def test_support():
    sentence, phrase = fourlang.graph("Water freezes."), fourlang.graph("frozen water")
    assert fourlang.support(sentence, phrase) == 1
    assert fourlang.support(phrase, sentence) == 0.5
    assert fourlang.support(sentence, Graph()) == 0


def test_a_definition_takes_its_roots_edges():
    gloss = clean('a kind of small room for meals (at home); "an example"')
    expected = edges("kitchen 0 room; kitchen 0 small; for(kitchen, meal)")
    assert attach("kitchen", annotate([gloss])[gloss]) == expected


def test_expansion_decides_the_papers_question():
    passage = fourlang.graph(BEDROOM)
    claims = [
        fourlang.merged("Which room did the light go out in?", a) for a in ("Kitchen.", "Bedroom.")
    ]
    kitchen, bedroom = (fourlang.support(passage, claim) for claim in claims)
    assert kitchen == bedroom
    kitchen, bedroom = (
        fourlang.support(fourlang.expanded(passage), fourlang.expanded(c)) for c in claims
    )
    assert kitchen < bedroom


def test_support_vectors_equal_support_word_by_word():
    question = Question("0", "Where?", (Answer("0", "the kitchen"), Answer("1", "a bedroom")))
    corpus = featurise(
        [Passage("0", "I sleep in a room for cooking near the kitchen.", (question,))], ["4lang"]
    )
    (example,) = corpus.examples
    entries = [(corpus.vocabulary[w].lemma, corpus.vocabulary[w].tag[0]) for w in example.words]
    definitions = define(entries)
    graphs = [Graph(definitions.get(entry, frozenset())) for entry in entries]
    for text, row in enumerate(example.arrays["support"]):
        best = [max(fourlang.support(x, y) for y in graphs[example.span(text)]) for x in graphs]
        assert row.tolist() == [int(100 * value + 1e-9) for value in best]


def test_exports():
    graph = Graph(frozenset({Edge('<b>"x', 0, "a:b"), Edge('<b>"x', 1, "a:b")}))
    assert graph.to_networkx().number_of_edges('<b>"x', "a:b") == 2
    dot = graph.to_dot(supported={Edge('<b>"x', 0, "a:b")})
    assert 'label="<b>\\"x"' in dot
    assert (dot.count("0 -> 1"), dot.count("bold")) == (2, 1)
