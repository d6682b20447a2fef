"""What the TriANs know of each word of one corpus."""

from collections.abc import Sequence

import numpy as np

from features.corpus import Corpus
from models.trian import TrianFamily

TAGS = (
    "CC CD DT EX FW IN JJ JJR JJS LS MD NN NNP NNPS NNS PDT POS PRP PRP$ RB RBR RBS RP SYM TO UH "
    "VB VBD VBG VBN VBP VBZ WDT WP WP$ WRB . , : $ `` '' -LRB- -RRB- HYPH".split()
)
TAG_ROWS = len(TAGS) + 2  # with padding and "other"


class Lexicon:
    """Arrays with a row for each vocabulary entry."""

    def __init__(self, model: TrianFamily, corpus: Corpus, tuned_words: Sequence[str]) -> None:
        tags = {tag: row for row, tag in enumerate(TAGS, 2)}
        tuned = {word: row for row, word in enumerate(tuned_words, 2)}
        self.vectors = model.word_vectors(corpus)
        self.tags = np.array([tags.get(word.tag, 1) for word in corpus.vocabulary])
        # The row of a word's learned offset: 0 for none, 1 for all words without a vector.
        unknown = ~self.vectors.any(1)
        self.offsets = np.array(
            [tuned.get(word.text, int(lost)) for word, lost in zip(corpus.vocabulary, unknown)]
        )
        self.content = corpus.tables["content"].astype(np.float32)
        self.zipf = corpus.tables["zipf"]
        self.lemmas = np.unique([word.lemma for word in corpus.vocabulary], return_inverse=True)[1]
