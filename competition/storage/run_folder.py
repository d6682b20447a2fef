"""Claiming a run folder, writing a run into it, and loading one whose members can predict."""

import importlib.metadata
import json
import os
import platform
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from competition.members import ModelChoice, find_model, with_settings
from competition.run import Member, Predictions, Run, Settings
from competition.scoring import submission
from competition.scoring.sample_submission import Template
from competition.storage import atomic_save, legacy
from competition.storage.loading import PASSAGES_JSON, load_run, read_manifest
from competition.storage.manifest import (
    NAME,
    SHARED_ARRAYS,
    Manifest,
    StoredFit,
    StoredMember,
    StoredSplit,
)
from features.records import Passage
from features.runtime import cache
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model

LIBRARIES = ("numpy", "scikit-learn", "spacy", "torch", "keras")  # recorded if they are installed
MIN_SHARED_BYTES = 2**14  # a smaller array is stored again with each fit that has it


def load_trained(folder: Path, models: Sequence[ModelChoice] = ()) -> Run:
    """The run with members that can predict. The user's own `models` must be named again."""
    run = load_run(folder)
    if not run.fitted:
        raise UserError(
            f"{folder} holds only predictions; name a run of submit or cv, or a blend of such runs"
        )
    known = MODELS | dict(map(find_model, models))

    def with_model(member: Member) -> Member:
        model = known.get(member.name) or member.model  # which explains how to name it
        settings = legacy.implied_settings(1, model) | dict(member.settings)
        return member.with_model(with_settings(member.name, model, settings))

    return replace(run, fitted={with_model(member): fits for member, fits in run.fitted.items()})


@contextmanager
def claim(
    out: str | Path | None, settings: Settings, overwrite: bool, inputs: Iterable[object] = ()
) -> Iterator[Path]:
    """The folder to write to, locked against other runs.

    It refuses to replace a different run without `overwrite`. It always refuses to replace the
    user's files, or any of the `inputs` that is a path.
    """
    default = Path("runs") / f"{settings['command']}-{cache.digest(settings)[:8]}"
    folder = Path(out) if out else default
    with atomic_save.locked(folder):
        written = atomic_save.written_files(folder)
        replaced = {(folder / name).resolve() for name in [NAME, *written]}
        for file in inputs:
            if isinstance(file, str | os.PathLike) and Path(file).resolve() in replaced:
                raise UserError(f"this run would replace its input {file}; choose another --out")
        if not overwrite and (changed := _changed_settings(folder, settings)):
            raise UserError(
                f"{folder} holds a run with other settings ({', '.join(changed)}); "
                "choose another --out or pass --overwrite"
            )
        atomic_save.refuse_users_files(folder, _expected_files(settings), written)
        yield folder


def _changed_settings(folder: Path, settings: Settings) -> list[str]:
    if not (folder / NAME).exists():
        return []
    before, now = read_manifest(folder).settings, json.loads(json.dumps(settings))
    return [name for name, value in now.items() if before.get(name) != value]


def _expected_files(settings: Settings) -> Iterator[str]:
    """The files that can be foreseen, so that a clash shows before the training."""
    yield from ("metrics.json", "report.html")
    if settings.get("test"):
        yield from ("answer.txt", "submission.zip", "probabilities.csv")
    if settings.get("folds"):
        yield "oof.csv"


