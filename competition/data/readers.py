"""Read any data file into checked passages."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from pathlib import Path
from typing import Any

from competition.data import datasets, files, headers, roles, suggestions, tables
from competition.data.passages import build
from competition.data.roles import ColumnsError, Given, Roles
from competition.data.tables import Table
from competition.data.validation import checked
from features.records import Passage, is_labelled
from features.runtime import garbage_collection, progress
from features.runtime.errors import UserError, printable

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
FORMATS = (".xml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".parquet", *WORKBOOKS)
ARCHIVES = (".tar", ".tgz")
LABEL_FILES = ("-labels.lst", "_labels.lst", "-labels.txt", "_labels.txt")
_ON_COMMAND_LINE = ContextVar("on_command_line", default=False)


@contextmanager
def on_command_line() -> Iterator[None]:
    """Make messages say `--columns`, even where a command reads through the Python interface."""
    token = _ON_COMMAND_LINE.set(True)
    try:
        yield
    finally:
        _ON_COMMAND_LINE.reset(token)


def read(
    file: str | Path,
    labelled: bool = False,
    columns: Mapping[str, Any] | None = None,
    *,
    in_python: bool = False,
) -> list[Passage]:
    """The checked passages of a file. An archive or a workbook may end in a part: ":middle".

    `columns` gives a table's columns their roles, where their names do not. With `in_python`,
    messages spell it as `mcscript.read` takes it, and not as the option `--columns`.
    """
    given, path, part = roles.as_given(columns), Path(file), ""
    if not path.exists() and Path(whole := str(file).rpartition(":")[0] or file).exists():
        path, part = Path(whole), str(file).rpartition(":")[2]
    with reading(file):
        path.stat()
        source = _open(path, part, labelled, given)
        if isinstance(source, Table):
            return from_table(source, labelled, given, str(file), in_python)
        passages = checked(source)
        if labelled and not is_labelled(passages):
            raise UserError("it marks no right answers; use a file that does")
        return passages


def from_table(
    table: Table,
    labelled: bool,
    given: Given,
    name: str,
    in_python: bool = False,
    y: Sequence[Any] | None = None,
) -> list[Passage]:
    """The checked passages of a table. If it has a name, a line says how it was read."""
    if not len(table):
        raise UserError("it holds no questions; see docs/data.md for the formats")
    in_python = in_python and not _ON_COMMAND_LINE.get()
    table = tables.flatten(table, partial(roles.is_kept_whole, given))
    suggestions.check_numbering(table, given)

    def attempt(given: Given) -> tuple[list[Passage], Roles, int]:
        assigned = roles.assign(table, given)
        suggestions.check(assigned)
        unchecked, filled = build(assigned, y)
        passages = checked(unchecked)
        if labelled and not is_labelled(passages):
            raise suggestions.missing_labels(assigned)
        return passages, assigned, filled

    try:
        passages, assigned, filled = attempt(given)
    except ColumnsError as error:
        raise suggestions.refusal(error, given, attempt, in_python) from error
    if name:
        progress.say(printable(f"{name}: {assigned.describe()}"))
    if filled:
        option = suggestions.as_option({**given, "fill_down": "no"}, in_python)
        progress.say(
            printable(
                f"{name or 'The data'}: blank passage cells filled from the row above: {filled:,}. "
                f"If those questions have no passage, use {option}"
            )
        )
    return passages


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Like `files.naming`, but also for data of a shape that no reader expects."""
    with files.naming(place), garbage_collection.paused():
        try:
            yield
        except UnicodeError:
            raise
        except json.JSONDecodeError as error:
            raise UserError(f"broken JSON, {error}; mend it there") from error
        except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise UserError(f"unexpected layout ({error!r}); see docs/data.md") from error


def _open(path: Path, part: str, labelled: bool, given: Given) -> Table | Iterable[Passage]:
    if path.is_dir() or files.suffix(path) in ARCHIVES:
        return datasets.from_race(path, part)
    file: files.File = path
    if files.suffix(path) == ".zip":
        file, part = files.within_zip(path, part, FORMATS), ""
    source = _parse(file, part, labelled, given)
    return _with_labels(source, file) if isinstance(source, Table) else source


def _parse(file: files.File, part: str, labelled: bool, given: Given) -> Table | Iterable[Passage]:
    suffix = files.suffix(file)
    header_tests = partial(headers.is_header, given), partial(headers.lacks_header, given)
    if suffix not in FORMATS:
        known = ", ".join([*FORMATS, *ARCHIVES, ".zip"])
        raise UserError(f"unknown format; use {known}, gzipped or not")
    if suffix in WORKBOOKS:
        return tables.from_excel(files.read_bytes(file), part, *header_tests)
    if part:
        raise UserError(f"a {suffix} file has no parts; remove :{part}")
    if suffix == ".xml":
        return datasets.from_mcscript_xml(files.read_bytes(file))
    if suffix == ".parquet":
        return tables.from_parquet(files.read_bytes(file))
    text = files.read_text(file)
    if re.match(r"\s*mc\d+\.\S+\t", text):
        return datasets.from_mctest(text, files.beside(file, ".ans"), labelled)
    is_json = "json" in suffix or re.match(r'\s*\[?\s*\{\s*"', text)
    return _json(text) if is_json else tables.from_text(text, *header_tests)


def _json(text: str) -> Table | Iterable[Passage]:
    try:
        document = tables.JSON.decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not text.strip():
            return tables.from_json_lines(text)
        raise
    match document:
        case [[*_], *_]:
            return datasets.from_dream(document)
        case {"article": _, "questions": _}:
            return [datasets.from_race_record(document)]
        case {"data": {"instance": _}}:
            return datasets.from_mcscript_json(document)
        case [*records] | {"data": [*records]} | {"examples": [*records]} | {"results": [*records]}:
            return tables.from_records(enumerate(records, 1), "record")
    return tables.from_records([(1, document)], "record")


def _with_labels(table: Table, file: files.File) -> Table:
    """The table with the labels that lie beside its file, as dev-labels.lst beside dev.jsonl."""
    for label_file in (files.beside(file, ending) for ending in LABEL_FILES):
        if label_file.exists():
            labels = files.read_text(label_file).strip().splitlines()
            if len(labels) != len(table):
                raise UserError(
                    f"{label_file.name} has {len(labels):,} lines for {len(table):,} questions; "
                    "give it one label to a line"
                )
            table = table.with_column(f"label ({label_file.name})", labels)
    return table
