"""Finding out why an ensemble chose an answer, by asking again with something taken away."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from competition.explain.explanation import Effect, Explanation, answer_graphs
from competition.run import Predictions
from competition.scoring.metrics import QuestionIndex
from competition.training.engine import Engine
from features import resources
from features.records import Passage

MOST_PIECES = 30  # each costs a reading of the rest of the passage


class Consult(Protocol):
    def __call__(self, passages: Sequence[Passage], ablate: bool = False) -> Predictions: ...


def explain(consult: Consult, engine: Engine, passage: Passage, number: int = 0) -> Explanation:
    """Explain one of the passage's questions. The others stay, as members may look at them."""
    question, index = passage.questions[number], QuestionIndex([passage])
    own = index.questions == number  # [answers]
    whole = consult([passage], ablate=True)
    chosen = index.choices(whole.ensemble)[number]

    def effect(name: str, without: np.ndarray) -> Effect:
        return Effect(name, float(whole.ensemble[chosen] - without[chosen]))

    pieces = _pieces(engine.compute(sentences, passage.text))
    rests = ["".join(pieces[:n] + pieces[n + 1 :]).strip() for n in range(len(pieces))]
    variants = consult([replace(passage, text=text) for text in [*rests, ""]])
    *without_each, without_all = variants.ensemble.reshape(-1, len(own))
    answers = [answer.text for answer in question.answers]
    return Explanation(
        passage=passage.text,
        question=question.text,
        answers=answers,
        right=question.right,
        choice=int(chosen - index.offsets[number]),
        probabilities=whole.ensemble[own].tolist(),
        without_passage=without_all[own].tolist(),
        votes={label: vote[own].tolist() for label, vote in whole.by_system.items()},
        choices={
            label: int(index.choices(vote)[number] - index.offsets[number])
            for label, vote in whole.by_system.items()
        },
        sentences=[effect(piece.strip(), rest) for piece, rest in zip(pieces, without_each)],
        groups=[effect(name, muted) for name, muted in whole.ablations.items()],
        find_claims=partial(engine.compute, answer_graphs, passage.text, question.text, answers),
    )


def sentences(text: str) -> list[str]:
    """As written, each with the space after it. This loads spaCy, so call it in a worker."""
    return [sentence.text_with_ws for sentence in resources.pipeline()(text, disable=["ner"]).sents]


def _pieces(parts: Sequence[str]) -> list[str]:
    """The sentences or, if they are many, `MOST_PIECES` runs of neighbouring ones."""
    runs = np.array_split(np.array(parts, object), MOST_PIECES)
    return ["".join(run) for run in runs if len(run)]
