"""Concept graphs and the support that one gives another."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import networkx


class Edge(NamedTuple):
    source: str
    label: int  # 0: is, or has the attribute; 1: first argument; 2: second argument
    target: str

    def __str__(self) -> str:
        return f"{self.source} -{self.label}-> {self.target}"


Entry = tuple[str, str]  # a lemma and the first letter of its tag: the key of a definition


@dataclass(frozen=True)
class Graph:
    """Nodes are known by name alone, so a graph is just its set of edges."""

    edges: frozenset[Edge] = frozenset()
    words: frozenset[Entry] = frozenset()  # those whose definitions expansion may add
    root: str | None = None  # the first sentence's main word, which a union keeps

    def __or__(self, other: "Graph") -> "Graph":
        return Graph(self.edges | other.edges, self.words | other.words, self.root)

    def to_networkx(self, supported: Collection[Edge] = ()) -> "networkx.MultiDiGraph":
        import networkx

        network = networkx.MultiDiGraph()
        for edge in sorted(self.edges):
            network.add_edge(
                edge.source, edge.target, label=edge.label, supported=edge in supported
            )
        return network

    def to_dot(self, supported: Collection[Edge] = ()) -> str:
        """Graphviz source, with the `supported` edges in bold green."""
        import graphviz

        dot = graphviz.Digraph()
        names = sorted({name for edge in self.edges for name in (edge.source, edge.target)})
        for number, name in enumerate(names):
            dot.node(str(number), graphviz.escape(name))
        for edge in sorted(self.edges):
            style = {"color": "darkgreen", "style": "bold"} if edge in supported else {}
            ends = (str(names.index(name)) for name in (edge.source, edge.target))
            dot.edge(*ends, label=str(edge.label), **style)
        return dot.source


def without_loops(edges: Iterable[tuple[str, int, str]]) -> frozenset[Edge]:
    return frozenset(Edge(*edge) for edge in edges if edge[0] != edge[2])


def rename(edges: Iterable[Edge], old: str | None, new: str) -> frozenset[Edge]:
    return without_loops(
        (new if source == old else source, label, new if target == old else target)
        for source, label, target in edges
    )


def support(premise: Graph, claim: Graph) -> float:
    """The share of the claim's edges that the premise has too; 0 if the claim has no edges."""
    return len(premise.edges & claim.edges) / max(1, len(claim.edges))
