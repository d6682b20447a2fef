"""A competition's own submission format, learnt from its sample submission."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any

import numpy as np

from competition.data import choices, files, tables
from competition.data.tables import Table, is_unnamed, key, whole
from competition.data.validation import tidy
from competition.scoring.metrics import QuestionIndex
from features import records
from features.records import Passage, Question, questions_of, rows_of
from features.runtime.errors import UserError

PREDICTION = re.compile("pred|answer|label|target|choice", re.IGNORECASE)
FORMULA = re.compile(r"[=+@\t\r]|-(?![\d.]+$)")


@dataclass(frozen=True)
class Template:
    """A submission file, matched with the questions that it is about."""

    file: Path
    index: QuestionIndex
    table: Table
    has_header: bool
    questions: list[int]  # for each row, an index into `index.asked`
    targets: list[str]  # the columns to fill: one names answers; several hold their probabilities
    names: list[str]  # what the file calls each answer, flat like probabilities
    depth: int  # how many answers a cell ranks; 0 if the columns hold probabilities

    def write(self, path: Path, probabilities: np.ndarray) -> None:
        rankings = self.index.rankings(probabilities)
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, self.table.columns, lineterminator="\n")
            if self.has_header:
                writer.writerow({name: _inert(name) for name in self.table.columns})
            for row, question in enumerate(self.questions):
                cells = {name: _inert(column[row]) for name, column in self.table.columns.items()}
                writer.writerow(cells | self._cells(rankings[question], probabilities))

    def _cells(self, ranking: np.ndarray, probabilities: np.ndarray) -> dict[str, str]:
        if len(self.targets) == 1:
            return {self.targets[0]: " ".join(self.names[i] for i in ranking[: self.depth])}
        by_name = {self.names[i].lower(): probabilities[i] for i in ranking}
        return {name: f"{by_name.get(answer_of(name), 0):.9f}" for name in self.targets}


def read(file: str | Path, passages: Sequence[Passage], first_label: int | None = None) -> Template:
    """Refuses a file that is not about exactly these questions, or cannot name their answers.

    `first_label` is how the training labels count. It decides where the sample's own numbers
    could count from 0 or from 1, as when they are all 1.
    """
    with files.naming(file):
        table, has_header = _table(files.read_text(Path(file)))
        id_columns = _id_columns(table)
        targets = _targets([name for name in table.columns if name not in id_columns])
        questions = _match_questions(table, id_columns, passages)
        if len(targets) == 1:
            cells = list(map(listed, table.texts(targets[0])))
            examples, depth = {name for cell in cells for name in cell}, max(1, *map(len, cells))
        else:
            examples, depth = set(map(answer_of, targets)), 0
        first = records.first_label(passages) if first_label is None else first_label
        names = _answer_names(examples, passages, first)
        if len(targets) > 1 and (len(examples) < len(targets) or not examples >= set(names)):
            raise UserError(
                f"the columns {', '.join(targets)} do not match the answers "
                f"{', '.join(sorted(set(names)))}; give each answer one"
            )
    index = QuestionIndex(passages)
    return Template(Path(file), index, table, has_header, questions, targets, names, depth)


def read_if_it_fits(
    file: Path | None, passages: Sequence[Passage], first_label: int | None
) -> Template | None:
    """For the sample that a run has kept, which may be about other questions."""
    with suppress(UserError):
        return read(file, passages, first_label) if file and passages else None
    return None


def listed(cell: str) -> list[str]:
    """The names of answers in a cell."""
    return [whole(name) for name in cell.split()]


def _table(text: str) -> tuple[Table, bool]:
    """And whether it has a header. A list of labels, such as dev-labels.lst, has none."""
    first = text.lstrip().partition("\n")[0].split()
    is_list = bool(first) and all(len(name) == 1 and name.isalnum() for name in first)
    is_list = is_list and "\t" not in text
    table = tables.from_text("label\n" + text if is_list else text, _is_header)
    if not len(table):
        raise UserError("it has no rows; give it one for each question")
    return table, not is_list


def _is_header(keys: list[str]) -> bool:
    return any(name.endswith("id") for name in keys)


def _inert(cell: str | None) -> str:
    """A cell or a heading of the sample, as it is copied."""
    return "" if cell is None or is_unnamed(cell) else escape_formula(cell)


def escape_formula(cell: Any) -> Any:
    """The cell such that no spreadsheet runs it as a formula. Only text can be one."""
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell


def answer_of(column: str) -> str:
    """The answer whose probability is in a column such as B, prob_b or answer1."""
    ending = re.search(r"(\d+|(?<![A-Za-z])[a-z]|(?<![A-Z])[A-Z])$", column)
    return ending[0].lower() if ending else ""


def _id_columns(table: Table) -> list[str]:
    pair = [name for role in ("passage_id", "question_id") if (name := table.find(role))]
    if len(pair) == 2 and len(table.columns) > 2:
        return pair
    ids = [name for name in table.columns if key(name).endswith("id")]
    return [*ids, *table.columns][:1] if ids or len(table.columns) > 1 else []


def _targets(columns: list[str]) -> list[str]:
    """Of the columns other than ids, those to fill. Any others are copied."""
    if len(by_answer := [name for name in columns if answer_of(name)]) > 1:
        return by_answer
    named = [name for name in columns if PREDICTION.search(name)]
    if len(targets := named or columns) != 1:
        raise UserError(
            f"it has {len(targets)} columns that could hold the chosen answer; give it one"
        )
    return targets


# Which question each row is about


def _match_questions(table: Table, id_columns: list[str], passages: Sequence[Passage]) -> list[int]:
    """For each row, the index of its question. Every question must have exactly one."""
    schemes = _id_schemes(passages, len(id_columns))
    if id_columns:
        row_ids = [",".join(map(tidy, ids)) for ids in zip(*map(table.texts, id_columns))]
    elif len(table) == len(schemes[0]):
        row_ids = [str(row) for row in range(len(table))]
    else:
        raise UserError(
            f"it has {len(table):,} rows for {len(schemes[0]):,} questions; give each one"
        )
    wanted = max(schemes, key=lambda ids: len(set(ids).intersection(map(id_matcher(ids), row_ids))))
    row_ids = list(map(id_matcher(wanted), row_ids))
    index, counts = {name: i for i, name in enumerate(wanted)}, Counter(row_ids)
    for row, name in enumerate(row_ids):
        if name not in index:
            raise UserError(
                f"{table.place(row)}: no question has the id {name[:80]!r} (the first has "
                f"{wanted[0][:80]!r}); check that the two files belong together"
            )
        if counts[name] > 1:
            raise UserError(f"{table.place(row)}: the id {name} comes twice; keep one row")
    if missing := [name for name in wanted if name not in counts]:
        raise UserError(
            f"it lacks {len(missing):,} of the {len(wanted):,} questions, first {missing[0]}; "
            "check that the two files belong together"
        )
    return [index[name] for name in row_ids]


def id_matcher(ids: Iterable[str]) -> Callable[[str], str]:
    """A function that respells an id as it is among `ids`: B#1 as b#1, or 101.0 as 101."""
    exact = set(ids)
    counts = Counter(map(_loosely, exact))
    spellings = {_loosely(name): name for name in exact if counts[_loosely(name)] == 1}
    return lambda name: name if name in exact else spellings.get(_loosely(name), name)


