"""What goes into a blend: runs of ours, and outside systems that answered the same questions."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from competition.experiments.exams import Exam, Exams
from competition.run import Predictions
from competition.scoring import submission
from competition.storage.manifest import NAME
from competition.storage.reading import StoredRun
from features.runtime.errors import UserError

OUTSIDE_FILES = {"oof": "oof.csv", "test": "probabilities.csv"}
NO_FIT = "drop it, or give --weights"


@dataclass(frozen=True, eq=False)
class Part:
    name: str
    predictions: Mapping[str, Predictions]  # for those of the blend's splits that it has answered
    run: StoredRun | None = None  # None for an outside system


def gather(folders: Sequence[Path], fitting: bool) -> tuple[list[Part], dict[str, Exam]]:
    """The parts, and by split the questions of the first run, which are the blend's."""
    runs = {folder: StoredRun(folder) for folder in folders if (folder / NAME).exists()}
    if not runs:
        raise UserError("none of these folders has a run.json; name at least one run of ours")
    reader, first = Exams(), next(iter(runs))
    exams = reader.of(runs[first])
    parts = []
    for name, folder in zip(_names(folders), folders):
        if run := runs.get(folder):
            outcomes = _stored(run, reader.of(run), exams)
            if fitting and "oof" not in run.manifest.splits:
                raise UserError(f"{folder} is no run of cv, so it has nothing to fit on; {NO_FIT}")
            if fitting and "oof" not in outcomes:
                raise UserError(f"{folder} and {first} were trained on different data; {NO_FIT}")
            if "test" in {*exams, *run.manifest.splits} and "test" not in outcomes:
                raise UserError(f"{folder} and {first} answer different test questions; drop one")
        else:
            outcomes = _outside(folder, exams, fitting)
        parts.append(Part(name, outcomes, run))
    return parts, exams


def _names(folders: Sequence[Path]) -> list[str]:
    """The shortest ends of their paths that tell the folders apart."""
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise UserError("a folder is named twice; name each once")
    paths = [Path(os.path.abspath(folder)).parts for folder in folders]
    length = 1
    while len({path[-length:] for path in paths}) < len(paths):
        length += 1
    return ["/".join(path[-length:]) for path in paths]


def _stored(run: StoredRun, own: dict[str, Exam], exams: dict[str, Exam]) -> dict[str, Predictions]:
    return {
        split: run.outcome(split, exam.passages)
        for split, exam in exams.items()
        if split in own and own[split].asks == exam.asks
    }


def _outside(folder: Path, exams: dict[str, Exam], fitting: bool) -> dict[str, Predictions]:
    if not (folder / OUTSIDE_FILES["test"]).exists():
        raise UserError(
            f"{folder} has neither run.json nor probabilities.csv; "
            "name a run, or a folder with oof.csv and probabilities.csv"
        )
    outcomes = {}
    for split, name in OUTSIDE_FILES.items():
        if split in exams and (fitting or (folder / name).exists()):
            passages = exams[split].passages
            found = submission.read_probabilities(folder / name, passages, split == "oof")
            outcomes[split] = Predictions(passages, {}, found)
    return outcomes
