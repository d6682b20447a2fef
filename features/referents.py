"""Who speaks in each segment of a passage, and whom its pronouns stand for, by plain rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from features.corpus import Word

MAX_SEGMENTS = 100  # beyond that, neighbouring sentences are joined
MAN = frozenset({"man", "he", "his", "him", "boy"})
WOMAN = frozenset({"woman", "she", "her", "girl"})
NARRATOR = frozenset({"narrator", "author", "writer", "speaker"})
LABELS = {"m": MAN, "man": MAN, "w": WOMAN, "f": WOMAN, "woman": WOMAN}  # as in "W: Hello."
PRONOUNS = {
    **dict.fromkeys(["i", "me", "my", "myself", "we", "us", "our"], "I"),
    **dict.fromkeys(["you", "your", "yourself"], "you"),
    **dict.fromkeys(["he", "him", "his", "himself"], "he"),
    **dict.fromkeys(["she", "her", "herself"], "she"),
    **dict.fromkeys(["they", "them", "their"], "they"),
}


@dataclass
class Segment:
    """A sentence, or the part of one that a speaker says. People are sets of lemmas."""

    start: int
    speaker: frozenset[str]
    referents: set[str] = field(default_factory=set)


def segment(words: Sequence[Word], sentences: np.ndarray, feminine: np.ndarray) -> list[Segment]:
    """Split a passage at sentences and changes of speaker, and resolve its pronouns.

    `sentences` numbers each word's sentence; `feminine` says if it is nearer "she" than "he".
    """
    segments: list[Segment] = []
    speaker: frozenset[str] = frozenset()
    antecedents = {"I": NARRATOR}
    min_length = len(words) // MAX_SEGMENTS if sentences[-1] >= MAX_SEGMENTS else 1
    labels = _speaker_labels(words)
    sentence_starts = set((np.flatnonzero(np.diff(sentences)) + 1).tolist())
    for position, word in enumerate(words):
        if is_boundary := position in labels:
            label = LABELS.get(word.lemma, frozenset([word.lemma]))
            if label != speaker:
                antecedents["you"], antecedents["I"], speaker = speaker, label, label
        elif position in sentence_starts:  # a label and its colon belong to what follows them
            is_boundary = position - 1 not in labels and position - 2 not in labels
        if not segments or (is_boundary and position - segments[-1].start >= min_length):
            segments.append(Segment(position, speaker))
        if pronoun := PRONOUNS.get(word.text.lower()):
            segments[-1].referents |= antecedents.get(pronoun, frozenset())
        elif word.tag == "NNP":
            antecedents["she" if feminine[position] else "he"] = frozenset([word.lemma])
        elif word.tag in ("NNS", "NNPS"):
            antecedents["they"] = frozenset([word.lemma])
    return segments


def _speaker_labels(words: Sequence[Word]) -> set[int]:
    """The positions of words that name the next speaker: capitalised, with a colon after them."""
    return {
        position
        for position, (word, following) in enumerate(pairwise(words))
        if following.text == ":" and word.text[0].isupper()
    }
