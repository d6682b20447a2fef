"""Runs ranked by out-of-fold or dev accuracy, and never by test."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from competition.experiments.exams import Exam, Exams
from competition.report.summary import differing
from competition.storage.manifest import NAME
from competition.storage.reading import StoredRun
from features.runtime import progress
from features.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas as pd

Row = dict[str, Any]  # "settings" holds those in which the run differs from others of its table
# Settings that `_settings` spells in another way, or that play no part in a ranking.
UNLISTED = {"command", "members", "code", "train", "dev", "test", "blend", "time_limited"}
DIGESTS = ("pretrain", "glove", "word2vec", "conceptnet")


@dataclass(frozen=True)
class Entrant:
    run: StoredRun
    split: str  # the one that it is ranked by
    exams: Mapping[str, Exam]
    probabilities: Mapping[str, np.ndarray]  # for each split to be shown

    def is_correct(self, split: str) -> np.ndarray:
        return self.exams[split].index.is_correct(self.probabilities[split])


def leaderboard(folder: str | Path = "runs", show_test: bool = False) -> "pd.DataFrame":
    """A row for each run under the folder, the best first within each `table`.

    Runs share a table if they were trained and scored on the same data.
    """
    return to_frame(rank(runs_under(Path(folder)), show_test))


def to_frame(tables: Sequence[Sequence[Row]]) -> "pd.DataFrame":
    import pandas as pd

    rows = [{"table": n, **row} for n, table in enumerate(tables, 1) for row in table]
    settings = pd.DataFrame([row.pop("settings") for row in rows])
    return pd.DataFrame(rows).join(settings)


def runs_under(folder: Path) -> list[Path]:
    if not (found := sorted(path.parent for path in folder.rglob(NAME))):
        raise UserError(f"{folder} holds no runs; name the folder that holds their folders")
    return found


def rank(folders: Iterable[Path], show_test: bool = False) -> list[list[Row]]:
    """A table for each set of data. A run that cannot be ranked is mentioned and passed over."""
    exams, tables = Exams(), defaultdict(list)
    for folder in folders:
        try:
            entrant = _entrant(StoredRun(folder), exams, show_test)
        except UserError as error:
            progress.say(f"Not ranked: {error}")
            continue
        # Out of fold, the questions are the training data.
        train = entrant.run.settings.get("train", folder) if entrant.split == "dev" else None
        tables[entrant.split, entrant.exams[entrant.split], train].append(entrant)
    if not tables:
        raise UserError("no run has an out-of-fold or dev score; run cv, or submit with --dev")
    return [_table(entrants) for entrants in sorted(tables.values(), key=len, reverse=True)]


def _entrant(run: StoredRun, reader: Exams, show_test: bool) -> Entrant:
    if not (split := next((s for s in ("oof", "dev") if s in run.manifest.splits), None)):
        raise UserError(f"{run.folder} has no out-of-fold or dev score")
    exams = {s: exam for s, exam in reader.of(run, show_test).items() if exam.labelled}
    probabilities = {s: run.outcome(s, exam.passages).ensemble for s, exam in exams.items()}
    return Entrant(run, split, exams, probabilities)


def _table(entrants: Sequence[Entrant]) -> list[Row]:
    split = entrants[0].split
    index = entrants[0].exams[split].index
    ranked = sorted(
        entrants, key=lambda e: (-e.is_correct(split).sum(), index.log_loss(e.probabilities[split]))
    )
    best, rows = ranked[0].is_correct(split), []
    for entrant, settings in zip(ranked, _differences([entrant.run for entrant in ranked])):
        hits, members = entrant.is_correct(split), entrant.run.manifest.members
        score, gap = index.score(hits), index.difference(hits - best)
        rows.append(
            {
                "run": str(entrant.run.folder),
                "split": split,
                "accuracy": score.accuracy,
                "low": score.low,
                "high": score.high,
                "log_loss": index.log_loss(entrant.probabilities[split]),
                "gap": gap.gain,
                "gap_low": gap.low,
                "gap_high": gap.high,
                **{
                    other: entrant.is_correct(other).mean()
                    for other in entrant.exams
                    if other != split
                },
                "seconds": sum(fit.seconds for member in members for fit in member.fits),
                "settings": settings,
            }
        )
    return rows


def _differences(runs: Sequence[StoredRun]) -> list[dict[str, Any]]:
    settings = [_settings(run) for run in runs]
    differences = [differing(own, settings) for own in settings]
    # Other models mean other code, so it is shown only where nothing else tells two runs apart.
    codes = [str(run.settings.get("code")) for run in runs]
    for own, code, shown in zip(settings, codes, differences):
        if any(own == other and code != its for other, its in zip(settings, codes)):
            shown["code"] = code[:8]
    return differences


def _settings(run: StoredRun) -> dict[str, Any]:
    """Flat, as in {"models": "2×trian lexical", "lexical.leaves": 8, "seed": 0}."""
    if run.settings["command"] == "blend":
        shares = (f"{share:.2f}×{name}" for name, share in run.settings["weights"].items())
        return {"models": " ".join(shares)}
    members = [member.description for member in run.manifest.members]
    counts = Counter(member["name"] for member in members)
    flat = {"models": " ".join(f"{n}×{name}" if n > 1 else name for name, n in counts.items())}
    values: dict[str, list[Any]] = defaultdict(list)
    for member in members:
        for name, value in member["settings"].items():
            if value not in (seen := values[f"{member['name']}.{name}"]):
                seen.append(value)
    flat |= {name: ",".join(map(str, v)) if len(v) > 1 else v[0] for name, v in values.items()}
    listed = {name: value for name, value in run.settings.items() if name not in UNLISTED}
    listed |= {name: digest[:8] for name in DIGESTS if (digest := listed.get(name))}
    return flat | listed | {"left_out": ",".join(run.manifest.left_out) or None}
