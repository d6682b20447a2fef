"""`predict`: a finished run's ensemble on new questions."""

import time
from collections.abc import Sequence
from pathlib import Path

from competition.data.readers import read
from competition.report import publish
from competition.stored import run_folder
from competition.stored.results import Run
from competition.training import blending
from competition.training.engine import Engine
from features.runtime import cache
from features.runtime.errors import UserError


def run(
    folder: Path,
    file: str,
    blend: Sequence[Path] = (),
    out: Path | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> None:
    started = time.perf_counter()
    passages = read(file)
    trained = run_folder.load_trained(folder)
    if out and out.resolve() == folder.resolve():
        raise UserError(f"--out {out} is the run itself; choose another folder")
    if len(blend) < (count := len(trained.settings["blend"])):
        raise UserError(f"{folder} blends {count} outside systems; pass --blend for {file} too")
    outside = blending.outside_votes(blend, passages)
    settings = {
        "command": "predict",
        "run": cache.digest(trained.settings),
        "test": cache.digest([passage.unlabelled() for passage in passages]),
        "blend": [cache.file_digest(path) for path in blend],
    }
    with run_folder.claim(out, settings, overwrite) as target:
        votes = blending.consult(Engine(trained.sources, jobs, scheduler), trained.fitted, passages)
        done = Run(settings, {"test": blending.outcome(passages, votes, outside)}, trained.fitted)
        run_folder.save(target, done, with_members=False)
        publish.publish(target, done, started)
