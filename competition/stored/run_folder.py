"""What a run leaves on disk, and reading it back."""

import importlib.metadata
import json
import platform
import shutil
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import filelock
import numpy as np

from competition.data import quizzes
from competition.scoring import submission
from competition.stored import format_1
from competition.stored.results import Outcome, Run, Settings
from competition.training.jobs import Fitted
from competition.training.members import Member, configure
from features.runtime import cache
from features.runtime.errors import UserError
from models.contract import Model

FORMAT = 1
# In the order of writing. With run.json first, a folder caught halfway is still known as ours.
ENTRIES = (
    "run.json",
    "stored",
    "probabilities.csv",
    "oof.csv",
    "submission.zip",
    "answer.txt",
    "metrics.json",
    "report.html",
)
LIBRARIES = ("numpy", "scikit-learn", "spacy", "torch", "keras")


@contextmanager
def claim(out: Path | None, settings: Settings, overwrite: bool) -> Iterator[Path]:
    """The folder to write to, held against other runs. Refuses to replace different results."""
    folder = out or Path("runs") / f"{settings['command']}-{cache.digest(settings)[:8]}"
    if not overwrite and any((folder / entry).exists() for entry in ENTRIES):
        before = _manifest(folder)["settings"] if (folder / "run.json").exists() else {}
        if changed := [name for name, value in settings.items() if before.get(name) != value]:
            what = (
                f"a run with other settings ({', '.join(changed)})" if before else "other results"
            )
            raise UserError(f"{folder} holds {what}; choose another --out or pass --overwrite")
    folder.mkdir(parents=True, exist_ok=True)
    lock = filelock.FileLock(cache.folder("locks") / cache.digest(str(folder.resolve())))
    try:
        lock.acquire(timeout=0)
    except filelock.Timeout as error:
        raise UserError(
            f"another run is writing to {folder}; wait or choose another --out"
        ) from error
    try:
        for abandoned in folder.glob(".partial-*"):
            shutil.rmtree(abandoned)
        yield folder
    finally:
        lock.release()


def save(folder: Path, run: Run, with_members: bool = True) -> None:
    """Write everything aside, then move it in, so that a failure leaves earlier results whole."""
    with TemporaryDirectory(dir=folder, prefix=".partial-") as scratch:
        draft = Path(scratch)
        (stored := draft / "stored").mkdir()
        for split, outcome in run.outcomes.items():
            (stored / f"{split}.jsonl").write_text(quizzes.to_json_lines(outcome.passages))
            rows = [*outcome.votes.values(), outcome.ensemble]
            np.savez(stored / f"{split}.npz", labels=list(outcome.votes), probabilities=rows)
            if outcome.folds is not None:
                path = draft / "oof.csv"
                submission.write_probabilities(
                    path, outcome.passages, outcome.ensemble, fold=outcome.folds
                )
        test = run.outcomes["test"]
        submission.write(draft, test.passages, test.ensemble)
        manifest = {
            "format": FORMAT,
            "settings": run.settings,
            "versions": {"python": platform.python_version()}
            | {name: importlib.metadata.version(name) for name in LIBRARIES},
            "splits": list(run.outcomes),
            **(_save_members(stored, run) if with_members else {"members": [], "sources": {}}),
        }
        (draft / "run.json").write_text(json.dumps(manifest, indent=2) + "\n")

        for entry in ENTRIES:
            if (folder / entry).is_dir():
                (folder / entry).rename(draft / f"old-{entry}")
            if (draft / entry).exists():
                (draft / entry).replace(folder / entry)
            else:
                (folder / entry).unlink(missing_ok=True)


def _save_members(stored: Path, run: Run) -> dict[str, Any]:
    members = []
    for member, fits in run.fitted.items():
        names = [f"{member.name}-{member.seed}-{fold}.npz" for fold in range(len(fits))]
        for name, fitted in zip(names, fits):
            member.model.save(fitted.weights, stored / name)
        members.append({**member.describe(), "weights": names})
    sources = {kind: kind + "".join(path.suffixes[-1:]) for kind, path in run.sources.items()}
    for kind, name in sources.items():  # new questions bring new words to look up
        shutil.copyfile(run.sources[kind], stored / name)
    return {"members": members, "sources": sources}


def load(folder: Path) -> Run:
    manifest, stored = _manifest(folder), folder / "stored"
    with _damage(folder):
        outcomes = {split: _outcome(stored, split) for split in manifest["splits"]}
        fitted = {}
        for entry in manifest["members"]:
            model = configure(entry["name"], format_1.settings(entry["name"], entry["settings"]))
            paths = [stored / Path(name).name for name in entry["weights"]]
            member = Member(entry["name"], model, entry["seed"], entry["weight"])
            fitted[member] = [
                Fitted(cache.file_digest(p), format_1.weights(model, Model.load(p)), 0.0)
                for p in paths
            ]
        sources = {kind: stored / Path(name).name for kind, name in manifest["sources"].items()}
        return Run(manifest["settings"], outcomes, fitted, sources)


def load_trained(folder: Path) -> Run:
    trained = load(folder)
    if not trained.fitted:
        raise UserError(f"{folder} holds only predictions; name the folder of submit or cv")
    return trained


def _outcome(stored: Path, split: str) -> Outcome:
    passages = list(quizzes.from_json_lines((stored / f"{split}.jsonl").read_text()))
    with np.load(stored / f"{split}.npz", allow_pickle=False) as arrays:
        *votes, ensemble = arrays["probabilities"]
        if len(ensemble) != len(submission.answer_ids(passages)):
            raise ValueError(f"{split}.jsonl is cut short")
        return Outcome(passages, dict(zip(arrays["labels"].tolist(), votes)), ensemble)


def _manifest(folder: Path) -> dict[str, Any]:
    if not (folder / "run.json").is_file():
        raise UserError(f"{folder} has no run.json; name the folder of a finished run")
    with _damage(folder):
        manifest = json.loads((folder / "run.json").read_bytes())
        if manifest["format"] != FORMAT:
            raise UserError(f"{folder} has format {manifest['format']}; upgrade mcscript-kit")
        return manifest


@contextmanager
def _damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        raise UserError(f"{folder} is damaged ({error}); restore it or train again") from error
