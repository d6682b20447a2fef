"""Feature groups that measure whether question and answer are matched in the same place."""

import numpy as np
from scipy.ndimage import convolve1d

from features.columns import Columns
from features.matching import FULL
from features.named.view import NEGATIONS, TIE_DECIMALS, View

WINDOWS = (2, 6, 16)  # a match counts exp(-distance / window), up to two windows away
COSINE_POWER = 4  # a soft match is cosine^4, so that only near synonyms count
MIN_MENTION = 0.3  # the weighted match from which an answer has a place in the passage
# In co-occurrence a word counts exp(-distance / DECAY), up to REACH tokens away. It is stored in a
# byte, in steps of 1 / SCALE.
COOCCURRENCE_DECAY, COOCCURRENCE_REACH, COOCCURRENCE_SCALE = 5, 12, FULL / 2


def sentences(view: View) -> Columns:
    """The sentences that share most lemmas with the question and with the answer."""
    numbers = view.example.arrays["sentences"]
    lemmas, local = np.unique(view.words.lemmas[view.example.words], return_inverse=True)
    has = np.zeros((len(lemmas), numbers[-1] + 1), bool)
    has[local[: view.length], numbers] = True
    has = has[local[view.length :]]  # [short tokens, sentences]
    asked, answered, novel = (shares @ has for shares in view.shares.values())

    best, best_novel = asked.round(TIE_DECIMALS).argmax(1), novel.round(TIE_DECIMALS).argmax(1)
    around, answers = np.pad(novel, [(0, 0), (1, 1)]), np.arange(len(best))
    negated = np.bincount(numbers, view.words.among(NEGATIONS)[view.passage]) > 0
    return {
        "best_for_question": asked.max(1),
        "best_for_answer": answered.max(1),
        "best_for_novel": novel.max(1),
        "best_product": (asked * novel).max(1),
        "best_sum": (asked + answered).max(1),
        "novel_before_question": around[answers, best],
        "novel_with_question": around[answers, best + 1],
        "novel_after_question": around[answers, best + 2],
        "question_negated": np.where(negated[best], asked.max(1), 0),
        "novel_negated": np.where(negated[best_novel], novel.max(1), 0),
        "question_place": best / len(negated),
    }


def windows(view: View) -> Columns:
    """How near the answer's words lie to the question's, and where in the passage."""

    def soft(texts: np.ndarray) -> np.ndarray:
        return np.maximum(
            view.along_passage("stem", texts), view.along_passage("cosine", texts) ** COSINE_POWER
        )

    # A word that the passage repeats points to no place in particular.
    weights, lemmas = view.words.weights[view.passage], view.words.lemmas[view.passage]
    _, local, repeats = np.unique(lemmas, return_inverse=True, return_counts=True)
    salience = weights / np.sqrt(repeats[local])
    in_question = soft(view.questions)  # [answers, passage tokens]
    asked, answered = in_question * salience, soft(view.answers) * (1 - in_question)
    columns: Columns = {}
    for window in WINDOWS:
        decay = np.exp(-np.abs(np.arange(-2 * window, 2 * window + 1)) / window)
        near_question = convolve1d(asked, decay, mode="constant")
        columns[f"within_{window}"] = (near_question * answered * salience).max(1)

    mentions = answered * weights
    place = np.where(mentions.max(1) > MIN_MENTION, (mentions.argmax(1) + 1) / view.length, 0)
    offset = np.where(place > 0, place - asked.argmax(1) / view.length, 0)
    return columns | {
        "mentions": np.log1p(mentions.sum(1)),
        "place": place,
        "offset": offset,
        "distance": np.abs(offset),
    }


def cooccurrence(view: View) -> np.ndarray:
    """[short tokens, 2]: whether the passage has a token near the words of its question, and near
    the other words of its own text."""
    example, words = view.example, view.words
    weights = np.where(words.content[view.passage], words.weights[view.passage], 0)
    matched = np.where(example.arrays["stem"][:, : view.length] > 0, weights, 0)
    distances = np.abs(np.arange(-COOCCURRENCE_REACH, COOCCURRENCE_REACH + 1))
    decay = np.where(distances > 0, np.exp(-distances / COOCCURRENCE_DECAY), 0)
    near = convolve1d(matched, decay, mode="constant")  # [texts, passage tokens]

    tokens, places = np.nonzero(words.lemmas[view.short, None] == words.lemmas[view.passage])
    owners = example.owners[view.length :][tokens]
    questions = np.concatenate([np.arange(example.question_count + 1), view.questions])
    best = np.zeros((len(view.short), 2), np.float32)
    np.maximum.at(best, tokens, near[np.stack([questions[owners], owners], 1), places[:, None]])
    return np.minimum(np.iinfo(np.uint8).max, COOCCURRENCE_SCALE * best).astype(np.uint8)
