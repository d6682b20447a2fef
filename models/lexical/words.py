"""Hashed words and word crosses, scored by logistic regression."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher

from features.corpus import Corpus
from models.contract import Weights

COLUMNS = 2**22


def crosses(corpus: Corpus) -> sparse.csr_matrix:
    """[answers, COLUMNS]"""
    hasher = FeatureHasher(COLUMNS, input_type="pair")
    return corpus.memoised("crosses", lambda: hasher.transform(_crosses(corpus)))


def _crosses(corpus: Corpus) -> Iterator[list[tuple[str, float]]]:
    content = corpus.tables["content"]
    for example in corpus.examples:
        lemmas = [corpus.vocabulary[word].lemma for word in example.words]
        in_passage = (example.arrays["stem"][0] > 0).tolist()
        marked = [f"{lemma}{'+' if there else '-'}" for lemma, there in zip(lemmas, in_passage)]
        missing = content[example.words] & ~np.array(in_passage)
        for question_row, answer_row in zip(example.question_rows, example.answer_rows):
            asking, answering = example.span(question_row), example.span(answer_row)
            question = [lemma for lemma in lemmas[asking] if lemma.isalnum()]
            answer = [lemma for lemma in lemmas[answering] if lemma.isalnum()] or [""]
            opener, whole = " ".join(question[:2]), " ".join(question)
            groups = [
                answer,
                [f"={' '.join(answer)}", f"^{answer[0]}|{min(2, missing[asking].sum())}"],
                [f"{a} {b}" for a, b in zip(["^", *answer], [*answer, "$"])],
                marked[answering],
                [f"{opener}>{a}" for a in marked[answering]],
                [f"{whole}?{a}" for a in answer],
                [f"{q}|{a}" for q in question for a in answer],
                [f"{q}^{answer[0]}" for q in marked[asking]],
            ]
            yield [(name, len(group) ** -0.35) for group in groups for name in group]


def scores(weights: Weights, hashed: sparse.csr_matrix) -> np.ndarray:
    """[answers]. Crosses that training never saw count for nothing."""
    columns = weights["word_columns"]
    places = np.searchsorted(columns, hashed.indices).clip(max=len(columns) - 1)
    known = hashed.data * (columns[places] == hashed.indices)
    shape = hashed.shape[0], len(columns)
    return sparse.csr_matrix((known, places, hashed.indptr), shape) @ weights["word_weights"]
