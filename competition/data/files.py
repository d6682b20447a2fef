"""Bytes and text from users' files."""

import gzip
import io
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

import webencodings

from competition.data import limits
from features.runtime.errors import UserError
from features.runtime.tasks import check_deadline

File = Path | zipfile.Path


@contextmanager
def naming(place: object) -> Iterator[None]:
    """Make whatever goes wrong with a file into one line that starts with the place."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{place}: {error}") from error
    except FileNotFoundError as error:
        raise UserError(f"{place}: no such file; check the path") from error
    except UnicodeError as error:
        raise UserError(f"{place}: the text is not UTF-8 ({error}); save it as UTF-8") from error
    except (OSError, EOFError, zlib.error, tarfile.TarError, zipfile.BadZipFile) as error:
        raise UserError(f"{place}: cannot be read ({error}); check or fetch the file") from error


def bounded(file: IO[bytes] | gzip.GzipFile) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise UserError(f"it is over the limit of {limits.FILE_BYTES >> 20} MB; split it")
    return data


def suffix(path: File) -> str:
    """The one that tells the format, gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def beside(path: File, ending: str) -> File:
    """The file in the same folder whose name has this ending in place of the suffix."""
    folder = cast(File, path.parent)
    return folder / (Path(path.name.removesuffix(".gz")).stem + ending)


def read_bytes(path: File) -> bytes:
    with path.open("rb") as file:
        return bounded(gzip.open(file) if path.name.lower().endswith(".gz") else file)


def decode(data: bytes) -> str:
    """UTF-8, or what a byte order mark says."""
    return webencodings.decode(data, "utf-8", errors="strict")[0]


def read_text(path: File) -> str:
    return decode(read_bytes(path))


def files_within(path: Path) -> Iterator[tuple[str, bytes]]:
    """Name and content of each file in a folder or a tar archive, which is never unpacked."""
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            yield file.relative_to(path).as_posix(), read_bytes(file)
        return
    with tarfile.open(path, "r|*") as archive:
        for count, member in enumerate(archive, 1):
            check_deadline()
            limits.at_most(limits.ARCHIVE_FILES, count, "files", "split the archive")
            limits.unpacked(member.offset_data + member.size)
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, bounded(content)


def within_zip(path: Path, part: str, suffixes: Collection[str]) -> zipfile.Path:
    """The data file of a zip that `part` names, with or without its folder and suffix."""
    archive = zipfile.ZipFile(io.BytesIO(read_bytes(path)))
    members = [zipfile.Path(archive, name) for name in archive.namelist()]
    usable = [file for file in members if suffix(file) in suffixes and file.name[0] != "."]
    named = [f for f in usable if part in ("", f.at, f.name, f.name.partition(".")[0])]
    if len(named) != 1:
        listed = ", ".join(file.at for file in usable[:10]) or "no data file"
        raise UserError(f"the zip holds {listed}; name one after a colon, as in {path.name}:train")
    return named[0]
