"""From probabilities to choices, and from choices to accuracy with an interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from features.records import Passage, questions_of

TIE = 1e-6  # closer probabilities differ only by rounding
SMALLEST_PROBABILITY = 1e-15  # keeps the log loss finite
TAIL = 0.025  # the probability on each side of a 95% interval
FEWEST_PASSAGES = 5  # for an interval around an accuracy
FEWEST_DIFFERING = 6  # passages; with five, the smallest possible p is 2 / 2**5 = 0.0625
RESAMPLES = 2048
MOST_CLUSTERS = 2000  # bounds the time and memory that a paired test takes
DECIMALS = 12  # gains are rounded to this many, so that those that cancel give exactly zero


@dataclass(frozen=True)
class Score:
    """An accuracy with its 95% interval."""

    accuracy: float
    low: float | None  # None, like `high`, where the passages cannot give an interval
    high: float | None
    right: int
    total: int


@dataclass(frozen=True)
class Difference:
    """One system's mean gain over another. Its 95% interval excludes zero only if p <= 0.05."""

    gain: float
    low: float | None
    high: float | None
    p: float  # two-sided


class QuestionIndex:
    """The questions of some passages, laid out to score many sets of probabilities quickly.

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

    @property
    def chance(self) -> np.ndarray:
        """[questions], the accuracy of guessing."""
        return 1 / np.bincount(self.questions)

    def totals(self, values: np.ndarray) -> np.ndarray:
        """[answers], the sum of the `values` [answers] over each one's question."""
        return np.bincount(self.questions, values)[self.questions]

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
        leaders_first = np.where(self.leaders(probabilities), np.inf, probabilities)
        order = np.lexsort([self._ranks, -leaders_first, self.questions])
        return np.split(order, self.offsets[1:])

    def is_correct(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], 1.0 where the chosen answer is right and 0.0 elsewhere."""
        return self.correct[self.choices(probabilities)].astype(float)

    def credit(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], like `is_correct`, but a tie between two counts half."""
        return self.leaders(probabilities)[self.correct] / self._leader_counts(probabilities)

    def is_tied(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], whether several answers share the highest probability."""
        return self._leader_counts(probabilities) > 1

    def ties(self, probabilities: np.ndarray) -> float:
        """The share of questions that are tied."""
        return float(self.is_tied(probabilities).mean())

    def losses(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], minus the natural logarithm of the right answer's probability."""
        return -np.log(probabilities[self.correct].clip(SMALLEST_PROBABILITY))

    def log_loss(self, probabilities: np.ndarray) -> float:
        return float(self.losses(probabilities).mean())

    def _leader_counts(self, probabilities: np.ndarray) -> np.ndarray:
        """[questions], how many answers share the lead."""
        return np.bincount(self.questions, self.leaders(probabilities))

    def score(self, is_correct: np.ndarray) -> Score:
        """The mean of `is_correct` [questions], with a 95% interval.

        There is no interval for fewer than `FEWEST_PASSAGES`, or if they all score the same.
        """
        accuracy, right, total = float(is_correct.mean()), int(is_correct.sum()), len(is_correct)
        residuals = np.bincount(self.passages, is_correct - accuracy)  # [passages]
        clusters = len(np.unique(self.passages))
        if clusters < FEWEST_PASSAGES or np.allclose(residuals, 0):
            return Score(accuracy, None, None, right, total)
        # The questions of a passage are not independent, so the variance is cluster-robust.
        # A few passages can make it look smaller than that of independent questions by chance.
        clustered = clusters / (clusters - 1) * (residuals**2).sum() / total**2
        independent = is_correct.var() / total
        low, high = _korn_graubard(accuracy, max(clustered, independent), clusters)
        return Score(accuracy, low, high, right, total)

    def difference(
        self, gains: np.ndarray, redraw: Callable[[], np.ndarray] | None = None
    ) -> Difference:
        """A paired permutation test of `gains` [questions], one system's scores minus another's.

        The test swaps the two systems on a random subset of the passages. The swapped result is
        at least the observed one exactly if the subset's mean gain is at most zero. So the means
        of subsets give both p and the interval of the gains that the test would not reject.
        There is no interval if the systems differ on fewer than `FEWEST_DIFFERING` passages.

        `redraw` returns the gains of resampled seeds, so that their variance counts too.
        """
        means = self._subset_means(gains, redraw)
        # An empty subset swaps nothing. It equals the observed result, so it counts in both tails.
        ascending = np.sort(np.where(np.isnan(means), -np.inf, means))
        descending = -np.sort(np.where(np.isnan(means), -np.inf, -means))
        smaller_tail = min((ascending <= 0).sum(), (descending >= 0).sum())
        gain, p = float(gains.mean()), float(min(1, 2 * smaller_tail / RESAMPLES))

        rank = int(TAIL * RESAMPLES)
        low, high = float(ascending[rank]), float(descending[rank])
        differing = np.count_nonzero(np.bincount(self.passages, gains).round(DECIMALS))
        if differing < FEWEST_DIFFERING or low == high:
            return Difference(gain, None, None, p)
        return Difference(gain, low, high, p)

    def _subset_means(
        self, gains: np.ndarray, redraw: Callable[[], np.ndarray] | None
    ) -> np.ndarray:
        """[resamples], the mean gain in each of `_subsets`; NaN for an empty one."""
        if redraw:
            sums = np.array([row @ np.bincount(self._clusters, redraw()) for row in self._subsets])
        else:
            sums = self._subsets @ np.bincount(self._clusters, gains)
        sizes = self._subsets @ np.bincount(self._clusters)
        with np.errstate(invalid="ignore"):
            return (sums / sizes).round(DECIMALS)

    @cached_property
    def _clusters(self) -> np.ndarray:
        """[questions], the unit of resampling: a passage or, if many, a random set of them."""
        _, passages = np.unique(self.passages, return_inverse=True)  # skips any without questions
        shuffled = np.random.default_rng(0).permutation(passages.max() + 1)
        return shuffled[passages] % MOST_CLUSTERS

    @cached_property
    def _subsets(self) -> np.ndarray:
        """[resamples, clusters], 1.0 where the cluster is in the subset. The first is empty."""
        count = int(self._clusters.max()) + 1
        if 2**count <= RESAMPLES:  # every subset equally often, which makes the test exact
            binary_digits = (np.arange(RESAMPLES)[:, None] >> np.arange(count)) & 1
            return binary_digits.astype(float)
        subsets = np.random.default_rng(0).integers(2, size=(RESAMPLES, count), dtype=bool)
        subsets[0] = False
        return subsets.astype(float)


def _korn_graubard(accuracy: float, variance: float, clusters: int) -> tuple[float, float]:
    """Korn and Graubard's 95% interval for a proportion in a clustered sample.

    It is the Clopper-Pearson interval for an effective number of independent questions,

        n = accuracy * (1 - accuracy) / variance * (z / t)**2

    where z is the normal quantile, and t is Student's with clusters - 1 degrees of freedom.
    """
    from scipy.special import betaincinv, ndtri, stdtrit  # `mcscript score` starts without scipy

    z, t = ndtri(1 - TAIL), stdtrit(clusters - 1, 1 - TAIL)
    n = accuracy * (1 - accuracy) / variance * (z / t) ** 2
    right, wrong = n * accuracy, n * (1 - accuracy)
    return float(betaincinv(right, wrong + 1, TAIL)), float(betaincinv(right + 1, wrong, 1 - TAIL))
