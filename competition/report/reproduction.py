"""A paper's table with our figures beside its own, and a verdict on each of its claims."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from competition import papers
from competition.report import terminal
from competition.scoring.metrics import Difference, QuestionIndex, Score

ByRow = Mapping[int, np.ndarray]  # by the row's number, probabilities [seeds, answers]
Verdict = Literal["supported", "contradicted", "undecided"]
BEST_EPOCH = "at dev's best epoch"


class RowScores:
    """The scores of one row's seeds on one split. A tie between two answers counts half."""

    def __init__(self, index: QuestionIndex, probabilities: np.ndarray, ensembled: bool) -> None:
        self.index, self.probabilities, self.ensembled = index, probabilities, ensembled
        self.by_seed = np.array([index.credit(seed) for seed in probabilities])

    def credit(self, random: np.random.Generator | None = None) -> np.ndarray:
        """[questions], the seeds' mean credit or their ensemble's; `random` resamples the seeds."""
        count = len(self.probabilities)
        seeds = random.integers(count, size=count) if random else np.arange(count)
        if self.ensembled:
            return self.index.credit(self.probabilities[seeds].mean(0))
        return self.by_seed[seeds].mean(0)

    def accuracy(self) -> str:
        percents = 100 * self.by_seed.mean(1)
        text = f"{percents.mean():.2f}"
        if len(percents) > 1:
            text += f" ± {percents.std(ddof=1):.2f}"
        return f"{100 * self.credit().mean():.2f} (members {text})" if self.ensembled else text

    def ties(self) -> float:
        probabilities = self.probabilities.mean(0) if self.ensembled else self.probabilities[0]
        return self.index.ties(probabilities)


def print_split(
    table: papers.PaperTable,
    split: str,
    index: QuestionIndex,
    last: ByRow,
    picked: ByRow,
    trained_on_mcscript: bool,
) -> None:
    """Print one split's table. The paper's figures and the verdicts appear only on its own data.

    `last` is from the last epoch, and `picked` from each seed's best epoch on dev, or empty.
    """
    comparable = trained_on_mcscript and papers.is_mcscript(split, index.asked)
    print(f"Accuracy on {split}, {len(index.asked):,} questions; ± is the deviation over seeds")
    scores = {number: RowScores(index, seeds, table.ensembled) for number, seeds in last.items()}
    lines = []
    for number, row_scores in scores.items():
        row = table.rows[number - 1]
        lines.append(
            [
                f"{number}. {row.title}",
                str(row.paper.get(split, "")) if comparable else "",
                row_scores.accuracy(),
                _interval(index.score(row_scores.credit())),
                f"{row_scores.ties():.1%}",
                RowScores(index, picked[number], table.ensembled).accuracy() if picked else "",
            ]
        )
    terminal.print_table(["system", "paper", "ours", "95% interval", "ties", BEST_EPOCH], lines)
    if picked and split == "dev":
        print("The last column follows the paper. It is optimistic on dev, which picked the epoch.")
    if not comparable:
        print("This is not MCScript's data, so the paper's figures and verdicts are not shown.")
    _print_gains(table, split, index, scores, comparable)
    print()


def _print_gains(
    table: papers.PaperTable,
    split: str,
    index: QuestionIndex,
    scores: Mapping[int, RowScores],
    with_verdicts: bool,
) -> None:
    def trained(pairs: papers.Pairs) -> papers.Pairs:
        return [pair for pair in pairs if scores.keys() >= set(pair)]

    for claim in table.claims:
        if pairs := trained(claim.pairs):
            gain = _gain(index, scores, pairs)
            line = f"{claim.title}: {terminal.difference(gain)}"
            if with_verdicts:
                points = table.claimed(claim, pairs, split)
                claimed = f"{'under ' if claim.denied else ''}{points:+.2f}" if points else "a gain"
                line += f"; claimed {claimed}: {verdict(gain, points / 100, claim.denied)}"
            print(line)
    for title, all_pairs in table.controls.items():
        if pairs := trained(all_pairs):
            print(f"Our control, {title}: {terminal.difference(_gain(index, scores, pairs))}")


def verdict(gain: Difference, size: float, denied: bool = False) -> Verdict:
    """Judge the claim that there is a gain of `size` or, if `denied`, that any gain is smaller."""
    if gain.low is None or gain.high is None:
        return "undecided"
    if gain.high < size:
        return "supported" if denied else "contradicted"
    if denied:
        return "contradicted" if gain.low >= size else "undecided"
    return "supported" if gain.low > 0 else "undecided"


def _gain(index: QuestionIndex, scores: Mapping[int, RowScores], pairs: papers.Pairs) -> Difference:
    """The mean over pairs of rows, with an interval that covers both seeds and passages."""

    def gains(random: np.random.Generator | None = None) -> np.ndarray:
        by_pair = [
            scores[changed].credit(random) - scores[baseline].credit(random)
            for changed, baseline in pairs
        ]
        return np.mean(by_pair, 0)

    random = np.random.default_rng(1)
    return index.difference(gains(), lambda: gains(random))


def _interval(score: Score) -> str:
    if score.low is None or score.high is None:
        return ""
    return f"{100 * score.low:.1f} to {100 * score.high:.1f}"
