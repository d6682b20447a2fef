"""The one object behind the commands and behind Python."""

import functools
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from competition import answering
from competition.data import readers, splits
from competition.data.rows import Questions, Rows, single
from competition.data.splits import File
from competition.estimator import Classifier
from competition.explain import occlusion
from competition.explain.explanation import Explanation
from competition.members import Member, line_up
from competition.report import publish
from competition.report.summary import measure
from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from competition.storage import run_folder
from competition.training import sources
from competition.training.catalogue import Choice, find
from competition.training.engine import Engine
from competition.training.experiment import Experiment, deadline, training_seconds
from competition.training.mix import CV_SIZE
from features.featurise import SOURCE_KINDS
from features.records import Passage, questions_of
from features.runtime import progress
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model

if TYPE_CHECKING:
    import pandas


@dataclass(eq=False, repr=False)
class Ensemble(Classifier):
    """Models that learn from labelled questions and vote on new ones: a scikit-learn classifier.

    `size`, `models` and `settings` mean what `--ensemble`, `--model` and `--set` do, and the other
    parameters what the options of their names do. Questions are a DataFrame, a path or a list of
    dicts; what comes back has their rows, in their order.
    """

    size: int | None = None
    models: Sequence[Choice | Member] | None = None
    settings: Mapping[str, Any] | None = None
    seed: int = 0
    _: KW_ONLY
    hide: str | None = None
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
    oof_: np.ndarray | None = field(init=False, default=None)  # after a fit with folds

    def fit(
        self,
        questions: Questions,
        y: Any = None,
        *,
        dev: Questions = None,
        test: Questions = None,
        folds: int = 0,
    ) -> Self:
        """Train as `submit.py` does or, with `folds`, as `cv.py` does."""
        ending, members = deadline(self.time_limit), self.members(folds)
        with self._progress(), self.trainer(members) as engine:
            train = Rows.of(questions, y, labelled=True)
            data = splits.separated(
                train.passages,
                [] if dev is None else Rows.of(dev, labelled=True).passages,
                [] if test is None else Rows.of(test).passages,
                readers.read(self.pretrain, labelled=True) if self.pretrain else [],
            )
            experiment = Experiment(engine, data, folds, self.seed, self.hide, ending)
            (run,) = experiment.run({"only": members}).values()
        self.oof_ = None
        if folds:
            oof, index = run.predictions["oof"], QuestionIndex(train.passages)
            kept = np.isin([p.id for p in train.passages], [p.id for p in oof.passages])
            held_out = np.full(len(index.questions), np.nan)
            held_out[kept[index.passages][index.questions]] = oof.ensemble
            self.oof_ = train.table(held_out)
        return self._adopt(run, train.passages)

    def predict_proba(self, questions: Questions) -> np.ndarray:
        """[questions, most answers], zero where there is no answer."""
        asked = Rows.of(questions)
        return asked.table(self._answer(asked.passages).ensemble)

    def predict(self, questions: Questions) -> np.ndarray:
        """[questions], the position of each chosen answer."""
        asked = Rows.of(questions)
        return asked.positions(
            QuestionIndex(asked.passages).choices(self._answer(asked.passages).ensemble)
        )

    def score(self, questions: Questions, y: Any = None) -> float:
        """The share of the questions that it answers rightly."""
        passages = Rows.of(questions, y, labelled=True).passages
        return float(QuestionIndex(passages).is_correct(self._answer(passages).ensemble).mean())

    def ask(self, passage: str, question: str, answers: Sequence[str]) -> np.ndarray:
        """[answers], their probabilities."""
        return self._answer([single(passage, question, answers)]).ensemble

    def explain(self, passage: str, question: str, answers: Sequence[str]) -> Explanation:
        """The sentences, votes and feature groups behind its answer."""
        return occlusion.explain(self.consult, self.engine, single(passage, question, answers))

    def scores(self, show_test: bool = False) -> "pandas.DataFrame":
        """Each member's and the ensemble's scores on the questions that `fit` held out."""
        return scoreboard(self._trained(), show_test)

    def save(self, folder: File, overwrite: bool = False) -> Path:
        """Write the run folder of `submit.py` or `cv.py`."""
        run = self._trained()
        with run_folder.claim(Path(folder), run.settings, overwrite) as claimed:
            run_folder.save(claimed, run)
            publish.write(claimed, run, training_seconds(run))
        return claimed

    def write_submission(
        self,
        questions: Questions,
        folder: File,
        sample_submission: File | None = None,
        blend: Sequence[File] = (),
        overwrite: bool = False,
    ) -> Path:
        """Write the folder of `mcscript predict`, and return the file in it to upload."""
        with self._progress():
            run, passages, out = self._trained(), Rows.of(questions).passages, Path(folder)
            answering.write_answers(
                self.engine, run, passages, out, sample_submission, blend, overwrite
            )
        return out / ("submission.csv" if sample_submission else "submission.zip")

    def close(self) -> None:
        """End the worker processes that keep it warm. The next question starts new ones."""
        if engine := vars(self).pop("engine", None):
            engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    # The steps beneath, in terms of members and passages, which the commands use too.

    def members(self, folds: int = 0) -> list[Member]:
        """Who would be trained."""
        models = [self.models] if isinstance(self.models, str | Model | type) else self.models or ()
        size = CV_SIZE if folds and not models and self.size is None else self.size
        return line_up(size, models, self.settings or {}, self.seed, bool(self.conceptnet))

    def trainer(self, members: Sequence[Member]) -> Engine:
        """An engine to train them on, once it is clear that every file given serves one."""
        if self.pretrain and not any(member.model.pretraining() for member in members):
            raise UserError("--pretrain: none of these models can be pretrained; drop it")
        retraining = hasattr(self, "run_") and self.models == list(self.run_.fitted)
        if retraining and self.run_.settings.get("pretrain") and not self.pretrain:
            raise UserError("the run's members were pretrained; give --pretrain FILE again")
        files = sources.resolve({kind: getattr(self, kind) for kind in SOURCE_KINDS}, members)
        return Engine(files, self.jobs, self.scheduler, self.device)

    def consult(self, passages: Sequence[Passage], ablate: bool = False) -> Predictions:
        """Each member's vote, their blend and, if asked, that without each feature group."""
        with self._progress():
            return answering.consult(self.engine, self._trained(), passages, ablate)

    @functools.cached_property
    def engine(self) -> Engine:
        """Holds the trained members warm."""
        return Engine(self._trained().sources, self.jobs, device=self.device)

    def _answer(self, passages: Sequence[Passage]) -> Predictions:
        answering.require_outside(self._trained())
        return self.consult(passages)

    def _trained(self) -> Run:
        if not hasattr(self, "run_"):
            raise UserError("this ensemble has learned nothing yet; call fit, or mcscript.load")
        return self.run_

    def _adopt(self, run: Run, seen: Sequence[Passage]) -> Self:
        self.close()
        most = max((len(question.answers) for _, question in questions_of(seen)), default=2)
        self.run_, self.classes_ = run, np.arange(most)
        return self

    def _progress(self) -> AbstractContextManager[None]:
        return nullcontext() if self.verbose else progress.silenced()


