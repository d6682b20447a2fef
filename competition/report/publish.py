"""Saving a run together with its scores and report, and telling the user about it."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from competition.data import splits
from competition.report import html, terminal
from competition.report.summary import Metrics, measure
from competition.run import Run, Settings
from competition.scoring.sample_submission import Template
from competition.storage import atomic_save, run_folder
from competition.storage.loading import read_manifest
from competition.training.outside import OutsideSystem
from features.records import Passage
from features.runtime import cache

# A test score at the end of these commands would invite tuning on test.
HIDE_TEST_SCORE = ("cv", "blend", "outside")


def save(
    folder: Path,
    run: Run,
    seconds: float,
    template: Template | None = None,
    show_test: bool = False,
) -> Metrics:
    """Write the whole run into a claimed folder. The answers are on disk before any scoring."""
    run_folder.save(folder, run, template)
    return write_report(folder, run, seconds, show_test)


def settings_of_answers(
    run: Run, passages: Sequence[Passage], systems: Sequence[OutsideSystem]
) -> Settings:
    """Everything that decides a trained run's answers to these passages."""
    seen = splits.count_seen(passages, run.trained_on)
    return {
        "command": "predict",
        "run": cache.digest(run.settings, *run.left_out),
        "test": cache.digest([passage.unlabelled() for passage in passages]),
        "blend": [system.digest for system in systems],
        **({"seen": {"test": seen}} if seen else {}),
    }


def save_answers(folder: Path, run: Run, seconds: float, template: Template | None) -> None:
    """Write the folder of `predict`. The weights stay in the run that gave the answers."""
    run_folder.save(folder, replace(run, fitted={}, outside=run.weights), template)
    write_report(folder, run, seconds)


def write_report(
    folder: Path, run: Run, seconds: float, show_test: bool = False, findings: html.Findings = ()
) -> Metrics:
    """Add metrics.json and report.html to a run that was just saved in a claimed folder."""
    test = run.predictions.get("test")
    if test and run.settings["command"] in HIDE_TEST_SCORE and not show_test:
        unlabelled = replace(test, passages=[passage.unlabelled() for passage in test.passages])
        run = replace(run, predictions={**run.predictions, "test": unlabelled})
    metrics = measure(run, seconds)
    with atomic_save.staging(folder) as staged:
        (staged / "metrics.json").write_bytes(f"{json.dumps(metrics, indent=2)}\n".encode())
        if run.predictions:
            page = html.render(run, metrics, findings)
            (staged / "report.html").write_bytes(f"{page}\n".encode())
        atomic_save.add_to_run(folder, staged)
    return metrics


def show(folder: Path) -> None:
    """Print a saved run's scores, and where its report and upload are."""
    manifest = read_manifest(folder)
    metrics = json.loads((folder / "metrics.json").read_bytes())
    if manifest.settings["command"] == "cv":
        terminal.print_folds(metrics)
    terminal.print_results(metrics)
    if manifest.settings.get("blend") and len(manifest.splits) > 1:
        print("Outside systems count on test only.")
    if "report.html" in manifest.files:
        print(f"Report: {folder / 'report.html'}")
    uploads = [name for name in ("submission.csv", "submission.zip") if name in manifest.files]
    if uploads and manifest.settings["command"] != "audit":
        print(f"Upload: {folder / uploads[0]}")
