"""The ways in which a report groups and filters questions."""

import re

from competition.scoring.metrics import QuestionIndex
from features.records import Question

AUXILIARY = re.compile(
    r"(am|is|are|was|were|do|does|did|has|have|had|can|could|will|would|should|might|must)(n|not)?"
    r"|won"  # of "won't"
)
WH_WORDS = {word: word for word in "what which who where when why how".split()}
WH_WORDS |= {"whom": "who", "whose": "who"}
TITLES = {"word": "question word", "type": "type", "scenario": "scenario"}


def topics(index: QuestionIndex) -> dict[str, list[str]]:
    """Each question's group, for each of the `TITLES` that the data has."""
    found = {
        "word": [question_word(question) for _, question in index.asked],
        "type": [question.kind for _, question in index.asked],
        "scenario": [passage.scenario for passage, _ in index.asked],
    }
    return {
        topic: [name or "unknown" for name in names] for topic, names in found.items() if any(names)
    }


def question_word(question: Question) -> str:
    """A wh-word, "yes/no", "either/or" or "other"."""
    words = _words(question.text)
    openings = {word for answer in question.answers for word in _words(answer.text)[:1]}
    if {"yes", "no"} <= openings:
        return "yes/no"
    if words and AUXILIARY.fullmatch(words[0]):
        return "either/or" if "or" in words and "yes" not in openings else "yes/no"
    return next((WH_WORDS[word] for word in words if word in WH_WORDS), "other")


def _words(text: str) -> list[str]:
    return re.findall(r"[a-z]+", text.lower())
