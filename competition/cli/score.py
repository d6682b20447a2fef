"""`score`: the local stand-in for a competition's scorer."""

from collections.abc import Mapping
from pathlib import Path

from competition.data.readers import read
from competition.scoring.score_file import mark


def run(answers: Path, gold: str, columns: Mapping[str, str] | None = None) -> None:
    marks = mark(answers, read(gold, labelled=True, columns=columns))
    print(
        f"accuracy {marks.is_correct.mean():.2%} ({marks.is_correct.sum()}/{len(marks.is_correct)})"
    )
    if marks.depth > 1:
        print(f"MAP@{marks.depth} {marks.mean_average_precision:.4f}")
