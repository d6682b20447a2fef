"""The default ensemble."""

from collections.abc import Mapping
from typing import Any

Recipe = tuple[str, Mapping[str, Any]]  # a model's name, and settings that differ from its defaults

FULL: Recipe = ("trian", {})
LIGHT: Recipe = (  # as strong, and wrong on other questions
    "trian",
    {"passage_lstm": False, "overlap": False, "vectors": "both", "dropout": 0.25, "epochs": 10},
)
LEXICAL: Recipe = ("lexical", {})
# The default ensemble takes the first N, so that a larger one reuses a smaller one's members.
MIX = [FULL, LEXICAL, LIGHT, FULL, LIGHT, FULL, LIGHT, FULL, LEXICAL]
CV_SIZE = 2  # cross-validation trains each member once a fold
# Each model's say, however many members it has.
SHARES = {"trian": 1.0, "lexical": 1.0}
