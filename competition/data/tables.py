"""`Table`, the form that all tabular data takes, and parsers for text, JSON, Excel and Parquet."""

import ast
import csv
import functools
import io
import itertools
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from competition.data import limits
from features.runtime.errors import UserError

HEADER_WITHIN = 20  # lines; spreadsheets often open with a title
OPENING_CHARACTERS = 100_000  # enough to find the header and the delimiter
DELIMITERS = ",;\t|"
MOST_NESTED_FIELDS = 50  # an object with more is a mapping of data, not a record
# 1.50 stays as it was written, and NaN is a blank.
JSON = json.JSONDecoder(parse_float=str, parse_constant=lambda _: None)

# What a heading says besides its name: "(optional)", "(s)" or " - max 120 characters".
REMARK = re.compile(r"\([^()]{3,}\)|(?<=\w)\(s\)| [-–] [^\s;|]+ [^\s;|]+ [^\t;|]+$")
QUOTED = r"'[^'\\]*(?:\\.[^'\\]*)*'" + r'|"[^"\\]*(?:\\.[^"\\]*)*"'
PLAIN_LIST = re.compile(r"""\[(?:(?:'[^'\\]*'|"[^"\\]*"),?\s*)+\]""")
# NumPy prints arrays without commas, and pandas saves them so: ['soup' 'milk'].
NUMPY_ITEM = re.compile(rf"({QUOTED}|\}}|None|nan|\d)(\s+(?=['\"{{\d]|None|nan))?")
NUMPY_WRAPPING = re.compile(r"\barray(?=\(\[)|(?<=\]),\s+dtype=\w+(?=\))")

Line = tuple[int, Sequence[Any]]  # its number and its cells
IsHeader = Callable[[list[str]], bool]  # given the `key` of each of a line's cells
# Given the opening rows, and whether any line passed as a header.
LacksHeader = Callable[[list[list[str]], bool], bool]


@dataclass(frozen=True)
class Table:
    """Named columns of cells. Without a header row, the columns are named 0, 1, 2 and so on."""

    columns: dict[str, Sequence[Any]]  # by name as written; a blank cell is None
    numbers: Sequence[int]  # of the rows, as the user sees them
    unit: str  # what those numbers count: "line" or "row"
    is_sheet: bool = False  # if so, a blank cell may be the lower part of a merged one
    is_frame: bool = False  # whether it was a DataFrame or another Python object
    first_label: int | None = None  # of the file behind a frame from `mcscript.read`

    def __len__(self) -> int:
        return len(self.numbers)

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def find(self, name: str) -> str | None:
        """The column that a name means, however it is spelled. `stem` finds `question.stem`."""
        if name in self.columns:
            return name
        alike = (column for column in self.columns if same(column, name))
        nested = (column for column in self.columns if same(last_field(column), name))
        return next(itertools.chain(alike, nested), None)

    def texts(self, column: str | None) -> list[str]:
        """A column's cells as text; blanks for no column."""
        return [""] * len(self) if column is None else list(map(text, self.columns[column]))

    def examples(self, column: str, count: int = 200) -> list[str]:
        """The first filled cells of a column, as text, to judge what it holds."""
        return list(itertools.islice(filter(None, map(any_text, self.columns[column])), count))

    def select(self, rows: Sequence[int]) -> "Table":
        columns: dict[str, Sequence[Any]] = {
            name: [cells[row] for row in rows] for name, cells in self.columns.items()
        }
        return replace(self, columns=columns, numbers=[self.numbers[row] for row in rows])

    def with_column(self, name: str, cells: Sequence[Any]) -> "Table":
        return replace(self, columns={**self.columns, name: cells})


# Names and cells


def key(name: str) -> str:
    """A name without its case, punctuation and remarks: "Option C (optional)" is option_c."""
    return "_".join(re.sub(r"[_.:*()-]", " ", REMARK.sub(" ", name.lower())).split())


@functools.lru_cache(4096)
def folded(name: str) -> str:
    """A name's `key` without separators, so that answerKey and answer_key are equal."""
    return key(name).replace("_", "")


def same(name: str, other: str) -> bool:
    return folded(name) == folded(other)


def last_field(column: str) -> str:
    """The last part of a nested field's name, as `stem` of `question.stem`; else the name."""
    return column.rpartition(".")[2] if re.fullmatch(r"\w+(\.[^\W\d]\w*)+", column) else column


def is_unnamed(column: str) -> bool:
    """Whether its heading was blank. We and pandas call such a column "Unnamed: 3"."""
    return not column or column.startswith("Unnamed: ")


def whole(number: str) -> str:
    """2 for what a program saved as 2.0 or 2.000e+00; any other text as it is."""
    match = re.fullmatch(r"(-?\d+)(?:[.,]0*)?(?:[eE]\+?0+)?", number)
    return match[1] if match else number


def text(cell: Any) -> str:
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, list | tuple):  # the turns of a dialogue, say
        return " ".join(map(text, cell))
    if isinstance(cell, dict | bytes):
        raise UserError(f"{str(cell)[:60]} stands where text is expected; write plain text there")
    if cell is None or cell != cell:  # NaN
        return ""
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)


