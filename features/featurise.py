"""From passages to a corpus: the table of feature layers, and the store that caches them."""

import functools
import operator
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from concurrent.futures import as_completed
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from features import chunks, conceptnet, entities, lexicon, matching, named, resources, vectors
from features.corpus import Corpus, Layer
from features.fourlang import arrays
from features.named import evidence
from features.records import Passage, wording
from features.runtime import cache, eviction, pickling, progress, workers
from features.runtime.errors import UserError
from features.runtime.fingerprint import Code
from features.runtime.tasks import Advance, Task, unwatched


class LayerBuilder(NamedTuple):
    """`build` takes a corpus that has the `needs`, and the user's file if the layer has one.

    What it gives an example or a word never depends on the rest of the corpus.
    """

    build: Callable[..., Layer]
    needs: tuple[str, ...] = ()


LAYERS = {  # each comes after the layers that it needs
    "glove": LayerBuilder(vectors.glove),
    "word2vec": LayerBuilder(vectors.word2vec),
    "traits": LayerBuilder(lexicon.traits),
    "conceptnet": LayerBuilder(conceptnet.relations, ("traits",)),
    "matches": LayerBuilder(matching.matches, ("traits",)),
    "overlap": LayerBuilder(named.overlap, ("traits", "matches")),
    "siblings": LayerBuilder(named.siblings, ("traits", "matches")),
    "evidence": LayerBuilder(evidence.evidence, ("traits", "matches")),
    "4lang": LayerBuilder(arrays.supports),
    "entities": LayerBuilder(entities.entities),
}
TOKENS = "tokens"  # the parsed corpus, on which every layer builds
# Looked up once for the vocabulary of all chunks, since each lookup may read a large file.
VECTOR_LAYERS = ("glove", "word2vec")
SOURCE_LAYERS = (*VECTOR_LAYERS, "conceptnet")  # those that can come from a user's file
MAX_CHUNKS = 32  # each layer of each chunk is a file of its own
WORKER_GROUP = "features"

Sources = Mapping[str, Path]  # the user's files, by layer
Labels = Sequence[np.ndarray]  # for each passage, [answers]
OtherCells = Sequence[Sequence[dict[str, Any]]]  # by passage and question, a row's other cells


def featurise(
    passages: Sequence[Passage],
    layers: Collection[str],
    sources: Sources | None = None,
    jobs: int = 1,
    name: str = "the data",
) -> Corpus:
    """The passages as arrays, with the named `LAYERS`. With one job it starts no process."""
    store = FeatureStore(sources or {})
    with progress.task(f"Features for {name}", 1) as advance, eviction.afterwards():
        stored = store.request(passages, layers)
        if jobs == 1 and not stored.code.is_running:
            # The files were edited after this process imported them, so the keys would be wrong.
            corpus = build_corpus(passages, layers, store.sources)
        else:
            store.build(None if jobs == 1 else jobs, advance)
            corpus = stored.load(layers)
    return with_columns(with_labels(corpus, labels_of(passages)), columns_of(passages))


def build_corpus(passages: Sequence[Passage], layers: Collection[str], sources: Sources) -> Corpus:
    """The unlabelled corpus, computed in one piece and without the feature cache."""
    corpus = chunks.parse(passages)
    for layer in with_dependencies(layers):
        corpus = corpus.with_layer(_build_layer(layer, corpus, sources))
    return corpus


def with_dependencies(layers: Collection[str]) -> list[str]:
    """The layers and those that they need, in the order of building."""
    for name in layers:
        if name not in LAYERS:
            raise UserError(f"there is no layer {name!r}; choose from {', '.join(LAYERS)}")
    needed = {*layers, *(need for name in layers for need in LAYERS[name].needs)}
    return [name for name in LAYERS if name in needed]


def layer_keys(layers: Collection[str], sources: Sources) -> tuple[dict[str, str], Code]:
    """A cache key for `TOKENS` and for each layer, and all the code that builds them."""
    codes = [pickling.code_of(chunks.parse)]
    keys = {TOKENS: codes[0].key}
    for name in with_dependencies(layers):
        codes.append(pickling.code_of(LAYERS[name].build))
        needed_keys = [keys[need] for need in (TOKENS, *LAYERS[name].needs)]
        keys[name] = cache.digest(codes[-1].key, needed_keys, source_digest(sources, name))
    return keys, functools.reduce(operator.or_, codes)


def source_digest(sources: Sources, layer: str) -> str | None:
    """The digest of the user's file behind a layer, if there is one."""
    return cache.large_file_digest(sources[layer]) if layer in sources else None


def labels_of(passages: Sequence[Passage]) -> Labels:
    return [np.array([bool(a.correct) for q in p.questions for a in q.answers]) for p in passages]


def with_labels(corpus: Corpus, labels: Labels) -> Corpus:
    pairs = zip(corpus.examples, labels, strict=True)
    return replace(corpus, examples=[replace(e, correct=correct) for e, correct in pairs])


def columns_of(passages: Sequence[Passage]) -> OtherCells:
    return [[dict(question.columns) for question in passage.questions] for passage in passages]


def with_columns(corpus: Corpus, columns: OtherCells) -> Corpus:
    pairs = zip(corpus.examples, columns, strict=True)
    return replace(corpus, examples=[replace(e, columns=rows) for e, rows in pairs])


