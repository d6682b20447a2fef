"""`compare`: is one run better than another, and on which questions?"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from competition.experiments.exams import Exams
from competition.report import terminal
from competition.storage.reading import StoredRun
from features.runtime.errors import UserError


def run(folders: Sequence[Path], split: str | None = None, show: int = 20) -> None:
    runs = [StoredRun(folder) for folder in folders]
    first, second = map(Exams().of, runs)
    shared = [name for name, exam in first.items() if exam.labelled and exam is second.get(name)]
    if not shared or split not in (None, *shared):
        raise UserError(
            f"{folders[0]} and {folders[1]} share no labelled {split or 'oof, dev or test'} "
            "questions; compare runs on the same data"
        )
    split = split or shared[0]
    index = first[split].index
    before, after = (stored.outcome(split, first[split].passages).ensemble for stored in runs)
    gains = index.is_correct(after) - index.is_correct(before)
    for folder, probabilities in zip(folders, (before, after)):
        print(
            terminal.printable(f"{folder}: {index.is_correct(probabilities).mean():.2%} on {split}")
        )
    print(f"The second minus the first: {terminal.difference(index.difference(gains))}")
    print(f"It gains {(gains > 0).sum()} questions and loses {(gains < 0).sum()}.")

    answers = [answer.text for _, question in index.asked for answer in question.answers]
    shifts = np.bincount(index.questions, np.abs(after - before) * index.correct)
    flipped = [number for number in np.argsort(-shifts, kind="stable") if gains[number]]
    rows = []
    for number, *chosen in zip(
        flipped[:show], *(index.choices(p)[flipped] for p in (before, after))
    ):
        passage, question = index.asked[number]
        change = "gained" if gains[number] > 0 else "lost"
        rows.append(
            [f"{passage.id},{question.id}", change, question.text, *(answers[i] for i in chosen)]
        )
    if rows:
        terminal.print_table(["id", "", "question", "first chose", "second chose"], rows)
    if len(flipped) > show:
        print(f"These moved most; --show {len(flipped)} lists all.")
