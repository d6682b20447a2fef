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

from competition.explain.graph_support import Claim
from features.fourlang import Edge, Graph
from features.runtime.errors import printable

if TYPE_CHECKING:
    from competition.explain.explanation import Effect, Explanation

COLUMNS = 120  # characters to a line of the passage
LINE_OF_TEXT = re.compile(rf".{{1,{COLUMNS}}}(?: |$)|.{{{COLUMNS}}}")  # keeps every character
LINE = 0.24  # inches
MOST_SENTENCES = 5
GREEN, RED, BLUE, GREY = "#157a4a", "#c0392b", "#2f63c4", "#98a2b3"
STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # "$5 or $6" is no formula
    "text.hinting": "none",  # so that letters fill whole columns
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "axes.titleweight": "bold",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "font.size": 9,
}


def draw(found: "Explanation", path: Path) -> None:
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # one for each such letter
        path.parent.mkdir(parents=True, exist_ok=True)
        _figure(found).savefig(path, dpi=110)


def _figure(found: "Explanation") -> Figure:
    passage = " ".join(printable(sentence.text) for sentence in found.sentences)
    lines = LINE_OF_TEXT.findall(passage)
    evidence = found.evidence[:MOST_SENTENCES]
    bars = max(2 * len(found.answers), len(found.leading_groups))
    heights = [
        LINE * (len(lines) + 1),
        LINE * (2 * max(1, len(evidence)) + 3),
        LINE * (bars + 4),
        *[5.5] * ((len(found.answers) + 1) // 2),
    ]
    figure = Figure((11, sum(heights) + 0.5), layout="constrained")
    figure.suptitle(textwrap.fill(printable(found.question), 90), size=12, weight="bold")
    grid = figure.add_gridspec(len(heights), height_ratios=heights)
    story, reasons, decision, *graphs = (figure.add_subfigure(grid[n]) for n in range(grid.nrows))
    _draw_passage(story.subplots(), lines, found)
    _draw_effects(reasons.subplots(), "Evidence", "sentence", evidence, 80)
    panels = decision.subplots(1, 1 + bool(found.groups), squeeze=False)[0]
    _draw_votes(panels[0], found)
    if found.groups:
        _draw_effects(panels[1], "Feature groups", "group", found.leading_groups, 24)
    for position, claim in enumerate(found.claims):
        axes = graphs[position // 2].add_subplot(1, 2, 1 + position % 2)
        _draw_claim(axes, found.title(position), claim)
    figure.supxlabel("Green edges are in the passage; definitions support blue ones.", size=9)
    return figure


def _draw_passage(axes: Axes, lines: Sequence[str], found: "Explanation") -> None:
    axes.set(xlim=(0, COLUMNS + 10), ylim=(len(lines), -1))
    axes.axis("off")
    # For each character in turn, the sentence that it is in.
    owners = (sentence for sentence in found.sentences for _ in printable(sentence.text) + " ")
    for row, line in enumerate(lines):
        for sentence, columns in groupby(range(len(line)), lambda _: next(owners)):
            start, *rest = columns
            depth = 0.6 * abs(sentence.weight) ** 0.5 if sentence in found.evidence else 0
            box = {"color": _colour(sentence), "alpha": depth, "lw": 0, "pad": 2}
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


def _draw_votes(axes: Axes, found: "Explanation") -> None:
    rows = range(len(found.answers))
    axes.barh(rows, found.probabilities, 0.6, color="#b5c9ef")
    for vote in found.votes.values():
        axes.plot(vote, rows, "o", color=BLUE, alpha=0.6, markersize=4, clip_on=False)
    axes.plot(found.without_passage, rows, "k|", markersize=16)
    labels = (f"{found.probabilities[row]:.1%} {found.title(row)}" for row in rows)
    axes.set_yticks(rows, [_label(label, 30) for label in labels])
    axes.set(title="Votes", xlim=(0, 1), xlabel="a dot is a member; | is without the passage")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.invert_yaxis()


def _draw_claim(axes: Axes, title: str, claim: Claim) -> None:
    axes.set_title(f"{_label(title, 55)}\n4lang support {claim.support:.2f}", loc="center")
    axes.axis("off")
    axes.margins(0.02)
    network = Graph(claim.edges | claim.implied).to_networkx()
    if not network:
        return
    places = _layout(network)
    labels = {(a, b, key): label for a, b, key, label in network.edges(keys=True, data="label")}
    colours = dict.fromkeys(claim.stated, GREEN) | dict.fromkeys(claim.implied, BLUE)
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
    """Nodes lie apart by the length of their path, and by four steps if they have none."""
    steps = dict(networkx.shortest_path_length(network.to_undirected()))
    distances = {a: {b: steps[a].get(b, 4) ** 0.6 for b in network} for a in network}
    # Starting from a circle in this order leaves few edges crossed.
    start = networkx.circular_layout(list(networkx.dfs_preorder_nodes(network.to_undirected())))
    return networkx.kamada_kawai_layout(network, distances, start)


def _label(text: str, width: int) -> str:
    return textwrap.fill(printable(text), width, max_lines=2, placeholder="…")


def _colour(effect: "Effect") -> str:
    return GREEN if effect.weight > 0 else RED
