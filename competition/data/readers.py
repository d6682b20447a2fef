"""One way in for every data file."""

import json
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path

from competition.data import exams, files, mcscript, quizzes
from competition.data.checks import checked
from features.records import Passage, is_labelled
from features.runtime.errors import UserError


def _json(path: Path) -> Iterable[Passage]:
    document = json.loads(files.read_text(path))
    if isinstance(document, list):
        return exams.from_dream(document)
    if "article" in document:
        return [exams.from_race_record(document)]
    return mcscript.from_json(document)


def _table(path: Path) -> Iterable[Passage]:
    text = files.read_text(path)
    if re.match(r"\s*mc\d+\.\S+\t", text):
        return exams.from_mctest(
            text, path.with_name(path.name.removesuffix(".gz")).with_suffix(".ans")
        )
    return quizzes.from_table(text)


READERS: dict[str, Callable[[Path], Iterable[Passage]]] = {
    ".xml": lambda path: mcscript.from_xml(files.read_bytes(path)),
    ".json": _json,
    ".jsonl": lambda path: quizzes.from_json_lines(files.read_text(path)),
    ".csv": _table,
    ".tsv": _table,
    ".txt": _table,
}
ARCHIVES = (".tar", ".tgz")


def read(
    file: str | Path, labelled: bool = False, columns: Mapping[str, str] | None = None
) -> list[Passage]:
    """The checked passages of a file. RACE's archive or folder may end in a part: ":middle"."""
    path, part = Path(file), ""
    if not path.exists() and Path(whole := str(file).rpartition(":")[0] or file).exists():
        path, part = Path(whole), str(file).rpartition(":")[2]
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    with files.naming(file):
        path.stat()
        try:
            if path.is_dir() or suffix in ARCHIVES:
                passages = checked(exams.from_race(path, part))
            elif suffix in READERS and not part:
                passages = checked(READERS[suffix](path))
            else:
                raise UserError(
                    f"unknown format; use {', '.join([*READERS, *ARCHIVES])}, gzipped or not"
                )
        except UnicodeError:
            raise
        except json.JSONDecodeError as error:
            raise UserError(f"broken JSON, {error}; mend it there") from error
        except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
            raise UserError(f"unexpected layout ({error!r}); see docs/data.md") from error
        if labelled and not is_labelled(passages):
            raise UserError("it marks no right answers; add them (in a table, as a label column)")
    return passages