def save(folder: Path, run: Run, template: Template | None = None) -> None:
    """Put the run in a claimed folder, in place of any that is there."""
    # Only a user's model reads a table's other columns, which may be private.
    with_columns = any(member.name not in MODELS for member in run.fitted)
    with atomic_save.staging(folder) as staged:

        def save_passages(name: str, passages: Sequence[Passage]) -> str:
            columns = {"__all__": {"questions": {"__all__": {"columns"}}}}
            content = PASSAGES_JSON.dump_json(
                list(passages), exclude=None if with_columns else columns, exclude_defaults=True
            )
            (staged / name).write_bytes(content)
            return name

        if test := run.predictions.get("test"):
            submission.write(staged, test.passages, test.ensemble)
            if template:
                template.write(staged / "submission.csv", test.ensemble)
        if oof := run.predictions.get("oof"):
            folds = {} if oof.folds is None else {"fold": oof.folds}
            submission.write_probabilities(staged / "oof.csv", oof.passages, oof.ensemble, **folds)
        if run.leaks:
            _list_leaks(staged / "left_out.csv", run.leaks)

        manifest = Manifest(
            settings=run.settings,
            versions=_library_versions(),
            splits={
                name: StoredSplit(
                    questions=save_passages(f"stored/{name}.json", predictions.passages),
                    votes=_save_probabilities(staged, f"stored/{name}.npz", predictions),
                )
                for name, predictions in run.predictions.items()
            },
            members=_save_members(staged, run),
            # New questions bring new words, which are looked up in these files.
            sources={layer: _save_copy(staged, layer, path) for layer, path in run.sources.items()},
            sample_submission=_save_copy(staged, "sample", template.file) if template else None,
            left_out=list(run.left_out),
            outside=dict(run.outside),
            leaks={
                name: save_passages(f"stored/left-out-{name}.json", passages)
                for name, passages in run.leaks.items()
            },
            trained_on=_save_hashes(staged, run.trained_on),
            classes=list(run.classes),
            first_label=run.first_label,
            lowest_answer_id=run.lowest_answer_id,
            files=atomic_save.digests(staged),
        )
        atomic_save.replace_run(folder, staged, manifest)


def _library_versions() -> dict[str, str]:
    installed = (importlib.metadata.distributions(name=name) for name in LIBRARIES)
    versions = {name: d.version for name, matches in zip(LIBRARIES, installed) for d in matches}
    return {"python": platform.python_version(), **versions}


def _list_leaks(path: Path, leaks: Mapping[str, Sequence[Passage]]) -> None:
    lines = ["data,passage_id,questions\n"]  # ids hold no comma or quote, and are no formulas
    for name, passages in leaks.items():
        lines += [f"{name},{passage.id},{len(passage.questions)}\n" for passage in passages]
    path.write_bytes("".join(lines).encode())


def _save_probabilities(staged: Path, name: str, predictions: Predictions) -> str:
    arrays: dict[str, Any] = {
        "labels": list(predictions.by_system),
        "probabilities": [*predictions.by_system.values(), predictions.ensemble],
        "groups": list(predictions.ablations),
        "ablations": list(predictions.ablations.values()),
    }
    if predictions.folds is not None:
        arrays["folds"] = predictions.folds
    np.savez(staged / name, **arrays)
    return name


def _save_hashes(staged: Path, hashes: frozenset[int]) -> str | None:
    if not hashes:
        return None
    np.savez(staged / (name := "stored/trained-on.npz"), hashes=np.array(sorted(hashes), np.int64))
    return name


def _save_members(staged: Path, run: Run) -> list[StoredMember]:
    """A file for each fit. Arrays that several fits have, such as a neighbour index, go in one."""
    arrays = [a for fits in run.fitted.values() for fit in fits for a in fit.weights.values()]
    digests = {id(a): cache.array_digest(a) for a in arrays if a.nbytes >= MIN_SHARED_BYTES}
    counts = Counter(digests[id(array)] for array in arrays if id(array) in digests)
    shared_key = {identity: digest for identity, digest in digests.items() if counts[digest] > 1}
    if shared_key:
        shared = {shared_key[id(array)]: array for array in arrays if id(array) in shared_key}
        Model.save(shared, staged / SHARED_ARRAYS)

    entries = []
    for number, (member, fits) in enumerate(run.fitted.items()):
        entries.append(StoredMember(label=member.label, description=member.describe(), fits=[]))
        for fold, (weights, seconds) in enumerate(fits):
            file = _portable_name(f"member-{number}-{member.name[-40:]}-fold-{fold}.npz")
            keys = {name: shared_key[id(a)] for name, a in weights.items() if id(a) in shared_key}
            Model.save({name: a for name, a in weights.items() if name not in keys}, staged / file)
            entries[-1].fits.append(StoredFit(file=file, seconds=seconds, shared=keys))
    return entries


def _save_copy(staged: Path, role: str, path: Path) -> str:
    name = _portable_name(role + path.suffix)
    shutil.copyfile(path, staged / name)
    return name


def _portable_name(name: str) -> str:
    """A path in the folder that every file system can spell."""
    return "stored/" + re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)
