"""What a user asks of `submit`, `cv` or `reproduce`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Request:
    """The fields are the command line's options."""

    ensemble: int | None = None
    model: Sequence[str] = ()
    set: Sequence[str] = ()
    seed: int = 0
    folds: int = 0  # none: train on everything

    data: str | None = None
    train: Sequence[str] = ()
    dev: str | None = None
    test: str | None = None
    train_on_dev: bool = False
    pretrain: str | None = None

    glove: str | None = None
    word2vec: str | None = None
    conceptnet: str | None = None
    blend: Sequence[Path] = ()

    out: Path | None = None
    overwrite: bool = False
    jobs: int | None = None
    scheduler: str | None = None
