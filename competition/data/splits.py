"""Which passages to train on and which to hold out."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from pathlib import Path

import numpy as np

from competition.data.readers import read
from features import duplicates
from features.downloads import download
from features.records import Passage, questions_of, rows_of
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
HIDDEN_TEXT = "."  # the networks need at least one token


@dataclass(frozen=True)
class Splits:
    train: Sequence[Passage]
    dev: Sequence[Passage] = ()
    test: Sequence[Passage] = ()
    pretrain: Sequence[Passage] = ()
    leaks: Mapping[str, Sequence[Passage]] = field(default_factory=dict)  # as in `Run.leaks`

    @property
    def held_out(self) -> dict[str, Sequence[Passage]]:
        """Dev and test, if they exist."""
        return {name: split for name, split in [("dev", self.dev), ("test", self.test)] if split}


def load(
    data: File | None = None,
    train: Sequence[File] = (),
    dev: File | None = None,
    test: File | None = None,
    train_on_dev: bool = False,
    columns: Mapping[str, str] | None = None,
) -> Splits:
    """Read the files that the command line's data options name."""
    if data or not train:
        usual_train, usual_dev, usual_test = _mcscript_files(data)
        train, dev, test = train or [usual_train], dev or usual_dev, test or usual_test
    if train_on_dev:
        if not dev:
            raise UserError("--train-on-dev needs a dev file; add --dev FILE, or drop the option")
        train, dev = [*train, dev], None
    return Splits(
        joined([read(file, labelled=True, columns=columns) for file in train]),
        read(dev, labelled=True, columns=columns) if dev else [],
        read(test, columns=columns) if test else [],
    )


def _mcscript_files(data: File | None) -> list[Path]:
    """Train, dev and test: those of a folder, of the sample, or else the real ones."""
    if data:
        return [(SAMPLE if data == "sample" else Path(data)) / name for name in CHECKSUMS]
    advice = "pass --data DIR with the three MCScript files, or try --data sample"
    return [
        download(ADDRESS + name, sha256, cache.folder("downloads") / name, advice)
        for name, sha256 in CHECKSUMS.items()
    ]


def joined(files: Sequence[Sequence[Passage]]) -> list[Passage]:
    """The passages of several files as one data set, with their rows numbered throughout.

    Each file may count its ids from 0, so those of a later file may get a prefix.
    """
    by_id: dict[str, Passage] = {}
    first_row = 0
    for number, passages in enumerate(files, 1):
        prefix = ""
        while any(prefix + passage.id in by_id for passage in passages):
            prefix += f"file{number}-"
        rows = iter(rows_of(passages))
        for passage in passages:
            questions = tuple(replace(q, row=first_row + next(rows)) for q in passage.questions)
            name = prefix + passage.id
            by_id[name] = replace(passage, id=name, questions=questions)
        first_row += sum(len(passage.questions) for passage in passages)
    return list(by_id.values())


def without_training_leaks(splits: Splits) -> Splits:
    """Leave out the training passages that also occur in dev or test."""
    is_leak = duplicates.occurs_in(splits.train, [*splits.dev, *splits.test])
    if is_leak.all():
        raise UserError(
            "every training passage also occurs in dev or test; use separate passages, "
            "or pass --keep-overlap if they are shared on purpose"
        )
    if is_leak.any():
        progress.say(
            f"Left out {is_leak.sum()} training passages that also occur in dev or test "
            "(listed in left_out.csv); --keep-overlap keeps them."
        )
    kept, leaks = _partition(splits.train, is_leak)
    return replace(splits, train=kept, leaks={**splits.leaks, "train": leaks})


def with_pretraining(splits: Splits, pretrain: Sequence[Passage]) -> Splits:
    """Add the passages that occur in no other split. Cross-validation holds out train too."""
    is_leak = duplicates.occurs_in(pretrain, [*splits.train, *splits.dev, *splits.test])
    if is_leak.all():
        raise UserError(
            "every pretraining passage also occurs in the other files; use separate passages"
        )
    if is_leak.any():
        progress.say(
            f"Left out {is_leak.sum()} pretraining passages that also occur in the other files."
        )
    kept, leaks = _partition(pretrain, is_leak)
    return replace(splits, pretrain=kept, leaks={**splits.leaks, "pretrain": leaks})


def _partition(
    passages: Sequence[Passage], mask: np.ndarray
) -> tuple[list[Passage], list[Passage]]:
    """Those where the mask is False, and those where it is True."""
    return list(compress(passages, ~mask)), list(compress(passages, mask))


def passage_hash(passage: Passage) -> int:
    """A number by which a run recognises its training passages without storing their text."""
    texts = [passage.text] if passage.text else sorted(passage.texts)
    letters = ["".join(filter(str.isalnum, text.casefold())) for text in texts]
    return int(cache.digest(letters)[:15], 16)


def count_seen(passages: Sequence[Passage], trained_on: Container[int]) -> int:
    """How many of the passages are among those whose hashes a run has kept."""
    return sum(passage_hash(passage) in trained_on for passage in passages)


def parts_with_text(passages: Sequence[Passage]) -> list[str]:
    """Of "passage" and "question", those that the data has and `hide_text` could hide."""
    has_text = {
        "passage": any(passage.text for passage in passages),
        "question": any(question.text for _, question in questions_of(passages)),
    }
    return [part for part in has_text if has_text[part]]


def hide_text(passages: Sequence[Passage], part: str | None) -> Sequence[Passage]:
    """For baselines: the passages with every "passage" or every "question" blanked."""
    if part is None:
        return passages
    if part == "passage":
        return [replace(passage, text=HIDDEN_TEXT) for passage in passages]
    if part == "question":
        return [
            replace(p, questions=tuple(replace(q, text=HIDDEN_TEXT) for q in p.questions))
            for p in passages
        ]
    raise UserError(f"--hide {part}: choose passage or question")
