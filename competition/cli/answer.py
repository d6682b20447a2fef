"""`predict` and `explain`: a finished run on new questions, and the evidence behind an answer."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from competition.ensemble import load
from competition.explain import explanation, occlusion
from competition.report import publish, terminal
from features.runtime.errors import UserError


def predict(
    folder: Path,
    file: str,
    columns: Mapping[str, str] | None = None,
    blend: Sequence[Path] = (),
    sample_submission: Path | None = None,
    out: Path | None = None,
    overwrite: bool = False,
    **parameters: Any,
) -> None:
    with load(folder, **parameters) as ensemble:
        upload = ensemble.write_submission(file, out, sample_submission, blend, overwrite, columns)
    publish.show(upload.parent)


def explain(
    folder: Path,
    ids: str | None = None,
    split: str | None = None,
    passage: str = "",
    question: str = "",
    answers: Sequence[str] = (),
    picture: Path | None = None,
    models: Sequence[str] = (),
) -> None:
    if picture:
        explanation.check_picture(picture)
    by_ids = ids and not (passage or question or answers)
    typed_in = question and answers and not ids
    if not (by_ids or typed_in):
        raise UserError("give either a question's ids or --passage, --question and --answers")
    with load(folder, models) as ensemble:
        if ids:
            why = occlusion.explain_by_ids(ensemble.predictor, ensemble.run_, split, ids)
        else:
            why = ensemble.explain(passage, question, answers)
        screen = terminal.console()
        for text, style in explanation.lines(why):
            screen.print(text, style=style, soft_wrap=True)
        if picture:
            why.draw(picture)
            print(f"Picture: {picture}")
