"""The layers that a model can ask for."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from features import conceptnet, entities, lexicon, matching, named, vectors
from features.corpus import Layer
from features.fourlang import arrays
from features.named import evidence
from features.runtime.errors import UserError


class Step(NamedTuple):
    """`build` takes a corpus that has the `needs`, and the user's file if the layer has one.

    What it gives an example or a word never depends on the rest of the corpus.
    """

    build: Callable[..., Layer]
    needs: tuple[str, ...] = ()


LAYERS = {  # each after those that it needs
    "glove": Step(vectors.glove),
    "word2vec": Step(vectors.word2vec),
    "traits": Step(lexicon.traits),
    "conceptnet": Step(conceptnet.relations, ("traits",)),
    "matches": Step(matching.matches, ("traits",)),
    "overlap": Step(named.overlap, ("traits", "matches")),
    "siblings": Step(named.siblings, ("traits", "matches")),
    "evidence": Step(evidence.evidence, ("traits", "matches")),
    "4lang": Step(arrays.supports),
    "entities": Step(entities.entities),
}


def in_order(wanted: Collection[str]) -> list[str]:
    """The wanted layers and those that they need, in the order of building."""
    for name in wanted:
        if name not in LAYERS:
            raise UserError(f"there is no layer {name!r}; choose from {', '.join(LAYERS)}")
    needed = {*wanted, *(need for name in wanted for need in LAYERS[name].needs)}
    return [name for name in LAYERS if name in needed]
