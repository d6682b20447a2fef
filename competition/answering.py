"""A trained run meets new questions."""

import time
from collections.abc import Sequence
from pathlib import Path

from competition.data.splits import File
from competition.report import publish
from competition.report.summary import Metrics
from competition.run import Predictions, Run
from competition.scoring import sample_submission
from competition.storage import run_folder
from competition.training import blending
from competition.training.engine import Engine
from competition.training.hiding import hidden
from features.records import Passage
from features.runtime import cache
from features.runtime.errors import UserError


def consult(
    engine: Engine, run: Run, passages: Sequence[Passage], ablate: bool = False
) -> Predictions:
    """The members' votes. They see no more of the passages than they did in training."""
    shown = hidden(passages, run.settings.get("hide"))
    votes = engine.ask(run.fitted, shown)
    return blending.outcome(passages, votes, engine.ablate(run.fitted, shown) if ablate else None)


def require_outside(run: Run, blend: Sequence[File] = ()) -> None:
    """Without the outside systems that it was trained beside, it would be another ensemble."""
    if len(blend) < (count := len(run.settings.get("blend", []))):
        raise UserError(
            f"the run blends {count} outside systems; give their probabilities for these "
            "questions too, as --blend of predict or blend= of write_submission"
        )


def write_answers(
    engine: Engine,
    run: Run,
    passages: Sequence[Passage],
    out: Path | None = None,
    sample: File | None = None,
    blend: Sequence[File] = (),
    overwrite: bool = False,
    inputs: Sequence[File] = (),
) -> tuple[Path, Metrics]:
    """Answer the passages in a run folder of their own, which holds no members."""
    started = time.perf_counter()
    require_outside(run, blend)
    outside = blending.outside_votes(blend, passages)
    template = sample_submission.read(sample, passages) if sample else None
    settings = {
        "command": "predict",
        "run": cache.digest(run.settings, *run.left_out),
        "test": cache.digest([passage.unlabelled() for passage in passages]),
        "blend": [cache.file_digest(Path(file)) for file in blend],
    }
    with run_folder.claim(out, settings, overwrite, [*inputs, *blend, sample]) as folder:
        own = Run(settings, {"test": consult(engine, run, passages)}, run.fitted)
        done = blending.joined_by(outside, own)
        run_folder.save(folder, done, template, with_members=False)
        return folder, publish.write(folder, done, time.perf_counter() - started)
