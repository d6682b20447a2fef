"""Members stored in format 1, as today's models know them."""

from collections.abc import Mapping
from typing import Any

from models.contract import Model, Weights


def settings(name: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    return dict(stored)


def weights(model: Model, stored: Weights) -> Weights:
    return stored
