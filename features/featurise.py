"""From passages to a corpus, in layers that are each computed only on demand, and cached."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from features import shelf
from features.corpus import Corpus
from features.recipe import SOURCE_KINDS, Recipe, Sources, build, source_key
from features.records import Passage
from features.runtime import eviction, progress, workers
from features.runtime.tasks import Advance

__all__ = ["SOURCE_KINDS", "Sources", "featurise", "labelled", "labels_of", "source_key"]

Labels = Sequence[np.ndarray]  # for each passage, [answers]


def featurise(
    passages: Sequence[Passage],
    layers: Collection[str],
    sources: Sources | None = None,
    jobs: int = 1,
    name: str = "the data",
) -> Corpus:
    """The passages as arrays, with the named `LAYERS`. With one job it starts no process."""
    recipe = Recipe.of(layers, sources or {})
    with progress.task(f"Features for {name}", 1) as advance, eviction.afterwards():
        corpus = (
            _here(passages, recipe, advance)
            if jobs == 1
            else _in_workers(passages, recipe, jobs, advance)
        )
    return labelled(corpus, labels_of(passages))


def _here(passages: Sequence[Passage], recipe: Recipe, advance: Advance) -> Corpus:
    with threadpool_limits(1):  # as in a worker, so that no digit depends on the number of cores
        if not recipe.code.is_running:  # then what it makes must not be filed under these keys
            return build(passages, recipe.steps)
        missing = shelf.Missing()
        shelved = missing.plan(passages, recipe)
        missing.fill_here(advance)
    return shelved.load(recipe.steps)


def _in_workers(passages: Sequence[Passage], recipe: Recipe, jobs: int, advance: Advance) -> Corpus:
    missing = shelf.Missing()
    shelved = missing.plan(passages, recipe)
    with closing(workers.Pool()) as pool:
        missing.fill(pool, jobs, advance)
    return shelved.load(recipe.steps)


def labels_of(passages: Sequence[Passage]) -> Labels:
    return [np.array([bool(a.correct) for q in p.questions for a in q.answers]) for p in passages]


def labelled(corpus: Corpus, labels: Labels) -> Corpus:
    examples = [replace(e, correct=own) for e, own in zip(corpus.examples, labels, strict=True)]
    return replace(corpus, examples=examples)
