"""Changing a run folder so that neither a kill nor a second run nor a rerun loses anything.

A file is ours if run.json lists it with its present digest, and no other is ever touched. So a
file is listed before it arrives, and stays listed until it has gone.
"""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from competition.storage.manifest import NAME, Manifest
from competition.storage.reading import read_manifest
from features.runtime import cache
from features.runtime.errors import UserError

LOCK = ".mcscript-lock"  # in the folder, since two runs need share nothing else
DRAFT = ".mcscript-draft"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / LOCK).acquire(timeout=0)
    except filelock.Timeout as error:
        raise UserError(
            f"another run is writing to {folder}; wait or choose another --out"
        ) from error
    with held:
        yield


def own_files(folder: Path) -> dict[str, str]:
    """By name, the digests of the files that are still as a run wrote them."""
    if not (folder / NAME).exists():
        return {}
    manifest, found = read_manifest(folder), {}
    for name, listed in [*manifest.files.items(), *(manifest.replacing or {}).items()]:
        if (folder / name).is_file():
            digest = cache.file_digest(folder / name)
            if listed in (digest, None):
                found[name] = digest
    return found


def refuse_others(folder: Path, names: Iterable[str], own: Collection[str]) -> None:
    """Refuse if one of the names is taken by a file that is not ours."""
    for name in names:
        path = folder / name
        if name not in own and (path.exists() or path.is_symlink() or path.parent.is_file()):
            raise UserError(
                f"{path} is in the way, and is not as a run wrote it; "
                "move it or choose another --out"
            )


@contextmanager
def drafting(folder: Path) -> Iterator[Path]:
    """An empty folder to write aside in. Only the holder of the lock may ask."""
    draft = folder / DRAFT
    shutil.rmtree(draft, ignore_errors=True)  # left by a kill
    (draft / "stored").mkdir(parents=True)
    try:
        yield draft
    finally:
        shutil.rmtree(draft)


def digests(draft: Path) -> dict[str, str | None]:
    paths = sorted(filter(Path.is_file, draft.rglob("*")))
    return {path.relative_to(draft).as_posix(): cache.file_digest(path) for path in paths}


def replace_run(folder: Path, draft: Path, manifest: Manifest) -> None:
    """Readers refuse the folder meanwhile, and it never holds files of both runs."""
    own = own_files(folder)
    refuse_others(folder, manifest.files, own)
    _write(folder, draft, manifest.model_copy(update={"replacing": own}))
    for name in own:
        (folder / name).unlink()
    (folder / "stored").mkdir(exist_ok=True)
    for name in manifest.files:
        (draft / name).replace(folder / name)
    _write(folder, draft, manifest)


def add_to_run(folder: Path, draft: Path) -> None:
    """Add files that no reader needs to the run just saved, which stays readable throughout."""
    manifest, added = read_manifest(folder), digests(draft)
    refuse_others(folder, added, own=())
    _write(folder, draft, manifest.model_copy(update={"files": manifest.files | added}))
    for name in added:
        (draft / name).replace(folder / name)


def _write(folder: Path, draft: Path, manifest: Manifest) -> None:
    (draft / NAME).write_text(manifest.to_json(), encoding="utf-8")
    (draft / NAME).replace(folder / NAME)