def _loosely(name: str) -> str:
    return ",".join(map(whole, name.casefold().split(",")))


def _id_schemes(passages: Sequence[Passage], columns: int) -> list[list[str]]:
    """The ways in which so many columns can tell the questions apart: an id for each question."""
    asked = questions_of(passages)
    passage_ids, question_ids = [p.id for p, _ in asked], [q.id for _, q in asked]
    from_0, from_1 = ([str(first + row) for row in rows_of(passages)] for first in (0, 1))
    if columns == 0:
        return [from_0]
    if columns == 2:
        return [[",".join(pair) for pair in zip(passage_ids, question_ids)]]
    if len(set(question_ids)) == len(asked):
        return [question_ids]
    if len(set(passage_ids)) == len(asked) and passage_ids != from_0:
        return [passage_ids]
    return [from_0, from_1]  # the questions have no ids of their own


# What the file calls each answer


def _answer_names(examples: set[str], passages: Sequence[Passage], first: int | None) -> list[str]:
    """Every answer's name, flat like probabilities, given some of the names that a file uses.

    `first` is the first answer's number, for when the examples do not show it.
    """
    questions = [question for _, question in questions_of(passages)]
    ids = [answer.id for question in questions for answer in question.answers]
    first_id = 0 if "0" in ids else 1
    positions = [position for question in questions for position in question.positions]
    ids_are_counted = ids == [str(first_id + position) for position in positions]
    if not examples:  # the column is blank, so name the answers as the training labels do
        if first is None and not ids_are_counted:
            return [name.upper() if len(name) == 1 else name for name in ids]
        examples = {"A" if first is None else str(first)}
    if not ids_are_counted:
        if examples <= set(ids):
            return ids
        if examples <= set(map(str.upper, ids)):
            return [name.upper() for name in ids]
    slots = [
        slot
        for question in questions
        for slot in choices.slots([a.id for a in question.answers], first_id) or question.positions
    ]
    series = _fixed_answers(examples, questions) or _series(examples, max(slots) + 1, first)
    return [series[slot] for slot in slots]


def _fixed_answers(examples: set[str], questions: Sequence[Question]) -> Sequence[str] | None:
    """The answers that all questions share, such as no and yes, if the examples are such words."""
    shared = {tuple(answer.text for answer in question.answers) for question in questions}
    if len(shared) > 1 or not all(len(name) > 1 and name.isalpha() for name in examples):
        return None
    texts = shared.pop()
    truths = [str(choices.TRUTH_WORDS.get(text.lower(), text)) for text in texts]
    for words in texts, truths:
        for case in str, str.lower, str.capitalize, str.upper:
            if examples <= set(series := [case(word) for word in words]):
                return series
    return None


def _series(examples: set[str], count: int, first: int | None) -> Sequence[str]:
    """The letters or numbers, one for each of so many answers, that the examples are from."""
    letters = ascii_lowercase if all(map(str.islower, examples)) else ascii_uppercase
    numbers = [str(number) for number in range(count + 1)]
    from_0, from_1 = numbers[:-1], numbers[1:]
    fitting = [
        series
        for series in (list(letters[:count]), from_0, from_1)
        if len(series) == count and set(map(str.lower, examples)) <= set(map(str.lower, series))
    ]
    if not fitting:
        raise UserError(
            f"{', '.join(sorted(examples)):.80} are not names for {count} answers; use letters, "
            "numbers, ranked lists such as A B C, or a probability column for each answer"
        )
    if len(fitting) == 1:
        return fitting[0]
    if first is None:
        raise UserError(
            f"its answers could count from 0 or from 1; show which by a 0 or a {count} in any row"
        )
    return from_1 if first == 1 else from_0
