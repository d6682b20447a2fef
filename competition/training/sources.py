"""The user's own vector and ConceptNet files."""

from collections.abc import Sequence
from pathlib import Path

from competition.data import files
from competition.request import Request
from competition.training.members import Member
from features import vectors
from features.featurise import SOURCE_KINDS, Sources
from features.runtime.errors import UserError


def resolve(request: Request, members: Sequence[Member]) -> Sources:
    """The files, once it is clear that every option has a member to serve and vice versa."""
    needed = set().union(*(member.model.layers for member in members))
    given = {kind: getattr(request, kind) for kind in SOURCE_KINDS}
    if "conceptnet" in needed and not request.conceptnet:
        raise UserError("these models use ConceptNet; add --conceptnet FILE")
    if request.pretrain and not any(member.model.pretraining() for member in members):
        raise UserError("--pretrain: none of these models can be pretrained; add a network")
    sources = {}
    for kind, name in given.items():
        if name and kind not in needed:
            raise UserError(
                f"--{kind}: none of these models uses it; drop it, or see docs/models.md"
            )
        if name:
            sources[kind] = Path(name) if kind == "conceptnet" else vectors.locate(name)
            with files.naming(name):
                sources[kind].open("rb").close()
    return sources
