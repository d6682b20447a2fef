"""Pickling and hashing of objects whose code is in a notebook or in a user's single file.

Such code is taken from memory, both to send it and to make its key, so the two always agree.
Code in a package is pickled by name: the worker imports it, and the key comes from its files.
"""

import dis
import functools
import hashlib
import io
import linecache
import marshal
import operator
import os
import pickle
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from features.runtime import fingerprint
from features.runtime.errors import UserError
from features.runtime.fingerprint import Code

Memoised = type(functools.cache(len))
_registry = threading.Lock()  # cloudpickle has one list of modules to pickle by value


def _new_lock() -> None:
    """A forked child would wait for ever for a lock that another thread of its parent held."""
    global _registry
    _registry = threading.Lock()


if hasattr(os, "register_at_fork"):  # Windows cannot fork
    os.register_at_fork(after_in_child=_new_lock)


def pack(value: object) -> bytes:
    """A pickle that needs neither the user's `__main__` nor their single files to load."""
    with _registry, _refusing_the_unpicklable(), io.BytesIO() as file:
        pickler = _ByValuePickler(file)
        try:
            pickler.dump(value)
        finally:
            for module in pickler.registered:
                cloudpickle.unregister_pickle_by_value(module)
        return file.getvalue()


def code_of(*values: object) -> Code:
    """The values with their classes, and the helpers, globals and modules that those use."""
    digest = hashlib.sha256()
    hasher = _Hasher(SimpleNamespace(write=digest.update))
    with _refusing_the_unpicklable():
        hasher.dump(values)
    modules = fingerprint.reached_from(hasher.imports).modules
    return Code(modules, digest.hexdigest(), frozenset(hasher.named_files))


@contextmanager
def _refusing_the_unpicklable() -> Iterator[None]:
    try:
        yield
    except (pickle.PicklingError, TypeError) as error:
        raise UserError(
            f"a model cannot be sent to a worker ({error}); create that object inside its methods"
        ) from error


def _single_file(value: object) -> ModuleType | None:
    """The module that is or defines the value, if it is a user's own and in no package."""
    module = value if isinstance(value, ModuleType) else sys.modules.get(value.__module__)
    if module is None or module.__name__ == "__main__":
        return module
    name, file = module.__name__, vars(module).get("__file__")
    if (
        not file
        or module.__package__
        or name in sys.stdlib_module_names
        or name in fingerprint.OURS
    ):
        return None
    return None if fingerprint.is_library(name, Path(file)) or not file.endswith(".py") else module


def _is_importable(value: FunctionType | type) -> bool:
    if isinstance(value, type) and "__module__" not in vars(value):  # written in C
        return True
    with suppress(KeyError, AttributeError):
        imported = operator.attrgetter(value.__qualname__)(sys.modules[value.__module__])
        return imported is value and not _single_file(value)
    return False


class _ByValuePickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.registered: list[ModuleType] = []

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, CodeType):  # cloudpickle would drop where it is from
            return _restore_code, (marshal.dumps(value), linecache.getlines(value.co_filename))
        if isinstance(value, functools.cached_property):  # it holds a lock in Python 3.11
            return functools.cached_property, (value.func,), {"attrname": value.attrname}
        if isinstance(value, Memoised) and _single_file(value):
            return _memoise, (value.__wrapped__, value.cache_parameters())
        if isinstance(value, ModuleType | FunctionType | type):
            module = _single_file(value)
            known = cloudpickle.list_registry_pickle_by_value
            if module and module.__name__ in sys.modules and module.__name__ not in known():
                cloudpickle.register_pickle_by_value(module)
                self.registered.append(module)
        reduced = super().reducer_override(value)
        match reduced:  # a model defined in a function would bring all that function's variables
            case _, _, ({"__pydantic_parent_namespace__": _} as attributes, _), *_:
                attributes["__pydantic_parent_namespace__"] = None
        return reduced


def _restore_code(marshalled: bytes, lines: list[str]) -> CodeType:
    """With its source, so that a traceback can quote even a notebook's cell."""
    code = marshal.loads(marshalled)
    linecache.cache[code.co_filename] = 0, None, lines, code.co_filename
    return code


def _memoise(function: FunctionType, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)


class _Hasher(cloudpickle.Pickler):
    """Pickles for a hash: without comments, docstrings, line numbers or memory addresses."""

    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self.fast = True  # whether equal strings are one object means nothing
        self.seen: dict[int, tuple[int, object]] = {}
        self.imports: set[str] = set()
        self.named_files: set[str] = set()

    def persistent_id(self, value: Any) -> Any:
        """What to write in the value's place; None for its ordinary pickle."""
        if isinstance(value, Path | str) and "." in str(value) and os.path.isfile(value):
            self.named_files.add(str(value))
        if isinstance(value, str | bytes | int | float | tuple | None):
            return None
        if id(value) in self.seen:
            return self.seen[id(value)][0]
        self.seen[id(value)] = len(self.seen), value
        match value:
            case set() | frozenset():
                return sorted(value, key=repr)
            case property():
                return [value.fget]
            case functools.cached_property():
                return [value.func]
            case Memoised():
                return [value.__wrapped__]
            case ModuleType() if _single_file(value):
                return _contents(value)
            case ModuleType():
                self.imports.add(value.__name__)
                return value.__name__
            case FunctionType() | type() if _is_importable(value):
                self.imports.add(value.__module__)
                return value.__module__, value.__qualname__
            case type():
                return value.__name__, value.__bases__, _contents(value)
            case FunctionType():
                steps = list(self._steps(value.__code__, value.__globals__))
                return steps, value.__closure__, value.__defaults__, value.__kwdefaults__
        return None

    def _steps(self, code: CodeType, namespace: dict[str, Any]) -> Iterator[object]:
        """A function's instructions, with the values of the globals that they read."""
        yield code.co_varnames, code.co_exceptiontable
        operands: list[Any] = []
        for step in dis.get_instructions(code):
            if step.opname in ("EXTENDED_ARG", "NOP"):
                continue
            if step.opname == "IMPORT_NAME":
                level, names = operands[-2:]
                package = namespace.get("__package__")
                self.imports.update(fingerprint.imported(step.argval, names or (), level, package))
            # Python 3.11 does not look up the constant that names a call's keywords.
            operand = code.co_consts[step.arg or 0] if step.opname == "KW_NAMES" else step.argval
            operands.append(operand)
            if isinstance(operand, CodeType):
                yield from self._steps(operand, namespace)
            elif step.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
                yield operand, namespace.get(operand)
            else:
                yield step.opname, operand


def _contents(owner: type | ModuleType) -> list[tuple[str, object]]:
    """Its attributes, without what Python and pydantic keep there for themselves."""
    return [
        (name, value)
        for name, value in sorted(vars(owner).items())
        if isinstance(value, FunctionType) or not name.startswith(("__", "_abc_"))
    ]
