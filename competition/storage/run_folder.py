"""What a run leaves on disk, and reading it back."""

import importlib.metadata
import json
import platform
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from competition import members
from competition.members import Member
from competition.run import Described, Predictions, Run, Settings
from competition.scoring import submission
from competition.scoring.sample_submission import Template
from competition.storage import atomic_save
from competition.storage.manifest import NAME, Entry, Fit, Manifest, Split
from competition.storage.reading import QUESTIONS, StoredRun, read_manifest
from competition.training.catalogue import Choice
from competition.training.jobs import Fitted
from features.runtime import cache
from features.runtime.errors import UserError
from models.contract import Model

LIBRARIES = ("numpy", "scikit-learn", "spacy", "torch", "keras")


@contextmanager
def claim(
    out: Path | None, settings: Settings, overwrite: bool, inputs: Iterable[str | Path | None] = ()
) -> Iterator[Path]:
    """The folder to write to, held against other runs.

    Refuses to replace different results unasked, and ever to replace the user's files or `inputs`.
    """
    folder = out or Path("runs") / f"{settings['command']}-{cache.digest(settings)[:8]}"
    with atomic_save.locked(folder):
        own = atomic_save.own_files(folder)
        replaced = {(folder / name).resolve() for name in [NAME, *own]}
        for file in filter(None, inputs):
            if Path(file).resolve() in replaced:
                raise UserError(f"this run would replace its input {file}; choose another --out")
        if not overwrite and (changed := _changed(folder, settings)):
            raise UserError(
                f"{folder} holds a run with other settings ({', '.join(changed)}); "
                "choose another --out or pass --overwrite"
            )
        atomic_save.refuse_others(folder, _expected(settings), own)
        yield folder


def _changed(folder: Path, settings: Settings) -> list[str]:
    if not (folder / NAME).exists():
        return []
    before, now = read_manifest(folder).settings, json.loads(json.dumps(settings))
    return [name for name, value in now.items() if before.get(name) != value]


def _expected(settings: Settings) -> Iterator[str]:
    """The files that can be foreseen, so that a clash shows before the training."""
    yield from ("metrics.json", "report.html")
    if settings.get("test"):
        yield from ("answer.txt", "submission.zip", "probabilities.csv")
    if settings.get("folds"):
        yield "oof.csv"


def save(
    folder: Path, run: Run, template: Template | None = None, with_members: bool = True
) -> None:
    """Put the run in a claimed folder, in place of any that is there."""
    if not with_members:
        run = replace(run, fitted={}, sources={}, outside=run.weights)
    with atomic_save.drafting(folder) as draft:
        if test := run.predictions.get("test"):
            submission.write(draft, test.passages, test.ensemble)
            if template:
                template.write(draft / "submission.csv", test.ensemble)
        manifest = Manifest(
            settings=run.settings,
            versions={"python": platform.python_version()}
            | {name: importlib.metadata.version(name) for name in LIBRARIES},
            splits={name: _save_outcome(draft, name, o) for name, o in run.predictions.items()},
            members=[
                _save_member(draft, n, *fitted) for n, fitted in enumerate(run.fitted.items())
            ],
            # New questions bring new words to look up.
            sources={kind: _save_copy(draft, kind, path) for kind, path in run.sources.items()},
            sample_submission=_save_copy(draft, "sample", template.file) if template else None,
            left_out=list(run.left_out),
            outside=dict(run.outside),
            files=atomic_save.digests(draft),
        )
        atomic_save.replace_run(folder, draft, manifest)


def _save_outcome(draft: Path, name: str, outcome: Predictions) -> Split:
    split = Split(questions=f"stored/{name}.json", votes=f"stored/{name}.npz")
    (draft / split.questions).write_bytes(QUESTIONS.dump_json(list(outcome.passages)))
    arrays: dict[str, Any] = {
        "labels": list(outcome.by_system),
        "probabilities": [*outcome.by_system.values(), outcome.ensemble],
        "groups": list(outcome.ablations),
        "ablations": list(outcome.ablations.values()),
    }
    if outcome.folds is not None:
        arrays["folds"] = outcome.folds
        submission.write_probabilities(
            draft / "oof.csv", outcome.passages, outcome.ensemble, fold=outcome.folds
        )
    np.savez(draft / split.votes, **arrays)
    return split


def _save_member(
    draft: Path, number: int, member: Member | Described, fits: Sequence[Fitted]
) -> Entry:
    entry = Entry(label=member.label, description=member.describe(), fits=[])
    for fold, fitted in enumerate(fits):
        name = _stored(f"member-{number}-{member.name[-40:]}-fold-{fold}.npz")
        Model.save(fitted.weights, draft / name)
        entry.fits.append(Fit(file=name, seconds=fitted.seconds))
    return entry


def _save_copy(draft: Path, kind: str, path: Path) -> str:
    name = _stored(kind + path.suffix)
    shutil.copyfile(path, draft / name)
    return name


def _stored(name: str) -> str:
    """A place in the folder that every file system can spell."""
    return "stored/" + re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)


def load(folder: Path) -> Run[Described]:
    """The whole run. It imports no model of the user's, so its members cannot be asked."""
    return StoredRun(folder).whole()


def load_trained(folder: Path, models: Sequence[Choice] = ()) -> Run[Member]:
    """The run with members that can be asked. The user's own `models` must be named again."""
    run = load(folder)
    if not run.fitted:
        raise UserError(
            f"{folder} holds only predictions; name a run of submit or cv, "
            "or a blend whose parts can all predict"
        )
    fitted = {members.restore(m.describe(), models): fits for m, fits in run.fitted.items()}
    return Run(run.settings, run.predictions, fitted, run.sources, run.left_out, run.outside)
