"""An audit from start to end: cross-validate a reader, run every check, and save the results."""

import json
import textwrap
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from competition.audit.findings import Finding, worst_first
from competition.audit.repeats import find_repeats
from competition.audit.shift import find_shifts
from competition.audit.shortcuts import find_shortcuts
from competition.audit.suspects import find_suspects, list_suspects
from competition.data import splits
from competition.data.folds import AUTO, Folds, units_of
from competition.data.rows import Questions, Rows
from competition.data.splits import File, Splits
from competition.ensemble import Ensemble
from competition.report import publish
from competition.run import Predictions, Run
from competition.scoring.sample_submission import escape_formula
from competition.storage import atomic_save, run_folder
from competition.training.preparation import is_zero
from features.records import Passage, questions_of
from features.runtime import progress
from features.runtime.errors import UserError, printable
from models.kernel import Kernel

if TYPE_CHECKING:
    import pandas

FINDINGS_FILE, SUSPECTS_FILE = "audit.json", "suspects.csv"
# With more wrong answers than this, four fifths of them fill more than one shard of `kernel`.
ONE_SHARD = 12_500
LEVEL_WIDTH, LINE_WIDTH = 11, 100  # characters


@dataclass(frozen=True, repr=False, eq=False)
class Audit:
    """What an audit found. Print it to read the findings."""

    findings: Sequence[Finding]  # worst first, ending with the checks that passed
    suspects: "pandas.DataFrame"  # the rows of suspects.csv
    run: Run
    folder: Path | None = None  # if it was saved

    def __repr__(self) -> str:
        return "\n".join(map(_paragraph, self.findings))


def audit(
    train: Questions,
    test: Questions = None,
    *,
    dev: Questions = None,
    folds: Folds = AUTO,
    columns: Mapping[str, str] | None = None,
    out: File | None = None,
    overwrite: bool = False,
    **parameters: Any,
) -> Audit:
    """Look for shortcuts, repeats, leaks, wrong labels and a test set unlike the training set.

    `parameters` are those of `Ensemble`, and choose the reader. With `out`, it also writes the
    folder of `mcscript audit`.
    """
    ensemble = Ensemble(**parameters)
    with progress.shown_if(ensemble.verbose):
        data = Splits(
            splits.joined([Rows.of(train, labelled=True, columns=columns).passages]),
            [] if dev is None else Rows.of(dev, labelled=True, columns=columns).passages,
            [] if test is None else Rows.of(test, columns=columns).passages,
        )
        auditor = Auditor(ensemble, data, folds)
        return auditor.run() if out is None else auditor.save(out, overwrite, [train, dev, test])


class Auditor:
    """Checks its arguments when it is made, and trains only in `run` or `save`."""

    def __init__(self, ensemble: Ensemble, data: Splits, folds: Folds) -> None:
        if is_zero(folds):
            raise UserError("folds=0: an audit needs out-of-fold predictions; pass 2 or more")
        for name in "hide", "time_limit":  # its three runs must have the same members and text
            if getattr(ensemble, name) is not None:
                raise UserError(f"{name}={getattr(ensemble, name)!r}: an audit takes none; drop it")
        self.started = time.monotonic()
        self.data = replace(data, test=[_without_labels(passage) for passage in data.test])
        if not ensemble.models:
            ensemble = replace(ensemble, models=[_default_reader(data.train)])
        self.ensemble, self.members = ensemble, ensemble.members(data.train, cross_validating=True)
        self.experiment = ensemble.experiment(self.members, self.data, folds)
        self.settings = self.experiment.settings(self.members) | {"command": "audit"}

    def run(self) -> Audit:
        (run,) = self.experiment.run([self.members])
        assert run  # only a time limit leaves an ensemble without members
        oof, held_out = run.predictions["oof"], self.data.held_out
        partial = {part: self.without(part) for part in splits.parts_with_text(oof.passages)}
        units = units_of(oof.passages)
        findings = [
            *find_shortcuts(oof, partial, units),
            *find_repeats({"train": self.data.train, **held_out}),
            find_suspects(oof, units, partial.get("question")),
            *find_shifts(oof.passages, units, held_out, self.ensemble.seed),
        ]
        suspects = list_suspects(oof, partial.get("question"))
        return Audit(worst_first(findings), suspects, replace(run, settings=self.settings))

    def save(self, out: File | None, overwrite: bool, inputs: Iterable[object]) -> Audit:
        """Claim the folder, so that a clash is refused before the training, and run into it."""
        inputs = [*inputs, self.ensemble.pretrain, *self.experiment.trainer.sources.values()]
        with run_folder.claim(out, self.settings, overwrite, inputs) as folder:
            written = atomic_save.written_files(folder)
            atomic_save.refuse_users_files(folder, [FINDINGS_FILE, SUSPECTS_FILE], written)
            result = self.run()
            findings = [asdict(finding) for finding in result.findings]
            run_folder.save(folder, result.run)
            seconds = time.monotonic() - self.started
            publish.write_report(folder, result.run, seconds, findings=findings)
            with atomic_save.staging(folder) as staged:
                content = json.dumps({"findings": findings}, indent=2) + "\n"
                (staged / FINDINGS_FILE).write_bytes(content.encode())
                _write_suspects(staged / SUSPECTS_FILE, result.suspects)
                atomic_save.add_to_run(folder, staged)
        return replace(result, folder=folder)

    def without(self, part: str) -> Predictions:
        """The out-of-fold predictions of `cv --hide`, with the same members and folds."""
        progress.say(f"Cross-validating again without the {part}.")
        training_only = replace(self.experiment.data, dev=(), test=())
        (run,) = replace(self.experiment, data=training_only, hide=part).run([self.members])
        assert run
        return run.predictions["oof"]


def _without_labels(passage: Passage) -> Passage:
    """Also without the number that its file's labels count from."""
    questions = (replace(q, first_label=None) for q in passage.unlabelled().questions)
    return replace(passage, questions=tuple(questions))


def _default_reader(train: Sequence[Passage]) -> Kernel:
    """The quickest of our accurate models. It is trained fifteen times, so its cost is capped."""
    wrong_answers = sum(len(question.answers) - 1 for _, question in questions_of(train))
    return Kernel(shards=1) if wrong_answers > ONE_SHARD else Kernel()


def _write_suspects(path: Path, suspects: "pandas.DataFrame") -> None:
    cells = suspects.map(escape_formula)
    # Excel takes a file for UTF-8 only if it starts with a byte-order mark.
    cells.to_csv(path, index=False, encoding="utf-8-sig", float_format="%.4f", lineterminator="\n")


def _paragraph(finding: Finding) -> str:
    """The level in the margin, beside the summary and then the advice."""
    margin = " " * LEVEL_WIDTH
    parts = [(finding.level.ljust(LEVEL_WIDTH), finding.summary)]
    if finding.advice:
        parts.append((margin, f"What to do: {finding.advice}"))
    return "\n".join(
        textwrap.fill(
            printable(text),
            LINE_WIDTH,
            initial_indent=first_margin,
            subsequent_indent=margin,
            break_on_hyphens=False,
        )
        for first_margin, text in parts
    )
