"""report.html: one file that needs no network."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import jinja2
import numpy as np

from competition.report import analysis, terminal
from competition.report.summary import Metrics, mean_curve
from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex
from features.records import questions_of

MOST_STEPS = 6  # between an axis's least and greatest value
TIED = -1  # in place of a member's choice; report.js knows this value too

Findings = Sequence[Mapping[str, Any]]  # an audit's, as in audit.json

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("competition.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(run: Run, metrics: Metrics, findings: Findings = ()) -> str:
    """The page for a run and its `measure`."""
    systems, scored = metrics["systems"], metrics["scored"]
    members = {label: system for label, system in systems.items() if label != "ensemble"}
    weights = {label: member.get("weight", 1.0) for label, member in members.items()}
    rows = {**_ranked(members, scored), "ensemble": systems["ensemble"]}
    findings = _linked(findings, run)
    return TEMPLATES.get_template("report.html").render(
        settings=run.settings,
        scored=scored,
        findings=findings,
        warnings=terminal.overlap_warnings(metrics),
        left_out=metrics["left_out"],
        members=members,
        row_noun=terminal.row_noun(metrics),
        rows=terminal.drop_redundant_ensemble(rows),
        ensemble=systems["ensemble"],
        curves=_learning_curves(members),
        splits={
            split: _split(
                predictions, weights, split in scored, [f for f in findings if f["split"] == split]
            )
            for split, predictions in run.predictions.items()
        },
        names=terminal.SPLIT_NAMES,
        titles=analysis.TOPIC_TITLES,
        small_group=analysis.SMALL_GROUP,
        many_members=len(members) > analysis.MOST_LISTED_MEMBERS,
        duration=terminal.duration,
        axis=axis,
        interval_axis=_interval_axis,
    )


def _linked(findings: Findings, run: Run) -> Findings:
    """Each with the page's name for its split, and only those questions that the page has.

    The page lacks the training passages that were left out as leaks.
    """
    linked = []
    for finding in findings:
        split = "oof" if finding["split"] == "train" else finding["split"]
        ids = {f"{p.id},{q.id}" for p, q in questions_of(run.predictions[split].passages)}
        questions = [name for name in finding["questions"] if name in ids]
        linked.append({**finding, "split": split, "questions": questions})
    return linked


def _ranked(members: Metrics, scored: Sequence[str]) -> Metrics:
    """Sorted by accuracy on the first scored split; those without a score there come last."""
    if not scored:
        return members
    scores = {label: member.get(scored[0], {}) for label, member in members.items()}
    ranking = sorted(members, key=lambda label: -scores[label].get("accuracy", -1))
    return {label: members[label] for label in ranking}


def _learning_curves(members: Metrics) -> dict[str, list[tuple[int, float]]]:
    """Training loss by epoch, averaged over members that differ only in their seed."""
    by_settings: dict[tuple[str, str], dict[str, list[float]]] = {}
    for label, member in members.items():
        if member.get("losses") and np.isfinite(member["losses"]).all():
            key = analysis.model_of(label), member.get("differs", "")
            by_settings.setdefault(key, {})[label] = member["losses"]
    curves = {}
    for losses in by_settings.values():
        first, *others = losses
        name = f"{first} and {len(others)} like it" if others else first
        curves[name] = list(enumerate(mean_curve(list(losses.values())), 1))
    return curves


def _split(
    predictions: Predictions, weights: Mapping[str, float], scored: bool, findings: Findings
) -> dict[str, Any]:
    """All that the page shows of a split. Unless it is scored, nothing depends on its labels."""
    index = QuestionIndex(predictions.passages)
    groups = analysis.topics(index)
    choices = {label: index.choices(system) for label, system in predictions.by_system.items()}
    browser = _browser(index, predictions, choices, groups, scored)
    browser["findings"] = [
        {key: finding[key] for key in ("check", "summary", "questions")} for finding in findings
    ]
    shown = {"agreement": analysis.agreement(choices), "browser": browser}
    if not scored:
        return shown
    is_correct = index.is_correct(predictions.ensemble)
    return shown | {
        "by_size": analysis.accuracy_by_size(index, predictions, weights),
        "calibration": analysis.calibration(index, predictions.ensemble),
        "importance": analysis.importance(index, predictions),
        "breakdowns": {
            topic: analysis.breakdown(index, is_correct, names) for topic, names in groups.items()
        },
    }


def _browser(
    index: QuestionIndex,
    predictions: Predictions,
    choices: Mapping[str, np.ndarray],
    groups: Mapping[str, Sequence[str]],
    scored: bool,
) -> dict[str, Any]:
    """The questions for report.js: the most confident errors first, or else the least sure."""
    chosen = index.choices(predictions.ensemble)
    confidence = predictions.ensemble[chosen]
    order = np.lexsort([-confidence, index.correct[chosen]] if scored else [confidence])
    shares = _per_mille(predictions.ensemble).tolist()

    positions, confidences = [], []  # both [members, questions]
    for label, choice in choices.items():
        probabilities = predictions.by_system[label]
        positions.append(np.where(index.is_tied(probabilities), TIED, choice - index.offsets))
        confidences.append(_per_mille(probabilities[choice]))
    votes, vote_shares = np.transpose(positions).tolist(), np.transpose(confidences).tolist()

    questions = []
    for number in order:
        (passage, question), first = index.asked[number], index.offsets[number]
        questions.append(
            {
                "id": f"{passage.id},{question.id}",
                "passage": int(index.passages[number]),
                "text": question.text,
                "answers": [answer.text for answer in question.answers],
                "right": question.right if scored else None,
                "chosen": int(chosen[number] - first),
                "shares": shares[first : first + len(question.answers)],
                "votes": votes[number],
                "voteShares": vote_shares[number],
                **{topic: names[number] for topic, names in groups.items()},
            }
        )
    return {
        "scored": scored,
        "members": list(choices),
        "passages": [passage.text for passage in predictions.passages],
        "questions": questions,
    }


def _per_mille(probabilities: np.ndarray) -> np.ndarray:
    return np.rint(1000 * probabilities).astype(int)


@dataclass(frozen=True)
class Axis:
    """An axis of a chart, or the scale of a column of intervals."""

    title: str
    ticks: list[float]
    percent: bool

    def place(self, value: float) -> float:
        """How far along the axis a value is, from 0 to 1."""
        return round((value - self.ticks[0]) / (self.ticks[-1] - self.ticks[0]), 3)

    def tick_label(self, tick: float) -> str:
        return f"{100 * tick:g}%" if self.percent else f"{tick:g}"

    def label(self, value: float) -> str:
        return f"{value:.1%}" if self.percent else f"{round(value, 3):g}"


def axis(title: str, values: Collection[float], percent: bool = False) -> Axis:
    """An axis with round ticks that covers the values. Whole numbers get whole ticks."""
    low, high = min(values), max(values)
    finest = 1 if isinstance(low, int) else 0.001
    smallest_step = max((high - low) / MOST_STEPS, finest)
    power = 10 ** math.floor(math.log10(smallest_step))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= smallest_step)
    first, last = math.floor(round(low / step, 6)), math.ceil(round(high / step, 6))
    if first == last:
        first, last = (first - 1, last) if first else (0, 1)
    return Axis(title, [number * step for number in range(first, last + 1)], percent)


def _interval_axis(rows: Iterable[Any], figure: str, *also: float) -> Axis:
    """An axis with room for each row's figure and, if it has one, its interval."""
    values = (TEMPLATES.getitem(row, name) for row in rows for name in (figure, "low", "high"))
    return axis(figure, [value for value in (*values, *also) if isinstance(value, float)])
