"""Hashed words and word crosses, scored by logistic regression."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.linear_model import LogisticRegression

from features.corpus import Corpus

COLUMNS = 2**22


def crosses(corpus: Corpus) -> sparse.csr_matrix:
    """[answers, COLUMNS]"""
    return FeatureHasher(COLUMNS, input_type="pair").transform(_crosses(corpus))


def _crosses(corpus: Corpus) -> Iterator[list[tuple[str, float]]]:
    content = corpus.tables["content"]
    for example in corpus.examples:
        lemmas = [corpus.vocabulary[word].lemma for word in example.words]
        found = (example.arrays["stem"][0] > 0).tolist()
        marked = [f"{lemma}{'+' if there else '-'}" for lemma, there in zip(lemmas, found)]
        missing = content[example.words] & ~np.array(found)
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


def contests(questions: np.ndarray, correct: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row numbers of each wrong answer's right rival, and of the wrong answer itself."""
    wrong = np.flatnonzero(~correct)
    return np.flatnonzero(correct)[questions[wrong]], wrong


def fit_contests(margins: sparse.csr_matrix, penalty: float) -> np.ndarray:
    """Weights under which each row, a right answer minus a wrong one, scores above zero."""
    mirrored = sparse.vstack([margins, -margins])
    regression = LogisticRegression(
        C=0.5 / penalty,
        solver="liblinear",
        dual=True,
        fit_intercept=False,
        tol=0.01,
        random_state=0,
    )
    return regression.fit(mirrored, np.repeat([1, 0], margins.shape[0])).coef_[0]
