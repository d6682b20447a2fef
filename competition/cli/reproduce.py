"""`reproduce`: one of the papers' tables, with their figures beside ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from competition.data import splits
from competition.ensemble import Ensemble
from competition.members import Member, configure
from competition.papers import RECIPES, TABLES, WH_QUESTIONS, Row, Table
from competition.report import reproduction
from competition.scoring.metrics import QuestionIndex
from competition.training.jobs import Job, Part, Result, as_target
from features.records import Passage, is_labelled
from features.runtime.errors import UserError

# Without "how", this selects 5,377 training questions; the paper counts 5,375.
WH_QUESTION = re.compile(r"\b(who|whom|whose|what|which|where|when|why)\b", re.IGNORECASE)


def run(name: str, files: Mapping[str, Any], rows: Sequence[int] = (), **parameters: Any) -> None:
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
    engine = asked.trainer([member for row in members.values() for member in row])
    data = splits.load(**files, pretrain=asked.pretrain)
    scored = {"dev": data.dev, "test": data.test}
    if WH_QUESTIONS in table.rows[0].paper:
        scored = {WH_QUESTIONS: _wh_questions(data.train), **scored}
    scored = {split: p for split, p in scored.items() if p and is_labelled(p)}
    if not scored:
        raise UserError("there is nothing to score the table on; add --dev FILE with labels")

    train, pretrain = Part("train", data.train), Part("the pretraining data", data.pretrain)
    targets = [as_target(*split) for split in scored.items()]
    by_epoch = table.by_epoch and "dev" in scored
    jobs = {
        number: [Job(member, train, targets, pretrain, by_epoch) for member in row]
        for number, row in members.items()
    }
    with engine:
        results = engine.run(jobs)
    indexes = {split: QuestionIndex(passages) for split, passages in scored.items()}
    for split, index in indexes.items():
        last, picked = {}, {}
        for number, seeds in results.items():
            last[number] = np.array([seed.probabilities[split] for seed in seeds])
            if by_epoch:
                picked[number] = np.array([_at_best(seed, split, indexes["dev"]) for seed in seeds])
        reproduction.print_split(table, split, index, last, picked)


def _at_best(result: Result, split: str, dev: QuestionIndex) -> np.ndarray:
    """The probabilities after the epoch that did best on dev."""
    accuracies = [dev.credit(epoch).mean() for epoch in result.by_epoch("dev")]
    return result.by_epoch(split)[np.argmax(accuracies)]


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