def any_text(cell: Any) -> str:
    """Like `text`, but lists and objects become JSON."""
    if isinstance(cell, list | tuple | dict):
        return json.dumps(cell, ensure_ascii=False, default=str, skipkeys=True)
    return "" if isinstance(cell, bytes) else text(cell)


def parse_cell(cell: Any) -> Any:
    """The list or object that JSON, Python or NumPy printed into a cell; else the cell itself."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{", "('", '("')):
        if PLAIN_LIST.fullmatch(cell):  # most are, and this is much faster
            return [quoted[1:-1] for quoted in re.findall(QUOTED, cell)]
        with suppress(ValueError, RecursionError):
            return JSON.decode(cell)
        with suppress(ValueError, SyntaxError, MemoryError, TypeError, RecursionError):
            return ast.literal_eval(NUMPY_WRAPPING.sub("", NUMPY_ITEM.sub(_as_python, cell)))
    return cell


def _as_python(item: re.Match[str]) -> str:
    return ("None" if item[1] == "nan" else item[1]) + ("," if item[2] else "")


def flatten(table: Table, keep_whole: Callable[[str], bool]) -> Table:
    """Give each field of a column of objects its own column, named like `question.stem`."""
    columns: dict[str, Sequence[Any]] = {}
    waiting = list(table.columns.items())
    while waiting:
        name, cells = waiting.pop(0)
        if fields := {} if keep_whole(name) else _fields(cells):
            waiting[:0] = [(f"{name}.{field}", values) for field, values in fields.items()]
        else:
            columns.setdefault(name, cells)
        limits.columns(len(columns) + len(waiting))
    return replace(table, columns=columns)


def _fields(cells: Sequence[Any]) -> dict[str, list[Any]]:
    """The values of each field, if every filled cell is a record."""
    records = []
    for cell in cells:
        record = {} if cell is None else parse_cell(cell)
        # A text such as {"a": 1} is more likely part of a quiz about code than a printed record.
        if not isinstance(record, dict) or (isinstance(cell, str) and len(record) < 2):
            return {}
        records.append(record)
    names = dict.fromkeys(name for record in records for name in record)
    if len(names) > MOST_NESTED_FIELDS:
        return {}
    return {name: [record.get(name) for record in records] for name in names}


# Delimited text and workbooks


def from_text(content: str, is_header: IsHeader, lacks_header: LacksHeader | None = None) -> Table:
    """The header tells where the table starts and what separates its cells."""
    opening = list(itertools.islice(_lines(content[: 10 * OPENING_CHARACTERS]), HEADER_WITHIN))
    candidates = [
        (number, line[:OPENING_CHARACTERS].replace('"', "").split(delimiter), delimiter)
        for number, line in enumerate(opening, 1)
        for delimiter in DELIMITERS
    ]
    (start, _, delimiter), is_recognised = _header(candidates, is_header)
    if lacks_header:
        likeliest, rows = _split_evenly(content[:OPENING_CHARACTERS])
        if rows and lacks_header(rows, is_recognised):
            return _without_header(_parse(content, 1, likeliest), "line")
    return _below_header(_parse(content, start, delimiter), "line")


def _lines(content: str) -> Iterable[str]:
    return io.TextIOWrapper(io.BytesIO(content.encode()), "utf-8", newline="")


def _split_evenly(opening: str) -> tuple[str, list[list[str]]]:
    """The delimiter that gives the most opening rows the same number of cells, and those rows."""
    rows_by_delimiter = {}
    for delimiter in DELIMITERS:
        rows = csv.reader(_lines(opening), delimiter=delimiter, skipinitialspace=True)
        rows_by_delimiter[delimiter] = _wide_rows(itertools.islice(rows, HEADER_WITHIN))

    def evenness(delimiter: str) -> tuple[int, int]:
        widths = Counter(map(len, rows_by_delimiter[delimiter]))
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    likeliest = max(DELIMITERS, key=evenness)
    return likeliest, rows_by_delimiter[likeliest]


def _wide_rows(rows: Iterable[Sequence[Any]]) -> list[list[str]]:
    """The rows as text, without trailing blanks. Titles and blank rows are left out."""
    return [cells for cells in map(_trimmed, rows) if _is_wide(cells)]


def _trimmed(row: Sequence[Any]) -> list[str]:
    cells = list(map(text, row))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _is_wide(cells: Sequence[str]) -> bool:
    return sum(map(bool, cells)) > 1


def _parse(content: str, start: int, delimiter: str) -> list[Line]:
    if delimiter != "\t":
        return _parse_csv(content, start, delimiter, csv.QUOTE_MINIMAL)
    # Google Sheets quotes no cell of a TSV, so its quotation marks belong to the text. Taken as
    # quoting, they break the parse or swallow the end of a row.
    with suppress(UserError):
        lines = _parse_csv(content, start, delimiter, csv.QUOTE_MINIMAL)
        if not any("\t" in cell and "\n" in cell for _, cells in lines for cell in cells):
            return lines
    return _parse_csv(content, start, delimiter, csv.QUOTE_NONE)


def _parse_csv(content: str, start: int, delimiter: str, quoting: Any) -> list[Line]:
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


def _header(lines: Sequence[tuple[Any, ...]], is_header: IsHeader) -> tuple[tuple[Any, ...], bool]:
    """The first line that passes as a header, or else the first line; and whether it passed."""
    keyed = [(line, [key(name) for name in map(text, line[1]) if name]) for line in lines]
    filled = [line for line, keys in keyed if keys]
    if not filled:
        raise UserError("it is empty; see docs/data.md for the formats")
    wide = [line for line, keys in keyed if len(keys) > 1]
    passing = [line for line, keys in keyed if len(keys) > 1 and is_header(keys)]
    return (passing or wide or filled)[0], bool(passing)


def _below_header(lines: Sequence[Line], unit: str) -> Table:
    header = _trimmed(lines[0][1])
    limits.columns(len(header))
    counts = Counter(map(key, filter(None, header)))
    if twice := [name for name in header if name and counts[key(name)] > 1]:
        raise UserError(f"{unit} {lines[0][0]}: two columns are called {twice[0]}; rename one")
    return _sheet(header, lines[1:], unit)


def _without_header(lines: Sequence[Line], unit: str) -> Table:
    lines = list(itertools.dropwhile(lambda line: not _is_wide(_trimmed(line[1])), lines))
    width = max((len(_trimmed(cells)) for _, cells in lines), default=0)
    limits.columns(width)
    return _sheet([str(position) for position in range(width)], lines, unit)


def _sheet(header: list[str], lines: Sequence[Line], unit: str) -> Table:
    numbers, rows = [], []
    for number, line in lines:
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


def from_excel(data: bytes, sheet: str, is_header: IsHeader, lacks_header: LacksHeader) -> Table:
    """The named sheet, or else the one sheet of the workbook that holds questions."""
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
    openings = {
        name: _wide_rows(cells for _, cells in lines[:HEADER_WITHIN])
        for name, lines in sheets.items()
    }
    with_questions = [
        name for name, rows in openings.items() if any(is_header([*map(key, row)]) for row in rows)
    ] or [name for name, rows in openings.items() if rows and lacks_header(rows, False)]
    if len(with_questions) > 1:
        raise UserError(
            f"the sheets {', '.join(with_questions)} all hold questions; "
            f"add :{with_questions[0]} to the path"
        )
    chosen = [*with_questions, *sheets][0]
    (start, _), is_recognised = _header(sheets[chosen][:HEADER_WITHIN], is_header)
    if openings[chosen] and lacks_header(openings[chosen], is_recognised):
        return _without_header(sheets[chosen], "row")
    return _below_header(sheets[chosen][start - 1 :], "row")


# Records and Arrow


def from_records(records: Iterable[tuple[int, Any]], unit: str) -> Table:
    """From numbered mappings. Keys that differ only in spelling share a column."""
    numbered = limits.rows(records)
    column_of: dict[Any, list[Any]] = {}  # by each key as it is spelled
    columns: dict[str, list[Any]] = {}
    for row, (number, record) in enumerate(numbered):
        if not isinstance(record, Mapping):
            raise UserError(f"{unit} {number}: write an object with a question and its answers")
        for name, cell in record.items():
            if name not in column_of:
                first = next((c for c in columns if key(c) == key(str(name))), str(name))
                column_of[name] = columns.setdefault(first, [None] * len(numbered))
                limits.columns(len(column_of))
            column_of[name][row] = cell
    return Table(dict(columns), [number for number, _ in numbered], unit)


def from_json_lines(content: str) -> Table:
    def record(number: int, line: str) -> tuple[int, Any]:
        try:
            return number, JSON.decode(line)
        except json.JSONDecodeError as error:
            raise UserError(f"line {number}: broken JSON, {error.msg}; mend it there") from error

    lines = enumerate(_lines(content), 1)
    return from_records((record(*line) for line in lines if line[1].strip()), "line")


def from_parquet(data: bytes) -> Table:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(io.BytesIO(data))
        limits.at_most(limits.QUESTIONS, file.metadata.num_rows, "questions", "split the file")
        return from_arrow(file.read(), first_number=1)
    except pyarrow.ArrowException as error:
        raise UserError(f"it cannot be read as Parquet ({error}); check or fetch it") from error


def from_arrow(arrow_table: Any, first_number: int) -> Table:
    limits.at_most(limits.QUESTIONS, len(arrow_table), "questions", "split it")
    refuse_repeated_names(arrow_table.column_names)
    columns = arrow_table.to_pydict()
    columns.pop("__index_level_0__", None)  # how pandas saves an index that has no name
    return Table(columns, range(first_number, first_number + len(arrow_table)), "row")


def refuse_repeated_names(names: Sequence[str]) -> None:
    if twice := [name for name, count in Counter(names).items() if count > 1]:
        raise UserError(f"two columns are called {twice[0]}; rename one")
