"""Whether a measured gain bears out a claim."""

from typing import Literal

from competition.scoring.metrics import Difference

Verdict = Literal["supported", "contradicted", "undecided"]


def verdict(found: Difference, size: float, denied: bool = False) -> Verdict:
    """On the claim that there is a gain of that size or, if `denied`, that there is none so large.

    An interval that holds both zero and the size decides nothing.
    """
    if found.low is None or found.high is None:
        return "undecided"
    if found.high < size:
        return "supported" if denied else "contradicted"
    if found.low > 0:
        return "contradicted" if denied else "supported"
    return "undecided"
