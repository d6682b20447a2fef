"""Feature groups that first pick the stretches of the passage that bear on the question."""

import numpy as np

from features.columns import Columns
from features.corpus import Corpus, Layer
from features.indexing import unit
from features.matching import FULL, STRETCH_CHANNELS, directions
from features.named import measure, views
from features.named.view import NEGATIONS, View

SHARPNESS = 8  # of the attention over stretches
CONTRARY = frozenset({"not", "n't", "except", "false", "wrong", "untrue", "incorrect", "never"})
EARLIER, LATER = (
    frozenset({"before", "first", "prior"}),
    frozenset({"after", "last", "next", "then"}),
)
ABSOLUTES = frozenset({"all", "only", "always", "every", "never", "must", "everyone", "nothing"})
HEDGES = frozenset({"some", "may", "might", "can", "could", "sometimes", "probably", "more", "and"})


class Evidence:
    """How each stretch of the passage matches each question and answer."""

    def __init__(self, view: View, vectors: np.ndarray) -> None:
        self.view, arrays = view, view.example.arrays
        matches = np.moveaxis(arrays["by_stretch"], 2, 0) / np.float32(FULL)
        self.matches = dict(zip(STRETCH_CHANNELS, matches))  # [short tokens, stretches] each
        self.exact = np.maximum(self.matches["stem"], self.matches["referent"])
        near = np.maximum(self.matches["cosine"] ** 2, 0.7 * self.matches["related"])
        self.soft = np.maximum(self.exact, near)

        # A word that is in every stretch picks none. Weights are [answers, short tokens].
        selective = 1 / np.sqrt(1 + self.exact.sum(1))
        self.question = _shares(view.parts["question"] * selective)
        self.novel = view.shares["novel"]
        self.claim = (view.parts["question"] + view.parts["novel"]) * selective
        # [answers, stretches]: where the question points, and where it and the answer do.
        self.focus = _attention(self.question @ self.soft)
        self.joint_focus = _attention((self.question + self.novel) @ self.soft)
        self.answer_focus = _attention(self.novel @ self.soft)

        starts, words = arrays["stretch_starts"], view.example.words
        negations = view.words.among(NEGATIONS)[view.passage]
        self.negated = np.add.reduceat(negations, starts) > 0  # [stretches]
        weighted = vectors[words] * view.words.weights[words, None]
        self.text_vectors = unit(np.add.reduceat(weighted, view.example.starts[:-1]))
        self.stretch_vectors = unit(np.add.reduceat(weighted[: view.length], starts))


def _shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(1, keepdims=True)


def _attention(cover: np.ndarray) -> np.ndarray:
    return _shares(np.exp(SHARPNESS * cover))


def _widened(matches: np.ndarray) -> np.ndarray:
    """Each stretch together with the next."""
    return np.maximum(matches, np.concatenate([matches[:, 1:], matches[:, -1:]], 1))


def best_evidence(found: Evidence) -> Columns:
    """The one, two or three stretches that match question and answer best, together."""
    columns: Columns = {}
    for kind, matches in ("exact", found.exact), ("soft", found.soft):
        # Two stretches anywhere: the best, and the best for what that leaves unmatched.
        first = matches[:, (found.claim @ matches).round(4).argmax(1)].T  # [answers, short tokens]
        second = ((found.claim * (1 - first)) @ matches).max(1)
        columns[f"{kind}_any_two"] = ((found.claim * first).sum(1) + second) / found.claim.sum(1)
        for span in 1, 2, 3:
            asked, answered = found.question @ matches, found.novel @ matches
            claimed = (found.claim @ matches).max(1)
            columns |= {
                f"{kind}_{span}_weight": claimed / 2,
                f"{kind}_{span}_share": claimed / found.claim.sum(1),
                f"{kind}_{span}_product": (asked * answered).max(1),
                f"{kind}_{span}_at_question": (_attention(asked) * answered).sum(1),
                f"{kind}_{span}_at_answer": (_attention(answered) * asked).sum(1),
            }
            matches = _widened(matches)
    for channel in "phrase", "antonym":
        for part, weights in ("question", found.question), ("novel", found.novel):
            cover = weights @ found.matches[channel]
            columns[f"{part}_{channel}"] = (found.joint_focus * cover).sum(1)
    return columns


