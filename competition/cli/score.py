"""`score`: the local stand-in for a competition's scorer."""

from collections.abc import Mapping
from pathlib import Path

from competition.data.readers import read
from competition.scoring.score_file import score_file


def score(answers: Path, gold: str, columns: Mapping[str, str] | None = None) -> None:
    result = score_file(answers, read(gold, labelled=True, columns=columns))
    is_correct = result.is_correct
    print(f"accuracy {is_correct.mean():.2%} ({is_correct.sum()}/{len(is_correct)})")
    if result.depth > 1:
        print(f"MAP@{result.depth} {result.mean_average_precision:.4f}")
