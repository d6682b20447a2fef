"""The default ensemble."""

from collections.abc import Mapping
from typing import Any

Recipe = tuple[str, Mapping[str, Any]]  # a model's name, and settings that differ from its defaults

FULL: Recipe = ("trian", {})
QUICK: Recipe = ("trian", {"passage_lstm": False, "usual_epochs": 4})  # in two thirds of the time
KERNEL: Recipe = ("kernel", {})
NEAR: Recipe = ("kernel", {"neighbours": 8})  # as good, and another seed alone would hardly differ
BUSHY: Recipe = ("lexical", {"trees": 300, "leaves": 16, "learning_rate": 0.05})  # in half the time
# The default ensemble takes the first N, so that a larger one reuses a smaller one's members.
MIX = [QUICK, KERNEL, BUSHY, FULL, QUICK, BUSHY, QUICK, NEAR, BUSHY]
CV_SIZE = 2  # cross-validation trains each member once a fold
# Each model's say, however many members it has.
SHARES = {"trian": 1.5, "kernel": 1.0, "lexical": 0.5}
