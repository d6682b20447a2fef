"""An explanation as a picture."""

import re
import textwrap
import warnings
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import matplotlib
import networkx
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from features.fourlang import Edge, Graph
from features.runtime.errors import printable

if TYPE_CHECKING:
    from competition.explain.explanation import AnswerGraph, Effect, Explanation

COLUMNS = 120  # characters to a line of the passage
LINE_OF_TEXT = re.compile(rf".{{1,{COLUMNS}}}(?: |$)|.{{{COLUMNS}}}")  # keeps every character
LINE_HEIGHT = 0.24  # inches
GRAPH_HEIGHT = 5.5  # inches
MOST_SENTENCES = 5
GREEN, RED, BLUE, GREY = "#157a4a", "#c0392b", "#2f63c4", "#98a2b3"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # "$5 or $6" is not a formula
    "text.hinting": "none",  # so that letters fill whole columns
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def draw(explanation: "Explanation", path: Path) -> None:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # one for each such letter
        path.parent.mkdir(parents=True, exist_ok=True)
        _figure(explanation).savefig(path, dpi=110)


def _figure(explanation: "Explanation") -> Figure:
    passage = " ".join(printable(sentence.text) for sentence in explanation.sentences)
    lines = LINE_OF_TEXT.findall(passage)
    evidence = explanation.evidence[:MOST_SENTENCES]
    bars = max(2 * len(explanation.answers), len(explanation.leading_groups))
    heights = [
        LINE_HEIGHT * (len(lines) + 1),
        LINE_HEIGHT * (2 * max(1, len(evidence)) + 3),
        LINE_HEIGHT * (bars + 4),
        *[GRAPH_HEIGHT] * ((len(explanation.answers) + 1) // 2),
    ]
    figure = Figure((11, sum(heights) + 0.5), layout="constrained")
    figure.suptitle(textwrap.fill(printable(explanation.question), 90), size=12, weight="bold")
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    rows = (figure.add_subfigure(grid[number]) for number in range(grid.nrows))
    passage_row, evidence_row, votes_row, *graph_rows = rows
    _draw_passage(passage_row.subplots(), lines, explanation)
    _draw_effects(evidence_row.subplots(), "Evidence", "sentence", evidence, 80)
    panels = votes_row.subplots(1, 2 if explanation.groups else 1, squeeze=False)[0]
    _draw_votes(panels[0], explanation)
    if explanation.groups:
        _draw_effects(panels[1], "Feature groups", "group", explanation.leading_groups, 24)
    for position, graph in enumerate(explanation.claims):
        axes = graph_rows[position // 2].add_subplot(1, 2, 1 + position % 2)
        _draw_graph(axes, explanation.title(position), graph)
    figure.supxlabel("Green edges are in the passage; definitions support blue ones.", size=9)
    return figure


def _draw_passage(axes: Axes, lines: Sequence[str], explanation: "Explanation") -> None:
    axes.set(xlim=(0, COLUMNS + 10), ylim=(len(lines), -1))
    axes.axis("off")
    # For each character in turn, the sentence that it is in.
    sentence_of_character = (
        sentence for sentence in explanation.sentences for _ in printable(sentence.text) + " "
    )
    for row, line in enumerate(lines):
        for sentence, columns in groupby(range(len(line)), lambda _: next(sentence_of_character)):
            start, *rest = columns
            opacity = 0.6 * abs(sentence.weight) ** 0.5 if sentence in explanation.evidence else 0
            box = {"color": _colour(sentence), "alpha": opacity, "lw": 0, "pad": 2}
            text = line[start : start + 1 + len(rest)].rstrip()
            axes.text(start, row, text, family="monospace", size=10, bbox=box, in_layout=False)


def _draw_effects(
    axes: Axes, title: str, what: str, effects: Sequence["Effect"], width: int
) -> None:
    if not effects:
        axes.set_title(f"{title}: no single {what} matters")
        axes.axis("off")
        return
    points = [100 * effect.weight for effect in effects]
    bars = axes.barh(range(len(points)), points, 0.6, color=[*map(_colour, effects)])
    axes.bar_label(bars, fmt="%+.1f", padding=3)
    axes.set_yticks(range(len(points)), [_label(effect.text, width) for effect in effects])
    axes.set(title=title, xlabel=f"points that the chosen answer loses without the {what}")
    axes.margins(x=0.15)
    axes.set_ylim(len(points) - 0.2, -0.8)


def _draw_votes(axes: Axes, explanation: "Explanation") -> None:
    rows = range(len(explanation.answers))
    axes.barh(rows, explanation.probabilities, 0.6, color="#b5c9ef")
    for vote in explanation.votes.values():
        axes.plot(vote, rows, "o", color=BLUE, alpha=0.6, markersize=4, clip_on=False)
    axes.plot(explanation.without_passage, rows, "k|", markersize=16)
    labels = (f"{explanation.probabilities[row]:.1%} {explanation.title(row)}" for row in rows)
    axes.set_yticks(rows, [_label(label, 30) for label in labels])
    axes.set(title="Votes", xlim=(0, 1), xlabel="a dot is a member; | is without the passage")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.invert_yaxis()


def _draw_graph(axes: Axes, title: str, graph: "AnswerGraph") -> None:
    axes.set_title(f"{_label(title, 55)}\n4lang support {graph.support:.2f}", loc="center")
    axes.axis("off")
    axes.margins(0.02)
    network = Graph(graph.edges | graph.implied).to_networkx()
    if not network:
        return
    places = _layout(network)
    labels = {(a, b, key): label for a, b, key, label in network.edges(keys=True, data="label")}
    colours = dict.fromkeys(graph.stated, GREEN) | dict.fromkeys(graph.implied, BLUE)
    edge_colours = [colours.get(Edge(a, label, b), GREY) for (a, b, _), label in labels.items()]
    bends = [f"arc3,rad={radius}" for radius in (0.12, 0.35, 0.6)]
    shape = {"ax": axes, "node_size": 450, "connectionstyle": bends}
    networkx.draw_networkx_edges(network, places, edge_color=edge_colours, width=1.6, **shape)
    small = {"rotate": False, "font_size": 7, "bbox": {"color": "white", "pad": 0}}
    networkx.draw_networkx_edge_labels(network, places, labels, **small, **shape)
    box = {"boxstyle": "round", "facecolor": "#eef2f9", "edgecolor": GREY}
    names = {node: _label(node, 20) for node in network}
    networkx.draw_networkx_labels(network, places, names, ax=axes, font_size=8, bbox=box)


def _layout(network: networkx.MultiDiGraph) -> dict[str, Any]:
    """Place nodes by their distance in the graph; unconnected nodes count as four steps apart."""
    steps = dict(networkx.shortest_path_length(network.to_undirected()))
    distances = {a: {b: steps[a].get(b, 4) ** 0.6 for b in network} for a in network}
    # Starting from a circle in this order leaves few edges crossed.
    start = networkx.circular_layout(list(networkx.dfs_preorder_nodes(network.to_undirected())))
    return networkx.kamada_kawai_layout(network, distances, start)


def _label(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=2, placeholder="…")


def _colour(effect: "Effect") -> str:
    return GREEN if effect.weight > 0 else RED
