"""`audit`: what is wrong with the data."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from competition.audit.auditor import FINDINGS_FILE, SUSPECTS_FILE, Auditor
from competition.data import splits
from competition.data.folds import AUTO
from competition.ensemble import Ensemble
from competition.report import publish
from features.runtime.errors import printable


def audit(
    files: Mapping[str, Any],
    folds: int | str = AUTO,
    out: Path | None = None,
    overwrite: bool = False,
    **parameters: Any,
) -> None:
    """`files` are the arguments of `splits.load`, and `parameters` those of `Ensemble`."""
    auditor = Auditor(Ensemble(**parameters), splits.load(**files), folds)
    inputs = [*files.get("train", ()), files.get("dev"), files.get("test")]
    result = auditor.save(out, overwrite, inputs)
    assert result.folder
    readers = ", ".join(dict.fromkeys(member.name for member in auditor.members))
    print(printable(f'"The reader" below is {readers}, cross-validated on the training data.'))
    print(result)
    publish.show(result.folder)
    print(f"Findings: {result.folder / FINDINGS_FILE}")
    print(f"Suspects: {result.folder / SUSPECTS_FILE}")
