"""Finding a model: one of ours by name, or a user's own."""

import importlib
import inspect
import sys
from pathlib import Path

from pydantic import ValidationError

from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model

Choice = str | Model | type[Model]  # a string is a name in MODELS, or "my_file:MyModel"


def find(choice: Choice) -> tuple[str, Model]:
    """The model, and the name that runs know it by. A user's own goes by its class."""
    if isinstance(choice, str):
        if choice in MODELS:
            return choice, MODELS[choice]
        choice = _imported(choice)
    model = choice if isinstance(choice, Model) else _with_defaults(choice)
    if kin := [name for name, ours in MODELS.items() if type(ours) is type(model)]:
        return min(kin, key=lambda name: _differences(MODELS[name], model)), model
    if (name := type(model).__name__) in MODELS:
        raise UserError(f"--model {name}: one of our models has that name; rename your class")
    return name, model


def _differences(first: Model, second: Model) -> int:
    return sum(value != getattr(second, setting) for setting, value in first)


def _imported(choice: str) -> type[Model]:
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


def _with_defaults(kind: type[Model]) -> Model:
    if not (isinstance(kind, type) and issubclass(kind, Model)):
        raise UserError(f"--model: {kind!r:.80} is no model; subclass mcscript.Model")
    if inspect.isabstract(kind):
        missing = ", ".join(sorted(kind.__abstractmethods__))
        raise UserError(f"--model {kind.__name__}: it lacks {missing}; see docs/python.md")
    try:
        return kind()
    except ValidationError as error:
        setting = error.errors()[0]["loc"][0]
        raise UserError(f"{kind.__name__}.{setting} has no default; give it one") from error
