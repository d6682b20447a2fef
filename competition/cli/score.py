"""`score`: the local stand-in for a competition's scorer."""

from collections.abc import Mapping
from pathlib import Path

from competition.data.readers import read
from competition.scoring.score_file import score_file


def run(answers: Path, gold: str, columns: Mapping[str, str] | None = None) -> None:
    score = score_file(answers, read(gold, labelled=True, columns=columns))
    print(
        f"accuracy {score.is_correct.mean():.2%} ({score.is_correct.sum()}/{len(score.is_correct)})"
    )
    if score.depth > 1:
        print(f"MAP@{score.depth} {score.mean_average_precision:.4f}")
