"""One question explained, in the terminal and as a picture."""

import textwrap
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from rich.text import Text

from competition.report import terminal
from features.fourlang import Edge, Graph
from features.records import Answer

COLUMNS = 120  # characters to a line of the picture's passage
GREEN, GREY = "#157a4a", "#98a2b3"


@dataclass(frozen=True)
class Candidate:
    answer: Answer
    probability: float
    graph: Graph  # of question and answer merged, unexpanded
    supported: Collection[Edge]
    support: float  # with both graphs expanded

    @property
    def title(self) -> str:
        right = " (right)" if self.answer.correct else ""
        return f"{self.probability:.1%}  {self.answer.text}{right}"


@dataclass(frozen=True)
class Explanation:
    question: str
    words: Sequence[str]
    attention: np.ndarray | None  # [words]
    candidates: Sequence[Candidate]

    @property
    def shades(self) -> list[str]:
        """A colour for each word, from white to amber."""
        weights = np.zeros(len(self.words)) if self.attention is None else self.attention
        depths = (weights - weights.min()) / max(np.ptp(weights), 1e-9)
        return [f"#ff{255 - round(85 * d):02x}{255 - round(215 * d):02x}" for d in depths]


def show(found: Explanation) -> None:
    screen = terminal.console()
    words = [terminal.printable(word) for word in found.words]
    if found.attention is None:
        screen.print(" ".join(words))
    else:
        screen.print(
            Text.assemble(*((f"{w} ", f"black on {s}") for w, s in zip(words, found.shades)))
        )
        top = (f"{words[i]} {found.attention[i]:.0%}" for i in np.argsort(-found.attention)[:5])
        screen.print("TriAN attends most to:", ", ".join(top))
    screen.print(f"\n{terminal.printable(found.question)}", style="bold")
    for candidate in found.candidates:
        screen.print(f"\n{terminal.printable(candidate.title)}", style="bold")
        screen.print(
            f"  4lang support {candidate.support:.2f} once expanded; + marks supported edges"
        )
        for edge in sorted(candidate.graph.edges):
            mark, style = ("+", "green") if edge in candidate.supported else (" ", "dim")
            screen.print(f"  {mark} {terminal.printable(str(edge))}", style=style)


def draw(found: Explanation, path: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    places, line, column = [], 0, 0
    for word in found.words:
        if column + len(word) > COLUMNS:
            line, column = line + 1, 0
        places.append((column, line))
        column += len(word) + 1
    rows = (len(found.candidates) + 1) // 2
    heights = [0.25 * (line + 2), *[4.8] * rows]  # inches
    with matplotlib.rc_context({"text.parse_math": False}):  # "$5 or $6" is no formula
        figure = Figure((10.5, sum(heights) + 0.5), layout="constrained")
        grid = figure.add_gridspec(1 + rows, 2, height_ratios=heights)
        figure.suptitle(textwrap.fill(found.question, 90), fontweight="bold")
        story = figure.add_subplot(grid[0, :], xlim=(0, COLUMNS), ylim=(line + 1, -1))
        story.axis("off")
        for place, word, shade in zip(places, found.words, found.shades):
            box = {"facecolor": shade, "edgecolor": "none", "pad": 2}
            story.text(*place, word, family="monospace", size=10, bbox=box, in_layout=False)
        for number, candidate in enumerate(found.candidates):
            _draw_graph(figure.add_subplot(grid[1 + number // 2, number % 2]), candidate)
        figure.savefig(path, dpi=110)


def _draw_graph(axes: Any, candidate: Candidate) -> None:
    import networkx

    caption = f"4lang support {candidate.support:.2f}; supported edges are green"
    axes.set_title(f"{textwrap.fill(candidate.title, 50)}\n{caption}", size=10)
    axes.axis("off")
    axes.margins(0.12)
    network = candidate.graph.to_networkx(candidate.supported)
    if not network:
        return
    # On a circle no two labels collide, and in this order most edges stay short.
    places = networkx.circular_layout(list(networkx.dfs_preorder_nodes(network.to_undirected())))
    edges = list(network.edges(keys=True, data=True))
    shape = {
        "ax": axes,
        "node_size": 700,
        "connectionstyle": [f"arc3,rad={r}" for r in (0.15, 0.4, 0.65)],
    }
    colours = [GREEN if data["supported"] else GREY for *_, data in edges]
    networkx.draw_networkx_edges(network, places, edge_color=colours, width=1.8, **shape)
    labels = {tuple(edge): data["label"] for *edge, data in edges}
    networkx.draw_networkx_edge_labels(network, places, labels, rotate=False, font_size=8, **shape)
    box = {"boxstyle": "round", "facecolor": "#eef2f9", "edgecolor": GREY}
    networkx.draw_networkx_labels(network, places, ax=axes, font_size=10, bbox=box)
