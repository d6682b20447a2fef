"""From `--model`, `--ensemble`, `--seed` and `--set` to the list of members to train."""

import importlib
import inspect
import itertools
import math
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from pydantic import ValidationError

from competition.data import limits
from competition.run import Member
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model

ModelChoice = str | Model | type[Model]  # a string is a name in MODELS, or "my_file:MyModel"


class Preset(NamedTuple):
    model: str
    settings: Mapping[str, Any]  # those that are not the model's defaults
    weight: float = 1.0  # among the members of its model


# Muon learns as much from batches of twice the size, in half the steps.
TRIAN = {"batch_passages": 12, "batch_questions": 72, "learning_rate": 0.007}
NARROW_TRIAN = {"hidden": 32, "batch_passages": 24, "batch_questions": 144, "learning_rate": 0.014}
THREE_EPOCHS, FOUR_EPOCHS = {"usual_epochs": 3}, {"usual_epochs": 4}
NO_PASSAGE_LSTM = {"passage_lstm": False, **FOUR_EPOCHS}

CV_SIZE = 2  # cross-validation trains each member once for each fold
SMALL_DATA, LARGE_DATA = 3_000, 20_000  # training questions
MAX_SEED = 10**6
MAX_COMBINATIONS = 100


def default_mix(questions: int) -> tuple[list[Preset], dict[str, float]]:
    """The nine default members for that many training questions, and each model's total weight.

    An ensemble takes the first N, so that a larger one reuses a smaller one's members.
    """
    trian = TRIAN | NO_PASSAGE_LSTM
    lexical = {"trees": 120, "leaves": 16, "learning_rate": 0.11}
    rank = None if questions < SMALL_DATA else 96  # a small support is cheap as it is
    model_weights = {"trian": 1.5, "kernel": 1.0, "lexical": 0.5}
    if questions >= LARGE_DATA:  # more capacity pays, and `kernel` learns from only a part
        trian = TRIAN
        lexical = {"trees": 300, "leaves": 16, "learning_rate": 0.07}
        model_weights = {"trian": 2.0, "kernel": 0.3, "lexical": 1.0}
    presets = [
        Preset("trian", trian),
        Preset("kernel", {"rank": rank}),
        Preset("lexical", lexical),
        Preset("trian", trian),
        Preset("trian", NARROW_TRIAN | FOUR_EPOCHS, 0.5),
        Preset("trian", NARROW_TRIAN | NO_PASSAGE_LSTM | THREE_EPOCHS, 0.3),
        Preset("lexical", {"trees": 70, "leaves": 8, "learning_rate": 0.2}, 0.4),
        Preset("trian", NARROW_TRIAN | NO_PASSAGE_LSTM | THREE_EPOCHS | {"hidden": 24}, 0.2),
        Preset("kernel", {"rank": 32, "contests": 5000, "shards": 2}, 0.15),
    ]
    return presets, model_weights


def build_members(
    size: int | None, models: Sequence[ModelChoice], seed: int, questions: int = 0
) -> list[Member]:
    """Seeds of the models in turn, with equal weights; without models, `default_mix`."""
    presets, model_weights = default_mix(questions)
    if models:
        named, weights = [find_model(choice) for choice in models], [1.0] * len(models)
    else:
        named = [(preset.model, configure(preset.model, preset.settings)) for preset in presets]
        weights = [preset.weight for preset in presets]
    size = len(named) if size is None else size
    _check_range("--ensemble", size, 1, limits.MEMBERS)
    _check_range("--seed", seed, 0, MAX_SEED)
    if size < len(models):
        raise UserError(f"--ensemble {size} is fewer than the {len(models)} models; raise it")
    if len({(name, type(model)) for name, model in named}) > len(dict(named)):
        raise UserError("--model: two of these classes have the same name; rename one")

    members = []
    counts: Counter[str] = Counter()
    first_seed = int(seed) * limits.MEMBERS  # so that runs with other seeds share no member
    for (name, model), weight in itertools.islice(itertools.cycle(zip(named, weights)), size):
        members.append(Member.of(name, model, first_seed + counts[name], weight))
        counts[name] += 1
    return members if models else share_weights(members, model_weights)


def _check_range(option: str, value: int, low: int, high: int) -> None:
    if value not in range(low, high + 1):
        raise UserError(f"{option} {value} is outside the limits, {low} to {high:,}")


def total_weights(members: Sequence[Member]) -> dict[str, float]:
    """By model, the sum of its members' weights."""
    names = dict.fromkeys(member.name for member in members)
    return {name: sum(m.weight for m in members if m.name == name) for name in names}


