"""Feature groups that measure which words are matched, regardless of where."""

import numpy as np

from features.columns import Columns
from features.named.view import HALF_MATCHED, NEGATIONS, View

CHANNELS = ("word", "lemma", "stem", "bigram", "arc", "cosine", "synonym", "hypernym", "antonym")
WORD_CLASSES = {"nouns": "NN", "verbs": "V", "adjectives": "J", "numbers": "CD"}
OPENERS = {
    "what": frozenset({"what", "which"}),
    "who": frozenset({"who", "whom", "whose"}),
    **{word: frozenset({word}) for word in ("where", "when", "why", "how")},
    "whether": frozenset({"be", "do", "have", "will", "would", "can", "could", "should"}),
}
PEOPLE = {
    "i": frozenset({"i", "me", "my", "myself"}),
    "we": frozenset({"we", "us", "our"}),
    "he": frozenset({"he", "him", "his"}),
    "she": frozenset({"she", "her"}),
    "they": frozenset({"they", "them", "their"}),
    "you": frozenset({"you", "your"}),
}
IMPORTANT = 0.2  # a weight that only content words reach
TYPICAL_LOG_LENGTH = 5  # of a passage: about 150 tokens


def coverage(view: View) -> Columns:
    """The share of question and answer that the passage has, by each kind of match."""
    matched = np.stack([view.in_texts(channel, 0) for channel in CHANNELS], 1)
    return {
        f"{part}_{channel}": column
        for part, shares in view.shares.items()
        for channel, column in zip(CHANNELS, (shares @ matched).T)
    }


def gaps(view: View) -> Columns:
    """The weight of the matched and of the missing words, in total and at the extremes."""
    matched, nearness = view.in_texts("stem", 0), view.in_texts("cosine", 0)
    columns: Columns = {}
    for part, weights in view.parts.items():
        important = weights > IMPORTANT
        columns |= {
            f"{part}_found": weights @ matched,
            f"{part}_missing": weights @ (1 - matched),
            f"{part}_rarest_found": (weights * matched).max(1),
            f"{part}_rarest_missing": (weights * (1 - matched)).max(1),
            f"{part}_farthest": np.where(important, nearness, 1).min(1),
            f"{part}_nearest": np.where(important, nearness, 0).max(1),
        }
    for name, tag in WORD_CLASSES.items():
        members = view.words.tagged(tag)[view.short]
        columns |= {
            f"question_{name}_missing": view.parts["question"] @ (members * (1 - matched)),
            f"novel_{name}_missing": view.parts["novel"] @ (members * (1 - matched)),
            f"novel_{name}_found": view.parts["novel"] @ (members * matched),
        }
    return columns


def wording(view: View) -> Columns:
    """Lengths, negations, question words, pronouns, and how far an answer repeats its question."""
    lengths, ones = np.log(np.diff(view.example.starts)), np.ones(len(view.answers))
    columns = {
        "answer_length": lengths[view.answers],
        "question_length": lengths[view.questions],
        "passage_length": ones * (lengths[0] - TYPICAL_LOG_LENGTH),
        "answer_negations": view.count(NEGATIONS, view.answers),
        "question_negations": view.count(NEGATIONS, view.questions),
    }
    for channel in "stem", "cosine":
        echoes = view.shares["answer"] * view.in_texts(channel, view.questions)
        columns[f"echo_{channel}"] = echoes.sum(1)
    for name, lemmas in OPENERS.items():
        columns[f"asks_{name}"] = view.opens_with(lemmas, view.questions)
    for name, lemmas in PEOPLE.items():
        mentions = view.words.among(lemmas)[view.passage].sum()
        columns[f"told_of_{name}"] = ones * np.log1p(mentions) / 2
    return columns


def yes_no(view: View) -> Columns:
    """For the answers "yes" and "no": the question's coverage, signed by the answer."""
    weights, matched = view.parts["question"], view.in_texts("stem", 0)
    evidence = {
        channel: view.shares["question"] @ view.in_texts(channel, 0)
        for channel in ("stem", "bigram", "arc", "cosine")
    }
    evidence["rarest_found"] = (weights * matched).max(1)
    evidence["rarest_missing"] = (weights * (1 - matched)).max(1)
    signed = {name: view.polarity * (column - HALF_MATCHED) for name, column in evidence.items()}
    return {"polarity": view.polarity, **signed}


def siblings(view: View) -> Columns:
    """Overlap with the passage's other questions and with their answers."""
    others = view.example.asked[:, None] != view.example.asked  # [answers, answers]
    columns: Columns = {}
    for channel in "stem", "cosine":
        for name, texts in ("questions", view.questions), ("answers", view.answers):
            matches = view.in_texts(channel, texts).T
            covers = {
                part: np.where(others, shares @ matches, 0) for part, shares in view.shares.items()
            }
            for part, cover in covers.items():
                columns[f"{part}_in_{name}_{channel}"] = cover.max(1)
            mean = covers["novel"].sum(1) / np.maximum(1, others.sum(1))
            columns[f"mean_in_{name}_{channel}"] = mean
    return columns
