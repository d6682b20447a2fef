"""`explain`: one question's probabilities and 4lang graphs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from competition.data.checks import checked
from competition.report import explanation
from competition.report.explanation import Candidate, Explanation
from competition.scoring.sheet import Sheet
from competition.stored import run_folder
from competition.stored.results import Run
from competition.training import blending
from competition.training.engine import Engine
from features import fourlang
from features.records import Answer, Passage, Question
from features.runtime.errors import UserError


def run(
    folder: Path,
    ids: str | None = None,
    split: str = "test",
    passage: str | None = None,
    question: str | None = None,
    answers: Sequence[str] = (),
    picture: Path | None = None,
) -> None:
    if picture and picture.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise UserError(f"--picture {picture}: end the name in .png, .svg or .pdf")
    trained = run_folder.load_trained(folder)
    if ids and not (passage or question or answers):
        story, asked, probabilities = _look_up(trained, split, ids)
    elif passage and question and answers and not ids:
        choices = tuple(Answer(str(number), text) for number, text in enumerate(answers))
        (story,) = checked([Passage("0", passage, (Question("0", question, choices),))])
        (asked,) = story.questions
        probabilities = blending.blend(Engine(trained.sources).ask(trained.fitted, [story]))
    else:
        raise UserError("give either PASSAGE_ID,QUESTION_ID or --passage, --question and --answers")

    premise = fourlang.expanded(fourlang.graph(story.text))
    candidates = []
    for answer, probability in zip(asked.answers, probabilities):
        claim = fourlang.merged(asked.text, answer.text)
        support = fourlang.support(premise, fourlang.expanded(claim))
        candidates.append(
            Candidate(answer, probability, claim, claim.edges & premise.edges, support)
        )
    found = Explanation(asked.text, story.text.split(), None, candidates)
    explanation.show(found)
    if picture:
        explanation.draw(found, picture)
        print(f"Picture: {picture}")


def _look_up(trained: Run, split: str, ids: str) -> tuple[Passage, Question, np.ndarray]:
    if outcome := trained.outcomes.get(split):
        sheet = Sheet(outcome.passages)
        for number, (passage, question) in enumerate(sheet.asked):
            if [passage.id, question.id] == [part.strip() for part in ids.split(",")]:
                return passage, question, outcome.ensemble[sheet.questions == number]
    raise UserError(
        f"the run has no {split} question {ids}; write the ids as in 12,4 or try --split"
    )
