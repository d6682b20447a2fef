"""One run out of several, each with a weight."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from competition.experiments import joining, selection
from competition.experiments.exams import Exam
from competition.experiments.parts import OUTSIDE_FILES, Part, gather
from competition.report import publish
from competition.report.summary import Metrics
from competition.scoring import sample_submission as samples
from competition.storage import run_folder
from competition.storage.manifest import NAME
from features.runtime.errors import UserError


class Blend(NamedTuple):
    folder: Path
    weights: dict[str, float]  # by the name of each folder that went in; they sum to 1
    metrics: Metrics


def blend(
    folders: Sequence[str | Path],
    weights: Sequence[float] | None = None,
    out: str | Path | None = None,
    overwrite: bool = False,
    sample_submission: str | Path | None = None,
    show_test: bool = False,
) -> Blend:
    """Store a weighted mean of runs, and of folders with oof.csv and probabilities.csv, as a run.

    Without `weights` they are fitted on out-of-fold predictions, and each fold is scored with
    weights that were fitted on the others.
    """
    started, paths = time.perf_counter(), [Path(folder) for folder in folders]
    parts, exams = gather(paths, fitting=weights is None)
    template = _template(sample_submission, parts, exams)
    if weights is None:
        shares, crossed = _fitted(parts, exams["oof"])
    else:
        shares, crossed = _given(weights, len(parts)), None
    run = joining.join(parts, shares, crossed)

    inputs = [path / name for path in paths for name in (NAME, *OUTSIDE_FILES.values())]
    target = Path(out) if out else None
    with run_folder.claim(target, run.settings, overwrite, [*inputs, sample_submission]) as folder:
        run_folder.save(folder, run, template)
        metrics = publish.write(folder, run, time.perf_counter() - started, show_test)
    return Blend(folder, dict(zip((part.name for part in parts), shares.tolist())), metrics)


def _fitted(parts: Sequence[Part], exam: Exam) -> tuple[np.ndarray, np.ndarray]:
    """The weights [parts], and those to score each training answer with [parts, answers]."""
    votes = np.array([part.predictions["oof"].ensemble for part in parts])
    shares = selection.fit(exam.index, votes, np.ones(len(exam.passages), bool))
    return shares, selection.cross_fit(exam.index, votes, joining.folds(parts))


def _given(weights: Sequence[float], count: int) -> np.ndarray:
    shares = np.array(weights, float)
    if len(shares) != count:
        raise UserError(f"--weights has {len(shares)} numbers for {count} runs; give one for each")
    if shares.min() < 0 or not 0 < shares.sum() < np.inf:
        raise UserError("--weights must be finite, none negative and not all 0")
    return shares / shares.sum()


def _template(
    file: str | Path | None, parts: Sequence[Part], exams: dict[str, Exam]
) -> samples.Template | None:
    """The sample submission that is named, or else the first that a part was made with."""
    kept = (part.run.sample_submission() for part in parts if part.run)
    file = file or next(filter(None, kept), None)
    return samples.read(Path(file), exams["test"].passages) if file and "test" in exams else None
