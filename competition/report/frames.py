"""A run's scores and predictions as tables for Python. pandas is imported only on demand."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from competition.data.frames import to_frame
from competition.data.rows import Rows
from competition.report.summary import measure
from competition.run import Run
from competition.scoring.metrics import QuestionIndex
from features.records import Passage, is_labelled, rows_of
from features.runtime.errors import UserError

if TYPE_CHECKING:
    import pandas


def scores(run: Run, show_test: bool) -> "pandas.DataFrame":
    """A row for each scored split and system: accuracy, its 95% interval, and log loss."""
    import pandas

    metrics = measure(run, seconds=0)
    rows = [
        {"split": split, "system": label, **system[split]}
        for split in metrics["scored"]
        for label, system in metrics["systems"].items()
        if split in system and (show_test or split != "test")
    ]
    columns = ["split", "system", "accuracy", "low", "high", "log_loss"]
    return pandas.DataFrame(rows, columns=columns).set_index(["split", "system"])


def predictions(run: Run, split: str | None) -> "pandas.DataFrame":
    """A row for each question, in its file's order.

    Each system's column has its probability for the label or, without labels, for the choice.
    """
    split = split or next(iter(run.predictions), "oof")
    if split not in run.predictions:
        raise UserError(
            f"the run has no {split} predictions (it has {', '.join(run.predictions) or 'none'}); "
            "fit it with folds=, dev= or test="
        )
    answered = run.predictions[split]
    rows, index = _rows(answered.passages), QuestionIndex(answered.passages)
    chosen, labelled = index.choices(answered.ensemble), is_labelled(answered.passages)
    target = np.flatnonzero(index.correct) if labelled else chosen

    columns: dict[str, Any] = {
        "choice": rows.positions(chosen),
        "confidence": rows.arrange(answered.ensemble[chosen]),
    }
    if labelled:
        columns["correct"] = rows.arrange(index.correct[chosen])
    if answered.folds is not None:
        columns["fold"] = rows.arrange(answered.folds[chosen])
    columns |= {label: rows.arrange(p[target]) for label, p in answered.by_system.items()}
    return to_frame(answered.passages).assign(**columns)


def out_of_fold_table(run: Run) -> np.ndarray:
    """[training rows, most answers], with NaN for the passages that were left out."""
    oof, left_out = run.predictions["oof"], run.leaks.get("train", ())
    unanswered = sum(len(q.answers) for passage in left_out for q in passage.questions)
    probabilities = np.concatenate([oof.ensemble, np.full(unanswered, np.nan)])
    return _rows([*oof.passages, *left_out]).table(probabilities)


def _rows(passages: Sequence[Passage]) -> Rows:
    """The numbers of their rows may have gaps, where passages were left out."""
    ranks = np.argsort(np.argsort(rows_of(passages), kind="stable"))
    return Rows(list(passages), ranks)
