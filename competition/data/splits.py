"""Which passages to train on and which to hold out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from competition.data import limits
from competition.data.readers import read
from features import duplicates
from features.downloads import download
from features.records import Passage
from features.runtime import cache, progress
from features.runtime.errors import UserError

File = str | Path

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
    test: list[Passage]  # empty if there is none
    pretrain: list[Passage]


def load(
    data: File | None = None,
    train: Sequence[File] = (),
    dev: File | None = None,
    test: File | None = None,
    train_on_dev: bool = False,
    pretrain: File | None = None,
    columns: Mapping[str, str] | None = None,
) -> Splits:
    """The arguments are the command line's options."""
    if data or not train:
        usual_train, usual_dev, usual_test = _mcscript_files(data)
        train, dev, test = train or [usual_train], dev or usual_dev, test or usual_test
    if train_on_dev:
        if not dev:
            raise UserError("--train-on-dev needs a dev file; add --dev FILE")
        train, dev = [*train, dev], None

    def labelled(file: File | None) -> list[Passage]:
        return read(file, labelled=True, columns=columns) if file else []

    training = joined([labelled(file) for file in train])
    asked = read(test, columns=columns) if test else []
    return separated(training, labelled(dev), asked, labelled(pretrain))


def separated(
    train: Sequence[Passage],
    dev: Sequence[Passage] = (),
    test: Sequence[Passage] = (),
    pretrain: Sequence[Passage] = (),
) -> Splits:
    """The passages, less those that would leak from training into a score."""
    train = _without_leaks(train, [*dev, *test], "training", "dev or test")
    if pretrain:  # cross-validation holds out training passages too
        pretrain = _without_leaks(pretrain, [*train, *dev, *test], "pretraining", "the other files")
    return Splits(train, list(dev), list(test), list(pretrain))


def folds(passages: Sequence[Passage], count: int) -> np.ndarray:
    """[passages], each one's fold. Copies of a story stay together; folds get similar sizes.

    They depend on the passages alone, so that any two runs on them can be compared and blended.
    """
    if not 2 <= count <= limits.FOLDS:
        raise UserError(f"--folds {count} is outside the limits, 2 to {limits.FOLDS}")
    stories = duplicates.stories([passage.texts for passage in passages])
    sizes = np.bincount(stories, [len(passage.questions) for passage in passages])
    if len(sizes) < count:
        raise UserError(
            f"--folds {count}: the training data has only {len(sizes)} stories; use fewer"
        )
    totals, fold_of = np.zeros(count), np.zeros(len(sizes), int)
    for story in np.random.default_rng(0).permutation(len(sizes)):
        fold_of[story] = totals.argmin()
        totals[fold_of[story]] += sizes[story]
    return fold_of[stories]


def _mcscript_files(data: File | None) -> list[Path]:
    """Train, dev and test: those of a folder, of the sample, or else the real ones."""
    if data:
        return [(SAMPLE if data == "sample" else Path(data)) / name for name in CHECKSUMS]
    advice = "pass --data DIR with the three MCScript files, or try --data sample"
    return [
        download(ADDRESS + name, sha256, cache.folder("downloads") / name, advice)
        for name, sha256 in CHECKSUMS.items()
    ]


def joined(parts: Sequence[Sequence[Passage]]) -> list[Passage]:
    """All the passages. Files count ids from 0, so a later file's may get a prefix."""
    by_id: dict[str, Passage] = {}
    for number, passages in enumerate(parts, 1):
        prefix = ""
        while any(prefix + passage.id in by_id for passage in passages):
            prefix += f"file{number}-"
        by_id |= {prefix + p.id: replace(p, id=prefix + p.id) for p in passages}
    return list(by_id.values())


def _without_leaks(
    passages: Sequence[Passage], held_out: Sequence[Passage], kind: str, where: str
) -> list[Passage]:
    kept = duplicates.without_duplicates(passages, held_out) if held_out else list(passages)
    if not kept:
        raise UserError(f"every {kind} passage also occurs in {where}; use separate passages")
    if left_out := len(passages) - len(kept):
        progress.say(f"Left out {left_out} {kind} passages that also occur in {where}.")
    return kept
