"""`reproduce`: one of the papers' tables, with their figures beside ours."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from competition.commands.papers import RECIPES, TABLES, WH_QUESTIONS, Row, Table
from competition.data import splits
from competition.ensemble import Ensemble
from competition.report import terminal
from competition.scoring.sheet import Score, Sheet
from competition.training.jobs import Job, Part, as_target
from competition.training.members import Member, configure
from features.records import Passage, is_labelled
from features.runtime.errors import UserError

# Without "how", this selects 5,377 training questions; the paper counts 5,375.
WH_QUESTION = re.compile(r"\b(who|whom|whose|what|which|where|when|why)\b", re.IGNORECASE)


def run(name: str, files: Mapping[str, Any], **parameters: Any) -> None:
    table, asked = TABLES[name], Ensemble(**parameters)
    if table.pretrained != bool(asked.pretrain):
        fix = "add --pretrain RACE.tar.gz:middle" if table.pretrained else "drop --pretrain"
        raise UserError(f"table {name} is{' not' * (not table.pretrained)} pretrained; {fix}")
    _refuse_futile(name, table, asked)
    rows = [_members(row, table, asked) for row in table.rows]
    engine = asked.trainer([member for row in rows for member in row])
    data = splits.load(**files, pretrain=asked.pretrain)
    scored = {"dev": data.dev, "test": data.test}
    if WH_QUESTIONS in table.rows[0].paper:
        scored = {WH_QUESTIONS: _wh_questions(data.train), **scored}
    scored = {split: p for split, p in scored.items() if p and is_labelled(p)}
    if not scored:
        raise UserError("there is nothing to score the table on; add --dev FILE with labels")

    train, pretrain = Part("train", data.train), Part("the pretraining data", data.pretrain)
    targets = [as_target(*split) for split in scored.items()]
    jobs = {i: [Job(m, train, targets, pretrain) for m in row] for i, row in enumerate(rows)}
    with engine:
        results = engine.run(jobs).values()
    for split, passages in scored.items():
        votes = np.array([[seed.probabilities[split] for seed in row] for row in results])
        _print(table, split, Sheet(passages), votes)


def _refuse_futile(name: str, table: Table, asked: Ensemble) -> None:
    """Options that would change nothing, or make the rows' titles untrue."""
    if asked.models and any(row.model != "trian" for row in table.rows):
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


def _print(table: Table, split: str, sheet: Sheet, votes: np.ndarray) -> None:
    """`votes` is [rows, seeds, answers]."""
    lines, credits = [], []  # for each row; a credit is [questions]
    for number, (row, seeds) in enumerate(zip(table.rows, votes), 1):
        systems = seeds.mean(0, keepdims=True) if table.ensembled else seeds
        credits.append(np.mean([sheet.credit(system) for system in systems], 0))
        score = sheet.score(credits[-1])
        members = f" (members {_accuracy(sheet, seeds)})" if table.ensembled else ""
        lines.append(
            [
                f"{number}. {row.title}",
                f"{row.paper.get(split, '')}",
                _accuracy(sheet, systems) + members,
                _interval(score),
                f"{sheet.ties(systems[0]):.1%}",
            ]
        )
    print(f"Accuracy on {split}, {len(sheet.asked):,} questions; ± is the deviation over seeds")
    terminal.print_table(["system", "paper", "ours", "95% interval", "ties"], lines)
    for claim, pairs in table.claims.items():
        gains = np.mean([credits[better - 1] - credits[worse - 1] for better, worse in pairs], 0)
        print(f"{claim}: {terminal.difference(sheet.difference(gains))}")
    print()


def _interval(score: Score) -> str:
    if score.low is None or score.high is None:
        return ""
    return f"{100 * score.low:.1f} to {100 * score.high:.1f}"


def _accuracy(sheet: Sheet, systems: np.ndarray) -> str:
    """The mean of `systems` [systems, answers] in per cent, and their deviation if several."""
    accuracies = np.array([100 * sheet.credit(system).mean() for system in systems])
    deviation = f" ± {accuracies.std(ddof=1):.2f}" if len(accuracies) > 1 else ""
    return f"{accuracies.mean():.2f}{deviation}"
