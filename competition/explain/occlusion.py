"""Explaining by occlusion: predict again with each sentence, and each feature group, taken away."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from competition.explain.explanation import Effect, Explanation, answer_graphs
from competition.run import Output, Predictions, Run
from competition.scoring.metrics import QuestionIndex
from competition.training.predictor import Predictor
from features import resources
from features.records import Passage
from features.runtime.errors import UserError

MAX_SEGMENTS = 30  # each costs one more reading of the rest of the passage

Predict = Callable[[Sequence[Passage], bool], Predictions]  # the passages, and whether to ablate


def explain_typed(predictor: Predictor, run: Run, passage: Passage) -> Explanation:
    """Explain the passage's one question. If it is a training question, then as held out."""
    (question,) = passage.questions
    wanted = question.text, sorted(answer.text for answer in question.answers)
    splits = ["oof", "test"] if run.outside else ["oof"]
    same_passages = [
        (split, stored)
        for split in splits
        if split in run.predictions
        for stored in run.predictions[split].passages
        if stored.text == passage.text
    ]
    for split, stored in same_passages:
        for number, other in enumerate(stored.questions):
            texts = [answer.text for answer in other.answers]
            if (other.text, sorted(texts)) == wanted:
                order = [texts.index(answer.text) for answer in question.answers]
                return _explain_stored(predictor, run, split, stored, number, order)
    if run.outside:
        raise UserError(
            f"the run blends the outside system {next(iter(run.outside))}, which cannot answer a "
            "new question; explain one of the run's test questions, or a run of its members alone"
        )
    return explain(predictor.predict, predictor, passage)


def explain_by_ids(predictor: Predictor, run: Run, split: str | None, ids: str) -> Explanation:
    """Explain one of the run's own questions: "passage id,question id", or its id if unique.

    Without a `split`, it is taken from the first of test, dev and oof that has it.
    """
    wanted = [part.strip() for part in ids.split(",")]
    for name in [split] if split else ["test", "dev", "oof"]:
        matches = [
            (passage, number)
            for passage in (run.predictions[name].passages if name in run.predictions else ())
            for number, question in enumerate(passage.questions)
            if wanted in ([passage.id, question.id], [question.id])
        ]
        if len(matches) > 1:
            raise UserError(
                f"the run has more than one {name} question {ids}; "
                f"put its passage's id first, as in {matches[0][0].id},{ids}"
            )
        for passage, number in matches:
            order = range(len(passage.questions[number].answers))
            return _explain_stored(predictor, run, name, passage, number, order)
    raise UserError(
        f"the run has no {f'{split} ' if split else ''}question {ids}; "
        "write the passage's id and the question's, as in 12,4, or type a question in"
    )


def _explain_stored(
    predictor: Predictor, run: Run, split: str, passage: Passage, number: int, order: Sequence[int]
) -> Explanation:
    """Ask the models that gave the stored prediction, with the question's answers in that `order`.

    Systems that cannot be asked again keep their stored probabilities.
    """
    stored = run.predictions[split].subset([passage])
    first = QuestionIndex([passage]).offsets[number]
    answers = np.arange(len(stored.ensemble))
    answers[first : first + len(order)] = first + np.array(order)
    questions = list(passage.questions)
    reordered = tuple(questions[number].answers[position] for position in order)
    questions[number] = replace(questions[number], answers=reordered)

    folds = {member.label: list(range(len(fits))) for member, fits in run.fitted.items()}
    if stored.folds is not None:  # the models of the other folds were trained on the question
        folds = {label: [stored.folds[first]] for label in folds}
        if run.settings["command"] == "blend":
            folds = _held_out_folds(predictor, run, stored, number)
    fixed = {label: p[answers] for label, p in stored.by_system.items() if label not in folds}
    weights = [sum(run.weights[label] for label in folds), *(run.weights[label] for label in fixed)]

    def predict(passages: Sequence[Passage], ablate: bool) -> Predictions:
        unchanged = (
            Predictions.of_system(passages, label, Output(np.tile(p, len(passages)), {}))
            for label, p in fixed.items()
        )
        return Predictions.blended(
            [predictor.predict(passages, ablate, folds), *unchanged], weights
        )

    return explain(predict, predictor, replace(passage, questions=tuple(questions)), number)


def _held_out_folds(
    predictor: Predictor, run: Run, stored: Predictions, number: int
) -> dict[str, list[int]]:
    """By member, the fold whose model repeats its stored probabilities for that question.

    The runs in a blend may have had different folds, and it records only those of one.
    """
    is_its_answer = QuestionIndex(stored.passages).questions == number
    counts = {member.label: len(fits) for member, fits in run.fitted.items()}
    errors: dict[str, list[float]] = {label: [] for label in counts}
    for fold in range(max(counts.values())):
        asked = {label: [fold] for label, count in counts.items() if fold < count}
        for label, repeated in predictor.predict(stored.passages, folds=asked).by_system.items():
            errors[label].append(np.abs(repeated - stored.by_system[label])[is_its_answer].max())
    return {label: [int(np.argmin(by_fold))] for label, by_fold in errors.items()}


def explain(
    predict: Predict, predictor: Predictor, passage: Passage, number: int = 0
) -> Explanation:
    """Explain one of the passage's questions. The others stay, since members may read them."""
    question, index = passage.questions[number], QuestionIndex([passage])
    is_its_answer, first = index.questions == number, index.offsets[number]
    whole = predict([passage], True)
    chosen = index.choices(whole.ensemble)[number]

    def effect(name: str, without: np.ndarray) -> Effect:
        return Effect(name, float(whole.ensemble[chosen] - without[chosen]))

    segments = _segments(predictor.in_feature_worker(sentences, passage.text))
    rests = ["".join(segments[:n] + segments[n + 1 :]).strip() for n in range(len(segments))]
    occluded = predict([replace(passage, text=text) for text in [*rests, ""]], False)
    *without_each, without_passage = occluded.ensemble.reshape(-1, len(is_its_answer))
    answers = [answer.text for answer in question.answers]
    return Explanation(
        passage=passage.text,
        question=question.text,
        answers=answers,
        right=question.right,
        choice=int(chosen - first),
        probabilities=whole.ensemble[is_its_answer].tolist(),
        without_passage=without_passage[is_its_answer].tolist(),
        votes={label: p[is_its_answer].tolist() for label, p in whole.by_system.items()},
        choices={
            label: int(index.choices(p)[number] - first) for label, p in whole.by_system.items()
        },
        sentences=[effect(text.strip(), rest) for text, rest in zip(segments, without_each)],
        groups=[effect(name, ablated) for name, ablated in whole.ablations.items()],
        uses_claims="4lang" in predictor.layers,
        find_claims=partial(
            predictor.in_feature_worker, answer_graphs, passage.text, question.text, answers
        ),
    )


def sentences(text: str) -> list[str]:
    """As written, each with the space after it. This loads spaCy, so call it in a worker."""
    return [sentence.text_with_ws for sentence in resources.pipeline()(text, disable=["ner"]).sents]


def _segments(parts: Sequence[str]) -> list[str]:
    """The sentences or, if there are many, `MAX_SEGMENTS` runs of neighbouring ones."""
    runs = np.array_split(np.array(parts, object), MAX_SEGMENTS)
    return ["".join(run) for run in runs if len(run)]
