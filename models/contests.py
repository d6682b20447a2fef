"""What the models that learn from pairs of answers share."""

import numpy as np

from features import duplicates
from features.corpus import Corpus


def contests(questions: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of each wrong answer's right rival, and of the wrong answer itself."""
    wrong = np.flatnonzero(~correct)
    return np.flatnonzero(correct)[questions[wrong]], wrong


def shuffled_stories(corpus: Corpus, seed: int) -> np.ndarray:
    """[examples], numbered at random. Copies share a number, so no inner split parts them."""
    stories = duplicates.stories([example.texts for example in corpus.examples])
    return np.random.default_rng(seed).permutation(stories.max() + 1)[stories]
