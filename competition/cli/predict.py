"""`predict`: a finished run's ensemble on new questions."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from competition.answering import write_answers
from competition.data.readers import read
from competition.ensemble import load
from competition.report import publish


def run(
    folder: Path,
    file: str,
    columns: Mapping[str, str] | None = None,
    blend: Sequence[Path] = (),
    sample_submission: Path | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    **parameters: Any,
) -> None:
    passages, inputs = read(file, columns=columns), [Path(file), folder / "run.json"]
    with load(folder, **parameters) as ensemble:
        written, metrics = write_answers(
            ensemble.engine,
            ensemble.run_,
            passages,
            out,
            sample_submission,
            blend,
            overwrite,
            inputs,
        )
    publish.show(written, metrics)
