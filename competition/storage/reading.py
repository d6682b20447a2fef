"""A run folder, read piece by piece. Every piece is checked against run.json."""

import hashlib
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from pydantic import TypeAdapter, ValidationError

from competition.run import Described, Predictions, Run
from competition.storage import legacy
from competition.storage.manifest import FORMAT, NAME, Entry, Manifest
from competition.training.jobs import Fitted
from features.records import Passage
from features.runtime import cache
from features.runtime.errors import UserError

QUESTIONS = TypeAdapter(list[Passage])  # to and from JSON


def read_manifest(folder: Path) -> Manifest:
    if not (folder / NAME).is_file():
        raise UserError(f"{folder} has no {NAME}; name the folder of a finished run")
    with _damage(folder):
        match record := json.loads((folder / NAME).read_bytes()):
            case {"format": 1}:
                return legacy.manifest(folder, record)
            case {"format": int(number)} if number > FORMAT:
                raise UserError(f"{folder} has the newer format {number}; upgrade mcscript-kit")
        return Manifest.from_record(record)


class StoredRun:
    """Opening one reads only run.json, and nothing here imports a model of the user's."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.manifest = read_manifest(folder)
        self.settings = self.manifest.settings
        if self.manifest.replacing is not None:
            raise UserError(f"{folder} is half saved; wait, or run the command that made it again")

    def whole(self) -> Run[Described]:
        manifest = self.manifest
        outcomes = {split: self.outcome(split) for split in manifest.splits}
        held = self.fitted(), self.sources()
        return Run(self.settings, outcomes, *held, manifest.left_out, manifest.outside)

    def fitted(self) -> dict[Described, list[Fitted]]:
        return {self._described(m): self._fits(m) for m in self.manifest.members}

    def _described(self, member: Entry) -> Described:
        name, stored = member.description["name"], member.description["settings"]
        settings = legacy.settings(self.manifest.format, name, stored)
        return Described(member.label, member.description | {"settings": settings})

    def sources(self) -> dict[str, Path]:
        return {kind: self._path(name) for kind, name in self.manifest.sources.items()}

    def passages(self, split: str) -> list[Passage]:
        parse = legacy.passages if self.manifest.format == 1 else QUESTIONS.validate_json
        with _damage(self.folder):
            return parse(self._content(self.manifest.splits[split].questions))

    def outcome(self, split: str, passages: Sequence[Passage] | None = None) -> Predictions:
        """A caller who has the split's passages already saves their parsing."""
        passages = passages or self.passages(split)
        with _damage(self.folder):
            arrays = _arrays(self._content(self.manifest.splits[split].votes))
            if self.manifest.format == 1:
                arrays = legacy.votes(self.folder, self.manifest, split, passages, arrays)
            *rows, ensemble = arrays["probabilities"]
            votes = dict(zip(arrays["labels"].tolist(), rows, strict=True))
            ablations = dict(zip(arrays["groups"].tolist(), arrays["ablations"]))
            return Predictions(passages, votes, ensemble, arrays.get("folds"), ablations)

    def sample_submission(self) -> Path | None:
        name = self.manifest.sample_submission
        return self._path(name) if name else None

    def digest(self, name: str) -> str:
        with _damage(self.folder):
            return self.manifest.files[name] or cache.file_digest(self.folder / name)

    def _path(self, name: str) -> Path:
        """For a file too large to hold in memory."""
        with _damage(self.folder):
            self._check(name, cache.file_digest(self.folder / name))
        return self.folder / name

    def _fits(self, member: Entry) -> list[Fitted]:
        with _damage(self.folder):
            weights = [_arrays(self._content(fit.file)) for fit in member.fits]
            weights = legacy.weights(self.manifest.format, self.folder, member, weights)
        return [Fitted(self.digest(f.file), own, f.seconds) for f, own in zip(member.fits, weights)]

    def _content(self, name: str) -> bytes:
        """The very bytes that were checked, even if another process is replacing the run."""
        content = (self.folder / name).read_bytes()
        self._check(name, hashlib.sha256(content).hexdigest())
        return content

    def _check(self, name: str, digest: str) -> None:
        if self.manifest.files[name] not in (digest, None):
            raise ValueError(f"{name} is not the file that the run wrote")


def _arrays(content: bytes) -> dict[str, np.ndarray]:
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return dict(arrays)


@contextmanager
def _damage(folder: Path) -> Iterator[None]:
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
