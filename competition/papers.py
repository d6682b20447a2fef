"""The papers' tables: each row's settings and published accuracy, and what the rows claim."""

import hashlib
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from features.records import Passage, Question

Pairs = Sequence[tuple[int, int]]  # of row numbers, from 1: (with the change, without it)

WH_QUESTIONS = "training wh-questions"  # a fair split only for a model that learns no choices
# By split, the `content_digest` of the questions that the papers used.
MCSCRIPT_DIGESTS = {
    "train": "ff10358faf09317e",
    WH_QUESTIONS: "0b56958e7a62229a",
    "dev": "4ece1e02ba66b718",
    "test": "7f7c73b2cb03ad40",
}
# By model, settings that keep a table the same when the model's defaults change.
FIXED_SETTINGS: Mapping[str, Mapping[str, Any]] = {
    "trian": {
        "siblings": True,
        "evidence": False,
        "neighbours": 0,
        "standardise": False,
        "optimiser": "adamw",
        "tuned_words": 200,
        "epochs": 9,
        "batch_passages": 6,
        "batch_questions": 0,
        "learning_rate": 0.002,
        "weight_decay": 0.01,
        "fine_tuning": 1,
        "dropout": 0.2,
        "calibrate": False,
    }
}


@dataclass(frozen=True)
class Row:
    """One system of a table."""

    title: str
    model: str
    settings: Mapping[str, Any]
    paper: Mapping[str, float]  # per cent, by split


@dataclass(frozen=True)
class Claim:
    """A gain that a paper reports, between some pairs of rows."""

    title: str
    pairs: Pairs
    size: float | None = None  # in points, where the paper's words give it
    denied: bool = False  # the claim is that there is no gain of that size


@dataclass(frozen=True)
class PaperTable:
    """One table of a paper, and how to train its rows."""

    rows: Sequence[Row]
    claims: Sequence[Claim]
    controls: Mapping[str, Pairs] = field(default_factory=dict)  # our comparisons, not the paper's
    seeds: int = 3
    pretrained: bool = False
    ensembled: bool = False
    by_epoch: bool = False  # the paper chose on dev, so dev's best epoch is shown too

    def claimed(self, claim: Claim, pairs: Pairs, split: str) -> float:
        """The size of the claim in points: as stated, or as these rows of the paper show it."""
        if claim.size is not None:
            return claim.size
        figures = [[self.rows[number - 1].paper.get(split) for number in pair] for pair in pairs]
        gains = [better - worse for better, worse in figures if better and worse]
        return max(0, fmean(gains or [0]))


def is_mcscript(split: str, questions: Iterable[tuple[Passage, Question]]) -> bool:
    """Whether these are the questions of MCScript's split, whichever file they were read from."""
    return content_digest(questions) == MCSCRIPT_DIGESTS[split]


def content_digest(questions: Iterable[tuple[Passage, Question]]) -> str:
    """A hash of the texts and labels. Ids, white space and order do not change it."""
    rows = []
    for passage, question in questions:
        answers = sorted((answer.text.split(), bool(answer.correct)) for answer in question.answers)
        rows.append(json.dumps([passage.text.split(), question.text.split(), answers]))
    return hashlib.sha256("".join(sorted(rows)).encode()).hexdigest()[:16]


def _zmu(framework: str, augment: bool, *paper: float, vectors: str = "word2vec") -> Row:
    suffix = {"word2vec": "", "both": ", both vector sets", "glove": ", GloVe alone"}[vectors]
    title = framework + (", augmented" if augment else "") + suffix
    settings = {"augment": augment, "vectors": vectors}
    return Row(title, f"zmu-2018-{framework}", settings, dict(zip(["dev", "test"], paper)))


def _knowledge(model: str, **paper: Sequence[float]) -> list[Row]:
    """The four rows of a table of TriAN with and without ConceptNet and 4lang."""
    return [
        Row(
            title,
            model,
            {"conceptnet": title in ("ConceptNet", "both"), "fourlang": title in ("4lang", "both")},
            {split: figures[number] for split, figures in paper.items()},
        )
        for number, title in enumerate(["neither", "ConceptNet", "4lang", "both"])
    ]


KNOWLEDGE_CLAIMS = [
    Claim("4lang adds half a point", [(3, 1), (4, 2)], size=0.5),
    Claim("ConceptNet adds under half a point", [(2, 1), (4, 3)], size=0.5, denied=True),
    Claim("the two together beat plain TriAN", [(4, 1)]),
]
TABLES = {
    "zmu": PaperTable(
        [
            _zmu("cnn", False, 71.32, 70.13),
            _zmu("cnn", True, 72.86, 70.65),
            _zmu("lstm", False, 72.10, 69.57),
            _zmu("lstm", True, 72.57, 70.36),
            _zmu("lstm-attention", False, 73.11, 69.97),
            _zmu("lstm-attention", True, 73.99, 70.15),
            _zmu("bilstm-attention", False, 75.90, 71.11),
            _zmu("bilstm-attention", True, 76.61, 72.47),
            _zmu("bilstm-attention", True, 77.75, 74.37, vectors="both"),
            # Our word2vec is small, so row 9 could win by GloVe's coverage alone.
            _zmu("bilstm-attention", True, vectors="glove"),
        ],
        [
            Claim("augmentation helps", [(2, 1), (4, 3), (6, 5), (8, 7)]),
            Claim("attention helps", [(5, 3), (6, 4)]),
            Claim("two directions beat one", [(7, 5), (8, 6)]),
            Claim("two vector sets beat word2vec", [(9, 8)]),
        ],
        controls={"two vector sets against GloVe alone": [(9, 10)]},
        by_epoch=True,
    ),
    "4lang-baseline": PaperTable(
        [
            Row("support, expanded graphs", "4lang", {}, {WH_QUESTIONS: 68.3}),
            Row("support, unexpanded", "4lang", {"measure": "unexpanded"}, {}),
            Row("support by the best sentence", "4lang", {"measure": "sentence"}, {}),
            Row("plain lemma overlap", "4lang", {"measure": "overlap"}, {}),
        ],
        claims=[],
        controls={
            "graphs against lemma overlap": [(1, 4)],
            "expanded against unexpanded": [(1, 2)],
        },
        seeds=1,
    ),
    "4lang-1": PaperTable(
        _knowledge("trian-2018", dev=[82.8, 82.7, 83.2, 83.1], test=[80.2, 80.5, 80.9, 80.8]),
        KNOWLEDGE_CLAIMS,
    ),
    "4lang-2": PaperTable(
        _knowledge("trian-2018", dev=[83.7, 82.5, 84.2, 83.4], test=[81.9, 80.3, 81.5, 82.9]),
        KNOWLEDGE_CLAIMS,
        pretrained=True,
    ),
    "4lang-3": PaperTable(
        _knowledge("trian", test=[82.95, 83.697, 82.8, 83.73]),
        KNOWLEDGE_CLAIMS,
        seeds=9,
        pretrained=True,
        ensembled=True,
    ),
}
