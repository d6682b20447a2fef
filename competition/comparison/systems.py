"""Our runs and outside systems as one kind of thing, paired on the questions that they share."""

import os
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from competition.data import splits
from competition.data.folds import AUTO, Folds, assign_folds
from competition.data.rows import Questions, Rows
from competition.report import publish
from competition.run import Output, Predictions, Run, lowest_answer_id
from competition.scoring import submission
from competition.scoring.metrics import QuestionIndex
from competition.storage import run_folder
from competition.storage.loading import ParsedPassages, load_run
from competition.storage.manifest import NAME
from features.records import Passage, first_label
from features.runtime import cache
from features.runtime.errors import UserError

OUTSIDE_FILES = {"oof": "oof.csv", "test": "probabilities.csv"}


def save_predictions(
    folder: str | Path,
    train: Questions,
    oof: Any,
    test: Questions = None,
    probabilities: Any = None,
    *,
    folds: Folds = None,
    overwrite: bool = False,
) -> Path:
    """Store another system's predictions as a run, to rank, compare and blend it with ours.

    `oof` has its out-of-fold probabilities for `train`, and `probabilities` those for `test`. Both
    are [rows, answers], as from `predict_proba`. Rows of `oof` that are NaN are left out.
    """
    if (test is None) != (probabilities is None):
        raise UserError("save_predictions: give test and probabilities together, or neither")
    folder, label = Path(folder), _label(folder)
    rows = Rows.of(train, labelled=True)
    rows = replace(rows, passages=splits.joined([rows.passages]))
    index, whole = QuestionIndex(rows.passages), _from_table(rows, oof, "oof", label)
    if folds is not None or index.asked[0][1].fold is not None:
        fold_of_question = assign_folds(rows.passages, AUTO if folds is None else folds)
        whole = replace(whole, folds=fold_of_question[index.questions])

    is_missing = np.bincount(index.passages[index.questions], np.isnan(whole.ensemble)) > 0
    if is_missing.all():
        raise UserError("save_predictions: every passage has NaN in oof; pass its probabilities")
    predictions = {"oof": whole.subset(list(compress(rows.passages, ~is_missing)))}
    left_out = list(compress(rows.passages, is_missing))
    if test is not None:
        predictions["test"] = _from_table(Rows.of(test), probabilities, "probabilities", label)
        if np.isnan(predictions["test"].ensemble).any():
            raise UserError("save_predictions: probabilities has NaN; answer every test question")

    run = replace(
        _outside_run(label, predictions, left_out),
        first_label=first_label(rows.passages),
        lowest_answer_id=lowest_answer_id(rows.passages),
    )
    with run_folder.claim(folder, run.settings, overwrite, [train, test]):
        publish.save(folder, run, seconds=0)
    return folder


def _label(folder: str | Path) -> str:
    """An outside system is labelled by its folder's name, as in "bert/"."""
    return f"{Path(os.path.abspath(folder)).name}/"


def _from_table(rows: Rows, given: Any, name: str, label: str) -> Predictions:
    """Each question's probabilities are scaled to sum to 1 over the answers that it has."""
    table, index = np.asarray(given, float), QuestionIndex(rows.passages)
    if table.ndim != 2 or len(table) != len(rows.order) or table.shape[1] < rows.width:
        raise UserError(
            f"save_predictions: {name} has the shape {table.shape}; give it a row for each "
            f"question and a column for each answer, ({len(rows.order)}, {rows.width})"
        )
    positions = [position for _, question in index.asked for position in question.positions]
    values = table[rows.order[index.questions], positions]
    totals = index.totals(values)
    if (invalid := (values < 0) | (values > 1 + 1e-6) | (totals == 0)).any():
        raise UserError(
            f"save_predictions: row {rows.order[index.questions[invalid.argmax()]]} of {name} "
            "is not probabilities; use numbers from 0 to 1 that are not all 0"
        )
    return Predictions.of_system(rows.passages, label, Output(values / totals, {}))


