"""Write answer.txt, its zip and probabilities.csv, and read other systems' probabilities."""

import math
import zipfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from competition.data import files, tables
from competition.data.validation import tidy
from competition.scoring.metrics import QuestionIndex
from features.records import Passage, questions_of
from features.runtime.errors import UserError

COLUMNS = ["passage_id", "question_id", "answer_id", "probability"]
UNIX = 3  # the zip format's number for the system whose file permissions an entry has


def answer_ids(passages: Sequence[Passage]) -> list[tuple[str, str, str]]:
    return [(p.id, q.id, answer.id) for p, q in questions_of(passages) for answer in q.answers]


def has_counted_ids(passages: Sequence[Passage]) -> bool:
    """Whether the passages are numbered from 0 in their order, as when a file gives no ids."""
    return all(passage.id == str(number) for number, passage in enumerate(passages))


def is_question_id_enough(passages: Sequence[Passage]) -> bool:
    """Whether to match by question id alone, since the passage ids change with the rows' order."""
    ids = [question.id for _, question in questions_of(passages)]
    return len(passages) > 1 and len(set(ids)) == len(ids) and has_counted_ids(passages)


def write(folder: Path, passages: Sequence[Passage], probabilities: np.ndarray) -> None:
    """answer.txt, submission.zip and probabilities.csv."""
    ids = answer_ids(passages)
    lines = (
        ",".join(ids[choice]) + "\n" for choice in QuestionIndex(passages).choices(probabilities)
    )
    answers = "".join(lines).encode()
    (folder / "answer.txt").write_bytes(answers)
    with zipfile.ZipFile(folder / "submission.zip", "w") as archive:
        entry = zipfile.ZipInfo("answer.txt")  # undated, so equal answers make equal zips
        entry.create_system = UNIX  # also on Windows, or the zips would differ by this byte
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
    by_ids: dict[tuple[str, ...], float] = {}
    first = 1 if is_question_id_enough(passages) else 0  # of the columns that are needed
    columns, wanted = COLUMNS[first:], [ids[first:] for ids in answer_ids(passages)]
    with files.naming(path):
        table = tables.from_text(files.read_text(path), lambda keys: {*columns} <= {*keys})
        if absent := [name for name in columns if not table.find(name)]:
            raise UserError(
                f"it has no column {absent[0]}; its header must name {', '.join(columns)}"
            )
        if table.find("fold") and not out_of_fold:
            raise UserError(
                "its fold column shows that it predicts training questions; "
                "pass that run's probabilities.csv"
            )
        for row, cells in enumerate(zip(*(table.texts(table.find(name)) for name in columns))):
            *ids, cell = map(tidy, cells)
            if tuple(ids) in by_ids:
                raise UserError(f"{table.place(row)}: answer {','.join(ids)} comes twice; keep one")
            by_ids[tuple(ids)] = probability(cell, table.place(row))
        if missing := [key for key in wanted if key not in by_ids]:
            raise UserError(
                f"it lacks {len(missing):,} of the {len(wanted):,} answers, first "
                f"{','.join(missing[0])}; give probabilities for the questions being answered"
            )
        # Ids that were counted from 0 are also those of any longer file.
        if len(by_ids) > len(wanted) and (has_counted_ids(passages) or out_of_fold):
            raise UserError(
                f"it has {len(by_ids):,} answers and the questions have {len(wanted):,}, so it is "
                "about another file; give probabilities for the questions being answered"
            )
        values, index = np.array([by_ids[key] for key in wanted]), QuestionIndex(passages)
        totals = index.totals(values)
        if not totals.all():
            question = ",".join(wanted[totals.argmin()][:-1])
            raise UserError(f"every answer to question {question} has probability 0; raise one")
    return values / totals


def probability(cell: str, place: str) -> float:
    try:
        value = float(cell.replace(",", ".").removesuffix("%")) / (100 if "%" in cell else 1)
    except ValueError:
        value = math.nan
    if not 0 <= value <= 1:
        raise UserError(f"{place}: probability {cell[:20]!r}; write a number from 0 to 1")
    return value
