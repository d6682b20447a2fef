"""Changing a run folder so that neither a kill nor a second run nor a rerun loses anything.

A file is ours if run.json lists it with its present digest, and no other is ever touched. So a
file is listed before it arrives, and stays listed until it has gone.
"""

import shutil
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from competition.storage.loading import read_manifest
from competition.storage.manifest import NAME, Manifest
from features.runtime import cache
from features.runtime.errors import UserError, in_use

LOCK = ".mcscript-lock"  # in the folder, since two runs need share nothing else
STAGING = ".mcscript-draft"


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


def written_files(folder: Path) -> dict[str, str]:
    """By name, the digests of the files that are still as a run wrote them."""
    if not (folder / NAME).exists():
        return {}
    manifest, unchanged = read_manifest(folder), {}
    for name, listed in [*manifest.files.items(), *(manifest.replacing or {}).items()]:
        if (folder / name).is_file():
            digest = cache.file_digest(folder / name)
            if listed in (digest, None):
                unchanged[name] = digest
    return unchanged


def refuse_users_files(folder: Path, names: Iterable[str], written: Collection[str]) -> None:
    """Refuse if one of the names is taken by a file that is not ours."""
    for name in names:
        path = folder / name
        if name not in written and (path.exists() or path.is_symlink() or path.parent.is_file()):
            raise UserError(
                f"{path} is in the way, and is not as a run wrote it; "
                "move it or choose another --out"
            )


@contextmanager
def staging(folder: Path) -> Iterator[Path]:
    """An empty folder in which to write the new files first. The caller must hold the lock."""
    staged = folder / STAGING
    shutil.rmtree(staged, ignore_errors=True)  # left by a kill
    (staged / "stored").mkdir(parents=True)
    try:
        yield staged
    finally:
        shutil.rmtree(staged)


def digests(staged: Path) -> dict[str, str | None]:
    paths = sorted(filter(Path.is_file, staged.rglob("*")))
    return {path.relative_to(staged).as_posix(): cache.file_digest(path) for path in paths}


def replace_run(folder: Path, staged: Path, manifest: Manifest) -> None:
    """Readers refuse the folder meanwhile, and it never holds files of both runs."""
    written = written_files(folder)
    refuse_users_files(folder, manifest.files, written)
    old_manifest = (folder / NAME).read_text(encoding="utf-8") if written else ""
    _write(folder, staged, manifest.model_copy(update={"replacing": written}).to_json())
    try:
        _move_aside(folder, written, staged / ".old")
    except UserError:
        _write(folder, staged, old_manifest)
        raise
    (folder / "stored").mkdir(exist_ok=True)
    for name in manifest.files:
        (staged / name).replace(folder / name)
    _write(folder, staged, manifest.to_json())


def _move_aside(folder: Path, names: Iterable[str], aside: Path) -> None:
    """Move all of the files or none. Windows cannot move one that a program has open."""
    (aside / "stored").mkdir(parents=True)
    moved: list[str] = []
    for name in names:
        try:
            (folder / name).replace(aside / name)
        except PermissionError as error:
            for earlier in moved:
                (aside / earlier).replace(folder / earlier)
            raise in_use(folder / name) from error
        moved.append(name)


def add_to_run(folder: Path, staged: Path) -> None:
    """Add files that no reader needs to the run just saved, which stays readable throughout."""
    manifest, added = read_manifest(folder), digests(staged)
    refuse_users_files(folder, added, written=())
    _write(folder, staged, manifest.model_copy(update={"files": manifest.files | added}).to_json())
    for name in added:
        (staged / name).replace(folder / name)


def _write(folder: Path, staged: Path, content: str) -> None:
    (staged / NAME).write_bytes(content.encode())
    (staged / NAME).replace(folder / NAME)
