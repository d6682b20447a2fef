"""How to build some layers, and a key for all that each of them depends on."""

import functools
import operator
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from features import chunks
from features.corpus import Corpus, Layer
from features.layers import LAYERS, Step, in_order
from features.records import Passage
from features.runtime import cache, pickling
from features.runtime.fingerprint import Code

VECTOR_KINDS = ("glove", "word2vec")
SOURCE_KINDS = (*VECTOR_KINDS, "conceptnet")  # the layers that can come from a user's file
Sources = Mapping[str, Path]  # by kind
WORDS = "words"  # what every layer builds on


@dataclass(frozen=True)
class Bound:
    """A layer's step, with the user's file if there is one."""

    step: Step
    file: Path | None

    def __call__(self, corpus: Corpus) -> Layer:
        return self.step.build(corpus, self.file) if self.file else self.step.build(corpus)


Steps = Mapping[str, Bound]  # by layer, in the order of building


def steps_for(layers: Collection[str], sources: Sources) -> Steps:
    return {name: Bound(LAYERS[name], sources.get(name)) for name in in_order(layers)}


def build(passages: Sequence[Passage], steps: Steps) -> Corpus:
    """The unlabelled corpus, in one piece and afresh."""
    corpus = chunks.parse(passages)
    for step in steps.values():
        corpus = corpus.with_layer(step(corpus))
    return corpus


def source_key(sources: Sources, layer: str) -> str | None:
    """The digest of the user's file behind a layer, if there is one."""
    return cache.large_file_digest(sources[layer]) if layer in sources else None


@dataclass(frozen=True)
class Recipe:
    steps: Steps
    keys: Mapping[str, str]  # by layer, and for WORDS
    code: Code

    @classmethod
    def of(cls, layers: Collection[str], sources: Sources) -> Self:
        steps = steps_for(layers, sources)
        codes = [pickling.code_of(chunks.parse)]
        keys = {WORDS: codes[0].key}
        for name in steps:
            step = LAYERS[name]
            codes.append(pickling.code_of(step.build))
            needs = [keys[need] for need in (WORDS, *step.needs)]
            keys[name] = cache.digest(codes[-1].key, needs, source_key(sources, name))
        return cls(steps, keys, functools.reduce(operator.or_, codes))
