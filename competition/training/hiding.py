"""Baselines that show how much of a score is reading."""

from collections.abc import Sequence
from dataclasses import replace

from features.records import Passage
from features.runtime.errors import UserError

BLANK = "."  # the networks need a token to read


def hidden(passages: Sequence[Passage], part: str | None) -> Sequence[Passage]:
    """The passages with each "passage" or each "question" blanked."""
    if part is None:
        return passages
    if part == "passage":
        return [replace(passage, text=BLANK) for passage in passages]
    if part == "question":
        return [
            replace(p, questions=tuple(replace(question, text=BLANK) for question in p.questions))
            for p in passages
        ]
    raise UserError(f"--hide {part}: choose passage or question")
