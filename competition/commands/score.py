"""`score`: the local stand-in for CodaLab's scorer."""

from pathlib import Path

from competition.data.readers import read
from competition.scoring.submission import read_hits


def run(answers: Path, gold: str) -> None:
    hits = read_hits(answers, read(gold, labelled=True))
    print(f"accuracy {hits.mean():.2%} ({hits.sum():.0f}/{len(hits)})")