def share_weights(members: Sequence[Member], model_weights: Mapping[str, float]) -> list[Member]:
    """Divide each model's weight among its members, then scale so that the mean weight is 1."""
    totals = total_weights(members)
    scale = len(members) / sum(model_weights[name] for name in totals)
    return [
        replace(m, weight=scale * model_weights[m.name] * m.weight / totals[m.name])
        for m in members
    ]


def apply_settings(members: Sequence[Member], settings: Mapping[str, Any]) -> list[Member]:
    """Change "setting" in every model that has it, and "model.setting" in that model alone."""
    fields = {member.name: list(type(member.model).model_fields) for member in members}
    changes: dict[str, dict[str, Any]] = {name: {} for name in fields}
    for target, value in settings.items():
        owner, _, setting = target.rpartition(".")
        names = [name for name in fields if owner in ("", name) and setting in fields[name]]
        if not names:
            known = "; ".join(f"{name} has {', '.join(fields[name]) or 'none'}" for name in fields)
            raise UserError(f"--set {target}: write [MODEL.]SETTING=VALUE, where {known}")
        for name in names:
            changes[name][setting] = value
    return [m.with_model(with_settings(m.name, m.model, changes[m.name])) for m in members]


def configure(name: str, settings: Mapping[str, Any]) -> Model:
    """The named model with some settings changed."""
    return with_settings(*find_model(name), settings)


def with_settings(name: str, model: Model, settings: Mapping[str, Any]) -> Model:
    """A copy of the model with validated settings. `name` is for the error message."""
    try:
        return type(model)(**{**dict(model), **settings})
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, [name, *fault["loc"][:1]]))
        raise UserError(f"{place}={fault['input']}: {fault['msg']}") from error


def settings_grid(settings: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """Every combination of the values in `--set leaves=4,8 dropout=0.2,0.3`.

    The keys are folder names such as "leaves=4+dropout=0.2", or "" if nothing varies.
    """
    values = {
        name: list(dict.fromkeys(value.strip() for value in listed.split(",")))
        for name, listed in settings.items()
    }
    if (count := math.prod(map(len, values.values()))) > MAX_COMBINATIONS:
        raise UserError(
            f"--set: {count:,} combinations are over the limit of {MAX_COMBINATIONS}; list fewer"
        )
    varied = [name for name, listed in values.items() if len(listed) > 1]
    grid = {}
    for chosen in itertools.product(*values.values()):
        combination = dict(zip(values, chosen))
        folder = "+".join(f"{name}={quote(combination[name], safe='')}" for name in varied)
        grid[folder] = combination
    return grid


def find_model(choice: ModelChoice) -> tuple[str, Model]:
    """The model, and the name that runs know it by. A user's model is named after its class."""
    if isinstance(choice, str):
        if choice in MODELS:
            return choice, MODELS[choice]
        choice = _import_class(choice)
    model = choice if isinstance(choice, Model) else _instantiate(choice)
    if same_class := [name for name, ours in MODELS.items() if type(ours) is type(model)]:
        return min(same_class, key=lambda name: _count_differences(MODELS[name], model)), model
    if (name := type(model).__name__) in MODELS:
        raise UserError(f"--model {name}: one of our models has that name; rename your class")
    return name, model


def _count_differences(first: Model, second: Model) -> int:
    return sum(value != getattr(second, setting) for setting, value in first)


def _import_class(choice: str) -> type[Model]:
    file, _, name = choice.rpartition(":")
    if not file:
        raise UserError(
            f"--model {choice}: no such model; choose from {', '.join(MODELS)}, "
            "or name your own as my_file:MyModel"
        )
    path = Path(file.removesuffix(".py") + ".py").absolute()
    is_file = path.is_file()  # or else an installed module
    if is_file and str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        module = importlib.import_module(path.stem if is_file else file)
    except (ImportError, SyntaxError, TypeError) as error:
        raise UserError(f"--model {choice}: {error}; check the file and its name") from error
    if is_file and not path.samefile(getattr(module, "__file__", None) or path.parent):
        raise UserError(f"--model {choice}: another module is called {path.stem}; rename the file")
    if not hasattr(module, name):
        raise UserError(f"--model {choice}: {file} defines no {name}; name a class in it")
    return getattr(module, name)


def _instantiate(model_class: type[Model]) -> Model:
    if not (isinstance(model_class, type) and issubclass(model_class, Model)):
        raise UserError(f"--model: {model_class!r:.80} is no model; subclass mcscript.Model")
    if inspect.isabstract(model_class):
        missing = ", ".join(sorted(model_class.__abstractmethods__))
        raise UserError(f"--model {model_class.__name__}: it lacks {missing}; see docs/python.md")
    try:
        return model_class()
    except ValidationError as error:
        setting = error.errors()[0]["loc"][0]
        raise UserError(f"{model_class.__name__}.{setting} has no default; give it one") from error
