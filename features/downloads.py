"""Checksummed downloads that resume, and conda-forge's data packages, unpacked once."""

import os
import shutil
import tarfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import IO, cast

from filelock import FileLock

from features.runtime import cache, progress
from features.runtime.errors import UserError

RETRIES = 6  # of a request that a busy server refuses, and of a transfer that breaks off
BACKOFF = 0.5  # seconds; the pause before the nth retry of a request is BACKOFF × 2^(n - 1)
BUSY_STATUSES = (408, 429, 500, 502, 503, 504)
TIMEOUTS = (10, 60)  # seconds to connect, and to wait for more data
CHUNK = 2**18  # bytes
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

    def is_there() -> bool:
        return target.exists() and cache.file_digest(target) == sha256

    if is_there():  # asked before locking too, so that its folder may be read-only
        return target
    part = target.with_name(f"{target.name}.part")
    with FileLock(f"{target}.lock"):
        if is_there():
            return target
        try:
            # urllib3 retries a request, but not a transfer that breaks off after it has begun.
            if not any(_resume(url, part) for _ in range(1 + RETRIES)):
                raise UserError(f"cannot download {target.name} (it keeps breaking off); {advice}")
        except requests.RequestException as error:
            cause = type(error).__name__ if error.response is None else error.response.reason
            raise UserError(f"cannot download {target.name} ({cause}); {advice}") from error
        if cache.file_digest(part) != sha256:
            part.unlink()
            raise UserError(f"cannot download {target.name} (wrong checksum); {advice}")
        return part.replace(target)


def _resume(url: str, part: Path) -> bool:
    """Add to `part` what it still lacks. Return False if the transfer broke off."""
    import requests
    from requests.adapters import HTTPAdapter, Retry

    retry = Retry(
        total=RETRIES,
        connect=None if part.exists() else 0,  # a server that never answered is not waited for
        status_forcelist=BUSY_STATUSES,
        backoff_factor=BACKOFF,
        respect_retry_after_header=False,  # it may ask for hours
        raise_on_status=False,
    )
    start = part.stat().st_size if part.exists() else 0
    headers = {"Range": f"bytes={start}-", "Accept-Encoding": "identity"}
    session = requests.Session()
    for scheme in "http://", "https://":
        session.mount(scheme, HTTPAdapter(max_retries=retry))
    with session, session.get(url, headers=headers, stream=True, timeout=TIMEOUTS) as response:
        if start and response.status_code == HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE:
            return True  # it lacks nothing
        response.raise_for_status()
        resumed = response.status_code == HTTPStatus.PARTIAL_CONTENT  # not every server can
        size = int(response.headers.get("Content-Length", 0)) or None
        with (
            part.open("ab" if resumed else "wb") as file,
            progress.task(f"Downloading {part.stem}", size) as advance,
        ):
            try:
                for chunk in response.iter_content(CHUNK):
                    advance(file.write(chunk))
            except requests.RequestException:
                return False
    return True


def unpacked(package: Package, installed: Callable[[], Files] = tuple) -> Path:
    """The folder with the package's data, filled first if any of it is missing or cut short.

    If `installed` finds the files on this machine, they are copied and nothing is downloaded.
    """
    target = cache.folder("downloads") / package.name
    receipt = target.with_suffix(".sizes")
    if not _is_whole(target, receipt):  # asked before locking too, so that it may be read-only
        with FileLock(target.with_suffix(".lock")):
            if not _is_whole(target, receipt):
                _fill(target, receipt, installed() or _fetch(package))
    return target


def _is_whole(folder: Path, receipt: Path) -> bool:
    """Whether each file that the receipt lists has its size. Other files do not matter."""
    try:
        # Windows' separators and line endings, as in a folder that was copied from there.
        lines = receipt.read_text("utf-8-sig", "replace").replace("\\", "/").strip().splitlines()
        sizes = [line.rpartition(" ") for line in lines]
        return bool(sizes) and all(
            (folder / name).stat().st_size == int(size) for name, _, size in sizes
        )
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return False


def _fill(folder: Path, receipt: Path, files: Files) -> None:
    """Unpack all the files into a staging folder, and only then let each replace its old copy."""
    staging = folder.with_suffix(".partial")  # a killed run's is overwritten, under the lock
    sizes = {}
    try:
        for name, content in files:
            (staging / name).parent.mkdir(parents=True, exist_ok=True)
            with content, (staging / name).open("wb") as file:
                shutil.copyfileobj(content, file)
                sizes[name] = file.tell()
        for name in sizes:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (staging / name).replace(folder / name)
    finally:
        shutil.rmtree(staging, ignore_errors=True)
    with cache.atomically(receipt) as draft:
        draft.write_text("\n".join(f"{name} {sizes[name]}" for name in sorted(sizes)), "utf-8")


def _fetch(package: Package) -> Files:
    """Download the package and yield the files to keep. The archive is deleted after the last."""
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
