"""Script knowledge: what the most similar training stories say, and how they were answered."""

import numpy as np
from scipy import sparse

from features.columns import Columns, in_group
from features.corpus import Corpus, Example
from models import bags
from models.contract import Weights

SAME_STORY = 0.8  # cosine; different stories of one scenario stay far below
MOST_STORIES = 10_000  # are remembered, so that the search grows no faster than the data


def remember(corpus: Corpus, stories: np.ndarray) -> Weights:
    """The texts and labels of the stories [examples] with the lowest numbers."""
    kept = np.flatnonzero(stories < MOST_STORIES)
    corpus = corpus.subset(kept)
    return {
        **bags.stored("bag", _bags(corpus)),
        "passage_rows": corpus.passage_rows,
        "question_rows": corpus.question_rows,
        "answer_rows": corpus.answer_rows,
        "owners": corpus.owners,
        "correct": corpus.correct,
    }


def _bags(corpus: Corpus) -> sparse.csr_matrix:
    """Every text as a bag of lemmas, rare ones weighing more."""
    words, texts = corpus.tokens()
    return bags.bag(texts, bags.lemma_columns(corpus)[words], bags.rarity(corpus)[words])


class Neighbours:
    """Looks up each story's `count` nearest training stories."""

    def __init__(self, memory: Weights, count: int) -> None:
        self.memory, self.count = memory, count
        self.known = bags.restored("bag", memory)
        self.by_word = self.known[memory["passage_rows"]].T.tocsr()
        self.starts = np.searchsorted(memory["owners"], np.arange(self.by_word.shape[1] + 1))

    def consult(self, corpus: Corpus, stories: np.ndarray | None = None) -> Columns:
        """For the training corpus, pass its `stories`: none may look up itself or a copy."""
        if not self.count:
            return {}
        new, found = _bags(corpus), []
        for number, (first, example) in enumerate(zip(corpus.passage_rows, corpus.examples)):
            likeness = (new[first] @ self.by_word).toarray()[0]
            if stories is not None:
                is_copy = stories[stories < MOST_STORIES] == stories[number]
                likeness[is_copy | (likeness > SAME_STORY)] = 0
            found.append(self._ask(example, new[first : first + len(example.texts)], likeness))
        return {name: np.concatenate([own[name] for own in found]) for name in found[0]}

    def _ask(self, example: Example, texts: sparse.csr_matrix, likeness: np.ndarray) -> Columns:
        nearest = np.argsort(-likeness, kind="stable")[: self.count]
        closeness = likeness[nearest] ** 2 / (1e-9 + (likeness[nearest] ** 2).mean())
        # Cases are the neighbours' answers.
        cases = np.concatenate([np.arange(self.starts[n], self.starts[n + 1]) for n in nearest])
        rows = [
            self.memory["passage_rows"][nearest],
            self.memory["question_rows"][cases],
            self.memory["answer_rows"][cases],
        ]

        # Only this example's words matter: [texts, words] each.
        words, ours = bags.compact(texts)
        theirs = self.known[np.concatenate(rows)][:, words].toarray()
        stories, questions, answers = np.split(theirs, [len(nearest), len(nearest) + len(cases)])
        asked, answered = ours[example.question_rows], ours[example.answer_rows]

        weights = np.repeat(closeness, np.diff(self.starts)[nearest])
        alike = (questions @ asked.T).T, (answers @ answered.T).T  # [answers, cases] each
        votes = _votes(*alike, weights, self.memory["correct"][cases])
        usual = closeness @ (stories > 0) / len(nearest)
        script = _script(usual, ours[0] > 0, {"answer": answered, "question": asked})
        return in_group("neighbours", votes) | in_group("script", script)


def _votes(
    questions: np.ndarray, answers: np.ndarray, weights: np.ndarray, right: np.ndarray
) -> Columns:
    """Each case votes for an answer as far as the two are alike, [answers, cases]."""
    relevances = {"any": weights * np.ones_like(questions), "like": weights * questions**4}
    columns: Columns = {}
    for kind, relevance in relevances.items():
        votes = relevance * answers**2
        ayes, noes = votes @ right, votes @ ~right
        columns |= {
            f"{kind}_question_balance": (ayes - noes) / (0.5 + ayes + noes),
            f"{kind}_question_ayes": ayes,
            f"{kind}_question_noes": noes,
            f"{kind}_question_cases": relevance.sum(1),
        }
    return columns


def _script(usual: np.ndarray, told: np.ndarray, texts: dict[str, np.ndarray]) -> Columns:
    """A word that such stories usually have can be true even though this one leaves it out."""
    kinds = {
        "usual": usual,
        "usual_untold": usual * ~told,
        "unusual_told": (1 - usual) * told,
        "unusual_untold": (1 - usual) ** 4 * ~told,
    }
    return {
        f"{part}_{kind}": bag**2 @ words
        for part, bag in texts.items()
        for kind, words in kinds.items()
    }
