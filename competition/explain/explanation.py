"""One question explained, for Python, a terminal and a notebook."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from competition.explain.graph_support import Claim
from features.runtime.errors import UserError, printable

NOTICEABLE = 0.01  # a smaller change of probability does not matter
MOST_GROUPS = 5

Line = tuple[str, str]  # a text and its style in a terminal


class Effect(NamedTuple):
    """A sentence or feature group, and the probability that the chosen answer loses without it."""

    text: str
    weight: float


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
    find_claims: Callable[[], list[Claim]] = field(compare=False, repr=False)

    @property
    def evidence(self) -> list[Effect]:
        """The sentences that matter, strongest first."""
        return _strongest(self.sentences)

    @property
    def leading_groups(self) -> list[Effect]:
        return _strongest(self.groups)[:MOST_GROUPS]

    @cached_property
    def claims(self) -> list[Claim]:
        """Each answer's 4lang graph, built when first wanted."""
        return self.find_claims()

    def title(self, position: int) -> str:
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
        from competition.report.html import TEMPLATES

        return TEMPLATES.get_template("explanation.html").render(found=self)


def check_picture(path: Path) -> None:
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"the picture {path}: end the name in .png, .svg or .pdf")


def _strongest(effects: Iterable[Effect]) -> list[Effect]:
    noticeable = (effect for effect in effects if abs(effect.weight) >= NOTICEABLE)
    return sorted(noticeable, key=lambda effect: -abs(effect.weight))


def lines(found: Explanation) -> Iterator[Line]:
    if found.passage:
        yield f"{printable(found.passage)}\n", ""
    yield printable(found.question), "bold"
    for position, probability in enumerate(found.probabilities):
        yield f"{probability:8.1%}  {found.title(position)}", ""

    yield "\nEvidence", "bold"
    absent = "No single sentence matters: taking one away moves the choice by under a point."
    yield from _effects(found.evidence, "each sentence", absent)
    yield "\nWithout the passage", "bold"
    for answer, probability in zip(found.answers, found.without_passage):
        yield f"{probability:8.1%}  {printable(answer)}", ""
    if found.groups:
        yield "\nFeature groups", "bold"
        yield from _effects(found.leading_groups, "each group", "No single group matters.")

    yield "\nVotes", "bold"
    width = max(len(printable(label)) for label in found.votes)
    for label, choice in found.choices.items():
        vote = f"{found.votes[label][choice]:8.1%}  {printable(label):{width}}"
        yield f"{vote}  {printable(found.answers[choice])}", "" if choice == found.choice else "red"

    yield "\n4lang graphs", "bold"
    yield "  + marks an edge that the passage states, and ~ one that definitions support.", "dim"
    for answer, claim in zip(found.answers, found.claims):
        yield f"  {printable(answer)}: support {claim.support:.2f}", ""
        yield from _edges(claim)


def _effects(effects: list[Effect], what: str, absent: str) -> Iterator[Line]:
    present = f"The points of probability that the chosen answer loses without {what}."
    yield (f"  {present}", "dim") if effects else (f"  {absent}", "")
    for text, weight in effects:
        yield f"{100 * weight:+8.1f}  {printable(text)}", "green" if weight > 0 else "red"


def _edges(claim: Claim) -> Iterator[Line]:
    for edge in sorted(claim.edges):
        mark = "+" if edge in claim.stated else "~" if edge in claim.implied else " "
        yield f"    {mark} {printable(str(edge))}", "dim" if mark == " " else "green"
    if added := sorted(claim.implied - claim.edges):
        yield f"    ~ {printable(', '.join(map(str, added)))}", "blue"
