"""Train members on each fold, and collect their predictions into a run."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from competition.data import splits
from competition.data.splits import Splits, hide_text
from competition.members import share_weights, total_weights
from competition.run import (
    Member,
    Predictions,
    Run,
    Settings,
    join_outputs,
    lowest_answer_id,
    weighted_mean,
)
from competition.training import outside
from competition.training.outside import OutsideSystem
from competition.training.tasks import FitResult, Split, code_digest, is_built_in
from competition.training.trainer import Trainer
from features.featurise import SOURCE_LAYERS, source_digest
from features.records import Passage, first_label, questions_of
from features.runtime import cache
from features.runtime.errors import UserError

NOTHING_FINISHES = (
    "--time-limit: not even one member can finish in time; "
    "raise it, or choose a quicker model (finished work is kept)"
)


@dataclass
class Experiment:
    """Everything about a run but its members, so that a search can try many on the same data."""

    trainer: Trainer
    data: Splits
    folds: np.ndarray | None = None  # [training questions]; None to train on all of them
    seed: int = 0
    hide: str | None = None
    deadline: float = math.inf  # a time of `time.monotonic`
    outside_systems: Sequence[OutsideSystem] = ()
    seen: Mapping[str, int] = field(default_factory=dict)  # by split, its passages trained on
    can_pretrain: bool = True  # False if the pretraining data could not be read in time

    def run(
        self,
        ensembles: Sequence[Sequence[Member]],
        more_splits: Mapping[str, Sequence[Passage]] | None = None,
        by_epoch: bool = False,
    ) -> list[Run | None]:
        """Train the members of all the ensembles side by side. Every command trains through here.

        An ensemble's run is None if none of its members finished within the time limit.
        """
        held_out = {**(more_splits or {}), **self.data.held_out}
        targets = [self._target(name, passages) for name, passages in held_out.items()]
        pretrain = None
        if self.data.pretrain:
            pretrain = Split("the pretraining data", hide_text(self.data.pretrain, self.hide))
        tasks = {
            member: [
                self.trainer.task(member, train, [*oof, *targets], pretrain, by_epoch)
                for train, oof in self._training_splits
            ]
            for members in ensembles
            for member in members
            if self.can_pretrain or not member.model.pretraining()
        }
        done = self.trainer.run(list(tasks.values()), self.deadline)
        results = {
            member: [done[task] for task in group]
            for member, group in tasks.items()
            if all(task in done for task in group)
        }
        if not results:
            raise UserError(NOTHING_FINISHES)
        return [self._collect(members, results, held_out) for members in ensembles]

    def settings(self, members: Sequence[Member]) -> Settings:
        """Everything that decides the run of these members."""
        is_users = not all(is_built_in(member.model) for member in members)
        reads_columns = is_users and self._columns_digest
        return {
            "command": "submit" if self.folds is None else "cv",
            "folds": self._fold_count,
            "seed": int(self.seed),
            "members": [member.describe() for member in members],
            "code": cache.digest([code_digest(member.model) for member in members]),
            "hide": self.hide,
            **self._data_digests,
            **({"columns": self._columns_digest} if reads_columns else {}),
            **({"seen": dict(self.seen)} if self.seen else {}),
            **({"time_limited": True} if self.deadline < math.inf else {}),
        }

    @property
    def _fold_count(self) -> int:
        return 0 if self.folds is None else int(self.folds.max()) + 1

    @cached_property
    def _data_digests(self) -> Settings:
        data, test = self.data, [passage.unlabelled() for passage in self.data.test]
        parts = {"train": data.train, "dev": data.dev, "test": test, "pretrain": data.pretrain}
        return {
            **{name: cache.digest(part) if part else None for name, part in parts.items()},
            "split_into_folds": None if self.folds is None else cache.digest(self.folds.tolist()),
            **{layer: source_digest(self.trainer.sources, layer) for layer in SOURCE_LAYERS},
            "blend": [system.digest for system in self.outside_systems],
        }

    @cached_property
    def _columns_digest(self) -> str | None:
        """Of the tables' other columns, which a user's model may read; None if there are none."""
        passages = [*self.data.train, *self.data.dev, *self.data.test, *self.data.pretrain]
        columns = [question.columns for _, question in questions_of(passages)]
        return cache.digest(columns) if any(columns) else None

    def _target(self, name: str, passages: Sequence[Passage]) -> Split:
        unlabelled = [passage.unlabelled() for passage in hide_text(passages, self.hide)]
        return Split(name, unlabelled, ablate=name == "dev")

    @cached_property
    def _training_splits(self) -> list[tuple[Split, list[Split]]]:
        """For each fold: what a member trains on and, in a list, the part that it holds out."""
        train = hide_text(self.data.train, self.hide)
        if self.folds is None:
            return [(Split("train", train), [])]
        train, fold_of_passage = _divided_by_fold(train, self.folds)
        pairs = []
        for fold in range(self._fold_count):
            others = tuple(np.flatnonzero(fold_of_passage != fold).tolist())
            held_out = tuple(np.flatnonzero(fold_of_passage == fold).tolist())
            oof = Split("oof", train, held_out, ablate=True)
            pairs.append((Split(f"all but fold {fold}", train, others), [oof]))
        return pairs

    def _collect(
        self,
        members: Sequence[Member],
        all_results: Mapping[Member, Sequence[FitResult]],
        held_out: Mapping[str, Sequence[Passage]],
    ) -> Run | None:
        finished = [member for member in members if member in all_results]
        if not finished:
            return None
        reweighted = finished
        if len(finished) < len(members):  # a model keeps its total weight, whichever seeds finish
            reweighted = share_weights(finished, total_weights(members))
        results = {new: all_results[old] for old, new in zip(finished, reweighted)}

        predictions = {}
        if self.folds is not None:
            predictions["oof"] = _out_of_fold(self.data.train, self.folds, results)
        for name, passages in held_out.items():
            outputs = {
                member: weighted_mean([fold.outputs[name] for fold in by_fold])
                for member, by_fold in results.items()
            }
            predictions[name] = Predictions.of_members(passages, outputs)

        data = self.data
        run = Run(
            self.settings(members),
            predictions,
            {member: [fold.fit for fold in by_fold] for member, by_fold in results.items()},
            self.trainer.sources,
            left_out=[member.label for member in members if member not in finished],
            leaks={name: passages for name, passages in data.leaks.items() if passages},
            trained_on=frozenset(map(splits.passage_hash, [*data.train, *data.pretrain])),
            classes=range(max(q.positions[-1] + 1 for _, q in questions_of(data.train))),
            first_label=first_label(data.train),
            lowest_answer_id=lowest_answer_id(data.train),
        )
        return outside.with_systems(run, self.outside_systems)


def _divided_by_fold(
    passages: Sequence[Passage], folds: np.ndarray
) -> tuple[list[Passage], np.ndarray]:
    """The passages and their folds. One that the user's folds split comes once for each fold."""
    pieces, piece_folds, fold_iterator = [], [], iter(folds.tolist())
    for passage in passages:
        question_folds = [next(fold_iterator) for _ in passage.questions]
        for fold in dict.fromkeys(question_folds):
            in_fold = (q for q, its in zip(passage.questions, question_folds) if its == fold)
            pieces.append(replace(passage, questions=tuple(in_fold)))
            piece_folds.append(fold)
    return pieces, np.array(piece_folds)


def _out_of_fold(
    train: Sequence[Passage], folds: np.ndarray, results: Mapping[Member, Sequence[FitResult]]
) -> Predictions:
    answer_folds = np.repeat(folds, [len(question.answers) for _, question in questions_of(train)])
    in_order = partial(_in_original_order, answer_folds)
    outputs = {
        member: join_outputs([fold.outputs["oof"] for fold in by_fold], in_order)
        for member, by_fold in results.items()
    }
    return replace(Predictions.of_members(train, outputs), folds=answer_folds)


def _in_original_order(answer_folds: np.ndarray, by_fold: Sequence[np.ndarray]) -> np.ndarray:
    probabilities = np.zeros(len(answer_folds))
    for fold, held_out in enumerate(by_fold):
        probabilities[answer_folds == fold] = held_out
    return probabilities
