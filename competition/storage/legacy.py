"""Run folders of older formats, read as if they were of today's. The folder never changes.

Whatever an older run lacks is filled in here, so that no model has to ask what is absent.
"""

import csv
import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict

from competition.data.splits import passage_hash
from competition.run import Run
from competition.storage.manifest import Manifest, StoredFit, StoredMember, StoredSplit
from features.records import Answer, Passage, Question, questions_of
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model, Network, Weights
from models.kernel import Kernel
from models.lexical import Lexical
from models.trian import Trian, TrianFamily
from models.zmu import Zmu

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


# The history of settings. For each format and class of model: the settings that a run of that
# format may lack, with the values that it implied. They are literals, since defaults change.
# A subclass's entry overrides its base's, and what a later format may lack, an earlier one does
# too. So record a new setting under the newest format whose runs were stored without it.
IMPLIED: dict[int, dict[type, dict[str, Any]]] = {
    1: {},  # it lacks all that the first runs of format 2 lack, and nothing else
    2: {
        Network: {"usual_epochs": 5, "batch_questions": 0, "calibrate": False},
        TrianFamily: {"optimiser": "adamw", "fine_tuning": 1},
        Trian: {
            "evidence": False,
            "siblings": True,
            "standardise": False,
            "neighbours": 0,
            "usual_epochs": 4,
        },
        Lexical: {"evidence": False, "siblings": True, "calibrate": False},
        Kernel: {"neighbours": 0, "rank": None},
    },
}
# The cosine above which a training story counted as a copy, and so not as a neighbour.
SAME_STORY = {1: np.inf, 2: 0.8}
# For a member that has the setting `neighbours`, but was trained before its model used any.
EMPTY_INDEX: Weights = {
    "bag_values": np.empty(0),
    "bag_columns": np.empty(0, np.int32),
    "bag_starts": np.zeros(1, np.int32),
    "passage_rows": np.empty(0, int),
    "question_rows": np.empty(0, int),
    "answer_rows": np.empty(0, int),
    "owners": np.empty(0, int),
    "correct": np.empty(0, bool),
}


def _names(group: str, *choices: str) -> list[str]:
    """Every way to join one word from each of the choices, the last varying fastest."""
    return [f"{group}.{'_'.join(words)}" for words in itertools.product(*map(str.split, choices))]


# Format 1 knew features by position alone. This was their order.
PARTS, CLASSES = "question answer novel", "nouns verbs adjectives numbers"
OVERLAP = [
    *_names("coverage", PARTS, "word lemma stem bigram arc cosine synonym hypernym antonym"),
    *_names("gaps", PARTS, "found missing"),
    *_names("gaps", PARTS, "rarest_found"),
    *_names("gaps", PARTS, "rarest_missing"),
    *_names("gaps", PARTS, "farthest"),
    *_names("gaps", PARTS, "nearest"),
    *_names("gaps", "question novel", CLASSES, "missing"),
    *_names("gaps", "novel", CLASSES, "found"),
    *_names("wording", "echo", "stem cosine"),
    *_names("sentences", "best", "for_question for_answer for_novel product sum"),
    *_names("sentences", "novel", "before with after", "question"),
    *_names("sentences", "question_negated novel_negated question_place"),
    *_names("windows", "within_2 within_6 within_16 mentions place offset distance"),
    *_names("siblings", f"{PARTS} mean", "in_questions_stem"),
    *_names("siblings", f"{PARTS} mean", "in_answers_stem"),
    *_names("siblings", f"{PARTS} mean", "in_questions_cosine"),
    *_names("siblings", f"{PARTS} mean", "in_answers_cosine"),
    *_names("wording", "answer question passage", "length"),
    *_names("wording", "answer question", "negations"),
    *_names("wording", "asks", "what who where when why how whether"),
    *_names("wording", "told_of", "i we he she they you"),
    *_names("yes_no", "polarity stem bigram arc cosine rarest_found rarest_missing"),
]
NEIGHBOURS = [
    *_names("neighbours", "any like", "question", "balance ayes noes cases"),
    *_names("script", "answer question", "usual usual_untold unusual_told unusual_untold"),
]
FOURLANG = _names("4lang", "support unexpanded overlap sentence sentence_unexpanded answer_alone")

# And Keras's weights likewise.
CONVOLUTIONS = ["first/kernel", "first/bias", "second/kernel", "second/bias"]
RECURRENCE = ["encoder/recurrent", "inputs/kernel", "inputs/bias"]
HEAD = ["joint/kernel", "joint/bias", "score/kernel"]


def implied_settings(format: int, model: Model | type[Model]) -> dict[str, Any]:
    """The settings that a run of this format may lack, for one of our models or a subclass."""
    model_class = model if isinstance(model, type) else type(model)
    implied: dict[str, Any] = {}
    for later in sorted((number for number in IMPLIED if number >= format), reverse=True):
        for base in reversed(model_class.__mro__):
            implied |= IMPLIED[later].get(base, {})
    return implied


