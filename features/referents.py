"""Who speaks in each stretch of a passage, and whom its pronouns stand for, by plain rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from features.corpus import Word

MOST_STRETCHES = 100  # beyond that, neighbouring sentences are joined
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
class Stretch:
    """A sentence, or the part of one that a speaker says. People are sets of lemmas."""

    start: int
    speaker: frozenset[str]
    referents: set[str] = field(default_factory=set)


def stretches(words: Sequence[Word], sentences: np.ndarray, feminine: np.ndarray) -> list[Stretch]:
    """`sentences` numbers each word's sentence; `feminine` says if it is nearer "she" than "he"."""
    found: list[Stretch] = []
    speaker: frozenset[str] = frozenset()
    meant = {"I": NARRATOR}
    shortest = len(words) // MOST_STRETCHES if sentences[-1] >= MOST_STRETCHES else 1
    for position, word in enumerate(words):
        if opens := _is_label(words, position):
            label = LABELS.get(word.lemma, frozenset([word.lemma]))
            if label != speaker:
                meant["you"], meant["I"], speaker = speaker, label, label
        elif position and sentences[position] != sentences[position - 1]:
            opens = not (_is_label(words, position - 1) or _is_label(words, position - 2))
        if not found or (opens and position - found[-1].start >= shortest):
            found.append(Stretch(position, speaker))
        if pronoun := PRONOUNS.get(word.text.lower()):
            found[-1].referents |= meant.get(pronoun, frozenset())
        elif word.tag == "NNP":
            meant["she" if feminine[position] else "he"] = frozenset([word.lemma])
        elif word.tag in ("NNS", "NNPS"):
            meant["they"] = frozenset([word.lemma])
    return found


def _is_label(words: Sequence[Word], position: int) -> bool:
    """Whether the word names the next speaker: it is capitalised and a colon follows."""
    inside = 0 <= position < len(words) - 1
    return inside and words[position + 1].text == ":" and words[position].text[0].isupper()
