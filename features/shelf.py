"""Features in the cache: a file for each layer of each chunk, which any process can map."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import as_completed
from dataclasses import dataclass
from functools import partial
from typing import Any

from features import chunks, resources
from features.corpus import Corpus
from features.recipe import VECTOR_KINDS, WORDS, Recipe
from features.records import Passage, wording
from features.runtime import cache, workers
from features.runtime.errors import UserError
from features.runtime.tasks import Advance, Task, unwatched

MOST_CHUNKS = 32  # each mapped file stays open, and macOS allows a process 256
WORKER = "features", workers.on_gpu(workers.NO_GPU)  # the kind and environment


@dataclass(frozen=True)
class Shelved:
    """Where the features of some passages are."""

    chunks: tuple[str, ...]  # digests of their wording
    keys: Mapping[str, str]  # the recipe's
    # Looked up once for the joined vocabulary, since each time means reading a large file.
    vectors: Collection[str]

    def entry(self, layer: str, chunk: str | None = None) -> str:
        return cache.digest(self.keys[layer], chunk or self.chunks)

    def load(self, layers: Iterable[str] = ()) -> Corpus:
        """The unlabelled corpus with just these layers."""
        pieces = [self._get(WORDS, chunk) for chunk in self.chunks]
        for layer in (layers := list(layers)):
            if layer not in self.vectors:
                pieces = [p.with_layer(self._get(layer, c)) for p, c in zip(pieces, self.chunks)]
        corpus = chunks.join(pieces)
        for layer in layers:
            if layer in self.vectors:
                corpus = corpus.with_layer(self._get(layer))
        return corpus

    def _get(self, layer: str, chunk: str | None = None) -> Any:
        if (found := cache.get("arrays", self.entry(layer, chunk), mapped=True)) is None:
            raise UserError("the cache lost features during the run; run it again")
        return found


class Missing:
    """The work that is left before features can be loaded, by the entry that it fills."""

    def __init__(self) -> None:
        self.chunks: dict[str, tuple[Task[None], int]] = {}  # with their sizes
        self.vectors: dict[str, Task[None]] = {}  # these need the chunks

    def __bool__(self) -> bool:
        return bool(self.chunks or self.vectors)

    def plan(self, passages: Sequence[Passage], recipe: Recipe) -> Shelved:
        """Where the passages' features will be. Notes whatever is absent or damaged there."""
        pieces = chunks.split(passages, MOST_CHUNKS)
        needed = {need for bound in recipe.steps.values() for need in bound.step.needs}
        vectors = [kind for kind in VECTOR_KINDS if kind in recipe.steps and kind not in needed]
        shelved = Shelved(tuple(cache.digest(wording(p)) for p in pieces), recipe.keys, vectors)
        for chunk, piece in zip(shelved.chunks, pieces):
            entries = [shelved.entry(layer, chunk) for layer in recipe.keys if layer not in vectors]
            if not all(cache.has("arrays", entry) for entry in entries):
                unlabelled = [passage.unlabelled() for passage in piece]
                task = partial(_fill_chunk, shelved, recipe, chunk, unlabelled)
                self.chunks[cache.digest(entries)] = task, chunks.size(piece)
        for kind in vectors:
            if not cache.has("arrays", shelved.entry(kind)):
                self.vectors[shelved.entry(kind)] = partial(_fill_vectors, shelved, recipe, kind)
        return shelved

    def fill_here(self, advance: Advance) -> None:
        for tasks in self._rounds():
            for task, share in tasks:
                task(unwatched)
                advance(share)

    def fill(self, pool: workers.Pool, jobs: int, advance: Advance) -> None:
        def do(task: Task[None], share: float) -> None:
            with pool.worker(*WORKER) as worker:
                worker.call(task, advance)
            advance(share)

        with pool.threads(jobs) as threads:
            for tasks in self._rounds():
                for done in as_completed([threads.submit(do, *pair) for pair in tasks]):
                    done.result()

    def _rounds(self) -> list[list[tuple[Task[None], float]]]:
        """Tasks with their shares of the work, the largest first."""
        if self:
            resources.fetch_all()  # here, where the user sees it
        total = sum(size for _, size in self.chunks.values())
        ordered = sorted(self.chunks.values(), key=lambda pair: -pair[1])
        return [
            [(task, size / total) for task, size in ordered],
            [(task, 0) for task in self.vectors.values()],
        ]


def _fill_chunk(
    shelved: Shelved, recipe: Recipe, chunk: str, passages: Sequence[Passage], _: Advance
) -> None:
    corpus = _cached(shelved.entry(WORDS, chunk), recipe, partial(chunks.parse, passages))
    for layer, step in recipe.steps.items():
        if layer not in shelved.vectors:
            built = _cached(shelved.entry(layer, chunk), recipe, partial(step, corpus))
            corpus = corpus.with_layer(built)


def _fill_vectors(shelved: Shelved, recipe: Recipe, kind: str, _: Advance) -> None:
    _cached(shelved.entry(kind), recipe, partial(recipe.steps[kind], shelved.load()))


def _cached(entry: str, recipe: Recipe, compute: partial) -> Any:
    def checked() -> Any:
        value = compute()
        recipe.code.check()
        return value

    return cache.cached("arrays", entry, checked)
