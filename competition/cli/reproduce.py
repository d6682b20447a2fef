"""`reproduce`: one of the papers' tables, with their figures beside ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from competition.data import splits
from competition.ensemble import Ensemble
from competition.members import configure
from competition.papers import FIXED_SETTINGS, TABLES, WH_QUESTIONS, PaperTable, Row, is_mcscript
from competition.report import reproduction
from competition.run import Fit, Member
from competition.scoring.metrics import QuestionIndex
from competition.training.tasks import by_epoch_key
from features.records import Passage, is_labelled, questions_of
from features.runtime.errors import UserError

# Without "how", this selects 5,377 training questions; the paper counts 5,375.
WH_QUESTION = re.compile(r"\b(who|whom|whose|what|which|where|when|why)\b", re.IGNORECASE)


def reproduce(
    name: str, files: Mapping[str, Any], rows: Sequence[int] = (), **parameters: Any
) -> None:
    """Train the table's rows, or only `rows`, and print it. `parameters` are `Ensemble`'s."""
    table, ensemble = TABLES[name], Ensemble(**parameters)
    _check_options(name, table, ensemble, rows)
    members = {
        number: _members(row, table, ensemble)
        for number, row in enumerate(table.rows, 1)
        if number in rows or not rows
    }
    data = splits.load(**files)
    if not is_labelled(data.test):
        data = replace(data, test=[])
    experiment = ensemble.experiment([member for row in members.values() for member in row], data)
    more_splits = {}
    if WH_QUESTIONS in table.rows[0].paper and (wh := _wh_questions(experiment.data.train)):
        more_splits[WH_QUESTIONS] = wh
    if not (more_splits or data.held_out):
        raise UserError("there is nothing to score the table on; add --dev FILE with labels")

    by_epoch = table.by_epoch and bool(data.dev)
    results = experiment.run(list(members.values()), more_splits, by_epoch)
    runs = {number: run for number, run in zip(members, results) if run}
    indexes = {s: QuestionIndex(p) for s, p in {**more_splits, **data.held_out}.items()}
    trained_on_mcscript = is_mcscript("train", questions_of(data.train))
    for split, index in indexes.items():
        last, best = {}, {}
        for number, run in runs.items():
            last[number] = np.array(list(run.predictions[split].by_system.values()))
            if by_epoch:
                fits = [fit for (fit,) in run.fitted.values()]
                best[number] = np.array([_at_best_epoch(f, split, indexes["dev"]) for f in fits])
        reproduction.print_split(table, split, index, last, best, trained_on_mcscript)


def _at_best_epoch(fit: Fit, split: str, dev: QuestionIndex) -> np.ndarray:
    """The probabilities after the epoch that did best on dev."""
    accuracies = [dev.credit(epoch).mean() for epoch in fit.weights[by_epoch_key("dev")]]
    return fit.weights[by_epoch_key(split)][np.argmax(accuracies)]


def _check_options(name: str, table: PaperTable, ensemble: Ensemble, rows: Sequence[int]) -> None:
    """Refuse options that would have no effect, or would make the rows' titles untrue."""
    if table.pretrained and not ensemble.pretrain:
        raise UserError(f"table {name} is pretrained; add --pretrain RACE.tar.gz:middle")
    if ensemble.pretrain and not table.pretrained:
        raise UserError(f"table {name} is not pretrained; drop --pretrain")
    if max(rows, default=1) > len(table.rows):
        raise UserError(f"--rows {max(rows)}: table {name} has rows 1 to {len(table.rows)}")
    if ensemble.models and not all(row.model.startswith("trian") for row in table.rows):
        raise UserError(f"--model: table {name} has no TriAN to replace; drop it")
    models = [configure(row.model, row.settings) for row in table.rows]
    for target in ensemble.settings or {}:
        setting = target.rpartition(".")[2]
        if len({getattr(model, setting, None) for model in models}) > 1:
            raise UserError(f"--set {target}: the rows of table {name} differ in it; drop it")


def _members(row: Row, table: PaperTable, ensemble: Ensemble) -> list[Member]:
    """One member for each of the row's seeds."""
    (model,) = ensemble.models or [row.model]
    settings = {**FIXED_SETTINGS.get(str(model), {}), **row.settings, **(ensemble.settings or {})}
    return replace(ensemble, size=table.seeds, models=[model], settings=settings).members()


def _wh_questions(passages: Sequence[Passage]) -> list[Passage]:
    kept = (
        replace(p, questions=tuple(q for q in p.questions if WH_QUESTION.search(q.text)))
        for p in passages
    )
    return [passage for passage in kept if passage.questions]
