"""Whether dev or test is unlike the training data: a classifier two-sample test.

The observations are units (a story with its copies, or a group), never questions. Otherwise a
classifier would recognise passages, and a few unusual ones would count as many observations.
Each aspect of the data is tested on its own, so that the result says by what the sets differ.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from competition.audit.findings import FAMILY_ALPHA, Estimate, Finding, Level, question_ids
from competition.data.folds import units_of
from competition.scoring.metrics import TAIL, QuestionIndex
from features.records import Passage

MIN_AUC, SERIOUS_AUC = 0.6, 0.8  # 0.5 means that the sets cannot be told apart
MIN_UNITS = 4  # in each set
MOST_ASPECTS = 7  # three vocabularies and four measures; for Bonferroni's correction
SHOWN_WORDS = 4  # for each set
SHOWN_SHARE = 0.25  # of the held-out questions, the most unusual, which the finding leads to
WORD = r"\w+"


class Aspect(NamedTuple):
    """One way in which the sets might differ."""

    name: str
    auc: Estimate
    p: float  # two-sided, before the correction
    best_p: float  # that of a perfect separation
    contrast: str  # how they differ, in words
    scores: np.ndarray  # [units], higher for those that are more like the held-out set


def find_shifts(
    train: Sequence[Passage],
    train_units: np.ndarray,
    held_out: Mapping[str, Sequence[Passage]],
    seed: int,
) -> Iterator[Finding]:
    """A finding for each held-out split. `train_units` is [passages]."""
    alpha = FAMILY_ALPHA / (MOST_ASPECTS * max(1, len(held_out)))
    for split, passages in held_out.items():
        sets = TwoSets(train, train_units, passages, split)
        aspects = []
        if np.bincount(sets.is_held_out).min() >= MIN_UNITS:
            aspects = [*sets.vocabularies(seed), *sets.measures()]
        yield _finding(sets, aspects, alpha)


class TwoSets:
    """The training questions followed by the held-out ones, gathered into units."""

    def __init__(
        self,
        train: Sequence[Passage],
        train_units: np.ndarray,
        held_out: Sequence[Passage],
        split: str,
    ) -> None:
        self.split, self.index = split, QuestionIndex([*train, *held_out])
        first_held_out = train_units.max() + 1
        by_passage = np.concatenate([train_units, first_held_out + units_of(held_out)])
        # [questions], each one's unit, numbered without gaps
        names, self.units = np.unique(by_passage[self.index.passages], return_inverse=True)
        self.is_held_out = names >= first_held_out  # [units]
        weights = 1 / np.bincount(self.units)[self.units]
        # [units, questions]; a product with it is the mean over each unit's questions.
        self.averaging = sparse.csr_matrix((weights, (self.units, np.arange(len(weights)))))

    def measures(self) -> Iterator[Aspect]:
        """A number needs no classifier: its own values rank the units."""
        asked = self.index.asked
        by_question = {
            "passage length": ([len(passage.text.split()) for passage, _ in asked], "words"),
            "question length": ([len(question.text.split()) for _, question in asked], "words"),
            "answer length": (
                [fmean(len(a.text.split()) for a in question.answers) for _, question in asked],
                "words",
            ),
            "number of answers": ([len(question.answers) for _, question in asked], "answers"),
        }
        for name, (values, noun) in by_question.items():
            means = (self.averaging @ np.array(values, float)).round(6)  # so that equals stay equal
            scores = means if _auc(means, self.is_held_out) >= 0.5 else -means
            contrast = (
                f"{means[self.is_held_out].mean():.1f} {noun} in {self.split}, "
                f"{means[~self.is_held_out].mean():.1f} in training"
            )
            auc = _auc(scores, self.is_held_out)
            yield _aspect(name, auc, np.bincount(self.is_held_out), contrast, scores)

    def vocabularies(self, seed: int) -> Iterator[Aspect]:
        """Logistic regression on TF-IDF, for the passages, the questions and the answers."""
        from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

        asked = self.index.asked
        by_question = {
            "passages": [passage.text for passage, _ in asked],
            "questions": [question.text for _, question in asked],
            "answers": [" ".join(a.text for a in question.answers) for _, question in asked],
        }
        for name, texts in by_question.items():
            if not any(re.search(WORD, text) for text in texts):
                continue
            row_of = {text: row for row, text in enumerate(dict.fromkeys(texts))}
            vectorizer = CountVectorizer(binary=True, token_pattern=WORD)
            has_word = vectorizer.fit_transform(row_of)[[row_of[text] for text in texts]]
            features = self.averaging @ TfidfTransformer().fit_transform(has_word)
            auc, scores = self._cross_fit(features, seed)
            contrast = self._telling_words(
                self.averaging @ has_word, vectorizer.get_feature_names_out()
            )
            half_sizes = np.bincount(self.is_held_out) // 2
            yield _aspect(f"words of the {name}", auc, half_sizes, contrast, scores)

    def _cross_fit(self, features: sparse.csr_matrix, seed: int) -> tuple[float, np.ndarray]:
        """The mean AUC of two halves, each scored by a classifier that learned from the other.

        The two AUCs are correlated, so their mean is tested as if it were that of one half.
        """
        from sklearn.linear_model import LogisticRegression
        from sklearn.model_selection import StratifiedKFold

        labels, scores, aucs = self.is_held_out, np.zeros(features.shape[0]), []
        halves = StratifiedKFold(2, shuffle=True, random_state=seed)
        for learned, scored in halves.split(scores, labels):
            model = LogisticRegression(solver="liblinear", class_weight="balanced", random_state=0)
            model.fit(features[learned], labels[learned])
            scores[scored] = model.decision_function(features[scored]).round(9)
            aucs.append(_auc(scores[scored], labels[scored]))
        return fmean(aucs), scores

    def _telling_words(self, has_word: sparse.csr_matrix, words: np.ndarray) -> str:
        """The words whose share of the texts differs most. `has_word` is [units, words]."""
        gaps = np.ravel(has_word[self.is_held_out].mean(0) - has_word[~self.is_held_out].mean(0))
        clauses = []
        for comparative, excess in ("more", gaps), ("less", -gaps):
            best = np.argsort(-excess, kind="stable")[:SHOWN_WORDS]
            if listed := ", ".join(f'"{word}"' for word in words[best[excess[best] > 0]]):
                clauses.append(f"{comparative} often {listed}")
        return f"in {self.split} {' and '.join(clauses) or 'the same words'}"

    def most_unusual(self, scores: np.ndarray) -> list[str]:
        """The held-out questions whose units have the highest `scores` [units]."""
        numbers = np.flatnonzero(self.is_held_out[self.units])
        ranked = numbers[np.argsort(-scores[self.units[numbers]], kind="stable")]
        return question_ids(self.index, ranked[: max(1, int(SHOWN_SHARE * len(ranked)))])


def _auc(scores: np.ndarray, is_held_out: np.ndarray) -> float:
    from sklearn.metrics import roc_auc_score

    return float(roc_auc_score(is_held_out, scores))


def _aspect(name: str, auc: float, sizes: np.ndarray, contrast: str, scores: np.ndarray) -> Aspect:
    """Test an AUC between sets of these two `sizes`, as Mann and Whitney do.

    The interval is Newcombe's: every true AUC from which the measured one is within 1.96 errors.
    """
    normal, candidates = NormalDist(), np.linspace(0, 1, 1001)
    reach = normal.inv_cdf(1 - TAIL) * _standard_error(candidates, sizes)
    plausible = candidates[abs(candidates - auc) <= reach]
    p, best_p = (
        min(1.0, 2 * normal.cdf((0.5 - value) / _standard_error(0.5, sizes))) for value in (auc, 1)
    )
    estimate = Estimate(auc, float(plausible[0]), float(plausible[-1]))
    return Aspect(name, estimate, p, best_p, contrast, scores)


def _standard_error(auc: Any, sizes: np.ndarray) -> Any:
    """Hanley and McNeil's, with the mean of the two sizes in place of each. It is exact at 0.5."""
    dependence = (sizes.mean() - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    return np.sqrt(auc * (1 - auc) * (1 + dependence) / sizes.prod())


def _finding(sets: TwoSets, aspects: Sequence[Aspect], alpha: float) -> Finding:
    split, ranked = sets.split, sorted(aspects, key=lambda aspect: -aspect.auc.value)
    differing = [one for one in ranked if one.p <= alpha and one.auc.value >= MIN_AUC]
    if not differing and (not aspects or any(aspect.best_p > alpha for aspect in aspects)):
        summary = f"There are too few stories to tell whether {split} is like the training data."
        return Finding("shift", split, "unchecked", summary, "Read some questions of each.")

    clearest = (differing or ranked)[0]
    auc = clearest.auc
    measured = f"AUC {auc.value:.2f} ({auc.low:.2f} to {auc.high:.2f}), where chance is 0.50"
    level: Level = "ok"
    summary = f"The {split} set is not clearly unlike the training data: at most {measured}."
    if differing:
        level = "serious" if auc.value >= SERIOUS_AUC else "warning"
        ways = "; ".join(f"{one.name} ({one.auc.value:.2f}: {one.contrast})" for one in differing)
        summary = f"The {split} set is unlike the training data: {measured}. It differs in {ways}."
    return Finding.measured(
        "shift",
        split,
        level,
        summary,
        auc,
        advice=f"The out-of-fold accuracy may not hold on {split}. "
        "Validate on questions that are like it, and add such questions to training if you can.",
        impact=max(0.0, 2 * auc.value - 1),
        details={
            one.name: {
                **asdict(one.auc),
                "p": min(1.0, one.p * FAMILY_ALPHA / alpha),
                "contrast": one.contrast,
            }
            for one in ranked
        },
        questions=sets.most_unusual(clearest.scores),
    )
