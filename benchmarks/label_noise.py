"""How many of the audit's first suspects are labels that were flipped on purpose.

It is measured beside cleanlab on TF-IDF and logistic regression, with the same flips and folds.
cleanlab is no dependency of ours: `pip install cleanlab` first. docs/audit.md has the results.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from cleanlab.filter import find_label_issues
from scipy import sparse, stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from competition.audit.auditor import Auditor
from competition.audit.suspects import list_suspects
from competition.data.folds import AUTO
from competition.data.readers import read
from competition.data.splits import Splits
from competition.ensemble import Ensemble
from competition.report.terminal import print_table
from features.records import Passage, Question, questions_of

FLIPPED_SHARE = 0.05
FIRST = 100  # suspects
INVERSE_PENALTIES = (0.1, 0.3, 1, 3, 10)  # the baseline gets the one with the least log loss


def with_flips(passages: Sequence[Passage], is_flipped: np.ndarray) -> list[Passage]:
    """`is_flipped` is [questions]. Each question has two answers."""
    flips = iter(is_flipped)

    def relabelled(question: Question) -> Question:
        swapped = tuple(replace(answer, correct=not answer.correct) for answer in question.answers)
        return replace(question, answers=swapped) if next(flips) else question

    return [replace(p, questions=tuple(map(relabelled, p.questions))) for p in passages]


def baseline_features(passages: Sequence[Passage]) -> Iterator[tuple[str, sparse.csr_matrix]]:
    """Two designs. A question's row is its second answer's features minus its first's.

    A bag of all of a question's texts could not tell which answer is which, and would only guess.
    """
    asked = questions_of(passages)
    texts = [text for passage in passages for text in passage.texts]
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True).fit(texts)
    first, second = (tfidf.transform([q.answers[n].text for _, q in asked]) for n in (0, 1))
    difference = second - first
    yield "the answers' TF-IDF", difference

    contexts = [p.text for p, _ in asked], [q.text for _, q in asked]
    cosines = np.hstack([difference.multiply(tfidf.transform(c)).sum(1).A for c in contexts])
    yield (
        "also cosines with passage and question",
        sparse.hstack([difference, cosines / cosines.std(0)], "csr"),
    )


def cleanlab_ranking(
    features: sparse.csr_matrix, labels: np.ndarray, folds: np.ndarray
) -> tuple[np.ndarray, float]:
    """The questions that cleanlab suspects, worst first, and its classifier's accuracy."""
    candidates = (
        cross_val_predict(
            LogisticRegression(C=inverse_penalty, solver="liblinear", random_state=0),
            features,
            labels,
            cv=PredefinedSplit(folds),
            method="predict_proba",
        )
        for inverse_penalty in INVERSE_PENALTIES
    )
    probabilities = min(candidates, key=lambda candidate: log_loss(labels, candidate))
    ranking = find_label_issues(
        labels, probabilities, return_indices_ranked_by="self_confidence", n_jobs=1
    )
    return ranking, float((probabilities.argmax(1) == labels).mean())


def row(method: str, ranking: np.ndarray, accuracy: float, is_flipped: np.ndarray) -> list[str]:
    flipped = int(is_flipped[ranking[:FIRST]].sum())
    low, high = stats.binomtest(flipped, FIRST).proportion_ci()
    precision = f"{flipped} ({FIRST * low:.0f} to {FIRST * high:.0f})"
    return [
        method,
        precision,
        str(is_flipped[ranking[: is_flipped.sum()]].sum()),
        f"{accuracy:.1%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", metavar="TRAIN_FILE", help="questions with two answers each")
    parser.add_argument("--seed", type=int, default=0, help="of the flips")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()

    clean = read(options.file, labelled=True)
    if any(len(question.answers) != 2 for _, question in questions_of(clean)):
        parser.error("every question must have two answers")
    count = len(questions_of(clean))
    flip_count = round(FLIPPED_SHARE * count)
    is_flipped = np.random.default_rng(options.seed).permutation(count) < flip_count
    noisy = with_flips(clean, is_flipped)

    # Of the audit's three runs, the suspects need only two.
    auditor = Auditor(Ensemble(jobs=options.jobs), Splits(noisy), AUTO)
    (run,) = auditor.experiment.run([auditor.members])
    assert run and auditor.experiment.folds is not None
    suspects = list_suspects(run.predictions["oof"], auditor.without("question"))
    numbers = {(p.id, q.id): number for number, (p, q) in enumerate(questions_of(noisy))}
    ranking = np.array([numbers[ids] for ids in zip(suspects.passage_id, suspects.question_id)])
    rows = [row("mcscript audit", ranking, 1 - len(suspects) / count, is_flipped)]

    labels = np.array([question.right for _, question in questions_of(noisy)])
    for name, features in baseline_features(noisy):
        ranking, accuracy = cleanlab_ranking(features, labels, auditor.experiment.folds)
        rows.append(row(f"cleanlab, {name}", ranking, accuracy, is_flipped))
    print(f"{flip_count} of {count:,} labels were flipped.")
    first_title = f"flipped among the first {FIRST} (95% interval)"
    print_table(
        ["method", first_title, f"among the first {flip_count}", "agrees with the labels"], rows
    )


if __name__ == "__main__":
    main()
