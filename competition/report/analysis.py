"""Where an ensemble does well and badly on one split: the figures of report.html."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from competition.run import Predictions
from competition.scoring.metrics import Difference, QuestionIndex
from features.records import Question

CALIBRATION_BINS = 10
SMALL_GROUP = 10  # questions; the accuracy of a smaller group is mostly noise
MOST_LISTED_MEMBERS = 12  # more members are summarised by model
Z = 1.96  # standard errors in half of a 95% interval

# The chart of accuracy by ensemble size scores a sample of the subsets of each size.
MOST_SIZES = 12
FEWEST_SUBSETS, MOST_SUBSETS = 8, 128  # nine members have at most 126 subsets of one size
ANSWER_BUDGET = 40_000_000  # answers scored for the whole chart; large splits get fewer subsets

TOPIC_TITLES = {"word": "question word", "type": "type", "scenario": "scenario"}
AUXILIARY = re.compile(
    r"(am|is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|might|must)(n|not)?"
    r"|won"  # of "won't"
)
WH_WORDS = {word: word for word in "what which who where when why how".split()}
WH_WORDS |= {"whom": "who", "whose": "who"}


class Group(NamedTuple):
    """The accuracy on the questions of one question word, type or scenario."""

    name: str
    size: int
    accuracy: float
    low: float
    high: float


class Calibration(NamedTuple):
    points: list[tuple[float, float]]  # each bin's confidence and accuracy
    error: float  # expected calibration error: the gap between the two, averaged over questions


class Importance(NamedTuple):
    """What the ensemble loses when a feature group is ablated."""

    name: str
    accuracy: Difference
    log_loss: Difference


def topics(index: QuestionIndex) -> dict[str, list[str]]:
    """Each question's group, for each of the `TOPIC_TITLES` that the data has."""
    names_by_topic = {
        "word": [question_word(question) for _, question in index.asked],
        "type": [question.kind for _, question in index.asked],
        "scenario": [passage.scenario for passage, _ in index.asked],
    }
    return {
        topic: [name or "unknown" for name in names]
        for topic, names in names_by_topic.items()
        if any(names)
    }


def question_word(question: Question) -> str:
    """A wh-word, "yes/no", "either/or" or "other"."""
    words = _words(question.text)
    openings = {word for answer in question.answers for word in _words(answer.text)[:1]}
    if {"yes", "no"} <= openings:
        return "yes/no"
    if words and AUXILIARY.fullmatch(words[0]):
        return "either/or" if "or" in words and "yes" not in openings else "yes/no"
    return next((WH_WORDS[word] for word in words if word in WH_WORDS), "other")


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())


def breakdown(index: QuestionIndex, is_correct: np.ndarray, names: Sequence[str]) -> list[Group]:
    """Accuracy by group, sorted by the top of its interval, with the small groups last."""
    distinct, group_of = np.unique(np.array(names, object), return_inverse=True)
    sizes = np.bincount(group_of)
    accuracies = np.bincount(group_of, is_correct) / sizes
    lows, highs = _wilson(accuracies, sizes / _design_effects(index, is_correct, group_of))
    groups = map(Group, distinct, sizes, accuracies, lows, highs)
    return sorted(groups, key=lambda group: (group.size < SMALL_GROUP, group.high))


