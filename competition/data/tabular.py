"""Every tabular source as one table: delimited text, records, Excel and Parquet."""

import csv
import io
import itertools
import json
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from competition.data import limits
from competition.data.table import Table, key, text
from features.runtime.errors import UserError

HEADER_WITHIN = 20  # lines; spreadsheets often open with a title
DELIMITERS = ",;\t|"
# 1.50 stays as it was written, and NaN is a blank.
JSON = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)

Line = tuple[int, Sequence[Any]]  # its number and its cells
IsHeader = Callable[[list[str]], bool]  # of a line's cells, each as its `key`


def from_text(content: str, is_header: IsHeader) -> Table:
    """The header tells where the table starts and what separates its cells."""
    opening = itertools.islice(_lines(content), HEADER_WITHIN)
    candidates = [
        (number, line[:100_000].replace('"', "").split(delimiter), delimiter)
        for number, line in enumerate(opening, 1)
        for delimiter in DELIMITERS
    ]
    start, _, delimiter = _header(candidates, is_header)
    quoted = delimiter != "\t" or _has_quoting(content, start)
    lines = _parse(content, start, delimiter, csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE)
    return _below_header(lines, "line")


def _has_quoting(tsv: str, start: int) -> bool:
    """Google Sheets quotes no cell of a TSV, so its quotation marks belong to the text.

    Taken as quoting, they break the parse or swallow the end of a row.
    """
    try:
        lines = _parse(tsv, start, "\t", csv.QUOTE_MINIMAL) if '"' in tsv else []
    except UserError:
        return False
    return not any("\t" in cell and "\n" in cell for _, cells in lines for cell in cells)


def _lines(content: str) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(content.encode()), "utf-8", newline="")


def _parse(content: str, start: int, delimiter: str, quoting: Any) -> list[Line]:
    lines = itertools.islice(_lines(content), start - 1, None)
    # Strict, since an unclosed quote would swallow the rows after it.
    rows = csv.reader(
        lines, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True
    )
    try:
        return limits.rows((start - 1 + rows.line_num, row) for row in rows if any(row))
    except csv.Error as error:
        place = f"line {start - 1 + rows.line_num}"
        raise UserError(f"{place}: {error}; check its length and quotes") from error


def _header(candidates: Sequence[tuple[Any, ...]], is_header: IsHeader) -> tuple[Any, ...]:
    """The first whose cells pass; failing that the first, for a refusal to name its columns."""
    filled = [(line, [key(name) for name in map(text, line[1]) if name]) for line in candidates]
    if not any(names for _, names in filled):
        raise UserError("it is empty; see docs/data.md for the formats")
    wide = [(line, names) for line, names in filled if len(names) > 1]
    passing = [line for line, names in wide if is_header(names)]
    return [*passing, *(line for line, names in wide or filled if names)][0]


def _below_header(lines: Sequence[Line], unit: str) -> Table:
    header = list(map(text, lines[0][1]))
    while header and not header[-1]:
        header.pop()
    limits.at_most(limits.COLUMNS, len(header), "columns", "remove some")
    keys = [key(name) for name in header]
    if twice := [name for name in header if name and keys.count(key(name)) > 1]:
        raise UserError(f"{unit} {lines[0][0]}: two columns are called {twice[0]}; rename one")
    numbers, rows = [], []
    for number, line in lines[1:]:
        cells = [text(cell) or None for cell in line]
        if any(cells[len(header) :]):
            raise UserError(
                f"{unit} {number}: more cells than the header's {len(header)}; "
                "name every column, and put quotes around text that holds the separator"
            )
        cells = (cells + [None] * len(header))[: len(header)]
        if any(cells) and not _repeats(header, cells):
            numbers.append(number)
            rows.append(cells)
    columns: dict[str, Sequence[Any]] = {}
    for position, name in enumerate(header):
        cells = [row[position] for row in rows]
        if name or any(cells):
            columns[name or f"Unnamed: {position}"] = cells
    return Table(columns, numbers, unit, is_sheet=True)


def _repeats(header: list[str], cells: list[str | None]) -> bool:
    """Files that were pasted together have their header more than once."""
    return all(name.lower() == (cell or "").lower() for name, cell in zip(header, cells))


def from_records(records: Iterable[tuple[int, Any]], unit: str) -> Table:
    numbered = limits.rows(records)
    spellings: dict[str, str] = {}  # of each name met, the first that has its key
    columns: dict[str, list[Any]] = {}
    for row, (number, record) in enumerate(numbered):
        if not isinstance(record, Mapping):
            raise UserError(f"{unit} {number}: write an object with a question and its answers")
        if isinstance(record.get("question"), dict):  # ARC and CommonsenseQA nest their choices
            record = {**record, **record["question"]}
            record["question"] = record.pop("stem", None)
        for name, cell in record.items():
            if name not in spellings:
                spellings[name] = next((c for c in columns if key(c) == key(name)), name)
                columns.setdefault(spellings[name], [None] * len(numbered))
                limits.at_most(limits.COLUMNS, len(spellings), "columns", "remove some")
            columns[spellings[name]][row] = cell
    return Table(dict(columns), [number for number, _ in numbered], unit)


def from_json_lines(content: str) -> Table:
    def record(number: int, line: str) -> tuple[int, Any]:
        try:
            return number, JSON.decode(line)
        except json.JSONDecodeError as error:
            raise UserError(f"line {number}: broken JSON, {error.msg}; mend it there") from error

    lines = enumerate(_lines(content), 1)
    return from_records((record(*line) for line in lines if line[1].strip()), "line")


def from_excel(data: bytes, sheet: str, is_header: IsHeader) -> Table:
    import python_calamine as calamine

    if zipfile.is_zipfile(io.BytesIO(data)):
        limits.unpacked(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).filelist))
    try:
        book = calamine.load_workbook(io.BytesIO(data))
        sheets = {
            name: list(enumerate(book.get_sheet_by_name(name).to_python(skip_empty_area=False), 1))
            for name in ([sheet] if sheet else book.sheet_names)
        }
    except calamine.CalamineError as error:
        raise UserError(f"the workbook cannot be read ({error}); check or save it again") from error
    quizzes = [
        name
        for name, lines in sheets.items()
        if any(is_header([key(text(c)) for c in cells]) for _, cells in lines[:HEADER_WITHIN])
    ]
    if len(quizzes) > 1:
        raise UserError(
            f"the sheets {', '.join(quizzes)} all hold questions; add :{quizzes[0]} to the path"
        )
    lines = sheets[[*quizzes, *sheets][0]]
    start, _ = _header(lines[:HEADER_WITHIN], is_header)
    return _below_header(lines[start - 1 :], "row")


def from_parquet(data: bytes) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        limits.at_most(limits.QUESTIONS, file.metadata.num_rows, "questions", "split the file")
        return Table(file.read().to_pydict(), range(1, file.metadata.num_rows + 1), "row")
    except pyarrow.ArrowException as error:
        raise UserError(f"it cannot be read as Parquet ({error}); check or fetch it") from error
