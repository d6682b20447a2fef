"""`compare`: is one run better than another, and on which questions?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from competition.report import terminal
from competition.scoring.sheet import Sheet
from competition.stored import run_folder
from competition.stored.results import Outcome
from features.records import is_labelled
from features.runtime.errors import UserError


def run(folders: Sequence[Path], split: str | None = None, show: int = 20) -> None:
    first, second = (run_folder.load(folder).outcomes for folder in folders)
    shared = [name for name in first if name in second and _comparable(first[name], second[name])]
    if not shared or split not in (None, *shared):
        raise UserError(
            f"{folders[0]} and {folders[1]} share no labelled {split or 'oof, dev or test'} "
            "questions; compare runs on the same data"
        )
    split = split or shared[0]
    sheet = Sheet(first[split].passages)
    before, after = first[split].ensemble, second[split].ensemble
    gains = sheet.hits(after) - sheet.hits(before)
    for folder, probabilities in zip(folders, (before, after)):
        print(f"{folder}: {sheet.hits(probabilities).mean():.2%} on {split}")
    print(f"The second minus the first: {terminal.difference(sheet.difference(gains))}")
    print(f"It gains {(gains > 0).sum()} questions and loses {(gains < 0).sum()}.")

    answers = [answer.text for _, question in sheet.asked for answer in question.answers]
    shifts = np.bincount(sheet.questions, np.abs(after - before) * sheet.correct)
    flipped = [number for number in np.argsort(-shifts, kind="stable") if gains[number]]
    rows = []
    for number, *chosen in zip(
        flipped[:show], *(sheet.choices(p)[flipped] for p in (before, after))
    ):
        passage, question = sheet.asked[number]
        change = "gained" if gains[number] > 0 else "lost"
        rows.append(
            [f"{passage.id},{question.id}", change, question.text, *(answers[i] for i in chosen)]
        )
    if rows:
        terminal.print_table(["id", "", "question", "first chose", "second chose"], rows)
    if len(flipped) > show:
        print(f"These moved most; --show {len(flipped)} lists all.")


def _comparable(first: Outcome, second: Outcome) -> bool:
    def content(outcome: Outcome) -> list[object]:
        return [
            (p.id, p.text, [(q.id, q.text, q.answers) for q in p.questions])
            for p in outcome.passages
        ]

    return is_labelled(first.passages) and content(first) == content(second)
