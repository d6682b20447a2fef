"""`Ensemble`, the one object behind the commands and behind Python."""

import os
import threading
import time
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from competition.data import splits
from competition.data.folds import AUTO, Folds, assign_folds
from competition.data.rows import Questions, Rows
from competition.data.splits import File, Splits
from competition.estimator import Classifier, class_names, count_classes
from competition.explain import occlusion
from competition.explain.explanation import Explanation
from competition.members import CV_SIZE, ModelChoice, apply_settings, build_members, find_model
from competition.report import frames, publish
from competition.run import Member, Run, first_label_for
from competition.scoring import sample_submission as samples
from competition.scoring.metrics import QuestionIndex
from competition.storage import run_folder
from competition.training import outside, preparation
from competition.training.experiment import Experiment
from competition.training.outside import OutsideSystem
from competition.training.predictor import Predictor
from competition.training.trainer import Trainer
from features.featurise import SOURCE_LAYERS
from features.records import Passage, questions_of
from features.runtime import progress
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model

if TYPE_CHECKING:
    import pandas

# Guards the start of a predictor. By process id, since a forked child may inherit a held lock.
_locks: dict[int, threading.Lock] = {}


@dataclass(eq=False, repr=False)
class Ensemble(Classifier):
    """Models that learn from labelled questions and answer new ones: a scikit-learn classifier.

    `size`, `models` and `settings` mean what `--ensemble`, `--model` and `--set` do, and the other
    parameters what the options of their names do. Questions are a DataFrame, a path or a list of
    dicts; what comes back has their rows, in their order.
    """

    size: int | None = None
    models: Sequence[ModelChoice | Member | OutsideSystem] | None = None
    settings: Mapping[str, Any] | None = None
    seed: int = 0
    _: KW_ONLY
    hide: str | None = None
    keep_overlap: bool = False
    pretrain: File | None = None
    glove: File | None = None
    word2vec: File | None = None
    conceptnet: File | None = None
    time_limit: float | None = None
    jobs: int | None = None
    device: str | None = None
    scheduler: str | None = None
    verbose: bool = True

    run_: Run = field(init=False)
    classes_: np.ndarray = field(init=False)

    # Training.

    def fit(
        self,
        questions: Questions,
        y: Any = None,
        *,
        dev: Questions = None,
        test: Questions = None,
        folds: Folds = 0,
        blend: Sequence[File] = (),
    ) -> Self:
        """Train as `submit.py` does or, with `folds`, as `cv.py` does."""
        started = time.monotonic()
        self.members()  # refuses a wrong model or setting before any file is read
        with progress.shown_if(self.verbose), preparation.reading_within(self.time_limit, started):
            train = Rows.of(questions, y, labelled=True)
            data = Splits(
                splits.joined([train.passages]),
                [] if dev is None else Rows.of(dev, labelled=True).passages,
                [] if test is None else Rows.of(test).passages,
            )
            members = self.members(data.train, cross_validating=not preparation.is_zero(folds))
            experiment = self.experiment(members, data, folds, blend, started)
        with progress.shown_if(self.verbose):
            (run,) = experiment.run([members])
        assert run  # with a single ensemble, the experiment refuses to return nothing
        self._use(replace(run, classes=train.classes.tolist()))
        if y is not None:
            self.classes_ = class_names(self.run_.classes, count_classes(train.passages))
        return self

    def members(
        self, train: Sequence[Passage] = (), cross_validating: bool = False
    ) -> list[Member]:
        """The members that these parameters describe, for training data of that size."""
        given = self._listed_models()
        members = [model for model in given if isinstance(model, Member)]
        choices = [model for model in given if not isinstance(model, Member | OutsideSystem)]
        if members and (choices or self.size is not None or self.seed):
            raise UserError(
                "a retrained run keeps its members and seeds; drop --ensemble and --seed"
            )
        if not members:
            is_default_cv = cross_validating and not choices and self.size is None
            size = CV_SIZE if is_default_cv else self.size
            members = build_members(size, choices, self.seed, len(questions_of(train)))
            if self.conceptnet and any(hasattr(member.model, "conceptnet") for member in members):
                members = apply_settings(members, {"conceptnet": True})
        return apply_settings(members, self.settings or {})

    def experiment(
        self,
        members: Sequence[Member],
        data: Splits,
        folds: Folds = 0,
        blend: Sequence[File] = (),
        started: float = 0.0,
    ) -> Experiment:
        """Check the parameters against the members and the data, and prepare to train.

        The time limit counts from `started`, a time of `time.monotonic`.
        """
        preparation.check_pretraining(members, self.pretrain)
        given = {layer: getattr(self, layer) for layer in SOURCE_LAYERS}
        trainer = Trainer(
            preparation.source_files(given, members), self.jobs, self.scheduler, self.device
        )
        systems = [model for model in self._listed_models() if isinstance(model, OutsideSystem)]
        if blend and not data.test:
            raise UserError("--blend needs the questions that its files answer; add --test FILE")
        experiment = Experiment(
            trainer,
            data,
            seed=self.seed,
            hide=self.hide,
            deadline=preparation.deadline(self.time_limit, started),
            outside_systems=outside.answering(data.test, systems, blend) if data.test else systems,
        )
        return preparation.prepare_data(experiment, folds, self.keep_overlap, self.pretrain)

    # Answering.

    def predict_proba(self, questions: Questions) -> np.ndarray:
        """[questions, most answers], zero where there is no answer."""
        rows = Rows.of(questions)
        table = rows.table(self._probabilities(rows.passages), len(self.run_.classes))
        # `cross_val_predict` reads `classes_` next, and a held-out label may be a new class.
        if (count := count_classes(rows.passages)) > len(self.classes_):
            self.classes_ = class_names(self.run_.classes, count)
        return table

    def predict(self, questions: Questions) -> np.ndarray:
        """[questions], each chosen answer's position, or its letter if `y` had letters."""
        rows = Rows.of(questions)
        chosen = QuestionIndex(rows.passages).choices(self._probabilities(rows.passages))
        return class_names(self.run_.classes, rows.width)[rows.positions(chosen)]

    def score(self, questions: Questions, y: Any = None) -> float:
        """The share of the questions that it answers correctly."""
        passages = Rows.of(questions, y, labelled=True).passages
        is_correct = QuestionIndex(passages).is_correct(self._probabilities(passages))
        if seen := splits.count_seen(passages, self.run_.trained_on):
            with progress.shown_if(self.verbose):
                progress.say(f"{seen} of these {len(passages)} passages were trained on.")
        return float(is_correct.mean())

    def ask(self, passage: str | None, question: str, answers: Any, **columns: Any) -> np.ndarray:
        """[answers], their probabilities. `answers` is whatever a table's cell may hold.

        `columns` are the row's other cells, for a model of the user's that reads them.
        """
        rows = Rows.single(passage, question, answers, columns)
        return rows.table(self._probabilities(rows.passages))[0]

    def explain(
        self, passage: str | None, question: str, answers: Any, **columns: Any
    ) -> Explanation:
        """The sentences, members and feature groups behind its answer."""
        (asked,) = Rows.single(passage, question, answers, columns).passages
        with progress.shown_if(self.verbose):
            return occlusion.explain_typed(self.predictor, self._run(), asked)

    def write_submission(
        self,
        questions: Questions,
        folder: File | None,
        sample_submission: File | None = None,
        blend: Sequence[File] = (),
        overwrite: bool = False,
        columns: Mapping[str, str] | None = None,
    ) -> Path:
        """Write the folder of `mcscript predict`, and return the file in it to upload."""
        started, run = time.monotonic(), self._run()
        with progress.shown_if(self.verbose):
            predictor = self.predictor  # the members load while the file is read
            passages = Rows.of(questions, columns=columns).passages
            systems = outside.answering(passages, outside.systems_of(run), blend)
            first_label = first_label_for(passages, run.first_label, run.lowest_answer_id)
            template = (
                samples.read(sample_submission, passages, first_label)
                if sample_submission
                else samples.read_if_it_fits(run.sample_submission, passages, first_label)
            )
            settings = publish.settings_of_answers(run, passages, systems)
            inputs = [questions, *blend, sample_submission, run.folder and run.folder / "run.json"]
            with run_folder.claim(folder, settings, overwrite, inputs) as claimed:
                answered = Run(settings, {"test": predictor.predict(passages)}, run.fitted)
                answered = outside.with_systems(answered, systems)
                publish.save_answers(claimed, answered, time.monotonic() - started, template)
        return claimed / ("submission.csv" if template else "submission.zip")

    # The results of `fit`.

    @property
    def oof_(self) -> np.ndarray | None:
        """[training rows, most answers], each row's probabilities while it was held out.

        A passage that was left out has NaN. It is None unless the run had folds.
        """
        run = self._run()
        return frames.out_of_fold_table(run) if "oof" in run.predictions else None

    def scores(self, show_test: bool = False) -> "pandas.DataFrame":
        """Each member's and the ensemble's scores on the questions that `fit` held out."""
        return frames.scores(self._run(), show_test)

    def predictions(self, split: str | None = None) -> "pandas.DataFrame":
        """A row for each question of "oof", "dev" or "test"; by default the first that exists."""
        return frames.predictions(self._run(), split)

    def save(self, folder: File, overwrite: bool = False) -> Path:
        """Write the run folder of `submit.py` or `cv.py`."""
        run = self._run()
        with run_folder.claim(folder, run.settings, overwrite) as claimed:
            publish.save(claimed, run, run.training_seconds)
        return claimed

    # The worker processes.

    @property
    def predictor(self) -> Predictor:
        """Holds the trained members in memory. The first question starts it."""
        with _locks.setdefault(os.getpid(), threading.Lock()):
            predictor = vars(self).get("_predictor")
            if predictor is None or not predictor.is_usable:
                predictor = vars(self)["_predictor"] = Predictor(
                    self._run(), self.jobs, self.device
                )
            return predictor

    def close(self) -> None:
        """End the worker processes. The next question starts new ones."""
        if predictor := vars(self).pop("_predictor", None):
            predictor.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_predictor"}

    def _listed_models(self) -> Sequence[ModelChoice | Member | OutsideSystem]:
        return [self.models] if isinstance(self.models, str | Model | type) else self.models or ()

    def _run(self) -> Run:
        if not hasattr(self, "run_"):
            raise UserError("this ensemble has learned nothing yet; call fit, or mcscript.load")
        return self.run_

    def _use(self, run: Run) -> None:
        self.close()
        self.run_, self.classes_ = run, np.array(run.classes)

    def _probabilities(self, passages: Sequence[Passage]) -> np.ndarray:
        """[answers]. An outside system counts as it does in the run's test predictions."""
        run = self._run()
        systems = outside.answering(passages, outside.systems_of(run), files=())
        with progress.shown_if(self.verbose):
            answered = replace(run, predictions={"test": self.predictor.predict(passages)})
        return outside.with_systems(answered, systems).predictions["test"].ensemble


