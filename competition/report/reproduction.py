"""A paper's table with our figures beside its own, and a verdict on each of its claims."""

from collections.abc import Mapping, Sequence

import numpy as np

from competition.papers import Claim, Table
from competition.report import terminal
from competition.scoring.metrics import Difference, QuestionIndex, Score
from competition.scoring.verdicts import verdict

Votes = Mapping[int, np.ndarray]  # by the row's number, [seeds, answers]
BEST_EPOCH = "at dev's best epoch"


class Marks:
    """How one row's seeds did on the questions of a index."""

    def __init__(self, index: QuestionIndex, votes: np.ndarray, ensembled: bool) -> None:
        self.index, self.votes, self.ensembled = index, votes, ensembled
        self.credits = np.array([index.credit(seed) for seed in votes])  # [seeds, questions]

    def credit(self, random: np.random.Generator | None = None) -> np.ndarray:
        """[questions], the seeds' mean credit or their ensemble's; `random` resamples them."""
        count = len(self.votes)
        seeds = random.integers(count, size=count) if random else np.arange(count)
        if self.ensembled:
            return self.index.credit(self.votes[seeds].mean(0))
        return self.credits[seeds].mean(0)

    def accuracy(self) -> str:
        each = 100 * self.credits.mean(1)
        seeds = f"{each.mean():.2f}" + (f" ± {each.std(ddof=1):.2f}" if len(each) > 1 else "")
        return f"{100 * self.credit().mean():.2f} (members {seeds})" if self.ensembled else seeds

    def ties(self) -> float:
        return self.index.ties(self.votes.mean(0) if self.ensembled else self.votes[0])


def print_split(
    table: Table, split: str, index: QuestionIndex, last: Votes, picked: Votes | None = None
) -> None:
    """`last` is from the last epoch, and `picked` from each seed's best one on dev."""
    print(f"Accuracy on {split}, {len(index.asked):,} questions; ± is the deviation over seeds")
    marks = {number: Marks(index, votes, table.ensembled) for number, votes in last.items()}
    lines = []
    for number, own in marks.items():
        row = table.rows[number - 1]
        lines.append(
            [
                f"{number}. {row.title}",
                f"{row.paper.get(split, '')}",
                own.accuracy(),
                _interval(index.score(own.credit())),
                f"{own.ties():.1%}",
                Marks(index, picked[number], table.ensembled).accuracy() if picked else "",
            ]
        )
    terminal.print_table(["system", "paper", "ours", "95% interval", "ties", BEST_EPOCH], lines)
    if picked and split == "dev":
        print("The last column follows the paper. Its figures flatter dev, which picked the epoch.")

    for claim in table.claims:
        if pairs := [pair for pair in claim.pairs if marks.keys() >= set(pair)]:
            size, found = table.claimed(claim, pairs, split), _gain(index, marks, pairs)
            print(_judged(claim, size, found))
    print()


def _gain(
    index: QuestionIndex, marks: Mapping[int, Marks], pairs: Sequence[tuple[int, int]]
) -> Difference:
    """The mean over pairs of rows, with seeds resampled as well as passages."""

    def gains(random: np.random.Generator | None = None) -> np.ndarray:
        each = [
            marks[better].credit(random) - marks[worse].credit(random) for better, worse in pairs
        ]
        return np.mean(each, 0)

    random = np.random.default_rng(1)
    return index.difference(gains(), lambda: gains(random))


def _judged(claim: Claim, size: float, found: Difference) -> str:
    claimed = f"{'under ' * claim.denied}{size:+.2f}" if size else "a gain"
    outcome = verdict(found, size / 100, claim.denied)
    return f"{claim.title}: {terminal.difference(found)}; claimed {claimed}: {outcome}"


def _interval(score: Score) -> str:
    if score.low is None or score.high is None:
        return ""
    return f"{100 * score.low:.1f} to {100 * score.high:.1f}"
