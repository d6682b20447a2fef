"""The user's own vector and ConceptNet files."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from competition.data import files
from competition.members import Member
from features import vectors
from features.featurise import SOURCE_KINDS, Sources
from features.layers import in_order
from features.runtime.errors import UserError


def wanted(members: Iterable[Member]) -> set[str]:
    """The kinds of file that these members would read."""
    layers = in_order(set().union(*(member.model.layers for member in members)))
    return {*layers} & {*SOURCE_KINDS}


def resolve(given: Mapping[str, str | Path | None], members: Sequence[Member]) -> Sources:
    """The files, by kind, once it is clear that each has a member to serve and vice versa."""
    needed = wanted(members)
    if "conceptnet" in needed and not given["conceptnet"]:
        raise UserError("these models use ConceptNet; add --conceptnet FILE")
    sources = {}
    for kind, name in given.items():
        if name and kind not in needed:
            raise UserError(
                f"--{kind}: none of these models uses it; drop it, or see docs/models.md"
            )
        if name:
            sources[kind] = Path(name) if kind == "conceptnet" else vectors.locate(str(name))
            with files.naming(name):
                sources[kind].open("rb").close()
    return {kind: path.absolute() for kind, path in sources.items()}
