"""Feature groups that first pick the segments of the passage that are relevant to the question."""

import numpy as np

from features.columns import Columns
from features.corpus import Corpus, Layer
from features.indexing import unit
from features.matching import FULL, SEGMENT_CHANNELS, directions
from features.named import measure, views
from features.named.view import HALF_MATCHED, NEGATIONS, TIE_DECIMALS, View, normalised

SHARPNESS = 8  # attention over segments is softmax(SHARPNESS × coverage)
RELATED_MATCH = 0.7  # what a WordNet synonym or hypernym counts, where the same stem counts 1
SPANS = (1, 2, 3)  # how many consecutive segments are matched together
OPENING_SEGMENTS = 2
MAX_MARKERS = 2  # absolutes or hedges that are counted in one answer
CONTRARY = frozenset({"not", "n't", "except", "false", "wrong", "untrue", "incorrect", "never"})
EARLIER = frozenset({"before", "first", "prior"})
LATER = frozenset({"after", "last", "next", "then"})
ABSOLUTES = frozenset({"all", "only", "always", "every", "never", "must", "everyone", "nothing"})
HEDGES = frozenset({"some", "may", "might", "can", "could", "sometimes", "probably", "more", "and"})


class Evidence:
    """How each segment of the passage matches each question and answer."""

    def __init__(self, view: View, vectors: np.ndarray) -> None:
        self.view, arrays = view, view.example.arrays
        matches = np.moveaxis(arrays["by_segment"], 2, 0) / np.float32(FULL)
        self.matches = dict(zip(SEGMENT_CHANNELS, matches))  # [short tokens, segments] each
        self.exact = np.maximum(self.matches["stem"], self.matches["referent"])
        near = np.maximum(self.matches["cosine"] ** 2, RELATED_MATCH * self.matches["related"])
        self.soft = np.maximum(self.exact, near)

        # Like IDF: the more segments have a word, the less it weighs. The weights are
        # [answers, short tokens]; the claim is the question together with the answer's novel words.
        selective = 1 / np.sqrt(1 + self.exact.sum(1))
        self.question = normalised(view.parts["question"] * selective)
        self.novel = view.shares["novel"]
        self.claim = (view.parts["question"] + view.parts["novel"]) * selective
        # [answers, segments]: attention by the question, by the claim, and by the answer.
        self.focus = _attention(self.question @ self.soft)
        self.joint_focus = _attention((self.question + self.novel) @ self.soft)
        self.answer_focus = _attention(self.novel @ self.soft)

        starts, words = arrays["segment_starts"], view.example.words
        negations = view.words.among(NEGATIONS)[view.passage]
        self.negated = np.add.reduceat(negations, starts) > 0  # [segments]
        weighted = vectors[words] * view.words.weights[words, None]
        self.text_vectors = unit(np.add.reduceat(weighted, view.example.starts[:-1]))
        self.segment_vectors = unit(np.add.reduceat(weighted[: view.length], starts))


def _attention(cover: np.ndarray) -> np.ndarray:
    return normalised(np.exp(SHARPNESS * cover))


def _widened(matches: np.ndarray) -> np.ndarray:
    """The better match of each segment and the next."""
    return np.maximum(matches, np.concatenate([matches[:, 1:], matches[:, -1:]], 1))


def best_evidence(evidence: Evidence) -> Columns:
    """The one, two or three segments that match question and answer best, together."""
    columns: Columns = {}
    for kind, matches in ("exact", evidence.exact), ("soft", evidence.soft):
        # Two segments anywhere: the best, and the best for what that leaves unmatched.
        best_segments = (evidence.claim @ matches).round(TIE_DECIMALS).argmax(1)
        best_matches = matches[:, best_segments].T  # [answers, short tokens]
        first = (evidence.claim * best_matches).sum(1)
        second = ((evidence.claim * (1 - best_matches)) @ matches).max(1)
        columns[f"{kind}_any_two"] = (first + second) / evidence.claim.sum(1)
        for span in SPANS:
            asked, answered = evidence.question @ matches, evidence.novel @ matches
            claimed = (evidence.claim @ matches).max(1)
            columns |= {
                f"{kind}_{span}_weight": claimed / 2,
                f"{kind}_{span}_share": claimed / evidence.claim.sum(1),
                f"{kind}_{span}_product": (asked * answered).max(1),
                f"{kind}_{span}_at_question": (_attention(asked) * answered).sum(1),
                f"{kind}_{span}_at_answer": (_attention(answered) * asked).sum(1),
            }
            matches = _widened(matches)
    for channel in "phrase", "antonym":
        for part, weights in ("question", evidence.question), ("novel", evidence.novel):
            cover = weights @ evidence.matches[channel]
            columns[f"{part}_{channel}"] = (evidence.joint_focus * cover).sum(1)
    return columns


