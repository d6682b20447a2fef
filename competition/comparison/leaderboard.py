"""Runs ranked by out-of-fold or dev accuracy, and never by test."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from competition.comparison.systems import (
    OUTSIDE_FILES,
    load_systems,
    on_shared_passages,
    passage_key,
)
from competition.report.summary import differing
from competition.run import Run
from competition.scoring.metrics import QuestionIndex
from competition.storage.atomic_save import STAGING
from competition.storage.manifest import NAME
from features.records import is_labelled
from features.runtime import progress
from features.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas

Row = dict[str, Any]  # "settings" holds those in which the run differs from others of its table

LISTED_SETTINGS = ("folds", "seed", "hide")
LISTED_DIGESTS = ("pretrain", "glove", "word2vec", "conceptnet")
# These explain a difference only where the other settings are equal.
LAST_RESORT_DIGESTS = ("code", "split_into_folds")


def leaderboard(folder: str | Path = "runs", show_test: bool = False) -> "pandas.DataFrame":
    """A row for each run under the folder, the best first within each `table`.

    Runs share a table if they were trained and scored on the same data.
    """
    return to_frame(rank(runs_under(Path(folder)), show_test))


def to_frame(tables: Sequence[Sequence[Row]]) -> "pandas.DataFrame":
    import pandas

    rows = [{"table": number, **row} for number, table in enumerate(tables, 1) for row in table]
    settings = pandas.DataFrame([row.pop("settings") for row in rows])
    return pandas.DataFrame(rows).join(settings)


def runs_under(folder: Path) -> list[Path]:
    files = (path for name in (NAME, *OUTSIDE_FILES.values()) for path in folder.rglob(name))
    folders = sorted({path.parent for path in files if STAGING not in path.parts})
    if not folders:
        raise UserError(f"{folder} holds no runs; name the folder that holds their folders")
    return folders


def rank(folders: Sequence[Path], show_test: bool = False) -> list[list[Row]]:
    """A table for each set of data. A run that cannot be ranked is mentioned and passed over."""

    def pass_over(reason: object) -> None:
        progress.say(f"Not ranked: {reason}")

    tables: dict[tuple[str, Hashable, Any], list[Run]] = defaultdict(list)
    data_keys: dict[int, Hashable] = {}  # by `id`, since equal passages are loaded only once
    wanted = ["oof", "test"] if show_test else ["oof"]
    for folder, run in load_systems(folders, wanted, pass_over).items():
        split = next((name for name in ("oof", "dev") if name in run.predictions), None)
        if split is None:
            pass_over(f"{folder} has no out-of-fold or dev score")
            continue
        passages = run.predictions[split].passages
        if id(passages) not in data_keys:
            left_out = run.leaks.get("train", ()) if split == "oof" else ()
            data_keys[id(passages)] = frozenset(map(passage_key, [*passages, *left_out]))
        # Out of fold, the questions are the training data.
        train = run.settings.get("train", folder) if split == "dev" else None
        tables[split, data_keys[id(passages)], train].append(run)
    if not tables:
        raise UserError("no run has an out-of-fold or dev score; run cv, or submit with --dev")
    largest_first = sorted(tables.items(), key=lambda item: -len(item[1]))
    return [_table(runs, split, show_test) for (split, _, _), runs in largest_first]


def _table(runs: Sequence[Run], split: str, show_test: bool) -> list[Row]:
    paired = on_shared_passages([run.predictions[split] for run in runs])
    if not paired:
        raise UserError(f"{runs[0].folder} and others left out all their shared passages")
    index = QuestionIndex(paired[0].passages)
    correct = [index.is_correct(predictions.ensemble) for predictions in paired]
    losses = [index.log_loss(predictions.ensemble) for predictions in paired]
    ranking = sorted(range(len(runs)), key=lambda i: (-correct[i].sum(), losses[i]))

    rows = []
    for i, settings in zip(ranking, _differences([runs[i] for i in ranking])):
        score, gap = index.score(correct[i]), index.difference(correct[i] - correct[ranking[0]])
        other_accuracies = {
            name: QuestionIndex(other.passages).is_correct(other.ensemble).mean()
            for name, other in runs[i].predictions.items()
            if name != split and (show_test or name != "test") and is_labelled(other.passages)
        }
        rows.append(
            {
                "run": str(runs[i].folder),
                "split": split,
                "accuracy": score.accuracy,
                "low": score.low,
                "high": score.high,
                "log_loss": losses[i],
                "gap": gap.gain,
                "gap_low": gap.low,
                "gap_high": gap.high,
                **other_accuracies,
                "seconds": runs[i].training_seconds,
                "settings": settings,
            }
        )
    return rows


def _differences(runs: Sequence[Run]) -> list[dict[str, Any]]:
    settings = [_flat_settings(run) for run in runs]
    differences = [differing(one, settings) for one in settings]
    for name in LAST_RESORT_DIGESTS:
        digests = [str(run.settings.get(name)) for run in runs]
        for one, digest, shown in zip(settings, digests, differences):
            if any(one == other and digest != its for other, its in zip(settings, digests)):
                shown[name] = digest[:8]
    return differences


def _flat_settings(run: Run) -> dict[str, Any]:
    """As in {"models": "2×trian lexical", "lexical.leaves": 8, "seed": 0}."""
    if run.settings["command"] == "outside":
        return {"models": "outside"}
    if run.settings["command"] == "blend":
        shares = (f"{share:.2f}×{name}" for name, share in run.settings["weights"].items())
        return {"models": " ".join(shares)}

    counts = Counter(member.name for member in run.fitted)
    flat: dict[str, Any] = {
        "models": " ".join(f"{n}×{name}" if n > 1 else name for name, n in counts.items())
    }
    values: dict[str, list[Any]] = defaultdict(list)
    for member in run.fitted:
        for name, value in member.settings.items():
            if value not in (distinct := values[f"{member.name}.{name}"]):
                distinct.append(value)
    flat |= {name: ",".join(map(str, v)) if len(v) > 1 else v[0] for name, v in values.items()}
    flat |= {name: run.settings.get(name) for name in LISTED_SETTINGS}
    flat |= {name: (run.settings.get(name) or "")[:8] or None for name in LISTED_DIGESTS}
    seen = " ".join(run.settings.get("seen", ()))
    return flat | {"trained_on": seen or None, "left_out": ",".join(run.left_out) or None}
