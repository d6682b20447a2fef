"""A folder of format 1, read as if it were of format 2. The folder itself never changes."""

import csv
import itertools
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from competition.members import configure
from competition.storage import format_1
from competition.storage.manifest import Entry, Fit, Manifest, Split
from features.records import Answer, Passage, Question, questions_of
from models.contract import Weights

Arrays = dict[str, np.ndarray]
OUTPUTS = ["answer.txt", "submission.zip", "probabilities.csv", "metrics.json", "report.html"]
# An array that only this model's weights have. The four ZMU models share the last.
MARKS = {
    "4lang": "scale",
    "lexical": "tree_value",
    "trian": "project.weight",
    "trian-2018": "question_score.bias",
    "zmu": "frequent",
}


class OldMember(BaseModel):
    name: str
    seed: int
    weight: float
    settings: dict[str, Any]

    @property
    def label(self) -> str:
        return f"{self.name}/{self.seed}"

    def describe(self) -> dict[str, Any]:
        settings = format_1.settings(self.name, self.settings)
        return {"name": self.name, "seed": self.seed, "weight": self.weight, "settings": settings}


class OldEntry(OldMember):
    weights: list[str]


class OldSettings(BaseModel):
    model_config = ConfigDict(extra="allow")

    command: str
    blend: list[str]
    members: list[OldMember] = []  # `predict` has none


class OldManifest(BaseModel):
    settings: OldSettings
    versions: dict[str, str]
    splits: list[str]
    members: list[OldEntry]
    sources: dict[str, str]

    def agrees_with_itself(self) -> bool:
        """Most facts stand twice: among the settings, and beside the files."""
        asked = self.settings.model_dump()
        folds = asked.get("folds", 0)
        return (
            asked["members"] == [member.model_dump(exclude={"weights"}) for member in self.members]
            and all(len(member.weights) == (folds or 1) for member in self.members)
            and {k for k in ("glove", "word2vec", "conceptnet") if asked.get(k)} == {*self.sources}
            and ("oof" in self.splits) == bool(folds)
            and "test" in self.splits
        )


def manifest(folder: Path, record: dict[str, Any]) -> Manifest:
    old = OldManifest.model_validate(record)
    if not old.agrees_with_itself():
        raise ValueError("run.json is incomplete or was edited")
    splits = {
        name: Split(questions=f"stored/{name}.jsonl", votes=f"stored/{name}.npz")
        for name in old.splits
    }
    members = [_entry(folder, member) for member in old.members]
    sources = {kind: f"stored/{name}" for kind, name in old.sources.items()}
    files = [
        *OUTPUTS,
        *(["oof.csv"] if "oof" in splits else []),
        *(name for split in splits.values() for name in (split.questions, split.votes)),
        *(fit.file for member in members for fit in member.fits),
        *sources.values(),
    ]
    descriptions = [member.description for member in members]
    return Manifest(
        format=1,
        settings=record["settings"] | {"members": descriptions, "hide": None},
        versions=old.versions,
        splits=splits,
        members=members,
        sources=sources,
        files=dict.fromkeys(files),
    )


def _entry(folder: Path, member: OldEntry) -> Entry:
    seconds = _reported(folder, member.label).get("seconds", 0.0)
    fits = [Fit(file=f"stored/{n}", seconds=seconds / len(member.weights)) for n in member.weights]
    return Entry(label=member.label, description=member.describe(), fits=fits)


def _reported(folder: Path, label: str) -> dict[str, Any]:
    """What metrics.json says of a member. The run opens without it."""
    try:
        return json.loads((folder / "metrics.json").read_bytes())["systems"][label]
    except (OSError, ValueError, KeyError):
        return {}


def passages(content: bytes) -> list[Passage]:
    """From a line of JSON for each question."""
    rows = map(json.loads, content.splitlines())
    groups = (list(group) for _, group in itertools.groupby(rows, lambda row: row["passage_id"]))
    return [
        Passage(g[0]["passage_id"], g[0]["passage"], tuple(map(_question, g)), g[0]["scenario"])
        for g in groups
    ]


def _question(row: dict[str, Any]) -> Question:
    right = row["label_from_0"]
    answers = (
        Answer(name, text, None if right is None else position == right)
        for position, (name, text) in enumerate(zip(row["answer_ids"], row["answers"], strict=True))
    )
    return Question(row["question_id"], row["question"], tuple(answers), row["type"])


def votes(
    folder: Path, manifest: Manifest, split: str, asked: Sequence[Passage], stored: Arrays
) -> Arrays:
    """A split's arrays, with those that format 1 did not keep beside them."""
    arrays = stored | {"groups": np.empty(0), "ablations": np.empty(0)}
    ensemble = stored["probabilities"][-1]
    if split == "oof":
        with (folder / "oof.csv").open(encoding="utf-8", newline="") as file:
            arrays["folds"] = np.array([int(row["fold"]) for row in csv.DictReader(file)])
    answers = sum(len(question.answers) for _, question in questions_of(asked))
    if not answers == len(ensemble) == len(arrays.get("folds", ensemble)):
        raise ValueError(f"its {split} questions and their votes do not match")
    if any(member.label not in stored["labels"] for member in manifest.members):
        raise ValueError(f"{split}.npz holds the votes of other members")
    return arrays


def weights(folder: Path, member: Entry, stored: list[Weights]) -> list[Weights]:
    """A member's weights in each fold, as today's model takes them."""
    name = member.description["name"]
    mark = MARKS["zmu" if name.startswith("zmu") else name]
    curve = np.mean([fit.get("losses", []) for fit in stored], axis=0).tolist()
    reported = _reported(folder, member.label).get("losses", curve)
    same_curve = len(curve) == len(reported) and np.allclose(curve, reported)
    if not same_curve or any(mark not in fit for fit in stored):
        raise ValueError(f"{member.fits[0].file} does not hold the weights of {member.label}")
    model = configure(name, member.description["settings"])
    return [format_1.weights(model, fit) for fit in stored]