def _outside_run(
    label: str, predictions: dict[str, Predictions], left_out: Sequence[Passage]
) -> Run:
    digests = {split: cache.digest(p.ensemble.tolist()) for split, p in predictions.items()}
    settings = {"command": "outside", "probabilities": digests}
    leaks = {"train": left_out} if left_out else {}
    return Run(settings, predictions, {}, outside={label: 1.0}, leaks=leaks)


def load_systems(
    folders: Sequence[Path],
    wanted: Sequence[str] = tuple(OUTSIDE_FILES),
    on_error: Callable[[UserError], None] | None = None,
    references: Sequence[Run] = (),
) -> dict[Path, Run]:
    """The runs without their weights. With `on_error`, one that cannot be read is passed over.

    A folder without run.json has only ids, so its `wanted` splits take their questions from the
    first of the `references` and runs that has those ids.
    """
    stored = [folder for folder in folders if (folder / NAME).exists()]
    runs: dict[Path, Run] = {}
    parsed: ParsedPassages = {}
    for folder in [*stored, *(folder for folder in folders if folder not in stored)]:
        try:
            if folder in stored:
                runs[folder] = load_run(folder, with_weights=False, parsed=parsed)
            else:
                runs[folder] = _read_csv_files(folder, wanted, [*references, *runs.values()])
        except UserError as error:
            if not on_error:
                raise
            on_error(error)
    return {folder: runs[folder] for folder in folders if folder in runs}


def _read_csv_files(folder: Path, wanted: Sequence[str], runs: Sequence[Run]) -> Run:
    paths = {split: folder / OUTSIDE_FILES[split] for split in wanted}
    paths = {split: path for split, path in paths.items() if path.exists()}
    if not paths:
        names = " nor ".join(OUTSIDE_FILES[split] for split in wanted)
        raise UserError(
            f"{folder} has neither run.json nor {names}; "
            "name a run, or a folder with oof.csv and probabilities.csv"
        )
    label, predictions = _label(folder), {}
    left_out: Sequence[Passage] = ()
    for split, path in paths.items():
        errors = []
        for passages, without in _candidate_questions(runs, split):
            try:
                values = submission.read_probabilities(path, passages, out_of_fold=split == "oof")
            except UserError as error:
                errors.append(error)
                continue
            predictions[split] = Predictions.of_system(passages, label, Output(values, {}))
            left_out = without or left_out
            break
        if errors and split not in predictions:
            raise errors[0]
    if not predictions:
        raise UserError(
            f"{folder} has only ids; name at least one run of ours on the same questions too, "
            "or write it with mcscript.save_predictions"
        )
    return replace(_outside_run(label, predictions, left_out), folder=folder)


def _candidate_questions(
    runs: Sequence[Run], split: str
) -> Iterator[tuple[Sequence[Passage], Sequence[Passage]]]:
    """Each distinct set of passages that a file might answer, and those left out of that set."""
    distinct = {id(r.predictions[split].passages): r for r in runs if split in r.predictions}
    for run in distinct.values():
        passages = run.predictions[split].passages
        left_out = run.leaks.get("train", ()) if split == "oof" else ()
        yield passages, left_out
        if left_out:
            yield [*passages, *left_out], ()


def passage_key(passage: Passage, with_labels: bool = True) -> Hashable:
    """Equal for passages with the same ids and texts and, if wanted, the same labels.

    The order of their questions does not matter, since a table may have been shuffled.
    """
    questions = (
        (q.id, q.text, with_labels and q.right, *((a.id, a.text) for a in q.answers))
        for q in passage.questions
    )
    return passage.id, passage.text, frozenset(questions)


def on_shared_passages(
    predictions: Sequence[Predictions], with_labels: bool = True
) -> list[Predictions]:
    """Each restricted to the passages that all have, in one order. Empty if they share none."""
    distinct = {id(p.passages): p.passages for p in predictions}
    if len(distinct) == 1:
        return list(predictions)
    first, *others = distinct.values()
    keys = [{passage_key(passage, with_labels) for passage in passages} for passages in others]
    in_all_others = set.intersection(*keys)
    shared = [passage for passage in first if passage_key(passage, with_labels) in in_all_others]
    return [one.subset(shared) for one in predictions] if shared else []
