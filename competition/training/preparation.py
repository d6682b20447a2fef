"""What is checked and prepared before training: files, the time limit, folds and leaks."""

import math
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path

import numpy as np

from competition.data import files, readers, splits
from competition.data.folds import Folds, assign_folds, passages_in_several_folds
from competition.data.splits import File
from competition.run import Member
from competition.training.experiment import NOTHING_FINISHES, Experiment
from features import duplicates, featurise, vectors
from features.featurise import Sources
from features.runtime import progress
from features.runtime.errors import UserError
from features.runtime.tasks import OutOfTime, finish_by

WRITING_SHARE, WRITING_SECONDS = 0.05, 120  # of a time limit, the smaller is kept for the files
# Of the time left. Learning from a file takes over ten times as long as reading it.
PRETRAINING_READING_SHARE = 0.2


def deadline(time_limit: float | None, started: float) -> float:
    """When training must be over. Both times are those of `time.monotonic`."""
    if time_limit is None:
        return math.inf
    if not time_limit > 0:
        raise UserError(f"--time-limit {time_limit}: give a number of seconds above 0")
    return started + time_limit - min(WRITING_SHARE * time_limit, WRITING_SECONDS)


@contextmanager
def reading_within(time_limit: float | None, started: float) -> Iterator[None]:
    """Refuse the run as soon as reading and checking the data has used up the time limit."""
    try:
        with finish_by(deadline(time_limit, started)):
            yield
    except OutOfTime:
        raise UserError(NOTHING_FINISHES) from None


def is_zero(folds: Folds) -> bool:
    """Whether `folds` asks for no cross-validation."""
    return folds is None or (isinstance(folds, Integral) and folds == 0)


def prepare_data(
    experiment: Experiment, folds: Folds, keep_overlap: bool, pretrain: File | None
) -> Experiment:
    """Draw the folds, then leave out what would leak, then add the pretraining data.

    The folds come first, so that they are the same whichever dev and test files are given.
    """
    whole, seen, hide = experiment.data, {}, experiment.hide
    if hide in ("passage", "question") and hide not in splits.parts_with_text(whole.train):
        raise UserError(f"--hide {hide}: the training data has no {hide}s to hide; drop it")
    fold_of_question = None if is_zero(folds) else assign_folds(whole.train, folds)

    if keep_overlap:
        data = whole
        for name, passages in whole.held_out.items():
            seen[name] = int(duplicates.occurs_in(passages, whole.train).sum())
    else:
        data = splits.without_training_leaks(whole)

    if fold_of_question is not None:
        kept_ids = {passage.id for passage in data.train}
        is_kept = [passage.id in kept_ids for passage in whole.train for _ in passage.questions]
        fold_of_question = np.unique(fold_of_question[is_kept], return_inverse=True)[1]
        if not fold_of_question.any():
            raise UserError("only one fold is left without the overlap; pass --keep-overlap")
        has_fold_column = whole.train[0].questions[0].fold is not None
        if has_fold_column or not isinstance(folds, str | Integral):
            seen["oof"] = passages_in_several_folds(data.train, fold_of_question)
            if seen["oof"]:
                progress.say(
                    f"Your folds split the stories or groups of {seen['oof']} passages, so the "
                    "out-of-fold score will be too high. Keep each story in one fold."
                )

    can_pretrain = True
    if pretrain:
        now = time.monotonic()
        try:
            with finish_by(now + PRETRAINING_READING_SHARE * (experiment.deadline - now)):
                data = splits.with_pretraining(data, readers.read(pretrain, labelled=True))
        except OutOfTime:
            can_pretrain = False

    seen = {name: count for name, count in seen.items() if count}
    return replace(
        experiment, data=data, folds=fold_of_question, seen=seen, can_pretrain=can_pretrain
    )


def check_pretraining(members: Sequence[Member], pretrain: File | None) -> None:
    if pretrain and not any(member.model.pretraining() for member in members):
        raise UserError("--pretrain: none of these models can be pretrained; drop it")
    if not pretrain and any(member.needs_pretraining for member in members):
        raise UserError("the run's members were pretrained; give --pretrain FILE again")


def source_layers(members: Iterable[Member]) -> set[str]:
    """Those of the members' layers that can come from a user's file."""
    layers = {layer for member in members for layer in member.model.layers}
    return {*featurise.with_dependencies(layers)} & {*featurise.SOURCE_LAYERS}


def source_files(given: Mapping[str, File | None], members: Sequence[Member]) -> Sources:
    """The vector and ConceptNet files, by layer. A missing or unused one is refused."""
    needed = source_layers(members)
    if "conceptnet" in needed and not given["conceptnet"]:
        raise UserError("these models use ConceptNet; add --conceptnet FILE")
    sources = {}
    for layer, name in given.items():
        if not name:
            continue
        if layer not in needed:
            raise UserError(
                f"--{layer}: none of these models uses it; drop it, or see docs/models.md"
            )
        path = Path(name) if layer == "conceptnet" else vectors.locate(str(name))
        with files.naming(name):
            path.open("rb").close()
        sources[layer] = path.absolute()
    return sources
