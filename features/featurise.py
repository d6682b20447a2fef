"""From passages to a corpus, in layers that are each computed only on demand, and cached."""

import functools
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from features.annotation import annotate
from features.corpus import Corpus, encode
from features.layers import LAYERS, in_order
from features.records import Passage, wording
from features.runtime import cache, progress

SOURCE_KINDS = ("glove", "word2vec", "conceptnet")  # the layers that can come from a user's file
Sources = Mapping[str, Path]  # by kind


def featurise(
    passages: Sequence[Passage],
    layers: Collection[str],
    sources: Sources | None = None,
    jobs: int = 1,
    name: str = "the data",
) -> Corpus:
    """The passages as arrays, with the named `LAYERS`."""
    sources, order = sources or {}, in_order(layers)
    key = cache.digest(cache.source_digest("features/**/*.py"), wording(passages))
    texts = (text for passage in passages for text in passage.texts)
    corpus = cache.cached("arrays", key, lambda: encode(passages, annotate(texts, jobs)))
    for layer in order:
        file = [sources[layer]] if layer in sources else []
        build = functools.partial(LAYERS[layer].build, corpus, *file)
        # One thread, so that no digit depends on the number of cores.
        with progress.task(f"Features for {name}: {layer}"), threadpool_limits(1):
            own_key = cache.digest(key, layer, source_key(sources, layer))
            corpus = corpus.with_layer(cache.cached("arrays", own_key, build))
    labels = ([bool(a.correct) for q in p.questions for a in q.answers] for p in passages)
    examples = [replace(e, correct=np.array(own)) for e, own in zip(corpus.examples, labels)]
    return replace(corpus, examples=examples)


@functools.cache
def _file_key(path: Path, *stamp: int) -> str:
    return cache.file_digest(path)


def source_key(sources: Sources, layer: str) -> str | None:
    """The digest of the user's file behind a layer, if there is one."""
    if (path := sources.get(layer)) is None:
        return None
    return _file_key(path, path.stat().st_size, path.stat().st_mtime_ns)
