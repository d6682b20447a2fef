"""What the models that learn from pairs of answers share."""

import numpy as np

from features import copies
from features.corpus import Corpus


def contests(corpus: Corpus) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of each wrong answer's right rival, and of the wrong answer itself."""
    correct = corpus.correct
    wrong = np.flatnonzero(~correct)
    return np.flatnonzero(correct)[corpus.questions[wrong]], wrong


def shuffled_stories(corpus: Corpus, seed: int) -> np.ndarray:
    """[examples], numbered at random. Copies share a number, so no inner split parts them."""
    stories = copies.stories([example.texts for example in corpus.examples])
    return np.random.default_rng(seed).permutation(stories.max() + 1)[stories]
