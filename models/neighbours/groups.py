"""The feature groups that a story's neighbours give each of its answers."""

from typing import NamedTuple

import numpy as np

from features.columns import Columns


class Wording(NamedTuple):
    """Questions or answers, a row for each answer."""

    bags: np.ndarray  # [answers, words], in just the words that the story's own short texts have
    cover: np.ndarray  # [answers], the share of each that its own story tells


class Cases(NamedTuple):
    questions: Wording
    answers: Wording


def votes(ours: Cases, theirs: Cases, weights: np.ndarray, right: np.ndarray) -> Columns:
    """The neighbours' answers vote for or against each of ours, as far as the two are alike.

    `weights` and `right` are [their answers].
    """
    # [our answers, their answers] each. Squaring again and again asks for an ever closer likeness.
    question, answer = (np.square(own.bags @ other.bags.T) for own, other in zip(ours, theirs))
    like_question, like_answer = np.square(question), answer * np.square(answer)
    same_question, same_answer = like_question * np.square(like_question), answer * like_answer
    question_told, answer_told = (
        np.exp(-4 * abs(own.cover[:, None] - other.cover)) for own, other in zip(ours, theirs)
    )
    kinds = {
        "any_question": answer,
        "like_question": like_question * answer,
        "same_question": same_question * answer,
        "same_answer": same_answer,
        "like_both": question * like_answer,
        "told_alike": answer * answer_told,
        "both_told_alike": like_question * answer * answer_told * question_told,
    }
    sides = weights[:, None] * np.c_[right, ~right]
    columns = {
        # Added one by one: stored trees split on the last digits of this sum.
        "any_question_cases": np.full(len(answer), weights.cumsum()[-1]),
        "like_question_cases": like_question @ weights,
    }
    for kind, likeness in kinds.items():
        ayes, noes = (likeness @ sides).T
        balance = (ayes - noes) / (0.5 + ayes + noes)
        columns |= {f"{kind}_balance": balance, f"{kind}_ayes": ayes, f"{kind}_noes": noes}
    return columns


def script(ours: Cases, usual: np.ndarray, told: np.ndarray) -> Columns:
    """A word that such stories usually have can be true even though this one leaves it out.

    `usual` is [words], the share of neighbours that have each; `told` is whether our story does.
    """
    kinds = {
        "usual": usual,
        "usual_untold": usual * ~told,
        "unusual_told": (1 - usual) * told,
        "unusual_untold": (1 - usual) ** 4 * ~told,
    }
    return {
        f"{part}_{kind}": shares @ words
        for part, shares in (("answer", ours.answers.bags**2), ("question", ours.questions.bags**2))
        for kind, words in kinds.items()
    }


def claim(words: np.ndarray, usual: np.ndarray, told: np.ndarray, general: np.ndarray) -> Columns:
    """The same for the `words` [answers, words] that an answer stands or falls by.

    `general` is [words], the share of all training stories that have each.
    """
    shares, present = words / (1e-6 + words.sum(1, keepdims=True)), words > 0
    lift, surprise = np.log((usual + 0.03) / (general + 0.03)), (1 - usual) ** 4
    return {
        "usual": shares @ usual,
        "usual_untold": shares @ (usual * ~told),
        "unusual_told": shares @ ((1 - usual) * told),
        "never_told": shares @ ((usual < 0.02) & ~told),
        "lift": shares @ lift,
        "lift_told": shares @ (lift * told),
        "oddest_told": (present * (surprise * told)).max(1),
        "oddest_untold": (present * (surprise * ~told)).max(1),
    }