def load(folder: File, models: Sequence[ModelChoice] = (), **parameters: Any) -> Ensemble:
    """A run folder's ensemble. If it has `models` of your own, name them again.

    Fitting it again trains the same members with the same weights.
    """
    run = run_folder.load_trained(Path(folder).absolute(), models)
    users_models = {member.name for member in run.fitted} - MODELS.keys()
    if unused := [name for name, _ in map(find_model, models) if name not in users_models]:
        raise UserError(f"--model {unused[0]}: {folder} has no such model of your own; drop it")
    stored: dict[str, Any] = {
        "models": [*run.fitted, *outside.systems_of(run)],
        "hide": run.settings.get("hide"),
        **{layer: run.sources.get(layer) for layer in preparation.source_layers(run.fitted)},
    }
    ensemble = Ensemble(**stored | parameters)
    ensemble._use(run)
    return ensemble


def folds(questions: Questions, count: Folds = None) -> list[tuple[np.ndarray, np.ndarray]]:
    """The folds of `cv.py`, for scikit-learn's `cv=`: the rows to train on and to hold out."""
    rows = Rows.of(questions)
    fold_of_row = rows.arrange(assign_folds(rows.passages, AUTO if count is None else count))
    return [
        (np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold))
        for fold in np.unique(fold_of_row)
    ]
