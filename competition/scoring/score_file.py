"""Score a submitted file: an answer.txt, its zip, or a competition's submission.csv."""

import io
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from competition.data import files
from competition.data.tables import key
from competition.data.validation import tidy
from competition.scoring import sample_submission, submission
from competition.scoring.metrics import QuestionIndex
from competition.scoring.sample_submission import Template, id_matcher
from features.records import Passage, questions_of
from features.runtime.errors import UserError

Line = tuple[int, list[str]]  # its number and its cells


class FileScore(NamedTuple):
    ranks: np.ndarray  # [questions], the right answer's place from 1; infinite if it is not named
    depth: int = 1  # how many answers the file ranks

    @property
    def is_correct(self) -> np.ndarray:
        return self.ranks == 1

    @property
    def mean_average_precision(self) -> float:
        return float((1 / self.ranks).mean())


def score_file(path: Path, gold: Sequence[Passage]) -> FileScore:
    with files.naming(path):
        is_zip = path.suffix.lower() == ".zip" or zipfile.is_zipfile(path)
        lines = _lines(_zipped_answers(path) if is_zip else files.read_text(path))
        header = [key(cell) for cell in lines[0][1]] if lines else []
        # An answer.txt with a header, such as "instance_id,question_id,answer_id".
        if re.fullmatch(r"\w+ question\w* answer\w*", " ".join(header)):
            return _from_correct(_score_lines(lines[1:], gold))
        if is_zip or _is_answer_txt(lines, gold):
            return _from_correct(_score_lines(lines, gold))
    if header == submission.COLUMNS:
        return _from_correct(
            QuestionIndex(gold).is_correct(submission.read_probabilities(path, gold))
        )
    filled = sample_submission.read(path, gold)
    with files.naming(path):
        return _score_names(filled) if filled.depth else _score_probabilities(filled)


def _is_answer_txt(lines: list[Line], gold: Sequence[Passage]) -> bool:
    """Three cells to a line, and no header. A header is told by a cell that ends in "id"."""
    opening = [cells for _, cells in lines[:20]]
    ids = {passage.id for passage in gold}
    others = (cell for cells in opening if cells[0] not in ids for cell in cells)
    has_header = any(key(cell).endswith("id") for cell in others)
    return not has_header and (not opening or any(len(cells) == 3 for cells in opening))


def _from_correct(is_correct: np.ndarray) -> FileScore:
    return FileScore(np.where(is_correct, 1, np.inf))


def _score_names(filled: Template) -> FileScore:
    rights = [filled.names[i] for i in np.flatnonzero(filled.index.correct)]
    ranks, spelled = np.full(len(rights), np.inf), id_matcher(filled.names)
    for row, cell in enumerate(filled.table.texts(filled.targets[0])):
        if not (names := list(map(spelled, sample_submission.listed(cell)))):
            raise UserError(f"{filled.table.place(row)} names no answer; fill it in")
        question = filled.questions[row]
        if rights[question] in names:
            ranks[question] = 1 + names.index(rights[question])
    return FileScore(ranks, filled.depth)


def _score_probabilities(filled: Template) -> FileScore:
    table, index = filled.table, filled.index
    columns = {sample_submission.answer_of(name): table.texts(name) for name in filled.targets}
    rows = np.argsort(filled.questions)[index.questions]  # [answers]
    probabilities = [
        submission.probability(columns[name][row], table.place(row))
        for name, row in zip(filled.names, rows)
    ]
    return _from_correct(index.is_correct(np.array(probabilities)))


def _lines(text: str) -> list[Line]:
    # No id holds a quote or a separator.
    lines = (line.replace('"', "").rstrip(",;\t\n ") for line in io.StringIO(text, newline=None))
    rows = ([tidy(cell) for cell in re.split("[,;\t]", line)] for line in lines)
    return [(number, cells) for number, cells in enumerate(rows, 1) if any(cells)]


def _score_lines(lines: list[Line], gold: Sequence[Passage]) -> np.ndarray:
    """[questions], whether the lines of an answer.txt have the right answer."""
    first = 1 if submission.is_question_id_enough(gold) else 0  # of the two ids that are matched
    questions = {",".join([p.id, q.id][first:]): q for p, q in questions_of(gold)}
    spelled, is_correct = id_matcher(questions), dict[str, bool]()
    for number, cells in lines:
        if len(cells) != 3:
            raise UserError(f"line {number}: write passage_id,question_id,answer_id")
        name = spelled(",".join(cells[first:2]))
        place = f"line {number}: question {name[:80]}"
        if name not in questions:
            raise UserError(f"{place} is not in the gold file; remove it or check --gold")
        if name in is_correct:
            raise UserError(f"{place} is answered twice; keep one line")
        labels = {answer.id: bool(answer.correct) for answer in questions[name].answers}
        if (choice := id_matcher(labels)(cells[2])) not in labels:
            raise UserError(f"{place} has no answer {choice[:40]}; use {' or '.join(labels)}")
        is_correct[name] = labels[choice]
    if missing := [name for name in questions if name not in is_correct]:
        raise UserError(
            f"{len(missing):,} of {len(questions):,} questions have no answer, first "
            f"{missing[0]}; add a line for each or check --gold"
        )
    return np.array([is_correct[name] for name in questions])


def _zipped_answers(path: Path) -> str:
    try:
        with zipfile.ZipFile(path) as archive, archive.open("answer.txt") as file:
            return files.decode(files.bounded(file))
    except KeyError as error:
        raise UserError(
            "answer.txt is not at the zip's root, where CodaLab looks; zip the file, not its folder"
        ) from error
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise UserError(f"the zip cannot be opened ({error}); make it again") from error
