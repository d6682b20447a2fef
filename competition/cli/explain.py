"""`explain`: the evidence, votes and 4lang graphs behind one answer."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from competition import answering
from competition.ensemble import Ensemble, load
from competition.explain import explanation, occlusion
from competition.explain.explanation import Explanation
from competition.report import terminal
from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from competition.training import blending
from features.records import Passage
from features.runtime.errors import UserError


def run(
    folder: Path,
    ids: str | None = None,
    split: str = "test",
    passage: str = "",
    question: str = "",
    answers: Sequence[str] = (),
    picture: Path | None = None,
    models: Sequence[str] = (),
) -> None:
    if picture:
        explanation.check_picture(picture)
    by_ids = ids and not (passage or question or answers)
    typed_in = question and answers and not ids
    if not (by_ids or typed_in):
        raise UserError("give either PASSAGE_ID,QUESTION_ID or --passage, --question and --answers")
    with load(folder, models) as ensemble:
        if ids:
            found = _stored(ensemble, split, ids)
        else:
            found = ensemble.explain(passage, question, answers)
        screen = terminal.console()
        for text, style in explanation.lines(found):
            screen.print(text, style=style, soft_wrap=True)
        if picture:
            found.draw(picture)
            print(f"Picture: {picture}")


def _stored(ensemble: Ensemble, split: str, ids: str) -> Explanation:
    """One of the run's own questions, put to those who voted on it."""
    trained = ensemble.run_
    if split not in trained.predictions:
        raise UserError(f"the run has no {split} questions; try another --split, or type one in")
    outcome = trained.predictions[split]
    passage, number, answers = _look_up(outcome, split, ids)
    if outcome.folds is not None:  # the other folds' weights have seen the question
        trained = _one_fold(trained, outcome.folds[answers][0], outcome.folds.max() + 1)
    members = {member.label for member in trained.fitted}
    outside = {
        name: vote[answers] for name, vote in outcome.by_system.items() if name not in members
    }

    def consult(passages: Sequence[Passage], ablate: bool = False) -> Predictions:
        own = answering.consult(ensemble.engine, trained, passages, ablate)
        fixed = {name: np.tile(vote, len(passages)) for name, vote in outside.items()}
        return blending.with_outside(own, fixed, ensemble.run_.weights)

    return occlusion.explain(consult, ensemble.engine, passage, number)


def _look_up(outcome: Predictions, split: str, ids: str) -> tuple[Passage, int, np.ndarray]:
    """The passage, the question's place in it, and which of all answers are the passage's."""
    index, wanted = QuestionIndex(outcome.passages), [part.strip() for part in ids.split(",")]
    for (passage, question), place in zip(index.asked, index.passages):
        if [passage.id, question.id] == wanted:
            answers = index.passages[index.questions] == place
            return passage, passage.questions.index(question), answers
    raise UserError(
        f"the run has no {split} question {ids}; write the ids as in 12,4 or try --split"
    )


def _one_fold(trained: Run, fold: int, count: int) -> Run:
    """A blend's members with other folds drop out, and keep their votes as outside systems do."""
    fitted = {m: [fits[fold]] for m, fits in trained.fitted.items() if len(fits) == count}
    if not fitted:
        raise UserError("no member of this blend has its folds; explain one of the runs in it")
    return replace(trained, fitted=fitted)
