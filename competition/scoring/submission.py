"""The files that are handed in, and reading them back."""

import io
import math
import re
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from competition.data import files
from competition.data.checks import tidy
from competition.scoring.sheet import Sheet
from features.records import Passage, questions_of
from features.runtime.errors import UserError

COLUMNS = ["passage_id", "question_id", "answer_id", "probability"]


def answer_ids(passages: Sequence[Passage]) -> list[tuple[str, str, str]]:
    return [(p.id, q.id, answer.id) for p, q in questions_of(passages) for answer in q.answers]


def write(folder: Path, passages: Sequence[Passage], probabilities: np.ndarray) -> None:
    """answer.txt, submission.zip and probabilities.csv."""
    ids = answer_ids(passages)
    lines = (",".join(ids[choice]) + "\n" for choice in Sheet(passages).choices(probabilities))
    answers = "".join(lines).encode()
    (folder / "answer.txt").write_bytes(answers)
    with zipfile.ZipFile(folder / "submission.zip", "w") as archive:
        entry = zipfile.ZipInfo("answer.txt")  # undated, so equal answers make equal zips
        entry.external_attr = 0o644 << 16
        archive.writestr(entry, answers, zipfile.ZIP_DEFLATED)
    write_probabilities(folder / "probabilities.csv", passages, probabilities)


def write_probabilities(
    path: Path, passages: Sequence[Passage], probabilities: np.ndarray, **more: np.ndarray
) -> None:
    columns = zip(answer_ids(passages), probabilities, *more.values(), strict=True)
    rows = [[*COLUMNS, *more], *([*ids, f"{p:.9f}", *map(str, rest)] for ids, p, *rest in columns)]
    path.write_bytes("".join(",".join(row) + "\n" for row in rows).encode())


def read_probabilities(
    path: Path, passages: Sequence[Passage], out_of_fold: bool = False
) -> np.ndarray:
    """Another system's probabilities for these passages, scaled to sum to 1 per question."""
    found: dict[tuple[str, ...], float] = {}
    with files.naming(path):
        text = files.read_text(path)
        for line, row in files.table(
            text, lambda names: {*COLUMNS} <= {*names}, ", ".join(COLUMNS)
        ):
            *ids, cell = (tidy(row[column]) for column in COLUMNS)
            if tuple(ids) in found:
                raise UserError(f"line {line}: answer {','.join(ids)} comes twice; keep one")
            found[tuple(ids)] = _probability(cell, line)
        wanted = answer_ids(passages)
        if missing := [key for key in wanted if key not in found]:
            raise UserError(
                f"it lacks {len(missing):,} of the {len(wanted):,} answers, first "
                f"{','.join(missing[0])}; give probabilities for the questions being answered"
            )
        values, sheet = np.array([found[key] for key in wanted]), Sheet(passages)
        totals = np.bincount(sheet.questions, values)[sheet.questions]
        if not totals.all():
            question = ",".join(wanted[totals.argmin()][:2])
            raise UserError(f"every answer to question {question} has probability 0; raise one")
    return values / totals


def _probability(cell: str, line: int) -> float:
    try:
        value = float(cell.replace(",", ".").removesuffix("%")) / (100 if "%" in cell else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise UserError(f"line {line}: probability {cell[:20]!r}; write a number from 0 to 1")
    return value


def read_hits(path: Path, gold: Sequence[Passage]) -> np.ndarray:
    """[questions], 1 where an answer.txt, or its zip, has the right answer."""
    questions = {(passage.id, question.id): question for passage, question in questions_of(gold)}
    hits: dict[tuple[str, str], bool] = {}
    with files.naming(path):
        for number, line in enumerate(io.StringIO(_answer_text(path), newline=None), 1):
            line = line.replace('"', "").rstrip(",;\t\n ")  # no id holds a quote or a separator
            cells = [tidy(cell) for cell in re.split("[,;\t]", line)]
            if not any(cells):
                continue
            if len(cells) != 3:
                raise UserError(f"line {number}: write passage_id,question_id,answer_id")
            key = cells[0], cells[1]
            place = f"line {number}: question {','.join(key)[:80]}"
            if key not in questions:
                raise UserError(f"{place} is not in the gold file; remove it or check --gold")
            if key in hits:
                raise UserError(f"{place} is answered twice; keep one line")
            labels = {answer.id: bool(answer.correct) for answer in questions[key].answers}
            if cells[2] not in labels:
                raise UserError(f"{place} has no answer {cells[2][:40]}; use {' or '.join(labels)}")
            hits[key] = labels[cells[2]]
        if missing := [key for key in questions if key not in hits]:
            raise UserError(
                f"{len(missing):,} of {len(questions):,} questions have no answer, first "
                f"{','.join(missing[0])}; add a line for each or check --gold"
            )
    return np.array([hits[key] for key in questions], float)


def _answer_text(path: Path) -> str:
    if path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        return files.read_text(path)
    try:
        with zipfile.ZipFile(path) as archive, archive.open("answer.txt") as file:
            return files.decode(files.bounded(file))
    except KeyError as error:
        raise UserError(
            "answer.txt is not at the zip's root, where CodaLab looks; zip the file, not its folder"
        ) from error
    except (zipfile.BadZipFile, RuntimeError) as error:
        raise UserError(f"the zip cannot be opened ({error}); make it again") from error