def negation(found: Evidence) -> Columns:
    """Whether claim and evidence agree in sign, and questions that ask what is not so."""
    view, strength = found.view, (found.claim @ found.soft).max(1) / found.claim.sum(1)
    denies = view.count(NEGATIONS, view.answers).clip(0, 1)
    denied = found.joint_focus @ found.negated
    contrary = view.count(CONTRARY, view.questions).clip(0, 1)
    asked = (found.question @ found.soft).max(1)
    opposed = (found.focus * (found.question @ found.matches["antonym"])).sum(1)
    return {
        "agrees": (2 * denies - 1) * (2 * denied - 1) * strength,
        "denied": denied,
        "contrary": contrary,
        "contrary_strength": contrary * strength,
        "contrary_cover": contrary * (found.novel @ found.exact.max(1)),
        "yes_asked": view.polarity * (asked - 0.5),
        "yes_denied": view.polarity * asked * (found.focus @ found.negated),
        "yes_opposed": view.polarity * opposed,
    }


def order(found: Evidence) -> Columns:
    """Where the answer is told, from the start and from the question's place."""
    view, answered = found.view, found.novel @ found.soft  # [answers, stretches]
    places = np.linspace(0, 1, answered.shape[1], dtype=np.float32)
    place = found.answer_focus @ places
    later = (view.count(LATER, view.questions) - view.count(EARLIER, view.questions)).clip(-1, 1)
    passed = found.focus.cumsum(1)  # how surely the question's place has been reached
    following = (answered * (passed - found.focus)).max(1)
    preceding = (answered * (1 - passed)).max(1)
    return {
        "place": place,
        "opening": answered[:, :2].max(1),
        "ending": answered[:, -1],
        "spread": answered.mean(1),
        "following": following,
        "preceding": preceding,
        "cued_place": later * (place - found.focus @ places),
        "cued_side": later * (following - preceding),
    }


def speakers(found: Evidence) -> Columns:
    """In a dialogue, whether the answer's words are those of the person asked about."""
    view, answered = found.view, found.novel @ found.soft
    columns: Columns = {}
    for part in "question", "answer":
        speaks = (view.parts[part] @ found.matches["speaker"] > 0).astype(np.float32)
        meant = (view.parts[part] @ found.matches["referent"] > 0).astype(np.float32)
        silent = speaks.max(1, keepdims=True) - speaks
        columns |= {
            f"{part}_speaks": speaks.max(1),
            f"{part}_said_it": (answered * speaks).max(1),
            f"{part}_heard_it": (answered * silent).max(1),
            f"{part}_is_meant": (answered * meant).max(1),
        }
    return columns


def topic(found: Evidence) -> Columns:
    """Cosines between the mean vectors of whole texts."""
    view, vectors = found.view, found.text_vectors
    questions, answers = vectors[view.questions], vectors[view.answers]
    by_stretch = answers @ found.stretch_vectors.T
    return {
        "passage": answers @ vectors[0],
        "question": (answers * questions).sum(1),
        "best_stretch": by_stretch.max(1),
        "at_question": (found.focus * by_stretch).sum(1),
        "last_stretch": by_stretch[:, -1],
        "claim": (unit(answers + questions) @ found.stretch_vectors.T).max(1),
    }


def rivals(found: Evidence) -> Columns:
    """How an answer stands among its rivals, whatever the passage says."""
    view, answers = found.view, found.text_vectors[found.view.answers]
    cosines = answers @ answers.T
    shared = view.shares["answer"] @ view.in_texts("stem", view.answers).T  # [answers, answers]
    opposed = view.shares["answer"] @ view.in_texts("antonym", view.answers).T
    weights = view.parts["answer"]
    return {
        "mean_cosine": (view.rivals * cosines).sum(1),
        "best_cosine": ((view.rivals > 0) * cosines).max(1),
        "mean_shared": (view.rivals * shared).sum(1),
        "best_shared": ((view.rivals > 0) * shared).max(1),
        "opposed": ((view.rivals > 0) * opposed).max(1),
        "rarest_word": weights.max(1),
        "absolutes": view.count(ABSOLUTES, view.answers).clip(0, 2),
        "hedges": view.count(HEDGES, view.answers).clip(0, 2),
    }


GROUPS = (best_evidence, negation, order, speakers, topic, rivals)


def evidence(corpus: Corpus) -> Layer:
    vectors = directions(corpus.vocabulary)
    return Layer([{"evidence": measure(Evidence(view, vectors), GROUPS)} for view in views(corpus)])
