"""What the 4lang graph of a passage makes of each answer."""

from dataclasses import dataclass

from features import fourlang
from features.fourlang import Edge


@dataclass(frozen=True)
class Claim:
    """The graph of a question merged with one answer."""

    edges: frozenset[Edge]  # its own, before expansion
    stated: frozenset[Edge]  # those of them that the passage has as it stands
    implied: frozenset[Edge]  # all else that the two share once definitions expand both
    support: float  # the share of its expanded edges that are stated or implied


def claims(passage: str, question: str, answers: list[str]) -> list[Claim]:
    """This loads spaCy, so call it in a worker."""
    premise = fourlang.graph(passage)
    full_premise = fourlang.expanded(premise)
    found = []
    for answer in answers:
        claim = fourlang.merged(question, answer)
        full_claim = fourlang.expanded(claim)
        stated = claim.edges & premise.edges
        implied = (full_claim.edges & full_premise.edges) - stated
        support = fourlang.support(full_premise, full_claim)
        found.append(Claim(claim.edges, stated, implied, support))
    return found
