"""`reproduce`: one of the papers' tables, with their figures beside ours."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from competition.commands.papers import TABLES, WH_QUESTIONS, Row, Table
from competition.data import splits
from competition.report import terminal
from competition.request import Request
from competition.scoring.sheet import Sheet
from competition.training import sources
from competition.training.engine import Engine
from competition.training.jobs import Job, Part, as_target
from competition.training.members import Member, plan
from features.records import Passage, is_labelled
from features.runtime.errors import UserError

# Without "how", this selects 5,377 training questions; the paper counts 5,375.
WH_QUESTION = re.compile(r"\b(who|whom|whose|what|which|where|when|why)\b", re.IGNORECASE)


def run(name: str, request: Request) -> None:
    table = TABLES[name]
    if table.pretrained != bool(request.pretrain):
        fix = "add --pretrain RACE.tar.gz:middle" if table.pretrained else "drop --pretrain"
        raise UserError(f"table {name} is{' not' * (not table.pretrained)} pretrained; {fix}")
    rows = [_members(row, table, request) for row in table.rows]
    engine = Engine(
        sources.resolve(request, [m for row in rows for m in row]), request.jobs, request.scheduler
    )
    data = splits.load(request)
    scored = {"dev": data.dev, "test": data.test}
    if WH_QUESTIONS in table.rows[0].paper:
        scored = {WH_QUESTIONS: _wh_questions(data.train), **scored}
    scored = {split: p for split, p in scored.items() if p and is_labelled(p)}
    if not scored:
        raise UserError("there is nothing to score the table on; add --dev FILE with labels")

    train, pretrain = Part("train", data.train), Part("the pretraining data", data.pretrain)
    targets = [as_target(*split) for split in scored.items()]
    jobs = {i: [Job(m, train, targets, pretrain) for m in row] for i, row in enumerate(rows)}
    results = engine.run(jobs).values()
    for split, passages in scored.items():
        votes = np.array([[seed.probabilities[split] for seed in row] for row in results])
        _print(table, split, Sheet(passages), votes)


def _members(row: Row, table: Table, request: Request) -> list[Member]:
    model = request.model if request.model and row.model == "trian" else [row.model]
    settings = [*(f"{name}={value}" for name, value in row.settings.items()), *request.set]
    return plan(replace(request, model=model, ensemble=table.seeds, set=settings))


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
                f"{100 * score.low:.1f} to {100 * score.high:.1f}",
                f"{sheet.ties(systems[0]):.1%}",
            ]
        )
    print(f"Accuracy on {split}, {len(sheet.asked):,} questions; ± is the deviation over seeds")
    terminal.print_table(["system", "paper", "ours", "95% interval", "ties"], lines)
    for claim, pairs in table.claims.items():
        gains = np.mean([credits[better - 1] - credits[worse - 1] for better, worse in pairs], 0)
        print(f"{claim}: {terminal.difference(sheet.difference(gains))}")
    print()


def _accuracy(sheet: Sheet, systems: np.ndarray) -> str:
    """The mean of `systems` [systems, answers] in per cent, and their deviation if several."""
    accuracies = np.array([100 * sheet.credit(system).mean() for system in systems])
    deviation = f" ± {accuracies.std(ddof=1):.2f}" if len(accuracies) > 1 else ""
    return f"{accuracies.mean():.2f}{deviation}"