def negation(evidence: Evidence) -> Columns:
    """Whether answer and evidence are both negated, and whether the question asks what is false."""
    view, strength = evidence.view, (evidence.claim @ evidence.soft).max(1) / evidence.claim.sum(1)
    denies = view.count(NEGATIONS, view.answers).clip(0, 1)
    denied = evidence.joint_focus @ evidence.negated
    contrary = view.count(CONTRARY, view.questions).clip(0, 1)
    asked = (evidence.question @ evidence.soft).max(1)
    opposed = (evidence.focus * (evidence.question @ evidence.matches["antonym"])).sum(1)
    return {
        "agrees": (2 * denies - 1) * (2 * denied - 1) * strength,
        "denied": denied,
        "contrary": contrary,
        "contrary_strength": contrary * strength,
        "contrary_cover": contrary * (evidence.novel @ evidence.exact.max(1)),
        "yes_asked": view.polarity * (asked - HALF_MATCHED),
        "yes_denied": view.polarity * asked * (evidence.focus @ evidence.negated),
        "yes_opposed": view.polarity * opposed,
    }


def order(evidence: Evidence) -> Columns:
    """Where the answer matches, relative to the passage's start and to the question's match."""
    view, answered = evidence.view, evidence.novel @ evidence.soft  # [answers, segments]
    places = np.linspace(0, 1, answered.shape[1], dtype=np.float32)
    place = evidence.answer_focus @ places
    later = (view.count(LATER, view.questions) - view.count(EARLIER, view.questions)).clip(-1, 1)
    passed = evidence.focus.cumsum(1)  # P(the question's segment is this one or an earlier one)
    following = (answered * (passed - evidence.focus)).max(1)
    preceding = (answered * (1 - passed)).max(1)
    return {
        "place": place,
        "opening": answered[:, :OPENING_SEGMENTS].max(1),
        "ending": answered[:, -1],
        "spread": answered.mean(1),
        "following": following,
        "preceding": preceding,
        "cued_place": later * (place - evidence.focus @ places),
        "cued_side": later * (following - preceding),
    }


def speakers(evidence: Evidence) -> Columns:
    """In a dialogue, whether the answer's words are those of the person asked about."""
    view, answered = evidence.view, evidence.novel @ evidence.soft
    columns: Columns = {}
    for part in "question", "answer":
        speaks = (view.parts[part] @ evidence.matches["speaker"] > 0).astype(np.float32)
        meant = (view.parts[part] @ evidence.matches["referent"] > 0).astype(np.float32)
        silent = speaks.max(1, keepdims=True) - speaks
        columns |= {
            f"{part}_speaks": speaks.max(1),
            f"{part}_said_it": (answered * speaks).max(1),
            f"{part}_heard_it": (answered * silent).max(1),
            f"{part}_is_meant": (answered * meant).max(1),
        }
    return columns


def topic(evidence: Evidence) -> Columns:
    """Cosines between the mean vectors of whole texts."""
    view, vectors = evidence.view, evidence.text_vectors
    questions, answers = vectors[view.questions], vectors[view.answers]
    by_segment = answers @ evidence.segment_vectors.T
    return {
        "passage": answers @ vectors[0],
        "question": (answers * questions).sum(1),
        "best_stretch": by_segment.max(1),
        "at_question": (evidence.focus * by_segment).sum(1),
        "last_stretch": by_segment[:, -1],
        "claim": (unit(answers + questions) @ evidence.segment_vectors.T).max(1),
    }


def rivals(evidence: Evidence) -> Columns:
    """How an answer compares with its question's other answers, without the passage."""
    view, answers = evidence.view, evidence.text_vectors[evidence.view.answers]
    cosines = answers @ answers.T
    shared = view.shares["answer"] @ view.in_texts("stem", view.answers).T  # [answers, answers]
    opposed = view.shares["answer"] @ view.in_texts("antonym", view.answers).T
    weights, is_rival = view.parts["answer"], view.rivals > 0
    return {
        "mean_cosine": (view.rivals * cosines).sum(1),
        "best_cosine": np.where(is_rival, cosines, 0).max(1),
        "mean_shared": (view.rivals * shared).sum(1),
        "best_shared": np.where(is_rival, shared, 0).max(1),
        "opposed": np.where(is_rival, opposed, 0).max(1),
        "rarest_word": weights.max(1),
        "absolutes": view.count(ABSOLUTES, view.answers).clip(0, MAX_MARKERS),
        "hedges": view.count(HEDGES, view.answers).clip(0, MAX_MARKERS),
    }


GROUPS = (best_evidence, negation, order, speakers, topic, rivals)


def evidence(corpus: Corpus) -> Layer:
    """The layer with these groups' features."""
    vectors = directions(corpus.vocabulary)
    return Layer([{"evidence": measure(Evidence(view, vectors), GROUPS)} for view in views(corpus)])