def settings(format: int, name: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """A stored member's complete settings.

    Those of a user's own model stay as they are: once its class is known, use `implied_settings`.
    """
    if name not in MODELS:
        return dict(stored)
    complete = implied_settings(format, MODELS[name]) | dict(stored)
    if missing := [field for field in type(MODELS[name]).model_fields if field not in complete]:
        raise UserError(f"the stored member {name} lacks the setting {missing[0]}; train it again")
    return complete


class OldMember(BaseModel):
    name: str
    seed: int
    weight: float
    settings: dict[str, Any]

    @property
    def label(self) -> str:
        return f"{self.name}/{self.seed}"

    def describe(self) -> dict[str, Any]:
        complete = settings(1, self.name, self.settings)
        return {"name": self.name, "seed": self.seed, "weight": self.weight, "settings": complete}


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
        name: StoredSplit(questions=f"stored/{name}.jsonl", votes=f"stored/{name}.npz")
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


def _entry(folder: Path, member: OldEntry) -> StoredMember:
    seconds = _reported(folder, member.label).get("seconds", 0.0)
    fits = [
        StoredFit(file=f"stored/{n}", seconds=seconds / len(member.weights)) for n in member.weights
    ]
    return StoredMember(label=member.label, description=member.describe(), fits=fits)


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
        raise ValueError(f"its {split} questions and their probabilities do not match")
    if any(member.label not in stored["labels"] for member in manifest.members):
        raise ValueError(f"{split}.npz holds the probabilities of other members")
    return arrays


def completed(run: Run) -> Run:
    """A run of format 1 or 2 with what format 3 added, as far as its questions tell."""
    splits = run.predictions.values()
    members = {member.label for member in run.fitted}
    others = [label for split in splits for label in split.by_system if label not in members]
    widths = [len(q.answers) for split in splits for _, q in questions_of(split.passages)]
    train = run.predictions["oof"].passages if "oof" in run.predictions and run.fitted else ()
    return replace(
        run,
        outside=dict.fromkeys(others, 1.0) | dict(run.outside),  # format 1 weighed them all as 1
        classes=range(max(widths, default=2)),
        trained_on=frozenset(map(passage_hash, train)),
    )


def weights(
    format: int, folder: Path, member: StoredMember, stored: list[Weights]
) -> list[Weights]:
    """A member's weights in each fold, as today's model takes them. Call it for every format."""
    if format == 1:
        _check_format_1(folder, member, stored)
        name, stored_settings = member.description["name"], member.description["settings"]
        model = MODELS[name].model_copy(update=stored_settings)
        stored = [_with_names(model, fit) for fit in stored]
    if format in SAME_STORY and member.description["settings"].get("neighbours") != 0:
        stored = [_with_index(fit, SAME_STORY[format]) for fit in stored]
    return stored


def _with_index(stored: Weights, same_story: float) -> Weights:
    """With all the arrays of a neighbour index, also in the stage that `lexical` pretrained."""
    filled = dict(stored)
    for prefix in "", "pretrained.score/":
        if f"{prefix}columns" in stored:  # or it has no named features
            index = EMPTY_INDEX | {"same_story": np.array(same_story)}
            filled = {prefix + name: array for name, array in index.items()} | filled
    return filled


def _check_format_1(folder: Path, member: StoredMember, stored: list[Weights]) -> None:
    """It kept no checksums, so compare the arrays' names and the learning curve."""
    name = member.description["name"]
    mark = MARKS["zmu" if name.startswith("zmu") else name]
    curve = np.mean([fit.get("losses", []) for fit in stored], axis=0).tolist()
    reported = _reported(folder, member.label).get("losses", curve)
    same_curve = len(curve) == len(reported) and np.allclose(curve, reported)
    if not same_curve or any(mark not in fit for fit in stored):
        raise ValueError(f"{member.fits[0].file} does not hold the weights of {member.label}")


def _with_names(model: Model, stored: Weights) -> Weights:
    """Name the features and the Keras weights, which format 1 knew by position."""
    if isinstance(model, Zmu):
        encoder = CONVOLUTIONS if model.framework == "cnn" else RECURRENCE
        return _renamed(stored, [*encoder, *HEAD])
    if isinstance(model, Lexical):
        columns = ["word_model.score", *OVERLAP]
        columns += NEIGHBOURS if model.neighbours else []
        columns += FOURLANG if model.fourlang else []
        return {**stored, "columns": np.array(columns), "usual_answers": np.array(2)}
    if isinstance(model, Trian):
        return {**stored, "columns": np.array(OVERLAP + FOURLANG if model.fourlang else OVERLAP)}
    return stored


def _renamed(stored: Weights, names: list[str]) -> Weights:
    new = {f"weight_{number}_of_{len(names)}": name for number, name in enumerate(names)}
    return {new.get(old, old): array for old, array in stored.items()}
