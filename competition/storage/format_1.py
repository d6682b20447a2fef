"""Members stored in format 1, as today's models know them."""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np

from models.contract import Model, Weights
from models.lexical import Lexical
from models.trian import Trian
from models.zmu import Zmu

# Settings that came later, with the values that format 1 implied.
IMPLIED: dict[str, dict[str, Any]] = {
    "lexical": {"siblings": True, "evidence": False},
    "trian-2018": {"optimiser": "adamw"},
    "trian": {
        "siblings": True,
        "evidence": False,
        "standardise": False,
        "optimiser": "adamw",
        "batch_questions": 0,
        "fine_tuning": 1,
        "neighbours": 0,
    },
}


def _names(group: str, *choices: str) -> list[str]:
    """Every way to join one word from each of the choices, the last varying fastest."""
    return [f"{group}.{'_'.join(words)}" for words in product(*map(str.split, choices))]


# Format 1 knew features by position alone. This was their order.
PARTS, CLASSES = "question answer novel", "nouns verbs adjectives numbers"
OVERLAP = [
    *_names("coverage", PARTS, "word lemma stem bigram arc cosine synonym hypernym antonym"),
    *_names("gaps", PARTS, "found missing"),
    *_names("gaps", PARTS, "rarest_found"),
    *_names("gaps", PARTS, "rarest_missing"),
    *_names("gaps", PARTS, "farthest"),
    *_names("gaps", PARTS, "nearest"),
    *_names("gaps", "question novel", CLASSES, "missing"),
    *_names("gaps", "novel", CLASSES, "found"),
    *_names("wording", "echo", "stem cosine"),
    *_names("sentences", "best", "for_question for_answer for_novel product sum"),
    *_names("sentences", "novel", "before with after", "question"),
    *_names("sentences", "question_negated novel_negated question_place"),
    *_names("windows", "within_2 within_6 within_16 mentions place offset distance"),
    *_names("siblings", f"{PARTS} mean", "in_questions_stem"),
    *_names("siblings", f"{PARTS} mean", "in_answers_stem"),
    *_names("siblings", f"{PARTS} mean", "in_questions_cosine"),
    *_names("siblings", f"{PARTS} mean", "in_answers_cosine"),
    *_names("wording", "answer question passage", "length"),
    *_names("wording", "answer question", "negations"),
    *_names("wording", "asks", "what who where when why how whether"),
    *_names("wording", "told_of", "i we he she they you"),
    *_names("yes_no", "polarity stem bigram arc cosine rarest_found rarest_missing"),
]
NEIGHBOURS = [
    *_names("neighbours", "any like", "question", "balance ayes noes cases"),
    *_names("script", "answer question", "usual usual_untold unusual_told unusual_untold"),
]
FOURLANG = _names("4lang", "support unexpanded overlap sentence sentence_unexpanded answer_alone")

# And Keras's weights likewise.
CONVOLUTIONS = ["first/kernel", "first/bias", "second/kernel", "second/bias"]
RECURRENCE = ["encoder/recurrent", "inputs/kernel", "inputs/bias"]
HEAD = ["joint/kernel", "joint/bias", "score/kernel"]


def settings(name: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    return {**IMPLIED.get(name, {}), **stored}


def weights(model: Model, stored: Weights) -> Weights:
    if isinstance(model, Zmu):
        encoder = CONVOLUTIONS if model.framework == "cnn" else RECURRENCE
        return _renamed(stored, [*encoder, *HEAD])
    if isinstance(model, Lexical):
        own = ["word_model.score", *OVERLAP, *NEIGHBOURS * bool(model.neighbours)]
        columns = np.array([*own, *FOURLANG * model.fourlang])
        later = {"usual_answers": np.array(2), "same_story": np.array(np.inf)}
        return {**stored, "columns": columns, **later}
    if isinstance(model, Trian):
        return {**stored, "columns": np.array([*OVERLAP, *FOURLANG * model.fourlang])}
    return stored


def _renamed(stored: Weights, names: list[str]) -> Weights:
    new = {f"weight_{number}_of_{len(names)}": name for number, name in enumerate(names)}
    return {new.get(old, old): array for old, array in stored.items()}
