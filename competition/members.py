"""Who is in an ensemble."""

import itertools
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import ValidationError

from competition.data import limits
from competition.training.catalogue import Choice, find
from competition.training.mix import MIX, SHARES
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model

Changes = Mapping[str, Any]  # by "setting", or by "model.setting" for one model alone
SIZES, SEEDS = range(1, limits.MEMBERS + 1), range(10**6 + 1)


@dataclass(frozen=True)
class Member:
    name: str
    model: Model = field(hash=False)  # a user's settings may hold a list
    seed: int
    weight: float = 1.0
    origin: str = ""  # in a blend, the run that it came from

    @property
    def label(self) -> str:
        return f"{self.origin}:" * bool(self.origin) + f"{self.name}/{self.seed}"

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "seed": self.seed,
            "weight": self.weight,
            **({"origin": self.origin} if self.origin else {}),
            "settings": self.model.model_dump(mode="json"),
        }


def restore(description: Mapping[str, Any], models: Sequence[Choice] = ()) -> Member:
    """The member that `describe` wrote. A user's own model must be among `models`."""
    name, known = description["name"], MODELS | dict(map(find, models))
    if name not in known:
        raise UserError(
            f"the run has a model of its own, {name}; if you trust its code, "
            f"add --model FILE:{name} (in Python, models=[{name}])"
        )
    model = _changed(name, known[name], description["settings"])
    origin = description.get("origin", "")
    return Member(name, model, description["seed"], description["weight"], origin)


def configure(name: str, settings: Mapping[str, Any]) -> Model:
    """The named model with some settings changed."""
    return _changed(*find(name), settings)


def plan(size: int | None = None, models: Sequence[Choice] = (), seed: int = 0) -> list[Member]:
    """Seeds of the models in turn, with equal weights; without models, the start of our mix."""
    named = [find(choice) for choice in models] or [(n, configure(n, own)) for n, own in MIX]
    size = len(named) if size is None else size
    for flag, value, allowed in ("--ensemble", size, SIZES), ("--seed", seed, SEEDS):
        if value not in allowed:
            raise UserError(
                f"{flag} {value} is outside the limits, {allowed[0]} to {allowed[-1]:,}"
            )
    if size < len(models):
        raise UserError(f"--ensemble {size} is fewer than the {len(models)} models; raise it")
    if len({(name, type(model)) for name, model in named}) > len(dict(named)):
        raise UserError("--model: two of these classes have the same name; rename one")

    members: list[Member] = []
    seen: Counter[str] = Counter()
    for name, model in itertools.islice(itertools.cycle(named), size):
        # No two --seed values share a member.
        members.append(Member(name, model, int(seed) * limits.MEMBERS + seen[name]))
        seen[name] += 1
    return members if models else _sharing(members, SHARES)


def line_up(
    size: int | None,
    models: Sequence[Choice | Member],
    changes: Changes,
    seed: int,
    conceptnet: bool,
) -> list[Member]:
    """The members for `Ensemble`'s parameters. A trained run's own are taken as they are."""
    members = [model for model in models if isinstance(model, Member)]
    choices = [model for model in models if not isinstance(model, Member)]
    if not members:
        members = plan(size, choices, seed)
        if conceptnet and any(hasattr(member.model, "conceptnet") for member in members):
            members = adjust(members, {"conceptnet": True})
    elif choices or size is not None or seed:
        raise UserError("a retrained run keeps its members and seeds; drop --ensemble and --seed")
    return adjust(members, changes)


def adjust(members: Sequence[Member], changes: Changes) -> list[Member]:
    """The members, each with those changes that its model takes."""
    known = {member.name: list(type(member.model).model_fields) for member in members}
    taken: dict[str, dict[str, Any]] = {name: {} for name in known}
    for target, value in changes.items():
        owner, _, setting = target.rpartition(".")
        takers = [name for name in known if owner in ("", name) and setting in known[name]]
        if not takers:
            choices = "; ".join(f"{name} has {', '.join(known[name]) or 'none'}" for name in known)
            raise UserError(f"--set {target}: write [MODEL.]SETTING=VALUE, where {choices}")
        for name in takers:
            taken[name][setting] = value
    return [replace(m, model=_changed(m.name, m.model, taken[m.name])) for m in members]


def closing_ranks(planned: Sequence[Member], present: Collection[Member]) -> dict[Member, Member]:
    """Those present, each with a new weight: a model keeps its say though some seeds are out."""
    if len(present) == len(planned):
        return {member: member for member in planned}
    says = {name: sum(m.weight for m in planned if m.name == name) for name in _names(planned)}
    kept = [member for member in planned if member in present]
    return dict(zip(kept, _sharing(kept, says)))


def _sharing(members: Sequence[Member], says: Mapping[str, float]) -> list[Member]:
    """Each model's say divided among its members, so that the mean weight is 1."""
    totals = {name: sum(m.weight for m in members if m.name == name) for name in _names(members)}
    scale = len(members) / sum(says[name] for name in totals)
    return [replace(m, weight=scale * says[m.name] * m.weight / totals[m.name]) for m in members]


def _names(members: Sequence[Member]) -> list[str]:
    return list(dict.fromkeys(member.name for member in members))


def _changed(name: str, model: Model, settings: Mapping[str, Any]) -> Model:
    try:
        return type(model)(**{**dict(model), **settings})
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, [name, *fault["loc"][:1]]))
        raise UserError(f"{place}={fault['input']}: {fault['msg']}") from error
