"""The default ensemble."""

from collections.abc import Mapping
from typing import Any

Recipe = tuple[str, Mapping[str, Any]]  # a model's name, and settings that differ from its defaults

FULL: Recipe = ("trian", {})
QUICK: Recipe = ("trian", {"passage_lstm": False, "usual_epochs": 4})  # in two thirds of the time
KERNEL: Recipe = ("kernel", {})
LEXICAL: Recipe = ("lexical", {})
BUSHY: Recipe = ("lexical", {"trees": 300, "leaves": 16, "learning_rate": 0.05})
# The default ensemble takes the first N, so that a larger one reuses a smaller one's members.
MIX = [QUICK, KERNEL, LEXICAL, FULL, QUICK, BUSHY, QUICK, KERNEL, BUSHY]
CV_SIZE = 2  # cross-validation trains each member once a fold
# Each model's say, however many members it has.
SHARES = {"trian": 1.5, "kernel": 1.0, "lexical": 1.0}
