"""Scoring a run whose answers are already on disk, and telling the user."""

import json
import time
from pathlib import Path

from competition.report import page, terminal
from competition.report.metrics import measure
from competition.stored.results import Run
from features.runtime.cache import atomically


def publish(folder: Path, run: Run, started: float) -> None:
    metrics = measure(run, time.perf_counter() - started)
    texts = {
        "metrics.json": json.dumps(metrics, indent=2),
        "report.html": page.render(run, metrics),
    }
    for name, text in texts.items():
        with atomically(folder / name) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
    terminal.print_results(metrics)
    if run.settings["blend"] and len(run.outcomes) > 1:
        print("The --blend files vote on test only.")
    print(f"Report: {folder / 'report.html'}\nUpload: {folder / 'submission.zip'}")
