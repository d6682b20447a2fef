"""Scoring a run whose answers are already on disk, and telling the user."""

import json
import time
from dataclasses import replace
from pathlib import Path

from competition.report import html, terminal
from competition.report.summary import Metrics, measure
from competition.run import Run
from competition.storage import atomic_save
from competition.storage.reading import read_manifest

TUNING = ("cv", "blend")  # a test score at the end of these would invite tuning on test


def publish(folder: Path, run: Run, started: float, show_test: bool = False) -> None:
    show(folder, write(folder, run, time.perf_counter() - started, show_test))


def write(folder: Path, run: Run, seconds: float, show_test: bool = False) -> Metrics:
    """Add metrics.json and report.html to a run just saved, in a folder still claimed."""
    if (
        run.settings["command"] in TUNING
        and not show_test
        and (test := run.predictions.get("test"))
    ):
        blind = replace(test, passages=[passage.unlabelled() for passage in test.passages])
        run = replace(run, predictions={**run.predictions, "test": blind})
    metrics = measure(run, seconds)
    with atomic_save.drafting(folder) as draft:
        (draft / "metrics.json").write_text(json.dumps(metrics, indent=2) + "\n", encoding="utf-8")
        if run.predictions:
            (draft / "report.html").write_text(html.render(run, metrics) + "\n", encoding="utf-8")
        atomic_save.add_to_run(folder, draft)
    return metrics


def show(folder: Path, metrics: Metrics) -> None:
    manifest = read_manifest(folder)
    if manifest.settings["command"] == "cv":
        terminal.print_folds(metrics)
    terminal.print_results(metrics)
    if manifest.settings.get("blend") and len(manifest.splits) > 1:
        print("The --blend files vote on test only.")
    if "report.html" in manifest.files:
        print(f"Report: {folder / 'report.html'}")
    if uploads := [name for name in ("submission.csv", "submission.zip") if name in manifest.files]:
        print(f"Upload: {folder / uploads[0]}")
