"""Which passages to train on and which to hold out."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from competition.data.readers import read
from competition.request import Request
from features import copies, resources
from features.records import Passage
from features.runtime import cache, progress
from features.runtime.errors import UserError

SAMPLE = Path(__file__).with_name("sample")
ADDRESS = (
    "https://raw.githubusercontent.com/kanyun-inc/commonsense-rc/"
    "f65b2cf22041fd702b8f3898b03255b98a1ae015/data/"
)
CHECKSUMS = {
    "train-data.xml": "be47370dd6be453a207591ecd690f67c2ae09b0cd7700f27bd5d6b2cae64b4ab",
    "dev-data.xml": "145e7d94ddca1076d12e1054a62d9978690c47f3e47a2914718d3141aa8bd39a",
    "test-data.xml": "4b06528f85ed5883c80b2bd5ed88a38778aaa37923fe59bca1b1608f5934809d",
}


@dataclass(frozen=True)
class Splits:
    train: list[Passage]
    dev: list[Passage]  # empty if there is none, or it is trained on
    test: list[Passage]
    pretrain: list[Passage]


def load(request: Request) -> Splits:
    train_files, dev_file, test_file = _files(request)
    parts = [read(file, labelled=True) for file in train_files]
    dev = read(dev_file, labelled=True) if dev_file else []
    test = read(test_file)
    pretrain = read(request.pretrain, labelled=True) if request.pretrain else []
    if request.train_on_dev:
        if not dev:
            raise UserError("--train-on-dev needs a dev file; add --dev FILE")
        parts, dev = [*parts, dev], []
    train = _without_leaks(_joined(parts), [*dev, *test], "training", "dev or test")
    if pretrain:  # cross-validation holds out training passages too
        pretrain = _without_leaks(pretrain, [*train, *dev, *test], "pretraining", "the other files")
    return Splits(train, dev, test, pretrain)


def folds(passages: Sequence[Passage], count: int, seed: int) -> np.ndarray:
    """[passages], each one's fold. Copies of a story stay together; folds get similar sizes."""
    stories = copies.stories([passage.texts for passage in passages])
    sizes = np.bincount(stories, [len(passage.questions) for passage in passages])
    if len(sizes) < count:
        raise UserError(
            f"--folds {count}: the training data has only {len(sizes)} stories; use fewer"
        )
    totals, fold_of = np.zeros(count), np.zeros(len(sizes), int)
    for story in np.random.default_rng(seed).permutation(len(sizes)):
        fold_of[story] = totals.argmin()
        totals[fold_of[story]] += sizes[story]
    return fold_of[stories]


def _files(request: Request) -> tuple[Sequence[str | Path], str | Path | None, str | Path]:
    if request.train and not request.data:
        if not request.test:
            raise UserError("--train needs the questions to answer too; add --test FILE")
        return request.train, request.dev, request.test
    if request.data:
        folder = SAMPLE if request.data == "sample" else Path(request.data)
        train, dev, test = (folder / name for name in CHECKSUMS)
    else:
        advice = "pass --data DIR with the three MCScript files, or try --data sample"
        train, dev, test = (
            resources.download(ADDRESS + name, sha256, cache.folder("downloads") / name, advice)
            for name, sha256 in CHECKSUMS.items()
        )
    return request.train or [train], request.dev or dev, request.test or test


def _joined(parts: list[list[Passage]]) -> list[Passage]:
    """All the passages. Files count ids from 0, so a later file's may get a prefix."""
    joined: dict[str, Passage] = {}
    for number, passages in enumerate(parts, 1):
        prefix = ""
        while any(prefix + passage.id in joined for passage in passages):
            prefix += f"file{number}-"
        joined |= {prefix + p.id: replace(p, id=prefix + p.id) for p in passages}
    return list(joined.values())


def _without_leaks(
    passages: list[Passage], held_out: list[Passage], kind: str, where: str
) -> list[Passage]:
    kept = copies.without_copies(passages, held_out)
    if not kept:
        raise UserError(f"every {kind} passage also occurs in {where}; use separate passages")
    if left_out := len(passages) - len(kept):
        progress.say(f"Left out {left_out} {kind} passages that also occur in {where}.")
    return kept
