"""From passages to a corpus, in layers that are each computed only on demand, and cached."""

import functools
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from features import conceptnet, vectors
from features.annotation import Text, annotate, entities
from features.corpus import Corpus, encode
from features.fourlang.arrays import support_arrays
from features.lexicon import is_content
from features.matching import Matcher
from features.overlap import Overlap
from features.records import Passage, wording
from features.runtime import cache, progress

SOURCE_KINDS = ("glove", "word2vec", "conceptnet")  # the layers that can come from a user's file
Sources = Mapping[str, Path]  # by kind


@dataclass(frozen=True)
class Layer:
    arrays: Sequence[Mapping[str, np.ndarray]] = ()  # for each example
    tables: Mapping[str, np.ndarray] = field(default_factory=dict)  # for the vocabulary


def featurise(
    passages: Sequence[Passage],
    layers: Collection[str],
    sources: Sources | None = None,
    jobs: int = 1,
    name: str = "the data",
) -> Corpus:
    """The passages as arrays, with the named `LAYERS`."""
    builder = Builder(passages, sources or {}, jobs, name)
    built = [builder.layer(layer) for layer in LAYERS if layer in layers]
    examples = [
        replace(
            example,
            correct=np.array([bool(a.correct) for q in passage.questions for a in q.answers]),
            arrays={**example.arrays, **_united([b.arrays[i] for b in built if b.arrays])},
        )
        for i, (passage, example) in enumerate(zip(passages, builder.corpus.examples))
    ]
    return Corpus(examples, builder.corpus.vocabulary, _united([layer.tables for layer in built]))


def _united(parts: Sequence[Mapping[str, np.ndarray]]) -> dict[str, np.ndarray]:
    return {name: array for part in parts for name, array in part.items()}


@functools.cache
def _file_key(path: Path, *stamp: int) -> str:
    return cache.file_digest(path)


def source_key(sources: Sources, layer: str) -> str | None:
    """The digest of the user's file behind a layer, if there is one."""
    if (path := sources.get(layer)) is None:
        return None
    return _file_key(path, path.stat().st_size, path.stat().st_mtime_ns)


class Builder:
    """Makes the layers of one set of passages, parsing them only if some layer is not cached."""

    def __init__(self, passages: Sequence[Passage], sources: Sources, jobs: int, name: str) -> None:
        self.passages, self.sources, self.jobs, self.name = passages, sources, jobs, name
        self.code = cache.source_digest("features/**/*.py")
        self.key = cache.digest(self.code, wording(passages))

    @functools.cached_property
    def parsed(self) -> Mapping[str, Text]:
        return annotate((text for passage in self.passages for text in passage.texts), self.jobs)

    @functools.cached_property
    def corpus(self) -> Corpus:
        return cache.cached("arrays", self.key, lambda: encode(self.passages, self.parsed))

    @functools.cached_property
    def content(self) -> np.ndarray:
        return np.array([is_content(word) for word in self.corpus.vocabulary])

    def layer(self, layer: str) -> Layer:
        def build() -> Layer:
            _ = self.corpus  # parsing has a bar of its own
            # One thread, so that no digit depends on the number of cores.
            with progress.task(f"Features for {self.name}: {layer}"), threadpool_limits(1):
                return LAYERS[layer](self)

        key = cache.digest(self.key, layer, source_key(self.sources, layer))
        return cache.cached("arrays", key, build)

    def vectors(self, kind: str) -> Layer:
        table = vectors.table(self.corpus.vocabulary, kind, self.sources.get(kind))
        words = np.concatenate([example.words for example in self.corpus.examples])
        spelled = np.array([word.text.isalpha() for word in self.corpus.vocabulary])
        covered = np.count_nonzero(table, 1)[words[spelled[words]]] > 0
        share = covered.sum() / max(1, len(covered))
        progress.say(f"{kind} vectors cover {share:.1%} of the words in {self.name}")
        return Layer(tables={kind: table})

    def traits(self) -> Layer:
        from wordfreq import zipf_frequency

        zipf = [zipf_frequency(word.text, "en") for word in self.corpus.vocabulary]
        return Layer(tables={"content": self.content, "zipf": np.array(zipf, np.float32)})

    def matches(self) -> Layer:
        corpus, zipf = self.corpus, self.layer("traits").tables["zipf"]
        match = Matcher(corpus, vectors.table(corpus.vocabulary, "glove"), self.content)
        overlap = Overlap(corpus, self.content, zipf)
        arrays = [match(example) for example in corpus.examples]
        for example, matches in zip(corpus.examples, arrays):
            matches["overlap"] = overlap(example, matches)
            matches["company"] = overlap.company(example, matches)
        return Layer(arrays)

    def fourlang(self) -> Layer:
        return Layer(support_arrays(self.passages, self.parsed, self.corpus, self.jobs))

    def entities(self) -> Layer:
        found = entities([passage.text for passage in self.passages])
        return Layer([{"entities": np.array(text, np.uint8)} for text in found])

    def conceptnet(self) -> Layer:
        key = cache.digest(self.code, source_key(self.sources, "conceptnet"))
        graph = cache.cached("arrays", key, lambda: conceptnet.index(self.sources["conceptnet"]))
        relations = conceptnet.relation_arrays(self.corpus, self.content, graph)
        return Layer([{"relation": array} for array in relations])


LAYERS: dict[str, Callable[[Builder], Layer]] = {
    "glove": lambda builder: builder.vectors("glove"),
    "word2vec": lambda builder: builder.vectors("word2vec"),
    "conceptnet": Builder.conceptnet,
    "traits": Builder.traits,
    "matches": Builder.matches,
    "4lang": Builder.fourlang,
    "entities": Builder.entities,
}
