"""One question explained, for Python, a terminal and a notebook."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from importlib import resources
from pathlib import Path
from typing import NamedTuple

from competition.scoring.metrics import TIE
from features import fourlang
from features.fourlang import Edge
from features.runtime.errors import UserError, printable

NOTICEABLE = 0.01  # a smaller change of probability does not matter
MOST_GROUPS = 5

Line = tuple[str, str]  # a text and its style in a terminal


class Effect(NamedTuple):
    """A sentence or feature group, and the probability that the chosen answer loses without it."""

    text: str
    weight: float


@dataclass(frozen=True)
class AnswerGraph:
    """The 4lang graph of a question merged with one answer, compared with the passage's graph."""

    edges: frozenset[Edge]  # before expansion
    stated: frozenset[Edge]  # those of them that the passage has before expansion
    implied: frozenset[Edge]  # the other edges that the two share once definitions expand both
    support: float  # the share of its expanded edges that are stated or implied


def answer_graphs(passage: str, question: str, answers: list[str]) -> list[AnswerGraph]:
    """A graph for each answer. This loads spaCy, so call it in a worker."""
    premise = fourlang.graph(passage)
    expanded_premise = fourlang.expanded(premise)
    graphs = []
    for answer in answers:
        hypothesis = fourlang.merged(question, answer)
        expanded_hypothesis = fourlang.expanded(hypothesis)
        stated = hypothesis.edges & premise.edges
        implied = (expanded_hypothesis.edges & expanded_premise.edges) - stated
        support = fourlang.support(expanded_premise, expanded_hypothesis)
        graphs.append(AnswerGraph(hypothesis.edges, stated, implied, support))
    return graphs


@dataclass(frozen=True)
class Explanation:
    """Probabilities are lists with an entry for each answer; choices are positions in them."""

    passage: str
    question: str
    answers: list[str]
    right: int | None
    choice: int
    probabilities: list[float]
    without_passage: list[float]
    votes: dict[str, list[float]]  # by member
    choices: dict[str, int]
    sentences: list[Effect]  # in the passage's order
    groups: list[Effect]
    uses_claims: bool  # whether a member reads 4lang graphs
    find_claims: Callable[[], list[AnswerGraph]] = field(compare=False, repr=False)

    @property
    def evidence(self) -> list[Effect]:
        """The sentences that matter, strongest first."""
        return _strongest(self.sentences)

    @property
    def leading_groups(self) -> list[Effect]:
        return _strongest(self.groups)[:MOST_GROUPS]

    @cached_property
    def claims(self) -> list[AnswerGraph]:
        """Each answer's 4lang graph, built when first wanted."""
        return self.find_claims()

    def title(self, position: int) -> str:
        """An answer's text, with whether it was chosen and whether it is right."""
        notes = {"chosen": position == self.choice, "right": position == self.right}
        note = ", ".join(name for name, holds in notes.items() if holds)
        return printable(self.answers[position]) + (f" ({note})" if note else "")

    def draw(self, path: str | Path) -> None:
        """Write a picture: .png, .svg or .pdf."""
        from competition.explain import picture

        check_picture(Path(path))
        picture.draw(self, Path(path))

    def __str__(self) -> str:
        return "\n".join(text for text, _ in lines(self))

    def _repr_html_(self) -> str:
        import jinja2

        source = resources.files("competition.explain") / "explanation.html"
        template = jinja2.Template(source.read_text("utf-8"), autoescape=True, trim_blocks=True)
        return template.render(explanation=self)


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"the picture {path}: end the name in .png, .svg or .pdf")


def _strongest(effects: Iterable[Effect]) -> list[Effect]:
    noticeable = (effect for effect in effects if abs(effect.weight) >= NOTICEABLE)
    return sorted(noticeable, key=lambda effect: -abs(effect.weight))


def lines(explanation: Explanation) -> Iterator[Line]:
    """The explanation as it is printed."""
    if explanation.passage:
        yield f"{printable(explanation.passage)}\n", ""
    yield printable(explanation.question), "bold"
    for position, probability in enumerate(explanation.probabilities):
        yield f"{probability:8.1%}  {explanation.title(position)}", ""

    if explanation.passage:
        yield from _evidence_lines(explanation)
    else:
        yield "\nThis question has no passage, so there are no sentences to weigh.", ""
    if explanation.groups:
        yield "\nFeature groups", "bold"
        absent = "No single group matters. Groups are not removed from kernel members."
        yield from _effects(explanation.leading_groups, "each group", absent)
    yield from _vote_lines(explanation)
    if explanation.passage and explanation.uses_claims:
        yield from _graph_lines(explanation)


def _evidence_lines(explanation: Explanation) -> Iterator[Line]:
    yield "\nEvidence", "bold"
    absent = "No single sentence matters: removing one moves the choice by under a point."
    yield from _effects(explanation.evidence, "each sentence", absent)
    yield "\nWithout the passage", "bold"
    for answer, probability in zip(explanation.answers, explanation.without_passage):
        yield f"{probability:8.1%}  {printable(answer)}", ""


def _vote_lines(explanation: Explanation) -> Iterator[Line]:
    yield "\nVotes", "bold"
    width = max(len(printable(label)) for label in explanation.votes)
    for label, choice in explanation.choices.items():
        vote = f"{explanation.votes[label][choice]:8.1%}  {printable(label):{width}}"
        if _is_tied(explanation.votes[label]):
            yield f"{vote}  (tied)", "dim"
        else:
            style = "" if choice == explanation.choice else "red"
            yield f"{vote}  {printable(explanation.answers[choice])}", style


def _graph_lines(explanation: Explanation) -> Iterator[Line]:
    yield "\n4lang graphs", "bold"
    yield "  + marks an edge that the passage states, and ~ one that definitions support.", "dim"
    for answer, graph in zip(explanation.answers, explanation.claims):
        yield f"  {printable(answer)} (support {graph.support:.2f})", ""
        yield from _edges(graph)


def _is_tied(probabilities: list[float]) -> bool:
    return sum(probability >= max(probabilities) - TIE for probability in probabilities) > 1


def _effects(effects: list[Effect], what: str, absent: str) -> Iterator[Line]:
    caption = f"The points of probability that the chosen answer loses without {what}."
    yield (f"  {caption}", "dim") if effects else (f"  {absent}", "")
    for text, weight in effects:
        yield f"{100 * weight:+8.1f}  {printable(text)}", "green" if weight > 0 else "red"


def _edges(graph: AnswerGraph) -> Iterator[Line]:
    for edge in sorted(graph.edges):
        mark = "+" if edge in graph.stated else "~" if edge in graph.implied else " "
        yield f"    {mark} {printable(str(edge))}", "dim" if mark == " " else "green"
    if added := sorted(graph.implied - graph.edges):
        yield f"    ~ {printable(', '.join(map(str, added)))}", "blue"
