"""Script knowledge: what the most similar training stories say, and how they were answered."""

import numpy as np
from scipy import sparse
from sklearn.feature_extraction import FeatureHasher
from sklearn.preprocessing import normalize

from features.corpus import Corpus
from models.contract import Weights

COLUMNS = 2**18
SAME_STORY = 0.8  # cosine; different stories of one scenario stay far below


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
    """[answers, features] from each story's `count` nearest training stories."""
    asking = remember(corpus)
    known, new = _bags(memory), _bags(asking)
    used = np.flatnonzero(known.getnnz(0) + new.getnnz(0))
    known, new = known[:, used], new[:, used]
    stories = known[memory["passage_rows"]]
    by_word = stories.T.tocsr()
    starts = np.searchsorted(memory["owners"], np.arange(stories.shape[0] + 1))
    rows = []
    for first, example in zip(asking["passage_rows"], corpus.examples):
        texts = new[first : first + len(example.starts) - 1].toarray()  # [texts, words]
        questions, answers = texts[example.question_rows], texts[example.answer_rows]
        likeness = (new[first] @ by_word).toarray()[0]
        if is_training:  # a story must not look up its own answers, nor a copy's
            likeness[likeness > SAME_STORY] = 0
        nearest = np.argsort(-likeness, kind="stable")[:count]
        closeness = likeness[nearest] ** 2 / (1e-9 + (likeness[nearest] ** 2).mean())

        # Cases are the neighbours' answers. Each votes for ours as far as the two are alike.
        cases = np.concatenate([np.arange(starts[n], starts[n + 1]) for n in nearest])
        alike_questions = questions @ known[memory["question_rows"][cases]].T  # [answers, cases]
        alike_answers = answers @ known[memory["answer_rows"][cases]].T
        weight, right = np.repeat(closeness, np.diff(starts)[nearest]), memory["correct"][cases]
        columns = []
        for relevance in weight * np.ones_like(alike_questions), weight * alike_questions**4:
            votes = relevance * alike_answers**2
            ayes, noes = votes @ right, votes @ ~right
            columns += [(ayes - noes) / (0.5 + ayes + noes), ayes, noes, relevance.sum(1)]

        # A word that such stories usually have can be true even though this one leaves it out.
        usual = closeness @ (stories[nearest] > 0) / len(nearest)  # [words]
        absent = texts[0] == 0
        kinds = np.stack(
            [usual, usual * absent, (1 - usual) * ~absent, (1 - usual) ** 4 * absent], 1
        )
        rows.append(np.column_stack([*columns, answers**2 @ kinds, questions**2 @ kinds]))
    return np.concatenate(rows)


def _bags(memory: Weights) -> sparse.csr_matrix:
    parts = memory["bag_values"], memory["bag_columns"], memory["bag_starts"]
    return sparse.csr_matrix(parts, (len(memory["bag_starts"]) - 1, COLUMNS))
