"""Script knowledge: what the most similar training stories say, and how they were answered."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from features.corpus import Corpus
from models.contract import Weights

COLUMNS = 2**18


def remember(corpus: Corpus) -> Weights:
    """Every text as a unit-length bag of hashed lemmas, rare ones weighing more."""
    lemmas = FeatureHasher(COLUMNS, input_type="string", alternate_sign=False, dtype=np.float32)
    columns = lemmas.transform([word.lemma] for word in corpus.vocabulary).indices
    rarity = np.where(corpus.tables["content"], 7.5 - corpus.tables["zipf"].clip(3, 7), 1)
    examples = corpus.examples
    firsts = np.cumsum([0, *(len(example.starts) - 1 for example in examples)])
    words = np.concatenate([example.words for example in examples])
    rows = np.concatenate([first + example.owners for first, example in zip(firsts, examples)])
    bags = sparse.csr_matrix((rarity[words] ** 2, (rows, columns[words])), (firsts[-1], COLUMNS))
    bags = normalize(bags.sqrt())
    return {
        "bag_values": bags.data,
        "bag_columns": bags.indices,
        "bag_starts": bags.indptr,
        "passage_rows": firsts[:-1],
        "question_rows": np.concatenate([f + e.question_rows for f, e in zip(firsts, examples)]),
        "answer_rows": np.concatenate([f + e.answer_rows for f, e in zip(firsts, examples)]),
        "owners": np.repeat(np.arange(len(examples)), [len(e.asked) for e in examples]),
        "correct": corpus.correct,
    }


def consult(memory: Weights, corpus: Corpus, count: int, is_training: bool) -> np.ndarray:
    """[answers, features]. A training story is never its own neighbour."""
    asking = remember(corpus)
    known, new = (
        sparse.csr_matrix(
            (side["bag_values"], side["bag_columns"], side["bag_starts"]),
            (len(side["bag_starts"]) - 1, COLUMNS),
        )
        for side in (memory, asking)
    )
    used, = np.nonzero(known.getnnz(0) + new.getnnz(0))
    known, new = known[:, used], new[:, used]
    stories = known[memory["passage_rows"]]
    sign = np.where(memory["correct"], 1.0, -1.0)
    rows = []
    for number, (first, example) in enumerate(zip(asking["passage_rows"], corpus.examples)):
        texts = new[first : first + len(example.starts) - 1].toarray()  # [texts, words]
        likeness = stories @ texts[0]
        if is_training:
            likeness[likeness > 0.95] = 0
        nearest = np.argsort(-likeness, kind="stable")[:count]
        closeness = np.zeros(len(likeness))
        closeness[nearest] = likeness[nearest] ** 2 / (1e-9 + (likeness[nearest] ** 2).mean())
        cases = np.flatnonzero(closeness[memory["owners"]])
        weight = closeness[memory["owners"][cases]]
        questions, answers = texts[example.question_rows], texts[example.answer_rows]
        alike_questions = questions @ known[memory["question_rows"][cases]].T  # [answers, cases]
        alike_answers = answers @ known[memory["answer_rows"][cases]].T
        columns = []
        for relevance in weight * np.ones_like(alike_questions), weight * alike_questions**4:
            votes = relevance * alike_answers**2
            columns += [votes @ sign[cases] / (0.5 + votes.sum(1)), votes @ (sign[cases] > 0), votes @ (sign[cases] < 0), relevance.sum(1)]
        usual = closeness[nearest] @ (stories[nearest] > 0) / len(nearest)  # [words]
        absent = texts[0] == 0
        for text in answers, questions:
            columns += [text**2 @ usual, text**2 @ (usual * absent), text**2 @ ((1 - usual) * ~absent), text**2 @ ((1-usual)**4 * absent)]
        rows.append(np.column_stack(columns))
    return np.concatenate(rows)
