"""From probabilities to choices, and from choices to accuracy with an interval."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from features.records import Passage, questions_of

TIE = 1e-6  # closer probabilities differ only by rounding
RESAMPLES = 2000
INTERVAL = (2.5, 97.5)  # percentiles


@dataclass(frozen=True)
class Score:
    accuracy: float
    low: float
    high: float
    right: int
    total: int


@dataclass(frozen=True)
class Difference:
    gain: float
    low: float
    high: float
    p: float  # two-sided


class Sheet:
    """The questions of some passages, laid out to mark many sets of probabilities quickly.

    Probabilities are flat arrays with an entry for each answer, in file order.
    """

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.asked = questions_of(passages)
        counts = [len(question.answers) for _, question in self.asked]
        self.firsts = np.cumsum([0, *counts[:-1]])
        self.questions = np.repeat(np.arange(len(counts)), counts)  # [answers]
        self.passages = np.repeat(np.arange(len(passages)), [len(p.questions) for p in passages])
        answers = [answer for _, question in self.asked for answer in question.answers]
        self.correct = np.array([bool(answer.correct) for answer in answers])
        self._by_text = np.array(sorted(range(len(answers)), key=lambda i: answers[i].text))
        self._ranks = np.argsort(self._by_text)

    def leaders(self, probabilities: np.ndarray) -> np.ndarray:
        """[answers], whether each is its question's most probable, alone or tied."""
        return (
            probabilities >= np.maximum.reduceat(probabilities, self.firsts)[self.questions] - TIE
        )

    def choices(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], the chosen answer's index. A tie goes by text, never by position."""
        ranks = np.where(self.leaders(probabilities), self._ranks, len(self._ranks))
        return self._by_text[np.minimum.reduceat(ranks, self.firsts)]

    def hits(self, probabilities: np.ndarray) -> np.ndarray:
        return self.correct[self.choices(probabilities)].astype(float)

    def credit(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], like `hits`, but a tie between two counts half."""
        return self.leaders(probabilities)[self.correct] / self._sharing(probabilities)

    def ties(self, probabilities: np.ndarray) -> float:
        """The share of questions without a single leader."""
        return float((self._sharing(probabilities) > 1).mean())

    def _sharing(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], how many answers share the lead."""
        return np.bincount(self.questions, self.leaders(probabilities))

    def score(self, hits: np.ndarray) -> Score:
        """The mean of `hits` [questions], with a 95% interval."""
        low, high = np.percentile(self._resampled(hits), INTERVAL)
        return Score(float(hits.mean()), float(low), float(high), int(hits.sum()), len(hits))

    def difference(self, gains: np.ndarray) -> Difference:
        """A paired test of `gains` [questions], one system's hits minus another's."""
        means = self._resampled(gains)
        low, high = np.percentile(means, INTERVAL)
        p = min(1, 2 * (1 + min((means <= 0).sum(), (means >= 0).sum())) / RESAMPLES)
        return Difference(gains.mean(), low, high, p)

    def _resampled(self, values: np.ndarray) -> np.ndarray:
        """Bootstrap means. Whole passages are drawn, since their questions are not independent."""
        sums, counts = np.bincount(self.passages, values), np.bincount(self.passages)
        random = np.random.default_rng(0)
        blocks = (
            random.integers(len(sums), size=(100, len(sums))) for _ in range(RESAMPLES // 100)
        )
        return np.concatenate([sums[drawn].sum(1) / counts[drawn].sum(1) for drawn in blocks])
