"""What a member's result depends on."""

from competition.training import machines
from models.contract import Model


def fingerprint(model: Model) -> str:
    """A key for the code that a model and its layers depend on."""
    return machines.code_digest()