@dataclass(frozen=True)
class StoredCorpus:
    """Where some passages' features lie in the cache. It is small, and any process can load it."""

    chunk_keys: tuple[str, ...]  # digests of each chunk's texts
    layer_keys: Mapping[str, str]
    code: Code

    def entry(self, layer: str, chunk: str | None = None) -> str:
        """The cache key of one chunk's layer or, without a chunk, of the whole corpus's."""
        return cache.digest(self.layer_keys[layer], chunk or self.chunk_keys)

    def load(self, layers: Collection[str] = ()) -> Corpus:
        """The unlabelled corpus with these layers. Its arrays are memory-mapped."""
        layers, pieces = with_dependencies(layers), []
        for chunk in self.chunk_keys:
            piece = self._read(TOKENS, chunk)
            for layer in _chunked(layers):
                piece = piece.with_layer(self._read(layer, chunk))
            pieces.append(piece)
        corpus = chunks.join(pieces)
        for layer in layers:
            if layer in VECTOR_LAYERS:
                corpus = corpus.with_layer(self._read(layer))
        return corpus

    def _read(self, layer: str, chunk: str | None = None) -> Any:
        if (value := cache.get("arrays", self.entry(layer, chunk), mapped=True)) is None:
            raise UserError("the cache lost features during the run; run it again")
        return value

    def load_or_compute(self, layer: str, chunk: str | None, compute: Callable[[], Any]) -> Any:
        def checked() -> Any:
            value = compute()
            self.code.check()
            return value

        return cache.cached("arrays", self.entry(layer, chunk), checked)


class FeatureStore:
    """Request the corpora that you need, build what the cache lacks of them, then load them."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        # Both by the entries that they fill, so that equal requests are built once.
        self._chunk_tasks: dict[str, tuple[Task[None], int]] = {}  # with their characters
        self._vector_tasks: dict[str, Task[None]] = {}

    def request(self, passages: Sequence[Passage], layers: Collection[str]) -> StoredCorpus:
        """Note which of the passages' features are absent or damaged, and say where they go."""
        pieces = chunks.split(passages, MAX_CHUNKS)
        chunk_keys = tuple(cache.digest(wording(piece)) for piece in pieces)
        stored = StoredCorpus(chunk_keys, *layer_keys(layers, self.sources))
        for chunk, piece in zip(chunk_keys, pieces):
            entries = [stored.entry(layer, chunk) for layer in _chunked(stored.layer_keys)]
            if not all(cache.has("arrays", entry) for entry in entries):
                unlabelled = [passage.unlabelled() for passage in piece]
                task = partial(_store_chunk, stored, chunk, unlabelled, self.sources)
                self._chunk_tasks[cache.digest(entries)] = task, chunks.size(piece)
        for layer in VECTOR_LAYERS:
            if layer in layers and not cache.has("arrays", stored.entry(layer)):
                task = partial(_store_vectors, stored, layer, self.sources)
                self._vector_tasks[stored.entry(layer)] = task
        return stored

    def build(self, jobs: int | None, advance: Advance = unwatched) -> None:
        """Compute what is missing, in that many workers or, with None, in this process."""
        if not (self._chunk_tasks or self._vector_tasks):
            return
        resources.fetch_all()  # in this process, where the user sees the progress
        largest_first = sorted(self._chunk_tasks.values(), key=lambda pair: -pair[1])
        characters = sum(size for _, size in largest_first)
        stages = [  # each task with its share of the work; the vectors need the chunks
            [(task, size / characters) for task, size in largest_first],
            [(task, 0.0) for task in self._vector_tasks.values()],
        ]
        self._chunk_tasks, self._vector_tasks = {}, {}
        if jobs is None:
            with threadpool_limits(1):  # as in a worker, so that no digit depends on the cores
                for task, share in [*stages[0], *stages[1]]:
                    task(unwatched)
                    advance(share)
            return

        def run(task: Task[None], share: float) -> None:
            with pool.worker(WORKER_GROUP) as worker:
                worker.call(task, advance)
            advance(share)

        with closing(workers.Pool()) as pool, pool.threads(jobs) as threads:
            for stage in stages:
                for done in as_completed([threads.submit(run, *pair) for pair in stage]):
                    done.result()


def _chunked(layers: Iterable[str]) -> list[str]:
    """The layers that are stored chunk by chunk."""
    return [layer for layer in layers if layer not in VECTOR_LAYERS]


def _build_layer(name: str, corpus: Corpus, sources: Sources) -> Layer:
    build = LAYERS[name].build
    return build(corpus, sources[name]) if name in sources else build(corpus)


def _store_chunk(
    stored: StoredCorpus, chunk: str, passages: Sequence[Passage], sources: Sources, _: Advance
) -> None:
    corpus = stored.load_or_compute(TOKENS, chunk, partial(chunks.parse, passages))
    for layer in _chunked(stored.layer_keys):
        if layer != TOKENS:
            build = partial(_build_layer, layer, corpus, sources)
            corpus = corpus.with_layer(stored.load_or_compute(layer, chunk, build))


def _store_vectors(stored: StoredCorpus, layer: str, sources: Sources, _: Advance) -> None:
    stored.load_or_compute(layer, None, partial(_build_layer, layer, stored.load(), sources))
