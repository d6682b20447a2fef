"""Who is in an ensemble."""

import itertools
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from pydantic import ValidationError

from competition.data import limits
from competition.request import Request
from competition.training.mix import CV_SIZE, MIX, SHARES, Recipe
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model


@dataclass(frozen=True)
class Member:
    name: str
    model: Model
    seed: int
    weight: float = 1.0

    @property
    def label(self) -> str:
        return f"{self.name}/{self.seed}"

    def describe(self) -> dict[str, Any]:
        settings = self.model.model_dump()
        return {"name": self.name, "seed": self.seed, "weight": self.weight, "settings": settings}


def configure(name: str, settings: Mapping[str, Any]) -> Model:
    """The named model with some settings changed."""
    if name not in MODELS:
        raise UserError(f"--model {name}: no such model; choose from {', '.join(MODELS)}")
    try:
        return type(MODELS[name])(**{**MODELS[name].model_dump(), **settings})
    except ValidationError as error:
        fault = error.errors()[0]
        raise UserError(f"{name}.{fault['loc'][0]}={fault['input']}: {fault['msg']}") from error


def plan(request: Request) -> list[Member]:
    recipes: list[Recipe] = [(name, {}) for name in request.model] or MIX
    count = request.ensemble or (CV_SIZE if request.folds and not request.model else len(recipes))
    if count < len(request.model):
        raise UserError(f"--ensemble {count} is fewer than the {len(recipes)} models; raise it")
    recipes = list(itertools.islice(itertools.cycle(recipes), count))
    overrides = _overrides(request, [name for name, _ in recipes])

    members: list[Member] = []
    seen: Counter[str] = Counter()
    for name, settings in recipes:
        seed = request.seed * limits.MEMBERS + seen[name]  # no two --seed values share a member
        members.append(Member(name, configure(name, {**settings, **overrides[name]}), seed))
        seen[name] += 1
    if request.model:
        return members
    scale = count / sum(SHARES[name] for name in seen)  # the mean weight is 1
    return [replace(m, weight=scale * SHARES[m.name] / seen[m.name]) for m in members]


def _overrides(request: Request, names: list[str]) -> dict[str, dict[str, Any]]:
    known = {name: configure(name, {}).model_dump() for name in names}
    overrides: dict[str, dict[str, Any]] = {
        name: {"conceptnet": True} if request.conceptnet and "conceptnet" in known[name] else {}
        for name in names
    }
    for assignment in request.set:
        target, equals, value = assignment.partition("=")
        owner, _, setting = target.replace(" ", "").rpartition(".")
        takers = [name for name in known if owner in ("", name) and setting in known[name]]
        if not equals or not takers:
            choices = "; ".join(f"{name} has {', '.join(known[name])}" for name in known)
            raise UserError(f"--set {assignment}: write [MODEL.]SETTING=VALUE, where {choices}")
        for name in takers:
            overrides[name][setting] = value
    return overrides
