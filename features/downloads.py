"""Checksummed downloads that resume, and conda-forge's data packages, unpacked once."""

import os
import shutil
import tarfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import IO, cast

from filelock import FileLock

from features.runtime import cache, progress
from features.runtime.errors import UserError

PAUSES = (0, 1, 2, 4, 8, 15)  # seconds before each new try at a download that broke off
Files = Iterable[tuple[str, IO[bytes]]]  # each one's path in a package, and its content


@dataclass(frozen=True)
class Package:
    """A conda-forge package of pure data. It needs no conda and suits every platform."""

    name: str
    file: str
    sha256: str
    prefix: str  # the folder inside the archive that holds the data
    keep: tuple[str, ...] = ("",)
    last: str | None = None  # the last file to keep, after which unpacking can stop


def download(url: str, sha256: str, target: Path, advice: str) -> Path:
    """Fetch `url` unless `target` already has the right checksum."""
    import requests

    part = target.with_name(f"{target.name}.part")
    with FileLock(f"{target}.lock"):
        if target.exists() and cache.file_digest(target) == sha256:
            return target
        try:
            _persevere(url, part)
        except requests.RequestException as error:
            cause = type(error).__name__ if error.response is None else error.response.reason
            raise UserError(f"cannot download {target.name} ({cause}); {advice}") from error
        if cache.file_digest(part) != sha256:
            part.unlink()
            raise UserError(f"cannot download {target.name} (wrong checksum); {advice}")
        return part.replace(target)


def _persevere(url: str, part: Path) -> None:
    import requests

    for pause in PAUSES:
        try:
            return _resume(url, part)
        except requests.RequestException:
            if not part.exists():  # no network or no such file, which waiting will not mend
                raise
        time.sleep(pause)
    _resume(url, part)


def _resume(url: str, part: Path) -> None:
    """Add to `part` what it still lacks."""
    import requests

    start = part.stat().st_size if part.exists() else 0
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    with requests.get(url, headers=headers, stream=True, timeout=(10, 60)) as response:
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return  # it lacks nothing
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT  # not every server can
        size = int(response.headers.get("Content-Length", 0)) or None
        with (
            part.open("ab" if resumed else "wb") as file,
            progress.task(f"Downloading {part.stem}", size) as advance,
        ):
            for chunk in response.iter_content(2**18):
                advance(file.write(chunk))


def unpacked(package: Package, installed: Callable[[], Files] = tuple) -> Path:
    """The folder with the package's data, filled first if any of it is missing or cut short.

    If `installed` finds the files on this machine, they are copied and nothing is downloaded.
    """
    target = cache.folder("downloads") / package.name
    receipt = target.with_suffix(".sizes")

    def is_whole() -> bool:
        return receipt.exists() and receipt.read_text() == _sizes(target)

    if not is_whole():  # asked before locking too, so that a whole folder may be read-only
        with FileLock(target.with_suffix(".lock")):
            if not is_whole():
                receipt.unlink(missing_ok=True)
                _fill(target, installed() or _fetch(package))
                receipt.write_text(_sizes(target))
    return target


def _sizes(folder: Path) -> str:
    files = sorted(path for path in folder.rglob("*") if path.is_file())
    return "\n".join(f"{path.relative_to(folder)} {path.stat().st_size}" for path in files)


def _fill(folder: Path, files: Files) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with content, (folder / name).open("wb") as file:
            shutil.copyfileobj(content, file)


def _fetch(package: Package) -> Files:
    from rattler import Channel

    channel = os.environ.get("MCSCRIPT_MIRROR") or Channel("conda-forge").base_url
    archive = download(
        f"{channel.rstrip('/')}/{package.file}",
        package.sha256,
        cache.folder("downloads") / Path(package.file).name,
        "check the network, or set MCSCRIPT_MIRROR to the address of a conda-forge mirror",
    )
    with progress.task(f"Unpacking {package.name}"):
        for tar, entry in _entries(archive):
            if entry.isfile() and entry.name.startswith(package.prefix):
                name = entry.name.removeprefix(package.prefix)
                if name.startswith(package.keep):
                    yield name, cast(IO[bytes], tar.extractfile(entry))
                if name == package.last:
                    break
    archive.unlink()


def _entries(archive: Path) -> Iterator[tuple[tarfile.TarFile, tarfile.TarInfo]]:
    import indexed_bzip2
    from conda_package_streaming.package_streaming import stream_conda_component

    if archive.suffix == ".conda":
        yield from stream_conda_component(archive)
    else:  # on every core, and on each several times as fast as Python's bz2
        with (
            indexed_bzip2.open(str(archive), parallelization=0) as stream,
            tarfile.open(fileobj=stream, mode="r:") as tar,
        ):
            yield from ((tar, entry) for entry in tar)
