"""`reproduce`: one of the papers' tables, with their figures beside ours."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from competition import ensemble, sources
from competition.data import splits
from competition.engine import Engine, Job, Part
from competition.members import Member, plan
from competition.papers import TABLES, Row, Table
from competition.report import terminal
from competition.request import Request
from competition.scoring import Sheet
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
    if name == "4lang-baseline":  # nothing that it learns changes a choice
        scored = {"training wh-questions": _wh_questions(data.train), **scored}
    scored = {split: p for split, p in scored.items() if p and is_labelled(p)}

    train, pretrain = Part("train", data.train), Part("the pretraining data", data.pretrain)
    targets = [ensemble.as_target(*split) for split in scored.items()]
    results = iter(engine.run([Job(m, train, targets, pretrain) for row in rows for m in row]))
    found = [[next(results).probabilities for _ in row] for row in rows]
    for split, passages in scored.items():
        votes = np.array([[seed[split] for seed in row] for row in found])  # [rows, seeds, answers]
        _print(
            table,
            split,
            Sheet(passages),
            votes.mean(1, keepdims=True) if table.ensembled else votes,
        )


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
    credit = np.array(
        [[sheet.credit(seed) for seed in row] for row in votes]
    )  # [rows, seeds, questions]
    lines = []
    for number, (row, own, first) in enumerate(zip(table.rows, credit, votes[:, 0]), 1):
        spread = f" ± {100 * own.mean(1).std(ddof=1):.2f}" if len(own) > 1 else ""
        score = sheet.score(own.mean(0))
        lines.append(
            [
                f"{number}. {row.title}",
                f"{row.paper.get(split, '')}",
                f"{100 * score.accuracy:.2f}{spread}",
                f"{100 * score.low:.1f} to {100 * score.high:.1f}",
                f"{(sheet.ties(first) > 1).mean():.1%}",
            ]
        )
    print(f"Accuracy on {split}, {len(sheet.asked):,} questions; ± is the deviation over seeds")
    terminal.print_table(["system", "paper", "ours", "95% interval", "ties"], lines)
    means = credit.mean(1)
    for claim, pairs in table.claims.items():
        gains = np.mean([means[better - 1] - means[worse - 1] for better, worse in pairs], axis=0)
        print(f"{claim}: {sheet.difference(gains)}")
    print()
