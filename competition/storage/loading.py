"""Reads a run folder of any format. Every file is checked against its digest in run.json."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from competition.run import Fit, Member, Predictions, Run
from competition.storage import legacy
from competition.storage.manifest import FORMAT, NAME, SHARED_ARRAYS, Manifest, StoredMember
from features.records import Passage
from features.runtime import cache
from features.runtime.errors import UserError

PASSAGES_JSON = TypeAdapter(list[Passage])

ParsedPassages = dict[str, list[Passage]]  # by the digest of their file


def read_manifest(folder: Path) -> Manifest:
    if not (folder / NAME).is_file():
        raise UserError(f"{folder} has no {NAME}; name the folder of a finished run")
    with _reporting_damage(folder):
        match record := json.loads((folder / NAME).read_bytes()):
            case {"format": 1}:
                return legacy.manifest(folder, record)
            case {"format": int(number)} if number > FORMAT:
                raise UserError(f"{folder} has the newer format {number}; upgrade mcscript-kit")
        return Manifest.from_record(record)


def load_run(folder: Path, with_weights: bool = True, parsed: ParsedPassages | None = None) -> Run:
    """The run, without importing any model's code.

    Without weights it loads quickly, and its fits hold only their times. Runs that are loaded with
    the same `parsed` dict share the passages that they have in common.
    """
    manifest = read_manifest(folder)
    if manifest.replacing is not None:
        raise UserError(f"{folder} is half saved; wait, or run the command that made it again")
    with _reporting_damage(folder):
        return _Loader(folder, manifest, {} if parsed is None else parsed).run(with_weights)


class _Loader:
    def __init__(self, folder: Path, manifest: Manifest, parsed: ParsedPassages) -> None:
        self.folder, self.manifest, self.parsed = folder, manifest, parsed

    def run(self, with_weights: bool) -> Run:
        manifest = self.manifest
        fitted = {
            self.member(entry): [Fit({}, fit.seconds) for fit in entry.fits]
            for entry in manifest.members
        }
        sources, trained_on = {}, []
        if with_weights:
            shared = self.arrays(SHARED_ARRAYS) if SHARED_ARRAYS in manifest.files else {}
            fitted = {self.member(entry): self.fits(entry, shared) for entry in manifest.members}
            sources = {layer: self.path(name) for layer, name in manifest.sources.items()}
            if manifest.trained_on:
                trained_on = self.arrays(manifest.trained_on)["hashes"].tolist()
        run = Run(
            manifest.settings,
            {split: self.predictions(split) for split in manifest.splits},
            fitted,
            sources,
            manifest.left_out,
            manifest.outside,
            {split: self.passages(name) for split, name in manifest.leaks.items()},
            frozenset(trained_on),
            manifest.classes,
            manifest.first_label,
            manifest.lowest_answer_id,
            self.folder,
            self.path(manifest.sample_submission) if manifest.sample_submission else None,
        )
        return run if manifest.format == FORMAT else legacy.completed(run)

    def member(self, entry: StoredMember) -> Member:
        was_pretrained = bool(self.manifest.settings.get("pretrain"))
        member = Member(**entry.description, needs_pretraining=was_pretrained)
        settings = legacy.settings(self.manifest.format, member.name, member.settings)
        return replace(member, settings=settings)

    def fits(self, entry: StoredMember, shared: dict[str, np.ndarray]) -> list[Fit]:
        weights = [
            self.arrays(fit.file) | {name: shared[key] for name, key in fit.shared.items()}
            for fit in entry.fits
        ]
        weights = legacy.weights(self.manifest.format, self.folder, entry, weights)
        return [Fit(arrays, fit.seconds) for arrays, fit in zip(weights, entry.fits)]

    def predictions(self, split: str) -> Predictions:
        names = self.manifest.splits[split]
        passages, arrays = self.passages(names.questions), self.arrays(names.votes)
        if self.manifest.format == 1:
            arrays = legacy.votes(self.folder, self.manifest, split, passages, arrays)
        *rows, ensemble = arrays["probabilities"]
        by_system = dict(zip(arrays["labels"].tolist(), rows, strict=True))
        ablations = dict(zip(arrays["groups"].tolist(), arrays["ablations"]))
        return Predictions(passages, by_system, ensemble, arrays.get("folds"), ablations)

    def passages(self, name: str) -> list[Passage]:
        content, digest = self.content(name)
        if digest not in self.parsed:
            parse = legacy.passages if self.manifest.format == 1 else PASSAGES_JSON.validate_json
            self.parsed[digest] = parse(content)
        return self.parsed[digest]

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        with np.load(io.BytesIO(self.content(name)[0]), allow_pickle=False) as arrays:
            return dict(arrays)

    def content(self, name: str) -> tuple[bytes, str]:
        """The very bytes that were checked, even if another process is replacing the run."""
        content = (self.folder / name).read_bytes()
        return content, self.checked(name, hashlib.sha256(content).hexdigest())

    def path(self, name: str) -> Path:
        """For a file that may be too large to hold in memory."""
        self.checked(name, cache.file_digest(self.folder / name))
        return self.folder / name

    def checked(self, name: str, digest: str) -> str:
        if self.manifest.files[name] not in (digest, None):
            raise ValueError(f"{name} is not the file that the run wrote")
        return digest


@contextmanager
def _reporting_damage(folder: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
        cause = str(error)
        if isinstance(error, ValidationError):
            fault = error.errors()[0]
            cause = ", ".join([NAME, *map(str, fault["loc"])]) + f": {fault['msg']}"
        raise UserError(
            f"{folder} is damaged ({cause}); restore it, or run again with another --out"
        ) from error
