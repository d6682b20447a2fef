"""The unit of training: fit one member on one split and predict others. And its cache entries."""

import functools
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from competition.run import Fit, Member, Output
from features.corpus import Corpus
from features.featurise import Sources, columns_of, layer_keys, with_dependencies
from features.records import Passage, questions_of, wording
from features.runtime import cache, pickling
from features.runtime.fingerprint import OURS, Code
from features.runtime.tasks import Advance
from models.contract import LoadedModel, Model, Scorer, Training, Weights, as_probabilities, loaded
from models.frameworks import FrameworkName
from models.zmu import ZmuFamily

# By the module that a model imports: the framework that decides whether it can use a GPU.
FRAMEWORKS: dict[str, FrameworkName] = {
    "torch": "torch",
    "tensorflow": "tensorflow",
    "keras": "tensorflow",
    "jax": "torch",
}

LoadCorpus = Callable[[], Corpus]
FileDigests = dict[str, str | None]  # by path, as the model spelled it


@dataclass(frozen=True, eq=False)
class Split:
    """Passages or, with `positions`, some of them. The folds of a split share its features."""

    name: str
    passages: Sequence[Passage]
    positions: tuple[int, ...] | None = None
    ablate: bool = False  # whether to predict it without each feature group too

    @property
    def selected(self) -> Sequence[Passage]:
        if self.positions is None:
            return self.passages
        return [self.passages[position] for position in self.positions]

    @functools.cached_property
    def key(self) -> str:
        labels = [question.right for _, question in questions_of(self.passages)]
        return cache.digest(wording(self.passages), labels, self.positions, self.ablate)

    @functools.cached_property
    def key_with_columns(self) -> str:
        return cache.digest(self.key, columns_of(self.selected))


def is_built_in(model: Model) -> bool:
    return type(model).__module__.partition(".")[0] in OURS


def framework_of(model: Model) -> FrameworkName | None:
    """The deep learning framework that the model's code imports, if any."""
    modules = _model_code(model).modules
    return next((framework for name, framework in FRAMEWORKS.items() if name in modules), None)


def worker_group(model: Model) -> str:
    """Models of one group may share a process. PyTorch and TensorFlow never do.

    A user's model could load either, depending on any setting, so it has a group of its own.
    """
    if not is_built_in(model):
        return _model_code(model).key
    return "tensorflow" if isinstance(model, ZmuFamily) else "built-in"


def code_digest(model: Model) -> str:
    """A digest of the code and library versions that a model and its layers depend on."""
    return cache.digest(pickling.code_of(type(model)).key, layer_keys(model.layers, {})[0])


def _model_code(model: Model) -> Code:
    return pickling.code_of(type(model), sorted(model), model.__pydantic_private__)


class Fingerprint(NamedTuple):
    """A model's code, settings and layers, as they were when the run began."""

    key: str
    code: Code
    layers: tuple[str, ...]
    framework: FrameworkName | None
    worker_group: str

    @classmethod
    def of(cls, model: Model, sources: Sources) -> "Fingerprint":
        model_code = _model_code(model)
        keys, layer_code = layer_keys(model.layers, sources)
        return cls(
            cache.digest(model_code.key, keys),
            model_code | layer_code,
            tuple(with_dependencies(model.layers)),
            framework_of(model),
            worker_group(model),
        )


@dataclass(frozen=True)
class FitTask:
    """Fit a member on `train`, and predict the `targets`. Tasks with equal keys are equal."""

    member: Member = field(compare=False)
    train: Split = field(compare=False)
    targets: Sequence[Split] = field(compare=False)
    pretraining: "FitTask | None" = field(compare=False)  # gives the weights to start from
    by_epoch: bool = field(compare=False)  # whether to predict the targets after each epoch too
    fingerprint: Fingerprint = field(compare=False)
    fit_key: str
    output_keys: tuple[tuple[str, str], ...]  # each target's name and cache key


class FitResult(NamedTuple):
    fit: Fit
    outputs: Mapping[str, Output]  # by the name of the target
    files_read: FileDigests  # by a user's model; if one has changed, the result is stale


def load_cached(task: FitTask) -> FitResult | None:
    """What the cache has of the task's result. The outputs of some targets may be missing."""
    entry = cache.get("members", task.fit_key)
    if entry is None or not _unchanged(entry[1]):
        return None
    fit, files_read = entry
    outputs = {}
    for name, key in task.output_keys:
        if (entry := cache.get("predictions", key)) and _unchanged(entry[1]):
            outputs[name] = entry[0]
    return FitResult(fit, outputs, files_read)