def load(folder: File, models: Sequence[Choice] = (), **parameters: Any) -> Ensemble:
    """A run folder's ensemble. If it has `models` of your own, name them again.

    Fitting it anew trains the same members with the same weights.
    """
    run = run_folder.load_trained(Path(folder).absolute(), models)
    own = {member.name for member in run.fitted} - MODELS.keys()
    if unused := [name for name, _ in map(find, models) if name not in own]:
        raise UserError(f"--model {unused[0]}: {folder} has no such model of your own; drop it")
    files = {kind: run.sources.get(kind) for kind in sources.wanted(run.fitted)}
    stored: dict[str, Any] = {"models": list(run.fitted), "hide": run.settings.get("hide"), **files}
    seen = [passage for outcome in run.predictions.values() for passage in outcome.passages]
    return Ensemble(**stored | parameters)._adopt(run, seen)


def folds(questions: Questions, count: int = 5) -> list[tuple[np.ndarray, np.ndarray]]:
    """The folds of `cv.py`, for scikit-learn's `cv=`: the rows to train on and to hold out."""
    rows = Rows.of(questions)
    fold_of = rows.arrange(
        splits.folds(rows.passages, count)[QuestionIndex(rows.passages).passages]
    )
    return [(np.flatnonzero(fold_of != f), np.flatnonzero(fold_of == f)) for f in range(count)]


def scoreboard(run: Run, show_test: bool) -> "pandas.DataFrame":
    """A row for each scored split and system: accuracy, its 95% interval, and log loss."""
    import pandas

    metrics = measure(run, seconds=0)
    scores = [
        {"split": split, "system": label, **system[split]}
        for split in metrics["scored"]
        for label, system in metrics["systems"].items()
        if split in system and (show_test or split != "test")
    ]
    columns = ["split", "system", "accuracy", "low", "high", "log_loss"]
    return pandas.DataFrame(scores, columns=columns).set_index(["split", "system"])
