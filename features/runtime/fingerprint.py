"""The source files and libraries that a module can reach through its imports.

They are read, never imported, so that asking about a network does not load its framework.
"""

import ast
import functools
import importlib.metadata
import importlib.util
import sys
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from features.runtime import cache
from features.runtime.errors import UserError

OURS = ("competition", "features", "models", "mcscript")
# Modules whose code changes no result.
PLUMBING = ("features.runtime", "features.downloads", "cloudpickle", "pydantic", "smart_open")
# Finding out which distributions are behind an import takes a second, so ours are spelled out.
DISTRIBUTIONS = {
    "sklearn": ["scikit-learn"],
    "spacy": ["spacy", "thinc"],
    "tensorflow": ["tensorflow", "tensorflow-cpu"],
}
IMPORTED_AT = time.time_ns()


class Module(NamedTuple):
    path: Path
    stamp: tuple[int, int] | None
    digest: str  # of its statements, or of a library's version
    imports: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Code:
    """All the code that something depends on, as it was when it was read."""

    modules: Mapping[str, Module]
    in_memory: str = ""  # a digest of values, and of code that has no file to go by
    named_files: frozenset[str] = frozenset()  # existing files whose paths are among those values

    @property
    def key(self) -> str:
        return cache.digest(sorted((n, m.digest) for n, m in self.modules.items()), self.in_memory)

    @property
    def is_running(self) -> bool:
        """Whether this process has this very code, and not what the files held before."""
        return all(
            module.stamp and module.stamp[0] < IMPORTED_AT for module in self.modules.values()
        )

    def __or__(self, other: "Code") -> "Code":
        in_memory = cache.digest(self.in_memory, other.in_memory)
        named_files = self.named_files | other.named_files
        return Code({**other.modules, **self.modules}, in_memory, named_files)

    def check(self) -> None:
        """Call before storing a worker's result: it may have imported a file after an edit."""
        for module in self.modules.values():
            if cache.stamp(module.path) != module.stamp:
                raise UserError(
                    f"{module.path} changed during the run; run it again (finished work is kept)"
                )


def reached_from(names: Iterable[str]) -> Code:
    modules: dict[str, Module] = {}
    waiting = list(_modules_of(names))
    while waiting:
        if (name := waiting.pop()) not in modules and (path := _locate(name)):
            modules[name] = _read(name, path, cache.stamp(path))
            waiting += modules[name].imports
    return Code(modules)


def is_library(name: str, path: Path) -> bool:
    installed = {"site-packages", "dist-packages"} & set(path.parts)
    return bool(installed) and name.partition(".")[0] not in OURS


def _modules_of(names: Iterable[str]) -> Iterator[str]:
    """The module that each dotted name is, or is defined in. A library counts as one module."""
    for name in names:
        plumbing = any(f"{name}.".startswith(f"{part}.") for part in PLUMBING)
        if not plumbing and name.partition(".")[0] not in sys.stdlib_module_names:
            while name and not _locate(name):
                name = name.rpartition(".")[0]
            if name:
                yield name


def _locate(name: str) -> Path | None:
    top, *inner = name.split(".")
    try:
        spec = importlib.util.find_spec(top)
    except ValueError:  # made in memory
        return None
    if spec is None:
        return None
    if not inner and spec.origin:
        return Path(spec.origin)
    for folder in map(Path, spec.submodule_search_locations or ()):
        if is_library(name, folder):
            return None if inner else folder
        place = folder.joinpath(*inner)
        for path in place / "__init__.py", place.with_suffix(".py"):
            if path.is_file():
                return path
    return None


@functools.cache
def _read(name: str, path: Path, stamp: tuple[int, int] | None) -> Module:
    if is_library(name, path) or path.suffix != ".py":
        return Module(path, stamp, cache.digest(_versions(name)))
    try:
        tree = ast.parse(path.read_bytes())
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}") from error
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    imports: list[str] = []
    for node in ast.walk(tree):
        match node:
            case ast.Import():
                imports += [alias.name for alias in node.names]
            case ast.ImportFrom():
                imports += imported(
                    node.module or "", [a.name for a in node.names], node.level, package
                )
            case ast.Module() | ast.ClassDef() | ast.FunctionDef() if ast.get_docstring(
                node, False
            ):
                del node.body[0]
    return Module(path, stamp, cache.digest(ast.dump(tree)), frozenset(_modules_of(imports)))


def imported(module: str, names: Iterable[str], level: int, package: str | None) -> list[str]:
    """In full, the dotted names that `from module import names` brings in."""
    with suppress(ImportError):  # a relative import outside a package
        parent = importlib.util.resolve_name("." * level + module, package)
        return [f"{parent}.{name}" for name in names] or [parent]
    return []


def _versions(library: str) -> list[str]:
    def installed(distributions: Iterable[str]) -> list[str]:
        return [d.version for n in distributions for d in importlib.metadata.distributions(name=n)]

    named = installed(DISTRIBUTIONS.get(library, [library]))
    return named or installed(importlib.metadata.packages_distributions().get(library, []))
