"""A competition's own submission format, learnt from its sample file."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from competition.data import files, tabular
from competition.data.table import Table, key, whole
from competition.scoring import matching
from competition.scoring.metrics import QuestionIndex
from features.records import Passage
from features.runtime.errors import UserError

PREDICTION = re.compile("pred|answer|label|target|choice", re.IGNORECASE)
FORMULA = re.compile(r"[=+@]|-(?![\d.]+$)")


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
    depth: int  # how many answers a cell ranks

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
        offered = {self.names[i].lower(): probabilities[i] for i in ranking}
        return {name: f"{offered.get(answer_of(name), 0):.9f}" for name in self.targets}


def first_label(passages: Sequence[Passage]) -> int | None:
    """The number, 0 or 1, that these passages' files give the first answer; None if unknown."""
    return matching.first_label(passages)


def read(file: str | Path, passages: Sequence[Passage], first_label: int | None = None) -> Template:
    """Refuses a file that is not about exactly these questions, or cannot name their answers.

    `first_label` is how the training labels count. It decides where the sample's own numbers
    could count from 0 or from 1, as when they are all 1.
    """
    with files.naming(file):
        table, has_header = _table(files.read_text(Path(file)))
        id_columns = _id_columns(table)
        targets = _targets([name for name in table.columns if name not in id_columns])
        questions = matching.questions(table, id_columns, passages)
        if len(targets) == 1:
            cells = list(map(listed, table.texts(targets[0])))
            examples, depth = {name for cell in cells for name in cell}, max(map(len, cells))
        else:
            examples, depth = set(map(answer_of, targets)), 0
        names = matching.answer_names(examples, passages, first_label)
        if len(targets) > 1 and (len(examples) < len(targets) or not examples >= set(names)):
            raise UserError(
                f"the columns {', '.join(targets)} do not match the answers "
                f"{', '.join(sorted(set(names)))}; give each answer one"
            )
    index = QuestionIndex(passages)
    return Template(Path(file), index, table, has_header, questions, targets, names, depth)


def listed(cell: str) -> list[str]:
    """The names of answers in a cell."""
    return [whole(name) for name in cell.split()]


def _table(text: str) -> tuple[Table, bool]:
    """And whether it has a header. A list of labels, such as dev-labels.lst, has none."""
    first = text.lstrip().partition("\n")[0].split()
    is_list = bool(first) and all(len(name) == 1 and name.isalnum() for name in first)
    is_list = is_list and "\t" not in text
    table = tabular.from_text("label\n" + text if is_list else text, _is_header)
    if not len(table):
        raise UserError("it has no rows; give it one for each question")
    return table, not is_list


def _is_header(keys: list[str]) -> bool:
    return any(name.endswith("id") for name in keys)


def _inert(cell: str | None) -> str:
    """A cell or a heading to copy, such that no spreadsheet runs it."""
    if cell is None or cell.startswith("Unnamed: "):
        return ""
    return f"'{cell}" if FORMULA.match(cell) else cell


def answer_of(column: str) -> str:
    """The answer whose probability is in a column such as B, prob_b or answer1."""
    found = re.search(r"(\d+|(?<![A-Za-z])[a-z]|(?<![A-Z])[A-Z])$", column)
    return found[0].lower() if found else ""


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