def _wilson(shares: np.ndarray, sizes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Wilson's 95% intervals, which stay wide even for four right answers out of four."""
    centre = shares + Z**2 / (2 * sizes)
    margin = Z * np.sqrt(shares * (1 - shares) / sizes + (Z / (2 * sizes)) ** 2)
    scale = 1 + Z**2 / sizes
    return np.clip((centre - margin) / scale, 0, 1), np.clip((centre + margin) / scale, 0, 1)


def _design_effects(
    index: QuestionIndex, is_correct: np.ndarray, group_of: np.ndarray
) -> np.ndarray:
    """[groups], the factor by which shared passages raise the variance of a group's accuracy.

    It is 1 + correlation * (mean cluster size - 1), where a cluster is a group's questions on
    one passage. The correlation within passages is estimated once, from the whole split.
    """
    residuals, passage_sizes = is_correct - is_correct.mean(), np.bincount(index.passages)
    # Both are sums over the ordered pairs of two questions on one passage.
    covariances = (np.bincount(index.passages, residuals) ** 2).sum() - (residuals**2).sum()
    variances = (passage_sizes * (passage_sizes - 1)).sum() * residuals.var()
    correlation = np.clip(covariances / variances, 0, 1) if variances else 0

    _, cluster_of = np.unique(group_of * len(passage_sizes) + index.passages, return_inverse=True)
    cluster_sizes = np.bincount(cluster_of)[cluster_of]  # [questions]
    mean_sizes = np.bincount(group_of, cluster_sizes) / np.bincount(group_of)
    return 1 + correlation * (mean_sizes - 1)


def calibration(index: QuestionIndex, probabilities: np.ndarray) -> Calibration:
    """Accuracy against the chosen answer's probability, in bins of equal width."""
    confidence = probabilities[index.choices(probabilities)]
    bin_numbers = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    _, bins, sizes = np.unique(bin_numbers, return_inverse=True, return_counts=True)
    confidences = np.bincount(bins, confidence) / sizes
    accuracies = np.bincount(bins, index.is_correct(probabilities)) / sizes
    error = np.average(abs(confidences - accuracies), weights=sizes)
    return Calibration(list(zip(confidences, accuracies)), float(error))


def accuracy_by_size(
    index: QuestionIndex, predictions: Predictions, weights: Mapping[str, float]
) -> list[tuple[int, float]]:
    """For each size, the mean accuracy of the ensembles of that many members.

    The mean is over all subsets of that size, or over a sample if there are many.
    Members of weight zero are not counted.
    """
    labels = [label for label in predictions.by_system if weights[label]]
    probabilities = np.array([predictions.by_system[label] for label in labels])
    member_weights = np.array([weights[label] for label in labels])
    sizes = np.unique(np.linspace(1, len(labels), MOST_SIZES).round().astype(int)).tolist()
    affordable = ANSWER_BUDGET // (len(sizes) * len(predictions.ensemble))
    limit = min(max(affordable, FEWEST_SUBSETS), MOST_SUBSETS)

    def accuracy(subset: list[int]) -> float:
        shares = member_weights[subset] / member_weights[subset].sum()
        return index.is_correct(shares @ probabilities[subset]).mean()

    return [
        (size, float(np.mean([accuracy(subset) for subset in _subsets(len(labels), size, limit)])))
        for size in sizes
    ]


def _subsets(count: int, size: int, limit: int) -> list[list[int]]:
    """Every subset of that size of `range(count)` or, if there are more, `limit` random ones."""
    if math.comb(count, size) <= limit:
        return [list(subset) for subset in itertools.combinations(range(count), size)]
    random = np.random.default_rng(0)
    return [random.choice(count, size, replace=False).tolist() for _ in range(limit)]


def importance(index: QuestionIndex, predictions: Predictions) -> list[Importance]:
    """The feature groups, sorted by the log loss added, which is less noisy than accuracy."""
    is_correct, losses = index.is_correct(predictions.ensemble), index.losses(predictions.ensemble)
    groups = (
        Importance(
            name,
            index.difference(is_correct - index.is_correct(ablated)),
            index.difference(index.losses(ablated) - losses),
        )
        for name, ablated in predictions.ablations.items()
    )
    return sorted(groups, key=lambda group: -group.log_loss.gain)


def model_of(label: str) -> str:
    """A member's label without its seed: "trian" for "trian/3"."""
    return label.rpartition("/")[0] or label


def agreement(choices: Mapping[str, np.ndarray]) -> dict[str, list[float | None]]:
    """How often two different members choose the same answer, as the rows of a matrix.

    With more than `MOST_LISTED_MEMBERS`, a row is a model, and an entry is a mean over members.
    """
    stacked = np.array(list(choices.values()))  # [members, questions]
    shares = [(stacked == member).mean(1) for member in stacked]  # [members, members]
    off_diagonal = np.ma.array(shares, mask=np.eye(len(stacked), dtype=bool))

    by_model = len(choices) > MOST_LISTED_MEMBERS
    rows: dict[str, list[int]] = {}
    for position, label in enumerate(choices):
        rows.setdefault(model_of(label) if by_model else label, []).append(position)

    def mean(first: list[int], second: list[int]) -> float | None:
        block = off_diagonal[np.ix_(first, second)]
        return block.mean() if block.count() else None

    return {name: [mean(row, other) for other in rows.values()] for name, row in rows.items()}
