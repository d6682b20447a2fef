"""run.json: what a run is, and which files it wrote. See `Run` for the fields' meaning."""

import hashlib
import json
from typing import Annotated, Any

from pydantic import BaseModel, Field

from competition.run import Settings

FORMAT = 3
NAME = "run.json"
SHARED_ARRAYS = "stored/shared.npz"  # those that several fits have in common
FileName = Annotated[str, Field(pattern=r"^(stored/)?[^./\\:][^/\\:]*$")]  # never leaves the folder


class StoredFit(BaseModel):
    file: FileName
    seconds: float
    shared: dict[str, str] = {}  # by their names in the weights, arrays that lie in `SHARED_ARRAYS`


class StoredMember(BaseModel):
    label: str
    description: dict[str, Any]
    fits: list[StoredFit]  # one for each fold


class StoredSplit(BaseModel):
    questions: FileName
    votes: FileName


class Manifest(BaseModel):
    format: int = FORMAT
    settings: Settings
    versions: dict[str, str]
    splits: dict[str, StoredSplit]
    members: list[StoredMember]
    sources: dict[str, FileName]
    sample_submission: FileName | None = None
    left_out: list[str] = []
    outside: dict[str, float] = {}
    leaks: dict[str, FileName] = {}
    trained_on: FileName | None = None
    classes: list[bool | int | str] = []
    first_label: int | None = None
    lowest_answer_id: str | None = None
    files: dict[FileName, str | None]  # with their SHA-256, which format 1 did not keep
    replacing: dict[FileName, str] | None = None  # while saving: the files of the run before

    def to_json(self) -> str:
        record = self.model_dump(mode="json")
        return json.dumps(record | {"checksum": _checksum(record)}, indent=2) + "\n"

    @classmethod
    def from_record(cls, record: dict[str, Any]) -> "Manifest":
        manifest = cls.model_validate(record)
        if record.pop("checksum", None) != _checksum(record):
            raise ValueError(f"{NAME} is incomplete or was edited")
        return manifest


def _checksum(record: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(record, sort_keys=True).encode()).hexdigest()
