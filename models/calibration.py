"""Temperature scaling on held-out stories, so that a model that overfits does not sound sure."""

import numpy as np

from features.corpus import Corpus, softmax
from models.neighbours import shuffled_stories

HELD_OUT_SHARE, HELD_OUT_QUESTIONS = 0.15, 300  # whichever is fewer
MIN_HELD_OUT = 15  # questions; fewer say nothing about calibration
SCALES = np.linspace(1, 0, 51)[:-1]
# Log loss that a member may give up. Members that are a little overconfident blend better, since
# averaging softens them, and a few hundred questions cannot fit the scale more exactly anyway.
TOLERANCE = 0.015


def hold_out(corpus: Corpus, seed: int) -> np.ndarray:
    """[examples], True for the whole stories to calibrate on. Tiny data gets none."""
    stories = shuffled_stories(corpus, seed)
    totals = np.bincount(stories, [example.question_count for example in corpus.examples]).cumsum()
    is_held_out = totals <= min(HELD_OUT_SHARE * totals[-1], HELD_OUT_QUESTIONS)
    if totals[is_held_out].max(initial=0) < MIN_HELD_OUT:
        return np.zeros(len(stories), bool)
    return is_held_out[stories]


def fit_scale(scores: np.ndarray, held_out: Corpus) -> float:
    """The largest factor for the scores [answers], at most 1, with nearly the least log loss."""
    questions, correct = held_out.questions, held_out.correct
    of_label = np.array([softmax(scale * scores, questions)[correct] for scale in SCALES])
    losses = -np.log(of_label + 1e-15).mean(1)
    return float(SCALES[losses <= losses.min() + TOLERANCE][0])