def store(task: FitTask, result: FitResult, with_fit: bool) -> None:
    task.fingerprint.code.check()
    if with_fit:
        cache.put("members", task.fit_key, (result.fit, result.files_read))
    for name, key in task.output_keys:
        cache.put("predictions", key, (result.outputs[name], result.files_read))


def _unchanged(files: FileDigests) -> bool:
    return _digests(files) == files


def _digests(paths: Collection[str]) -> FileDigests:
    return {p: cache.large_file_digest(Path(p)) if os.path.isfile(p) else None for p in paths}


def by_epoch_key(split: str) -> str:
    """The name in a fit's weights of [epochs, answers], the probabilities after each epoch."""
    return f"by_epoch/{split}"


# What follows runs in a worker process.


def fit_and_predict(
    model: Model,
    train: LoadCorpus | Fit,
    targets: Mapping[str, tuple[LoadCorpus, bool]],
    training: Training,
    by_epoch: bool,
    named_files: Collection[str],
    advance: Advance,
) -> FitResult:
    """`train` is the fit itself if the cache had that. Each target says whether to ablate."""
    opened = None if is_built_in(model) else _opened_files()
    if isinstance(train, Fit):
        fit = train
    else:
        watched = {name: load() for name, (load, _) in targets.items()} if by_epoch else {}
        fit = _fit(model, train, replace(training, advance=advance), watched)

    outputs = {}
    if targets:
        trained = loaded(model, fit.weights)
        outputs = {
            name: predict(trained, load(), ablate) for name, (load, ablate) in targets.items()
        }

    if opened is None:
        return FitResult(fit, outputs, {})
    # Libraries written in C open files unseen, so a path that the code spells out counts too.
    inputs = [path for path in {*named_files, *opened.stamps} if _is_input(path, opened)]
    edited_meanwhile = [path for path in inputs if opened.has_changed(path)]
    return FitResult(fit, outputs, _digests(inputs) | dict.fromkeys(edited_meanwhile, "unknown"))


def predict(loaded_model: LoadedModel, corpus: Corpus, ablate: bool) -> Output:
    ablations = loaded_model.ablations(corpus) if ablate else {}
    return Output(loaded_model.probabilities(corpus), ablations)


def _fit(model: Model, train: LoadCorpus, training: Training, watched: Mapping[str, Corpus]) -> Fit:
    by_epoch = defaultdict(list)

    def after_epoch(scores: Scorer) -> None:
        for name, corpus in watched.items():
            by_epoch[by_epoch_key(name)].append(as_probabilities(scores(corpus), corpus))

    started = time.perf_counter()
    learned = model.fit(train(), replace(training, after_epoch=after_epoch))
    # Plain arrays, since unpickling a tensor would import its framework into the parent.
    weights: Weights = {name: np.asarray(value) for name, value in (learned | by_epoch).items()}
    return Fit(weights, time.perf_counter() - started)


class OpenedFiles:
    """The files that this process opens from now on.

    The record spans tasks, because a model may keep a file's content from one to the next.
    """

    def __init__(self) -> None:
        self.stamps: dict[str, object] = {}  # by path, as of the first time that it was opened
        self.written: set[str] = set()  # absolute paths
        sys.addaudithook(self._record)

    def has_changed(self, path: str) -> bool:
        return path in self.stamps and self.stamps[path] != _stamp(path)

    def _record(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(arguments[0], int):
            path, flags = os.fsdecode(arguments[0]), arguments[2]
            self.stamps.setdefault(path, _stamp(path))
            if flags & (os.O_WRONLY | os.O_RDWR):
                self.written.add(os.path.abspath(path))


_opened_files = functools.cache(OpenedFiles)  # an audit hook cannot be removed, so add only one


def _stamp(path: str) -> object:
    return cache.stamp(Path(path)) if os.path.isfile(path) else None


def _is_input(path: str, opened: OpenedFiles) -> bool:
    """Whether it is a data file of the user's, and not code, a library's file or a log."""
    not_the_users = sys.prefix, sys.base_prefix, str(cache.root()), "/proc", "/sys", "/dev"
    absolute = Path(os.path.abspath(path))
    return not (
        str(absolute) in opened.written
        or absolute.suffix in (".py", ".pyc")
        or any(absolute.is_relative_to(folder) for folder in not_the_users)
    )
