"""What a member's result depends on."""

from dataclasses import dataclass
from typing import Self

from features.recipe import Recipe, Sources
from features.runtime import cache, pickling
from features.runtime.fingerprint import OURS, Code
from models.contract import Model

FRAMEWORKS = {"torch", "tensorflow", "keras", "jax"}


def fingerprint(model: Model) -> str:
    """A key for the code and libraries that a model and its layers depend on."""
    return cache.digest(pickling.code_of(type(model)).key, Recipe.of(model.layers, {}).keys)


def can_use_gpu(model: Model) -> bool:
    return bool(FRAMEWORKS & _code(model).modules.keys())


def kind(model: Model) -> str:
    """Models of one kind may share a process.

    Those from one module of ours load the same framework. A user's may load any, by any setting.
    """
    module = type(model).__module__
    return module if module.partition(".")[0] in OURS else _code(model).key


def _code(model: Model) -> Code:
    return pickling.code_of(type(model), sorted(model), model.__pydantic_private__)


@dataclass(frozen=True)
class Identity:
    """A model as it was when a run began."""

    key: str  # of its code, settings and layers
    kind: str
    gpu: bool  # whether it can use one
    code: Code
    layers: tuple[str, ...]  # with those that they need

    @classmethod
    def of(cls, model: Model, sources: Sources) -> Self:
        code, recipe = _code(model), Recipe.of(model.layers, sources)
        key = cache.digest(code.key, recipe.keys)
        return cls(key, kind(model), can_use_gpu(model), code | recipe.code, tuple(recipe.steps))
