"""Cross-validation folds: ours, which keep a story together, or the user's own."""

from collections.abc import Iterable, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from competition.data import limits
from features import duplicates
from features.records import Passage, questions_of, rows_of
from features.runtime.errors import UserError

AUTO = "auto"  # the folds of the data's `fold` column if it has one, or else `DEFAULT_COUNT`
DEFAULT_COUNT = 5

Folds = Any  # AUTO, a count, a fold for each row, or scikit-learn's splitter or its splits


def assign_folds(passages: Sequence[Passage], folds: Folds) -> np.ndarray:
    """[questions], each one's fold from 0."""
    questions = [question for _, question in questions_of(passages)]
    if not isinstance(folds, str | Integral):
        by_row = _from_scikit_learn(folds, passages)
        return _numbered(by_row[rows_of(passages)].tolist(), "folds")
    if isinstance(folds, str) and folds != AUTO:
        raise UserError(f"folds={folds!r}: pass a number, {AUTO!r}, or scikit-learn's splits")
    if all(question.fold is None for question in questions):
        return _balanced(passages, DEFAULT_COUNT if folds == AUTO else int(folds))
    given = _numbered([question.fold for question in questions], "the fold column")
    if folds not in (AUTO, count := given.max() + 1):
        raise UserError(
            f"--folds {folds}: the data's fold column has {count} folds; "
            f"pass --folds {count}, or --columns ignore=fold"
        )
    return given


def passages_in_several_folds(passages: Sequence[Passage], folds: np.ndarray) -> int:
    """How many passages belong to a story or group that `folds` [questions] splits."""
    units = units_of(passages)
    pairs = np.unique([units[_passage_of_question(passages)], folds], axis=1)
    return int((np.bincount(pairs[0])[units] > 1).sum())


def _balanced(passages: Sequence[Passage], count: int) -> np.ndarray:
    """Folds of similar size. They depend on the passages alone, so any two runs can be paired."""
    _check_count(count, f"--folds {count}")
    units = units_of(passages)
    sizes = np.bincount(units, [len(passage.questions) for passage in passages])
    if len(sizes) < count:
        raise UserError(
            f"--folds {count}: the training data has only {len(sizes)} stories or groups; use fewer"
        )
    fold_sizes, fold_of_unit = np.zeros(count), np.zeros(len(sizes), int)
    for unit in np.random.default_rng(0).permutation(len(sizes)):
        fold_of_unit[unit] = fold_sizes.argmin()
        fold_sizes[fold_of_unit[unit]] += sizes[unit]
    return fold_of_unit[units][_passage_of_question(passages)]


def units_of(passages: Sequence[Passage]) -> np.ndarray:
    """[passages], a number that the duplicates of a story, and the rows of a `group`, share."""
    stories = duplicates.stories([passage.texts for passage in passages])
    first_story_of_group: dict[str, int] = {}
    links = [
        (story, first_story_of_group.setdefault(question.group, story))
        for story, passage in zip(stories, passages)
        for question in passage.questions
        if question.group is not None
    ]
    if not links:
        return stories
    shape = (stories.max() + 1,) * 2
    graph = sparse.coo_array((np.ones(len(links)), np.transpose(links)), shape)
    return connected_components(graph, directed=False)[1][stories]


def _passage_of_question(passages: Sequence[Passage]) -> np.ndarray:
    return np.repeat(np.arange(len(passages)), [len(passage.questions) for passage in passages])


def _numbered(names: Sequence[Any], source: str) -> np.ndarray:
    """The user's names for folds as numbers from 0, in their natural order."""
    if None in names:
        raise UserError(f"{source} is blank in some rows; give every row a fold")
    ordered = sorted(set(names), key=lambda name: (len(str(name)), str(name)))
    _check_count(len(ordered), f"{source} names {len(ordered)} folds, which")
    number_of = {name: number for number, name in enumerate(ordered)}
    return np.array([number_of[name] for name in names])


def _check_count(count: int, subject: str) -> None:
    if not 2 <= count <= limits.FOLDS:
        raise UserError(f"{subject} is outside the limits, 2 to {limits.FOLDS}")


def _from_scikit_learn(folds: Any, passages: Sequence[Passage]) -> np.ndarray:
    """[rows], the fold of each."""
    asked = questions_of(passages)
    asked = [asked[place] for place in np.argsort(rows_of(passages))]
    rows = np.arange(len(asked))
    if hasattr(folds, "get_n_splits"):
        labels = [question.positions[question.right or 0] for _, question in asked]
        groups = [question.group or f"passage {passage.id}" for passage, question in asked]
        takes_groups = "Group" in type(folds).__name__  # the others warn if they are given any
        folds = folds.split(rows, labels, groups if takes_groups else None)
    if not isinstance(folds, Iterable):
        raise UserError(f"folds={folds!r}: pass a whole number, or scikit-learn's splits")
    folds = list(folds)
    if len(folds) == len(rows) and all(map(np.isscalar, folds)):
        return np.array(folds)

    fold_of_row = np.full(len(rows), -1)
    for fold, split in enumerate(folds):
        if np.isscalar(split) or not np.array_equal(np.sort(np.concatenate(split)), rows):
            raise UserError(
                f"folds: split {fold} must be a pair of training rows and held-out rows "
                f"that together list each of the {len(rows):,} rows once"
            )
        fold_of_row[split[1]] = fold
    if (fold_of_row < 0).any() or sum(len(held_out) for _, held_out in folds) > len(rows):
        raise UserError("folds: each row must be held out exactly once, as with GroupKFold")
    return fold_of_row
