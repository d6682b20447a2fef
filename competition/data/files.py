"""Bytes, text and table rows from users' files."""

import csv
import gzip
import io
import itertools
import re
import tarfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import webencodings

from competition.data import limits
from features.runtime.errors import UserError

Row = dict[str, str]
HEADER_WITHIN = 20  # lines; spreadsheets often open with a title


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
    except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
        raise UserError(f"{place}: cannot be read ({error}); check or fetch the file") from error


def bounded(file: IO[bytes] | gzip.GzipFile) -> bytes:
    data = file.read(limits.FILE_BYTES + 1)
    if len(data) > limits.FILE_BYTES:
        raise UserError(f"it is over the limit of {limits.FILE_BYTES >> 20} MB; split it")
    return data


def read_bytes(path: Path) -> bytes:
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        return bounded(file)


def decode(data: bytes) -> str:
    """UTF-8, or what a byte order mark says."""
    return webencodings.decode(data, "utf-8", errors="strict")[0]


def read_text(path: Path) -> str:
    return decode(read_bytes(path))


def files_within(path: Path) -> Iterator[tuple[str, bytes]]:
    """Name and content of each file in a folder or a tar archive, which is never unpacked."""
    if path.is_dir():
        for file in filter(Path.is_file, path.rglob("*")):
            yield file.relative_to(path).as_posix(), read_bytes(file)
        return
    with tarfile.open(path, "r|*") as archive:
        for count, member in enumerate(archive, 1):
            limits.at_most(limits.ARCHIVE_FILES, count, "files", "split the archive")
            unpacked = member.offset_data + member.size
            limits.at_most(limits.ARCHIVE_BYTES, unpacked, "unpacked bytes", "split the archive")
            if member.isfile() and (content := archive.extractfile(member)):
                yield member.name, bounded(content)


def column_name(cell: str) -> str:
    return re.sub(r"[\s_-]+", "_", cell.strip().lower())


def table(
    text: str, is_header: Callable[[list[str]], bool], wanted: str
) -> Iterator[tuple[int, Row]]:
    """Line number and cells of each row. The header tells where it starts and what separates."""
    lines = io.StringIO(text, newline="")
    for start, line in enumerate(itertools.islice(lines, HEADER_WITHIN), 1):
        for delimiter in ",;\t|":
            cells = line[:100_000].split(delimiter)
            if is_header(header := [column_name(cell.strip().strip('"')) for cell in cells]):
                limits.at_most(limits.COLUMNS, len(header), "columns", "remove some")
                return _rows(lines, start, header, delimiter)
    raise UserError(f"found no header row; it must name {wanted}")


def _rows(
    lines: IO[str], start: int, header: list[str], delimiter: str
) -> Iterator[tuple[int, Row]]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise UserError(f"line {start}: two columns are called {twice[0]}; rename one")
    named = max(position for position, name in enumerate(header, 1) if name)
    # Strict, since an unclosed quote would swallow the rows after it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for cells in filter(any, reader):
            number = start + reader.line_num
            if any(map(str.strip, cells[named:])):
                raise UserError(
                    f"line {number}: more cells than the header's {named}; "
                    f"put quotes around text that holds {delimiter!r}"
                )
            row = dict(itertools.zip_longest(header, map(str.strip, cells[:named]), fillvalue=""))
            if any(row.values()) and [column_name(c) for c in cells[:named]] != header[:named]:
                yield number, row
    except csv.Error as error:
        raise UserError(
            f"line {start + reader.line_num}: {error}; check its length and quotes"
        ) from error
