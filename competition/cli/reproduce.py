"""`reproduce`: one of the papers' tables, with their figures beside ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from competition.data import splits
from competition.ensemble import Ensemble
from competition.members import configure
from competition.papers import RECIPES, TABLES, WH_QUESTIONS, Row, Table
from competition.report import reproduction
from competition.run import Fit, Member
from competition.scoring.metrics import QuestionIndex
from competition.training.tasks import by_epoch_key
from features.records import Passage, is_labelled
from features.runtime.errors import UserError

# Without "how", this selects 5,377 training questions; the paper counts 5,375.
WH_QUESTION = re.compile(r"\b(who|whom|whose|what|which|where|when|why)\b", re.IGNORECASE)


def reproduce(
    name: str, files: Mapping[str, Any], rows: Sequence[int] = (), **parameters: Any
) -> None:
    table, asked = TABLES[name], Ensemble(**parameters)
    if table.pretrained != bool(asked.pretrain):
        fix = "add --pretrain RACE.tar.gz:middle" if table.pretrained else "drop --pretrain"
        raise UserError(f"table {name} is{' not' * (not table.pretrained)} pretrained; {fix}")
    _refuse_futile(name, table, asked)
    if max(rows, default=1) > len(table.rows):
        raise UserError(f"--rows {max(rows)}: table {name} has rows 1 to {len(table.rows)}")
    members = {
        number: _members(row, table, asked)
        for number, row in enumerate(table.rows, 1)
        if number in rows or not rows
    }
    data = splits.load(**files)
    if not is_labelled(data.test):
        data = replace(data, test=[])
    experiment = asked.experiment([member for row in members.values() for member in row], data)
    more_splits = {}
    if WH_QUESTIONS in table.rows[0].paper and (wh := _wh_questions(experiment.data.train)):
        more_splits[WH_QUESTIONS] = wh
    if not (more_splits or data.held_out):
        raise UserError("there is nothing to score the table on; add --dev FILE with labels")

    by_epoch = table.by_epoch and bool(data.dev)
    results = experiment.run(list(members.values()), more_splits, by_epoch)
    runs = {number: run for number, run in zip(members, results) if run}
    indexes = {s: QuestionIndex(p) for s, p in {**more_splits, **data.held_out}.items()}
    for split, index in indexes.items():
        last, best = {}, {}
        for number, run in runs.items():
            last[number] = np.array(list(run.predictions[split].by_system.values()))
            if by_epoch:
                fits = [fit for (fit,) in run.fitted.values()]
                best[number] = np.array([_at_best_epoch(f, split, indexes["dev"]) for f in fits])
        reproduction.print_split(table, split, index, last, best)


def _at_best_epoch(fit: Fit, split: str, dev: QuestionIndex) -> np.ndarray:
    """The probabilities after the epoch that did best on dev."""
    accuracies = [dev.credit(epoch).mean() for epoch in fit.weights[by_epoch_key("dev")]]
    return fit.weights[by_epoch_key(split)][np.argmax(accuracies)]


def _refuse_futile(name: str, table: Table, asked: Ensemble) -> None:
    """Options that would change nothing, or make the rows' titles untrue."""
    if asked.models and not all(row.model.startswith("trian") for row in table.rows):
        raise UserError(f"--model: table {name} has no TriAN to replace; drop it")
    for target in asked.settings or {}:
        setting = target.rpartition(".")[2]
        if len({_value(row, setting) for row in table.rows}) > 1:
            raise UserError(f"--set {target}: the rows of table {name} differ in it; drop it")


def _value(row: Row, setting: str) -> object:
    return getattr(configure(row.model, row.settings), setting, None)


def _members(row: Row, table: Table, asked: Ensemble) -> list[Member]:
    (model,) = asked.models or [row.model]
    settings = {**RECIPES.get(str(model), {}), **row.settings, **(asked.settings or {})}
    return replace(asked, size=table.seeds, models=[model], settings=settings).members()


def _wh_questions(passages: Sequence[Passage]) -> list[Passage]:
    kept = (
        replace(p, questions=tuple(q for q in p.questions if WH_QUESTION.search(q.text)))
        for p in passages
    )
    return [passage for passage in kept if passage.questions]
