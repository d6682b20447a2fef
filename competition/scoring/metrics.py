"""From probabilities to choices, and from choices to accuracy with an interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from features.records import Passage, questions_of

TIE = 1e-6  # closer probabilities differ only by rounding
RESAMPLES = 2000
INTERVAL = (2.5, 97.5)  # percentiles
FEWEST_PASSAGES = 5  # for an interval
SMALLEST_PROBABILITY = 1e-15  # keeps the log loss finite


@dataclass(frozen=True)
class Score:
    accuracy: float
    low: float | None  # None, like `high`, where the passages cannot give an interval
    high: float | None
    right: int
    total: int


@dataclass(frozen=True)
class Difference:
    gain: float
    low: float | None
    high: float | None
    p: float  # two-sided


class QuestionIndex:
    """The questions of some passages, laid out to mark many sets of probabilities quickly.

    Probabilities are flat arrays with an entry for each answer, in file order.
    """

    def __init__(self, passages: Sequence[Passage]) -> None:
        self.asked = questions_of(passages)
        counts = [len(question.answers) for _, question in self.asked]
        self.offsets = np.cumsum([0, *counts[:-1]])
        self.questions = np.repeat(np.arange(len(counts)), counts)  # [answers]
        self.passages = np.repeat(np.arange(len(passages)), [len(p.questions) for p in passages])
        answers = [answer for _, question in self.asked for answer in question.answers]
        self.correct = np.array([bool(answer.correct) for answer in answers])
        self._by_text = np.array(sorted(range(len(answers)), key=lambda i: answers[i].text))
        self._ranks = np.argsort(self._by_text)

    def leaders(self, probabilities: np.ndarray) -> np.ndarray:
        """[answers], whether each is its question's most probable, alone or tied."""
        return (
            probabilities >= np.maximum.reduceat(probabilities, self.offsets)[self.questions] - TIE
        )

    def choices(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], the chosen answer's index. A tie goes by text, never by position."""
        ranks = np.where(self.leaders(probabilities), self._ranks, len(self._ranks))
        return self._by_text[np.minimum.reduceat(ranks, self.offsets)]

    def rankings(self, probabilities: np.ndarray) -> list[np.ndarray]:
        """For each question, its answers' indices from the chosen one to the least probable."""
        levelled = np.where(self.leaders(probabilities), np.inf, probabilities)
        return np.split(np.lexsort([self._ranks, -levelled, self.questions]), self.offsets[1:])

    def is_correct(self, probabilities: np.ndarray) -> np.ndarray:
        return self.correct[self.choices(probabilities)].astype(float)

    def credit(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], like `hits`, but a tie between two counts half."""
        return self.leaders(probabilities)[self.correct] / self._sharing(probabilities)

    def ties(self, probabilities: np.ndarray) -> float:
        """The share of questions without a single leader."""
        return float((self._sharing(probabilities) > 1).mean())

    def losses(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], minus the natural logarithm of the right answer's probability."""
        return -np.log(probabilities[self.correct].clip(SMALLEST_PROBABILITY))

    def log_loss(self, probabilities: np.ndarray) -> float:
        return float(self.losses(probabilities).mean())

    def _sharing(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], how many answers share the lead."""
        return np.bincount(self.questions, self.leaders(probabilities))

    def score(self, hits: np.ndarray) -> Score:
        """The mean of `hits` [questions], with a 95% interval."""
        low, high = self._interval(self._resampled(hits))
        return Score(float(hits.mean()), low, high, int(hits.sum()), len(hits))

    def difference(
        self, gains: np.ndarray, redraw: Callable[[], np.ndarray] | None = None
    ) -> Difference:
        """A paired test of `gains` [questions], one system's hits minus another's.

        `redraw` gives the gains of resampled seeds, so that their luck widens the interval too.
        """
        means = self._redrawn(redraw) if redraw else self._resampled(gains)
        p = 2 * (1 + min((means <= 0).sum(), (means >= 0).sum())) / RESAMPLES
        # A few passages all favour one system by chance as often as a few coins all agree.
        by_chance = 2 * 0.5 ** np.count_nonzero(np.bincount(self.passages, gains))
        low, high = self._interval(means)
        return Difference(float(gains.mean()), low, high, float(min(1, max(p, by_chance))))

    def _interval(self, means: np.ndarray) -> tuple[float, float] | tuple[None, None]:
        """Resampling says nothing about a few passages, or about ones that all score the same."""
        low, high = np.percentile(means, INTERVAL)
        if self.passages[-1] + 1 < FEWEST_PASSAGES or np.isclose(low, high):
            return None, None
        return float(low), float(high)

    def _resampled(self, values: np.ndarray) -> np.ndarray:
        """Bootstrap means. Whole passages are drawn, since their questions are not independent."""
        sums_and_counts = np.c_[np.bincount(self.passages, values), np.bincount(self.passages)]
        sums, counts = np.concatenate([block @ sums_and_counts for block in self._draws]).T
        return sums / counts

    def _redrawn(self, redraw: Callable[[], np.ndarray]) -> np.ndarray:
        """The same, with new values for each resample."""
        draws = (times for block in self._draws for times in block)
        return np.array([np.average(redraw(), weights=times[self.passages]) for times in draws])

    @cached_property
    def _draws(self) -> list[np.ndarray]:
        """How often each passage is drawn, in blocks of [resamples, passages] to save memory."""
        random, count = np.random.default_rng(0), self.passages[-1] + 1
        drawn = (random.integers(count, size=count) for _ in range(RESAMPLES))
        times = [np.bincount(each, minlength=count).astype(np.uint8) for each in drawn]
        return np.split(np.array(times), 40)
