"""`compare`, `leaderboard` and `blend`: finished runs side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from competition.comparison import blend as blending
from competition.comparison import compare as comparing
from competition.comparison import leaderboard as ranking
from competition.report import publish, terminal
from competition.report.summary import spelled
from competition.scoring.metrics import Difference, QuestionIndex
from competition.scoring.sample_submission import escape_formula
from competition.storage.loading import read_manifest
from features.runtime import cache
from features.runtime.errors import UserError, printable

LEADERBOARD_HEADER = b"table,run,split,accuracy,"


def compare(folders: Sequence[Path], split: str | None = None, show: int = 20) -> None:
    result = comparing.compare(folders[0], folders[1], split)
    for folder, accuracy in zip(folders, result.accuracies):
        print(
            printable(
                f"{folder}: {accuracy:.2%} on the {terminal.SPLIT_NAMES[result.split]} questions"
            )
        )
    gain = Difference(result.gain, result.low, result.high, result.p)
    print(f"The second minus the first: {terminal.difference(gain)}")

    index = QuestionIndex(result.paired[0].passages)
    before, after = (predictions.ensemble for predictions in result.paired)
    gains = index.is_correct(after) - index.is_correct(before)
    print(
        f"Of the {result.questions:,} questions that both answered, "
        f"it gains {(gains > 0).sum()} and loses {(gains < 0).sum()}."
    )
    answers = [answer.text for _, question in index.asked for answer in question.answers]
    shifts = np.abs(after - before)[index.correct]  # of the right answer's probability
    flipped = [number for number in np.argsort(-shifts, kind="stable") if gains[number]]
    choices = index.choices(before), index.choices(after)
    rows = []
    for number in flipped[:show]:
        passage, question = index.asked[number]
        change = "gained" if gains[number] > 0 else "lost"
        chosen = [answers[choice[number]] for choice in choices]
        rows.append([f"{passage.id},{question.id}", change, question.text, *chosen])
    if rows:
        terminal.print_table(["id", "", "question", "first chose", "second chose"], rows)
    if len(flipped) > show:
        print(f"--show {len(flipped)} lists all of those questions, the largest changes first.")


def blend(folders: Sequence[Path], **options: Any) -> None:
    folder, weights, _ = blending.blend(folders, **options)
    ranked = sorted(weights.items(), key=lambda item: -item[1])
    terminal.print_table(["run", "weight"], ([name, f"{w:.3f}"] for name, w in ranked if w))
    manifest = read_manifest(folder)
    is_fitted = manifest.settings["fitted"]
    if unused := [name for name, weight in ranked if not weight]:
        reason = ", as they are near chance or do not lower the log loss" if is_fitted else ""
        print(printable(f"These runs get no weight{reason}: {', '.join(unused)}."))
    if len(ranked) - len(unused) == 1:
        print("Only one run has weight, so the blend's test answers are that run's.")
    if is_fitted:
        print("The blend is scored out of fold, each fold with weights fitted on the others.")
    if not manifest.members:
        print(
            "This blend holds only predictions, so it cannot answer new questions: its parts are "
            "outside systems, or they differ in --hide or in their vector or ConceptNet files."
        )
    if "test" not in manifest.splits:
        print("It has no upload, because not every part with a weight has answered test questions.")
    publish.show(folder)


def leaderboard(folder: Path, csv: Path | None = None, show_test: bool = False) -> None:
    existing = csv.read_bytes() if csv and csv.is_file() else b""
    if existing and not existing.startswith(LEADERBOARD_HEADER):
        raise UserError(f"--csv {csv} exists and is not a leaderboard; choose another name")
    tables = print_leaderboard(ranking.runs_under(folder), show_test)
    if csv:
        with cache.atomically(csv) as staged:
            ranking.to_frame(tables).map(escape_formula).to_csv(
                staged, index=False, lineterminator="\n"
            )
        print(f"Table: {csv}")


def print_leaderboard(folders: Sequence[Path], show_test: bool) -> list[list[ranking.Row]]:
    tables = ranking.rank(folders, show_test)
    for rows in tables:
        _print_table(rows)
    if len(tables) > 1:
        print("Each table has its own data, so scores compare only within one.")
    return tables


def _print_table(rows: Sequence[ranking.Row]) -> None:
    ranked_by = f"{terminal.SPLIT_NAMES[rows[0]['split']]} (95% interval)"
    terminal.print_with_settings(
        ["run", ranked_by, "log loss", "gap to the best", "dev", "test", "time"],
        [
            [
                row["run"],
                terminal.interval(row),
                f"{row['log_loss']:.3f}",
                _gap(row) if place else "",
                *(f"{row[split]:.2%}" if split in row else "" for split in ("dev", "test")),
                terminal.duration(row["seconds"]),
                spelled(row["settings"]),
            ]
            for place, row in enumerate(rows)
        ],
    )


def _gap(row: ranking.Row) -> str:
    gap = f"{100 * row['gap']:+.2f}"
    if row["gap_low"] is None:
        return gap
    return f"{gap} ({100 * row['gap_low']:+.1f} to {100 * row['gap_high']:+.1f})"
