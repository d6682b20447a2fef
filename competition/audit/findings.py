"""What every check of the audit returns, and the statistics that the checks share."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

import numpy as np

from competition.scoring.metrics import TAIL, QuestionIndex

Level = Literal["serious", "warning", "unchecked", "ok"]  # worst first

# The chance of any false alarm in a family of tests. The shortcuts are one family and the shift
# tests are the other, so clean data raises a false alarm at most once in a hundred audits.
FAMILY_ALPHA = 0.005


@dataclass(frozen=True)
class Estimate:
    """A share, such as an accuracy, with its 95% interval if the data can give one."""

    value: float
    low: float | None = None
    high: float | None = None

    def __str__(self) -> str:
        if self.low is None or self.high is None:
            return f"{self.value:.1%}"
        digits = 2 if 0 < self.value < 0.01 else 1
        low, high = (f"{100 * end:.{digits}f}" for end in (self.low, self.high))
        return f"{self.value:.{digits}%} ({low} to {high})"


@dataclass(frozen=True)
class Finding:
    """The result of one check on one split. docs/audit.md lists the checks."""

    check: str
    split: str  # "train", "dev" or "test"
    level: Level
    summary: str
    advice: str = ""
    size: float | None = None  # an accuracy, a share of the split's questions, or an AUC
    low: float | None = None  # the 95% interval of `size`
    high: float | None = None
    impact: float = 0.0  # from 0 to 1; it orders the findings of one level
    details: Mapping[str, Any] = field(default_factory=dict)
    questions: Sequence[str] = field(default=(), repr=False)  # each as "PASSAGE_ID,QUESTION_ID"

    @classmethod
    def measured(
        cls, check: str, split: str, level: Level, summary: str, size: Estimate, **more: Any
    ) -> "Finding":
        """A check that passed needs no advice, and leads to no questions."""
        if level == "ok":
            more |= {"advice": "", "questions": ()}
        return cls(
            check, split, level, summary, size=size.value, low=size.low, high=size.high, **more
        )


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda one: (get_args(Level).index(one.level), -one.impact))


def share(index: QuestionIndex, values: np.ndarray) -> Estimate:
    """The mean of `values` [questions], which lie between 0 and 1."""
    score = index.score(values.astype(float))
    if score.accuracy not in (0, 1):
        return Estimate(score.accuracy, score.low, score.high)
    # All or none: the exact binomial interval, with each passage as one observation.
    bound = TAIL ** (1 / len(np.unique(index.passages)))
    return Estimate(1.0, bound, 1.0) if score.accuracy else Estimate(0.0, 0.0, 1 - bound)


def question_ids(index: QuestionIndex, numbers: Iterable[int]) -> list[str]:
    asked = (index.asked[number] for number in numbers)
    return [f"{passage.id},{question.id}" for passage, question in asked]


def p_above_chance(
    credit: np.ndarray, chance: np.ndarray, units: np.ndarray, variance_factor: float = 1.0
) -> float:
    """The one-sided p that `credit` is this high by guessing. All three are [questions].

    The questions of a unit (a story or group) are not independent. So it is a binomial test on
    questions / design effect, where the design effect is the cluster-robust variance divided by
    the variance of independent questions, and at least 1. `variance_factor` multiplies it.
    """
    from scipy.special import betainc

    lead = credit - chance
    if lead.mean() <= 0:
        return 1.0
    clustered = (np.bincount(units, lead - lead.mean()) ** 2).sum()
    design_effect = variance_factor * max(1.0, clustered / (chance * (1 - chance)).sum())
    right, total = credit.sum() / design_effect, len(credit) / design_effect
    return float(betainc(right, total - right + 1, chance.mean()))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
