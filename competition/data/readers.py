"""One way in for every data file."""

import gc
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from competition.data import datasets, files, mcscript, quizzes, roles, tabular
from competition.data.table import Table
from competition.data.validation import checked
from features.records import Passage, is_labelled
from features.runtime import progress
from features.runtime.errors import UserError, printable

WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")
FORMATS = (".xml", ".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".parquet", *WORKBOOKS)
ARCHIVES = (".tar", ".tgz")
LABEL_FILES = ("-labels.lst", "_labels.lst", "-labels.txt", "_labels.txt")


def read(
    file: str | Path, labelled: bool = False, columns: roles.Given | None = None
) -> list[Passage]:
    """The checked passages of a file. An archive or a workbook may end in a part: ":middle".

    `columns` gives a table's columns their roles, where their names do not.
    """
    path, part = Path(file), ""
    if not path.exists() and Path(whole := str(file).rpartition(":")[0] or file).exists():
        path, part = Path(whole), str(file).rpartition(":")[2]
    with reading(file):
        path.stat()
        source = _open(path, part, labelled, columns or {})
        if isinstance(source, Table):
            return from_table(source, labelled, columns or {}, name=str(file))
        passages = checked(source)
        if labelled and not is_labelled(passages):
            raise UserError("it marks no right answers; use a file that does")
        return passages


def from_table(table: Table, labelled: bool, columns: roles.Given, name: str) -> list[Passage]:
    """The checked passages of a table. If it has a name, a line says how it was read."""
    if not len(table):
        raise UserError("it holds no questions; see docs/data.md for the formats")
    assigned = roles.assign(table, columns)
    passages = checked(quizzes.passages(table, assigned))
    if labelled and not is_labelled(passages):
        raise UserError(
            f"it marks no right answers (read as {roles.describe(assigned)}); "
            "fill in a label column, or name it with --columns label=NAME"
        )
    if name:
        progress.say(printable(f"{name}: {roles.describe(assigned)}"))
    return passages


@contextmanager
def reading(place: object) -> Iterator[None]:
    """Like `files.naming`, but also for data of a shape that no reader expects."""
    with files.naming(place), _without_garbage_collection():
        try:
            yield
        except UnicodeError:
            raise
        except json.JSONDecodeError as error:
            raise UserError(f"broken JSON, {error}; mend it there") from error
        except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise UserError(f"unexpected layout ({error!r}); see docs/data.md") from error


@contextmanager
def _without_garbage_collection() -> Iterator[None]:
    """It would take half the time, rescanning millions of new cells that all stay in use."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _open(path: Path, part: str, labelled: bool, given: roles.Given) -> Table | Iterable[Passage]:
    if path.is_dir() or files.suffix(path) in ARCHIVES:
        return datasets.from_race(path, part)
    file: files.File = path
    if files.suffix(path) == ".zip":
        file, part = files.within_zip(path, part, FORMATS), ""
    suffix, is_header = files.suffix(file), partial(roles.is_header, given)
    if suffix not in FORMATS:
        known = ", ".join([*FORMATS, *ARCHIVES, ".zip"])
        raise UserError(f"unknown format; use {known}, gzipped or not")
    if suffix in WORKBOOKS:
        return _with_labels(tabular.from_excel(files.read_bytes(file), part, is_header), file)
    if part:
        raise UserError(f"a {suffix} file has no parts; remove :{part}")
    if suffix == ".xml":
        return mcscript.from_xml(files.read_bytes(file))
    if suffix == ".parquet":
        return _with_labels(tabular.from_parquet(files.read_bytes(file)), file)
    text = files.read_text(file)
    if re.match(r"\s*mc\d+\.\S+\t", text):
        return datasets.from_mctest(text, files.beside(file, ".ans"), labelled)
    is_json = "json" in suffix or re.match(r'\s*\[?\s*\{\s*"', text)
    source = _json(text) if is_json else tabular.from_text(text, is_header)
    return _with_labels(source, file) if isinstance(source, Table) else source


def _json(text: str) -> Table | Iterable[Passage]:
    try:
        document = tabular.JSON.decode(text)
    except json.JSONDecodeError as error:
        if error.msg == "Extra data" or not text.strip():
            return tabular.from_json_lines(text)
        raise
    match document:
        case [[*_], *_]:
            return datasets.from_dream(document)
        case {"article": _, "questions": _}:
            return [datasets.from_race_record(document)]
        case {"data": {"instance": _}}:
            return mcscript.from_json(document)
        case [*records] | {"data": [*records]}:
            return tabular.from_records(enumerate(records, 1), "record")
    return tabular.from_records([(1, document)], "record")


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
            table = replace(table, columns={**table.columns, f"label ({label_file.name})": labels})
    return table
