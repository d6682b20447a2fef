"""4lang concept graphs (Kornai et al. 2015; Gémes, Kovács and Recski).

>>> from features import fourlang
>>> sentence, phrase = fourlang.graph("Water freezes."), fourlang.graph("frozen water")
>>> fourlang.support(sentence, phrase)
1.0
"""

from features.annotation import annotate
from features.fourlang.definitions import define, expand
from features.fourlang.graphs import Edge, Graph, support
from features.fourlang.merging import merge
from features.fourlang.rules import Options, build

__all__ = ["Edge", "Graph", "Options", "expanded", "graph", "merged", "support"]


def graph(text: str, options: Options = Options()) -> Graph:
    """The union of the graphs of the text's sentences."""
    return build(annotate([text])[text], options)


def merged(question: str, answer: str) -> Graph:
    """The question's graph with the answer in the place of its wh-word."""
    parsed = annotate([question, answer])
    return merge(parsed[question], parsed[answer])


def expanded(plain: Graph) -> Graph:
    """The graph together with the definitions of its words."""
    return expand(plain, define(plain.words))
