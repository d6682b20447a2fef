"""report.html: one file that needs no network."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import jinja2
import numpy as np

from competition.report import analysis, charts, terminal
from competition.report.summary import Metrics
from competition.report.topics import TITLES, topics
from competition.run import Predictions, Run
from competition.scoring.metrics import QuestionIndex

TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("competition.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
)
TEMPLATES.policies["json.dumps_kwargs"] = {"separators": (",", ":")}


def render(run: Run, metrics: Metrics) -> str:
    systems, scored = metrics["systems"], metrics["scored"]
    members = {label: system for label, system in systems.items() if label != "ensemble"}
    weights = {label: member.get("weight", 1.0) for label, member in members.items()}
    return TEMPLATES.get_template("report.html").render(
        settings=run.settings,
        scored=scored,
        left_out=metrics["left_out"],
        members=members,
        rows=terminal.without_echo({**_ranked(members, scored), "ensemble": systems["ensemble"]}),
        ensemble=systems["ensemble"],
        curves=_curves(members),
        splits={
            split: _split(outcome, weights, split in scored)
            for split, outcome in run.predictions.items()
        },
        names=terminal.SPLIT_NAMES,
        titles=TITLES,
        few=analysis.FEW,
        crowd=len(members) > analysis.CROWD,
        duration=terminal.duration,
        axis=charts.axis,
        spanning=_spanning,
    )


def _spanning(rows: Iterable[Any], figure: str, *also: float) -> charts.Axis:
    """An axis with room for each row's figure and, if it has one, its interval."""
    values = (TEMPLATES.getitem(row, name) for row in rows for name in (figure, "low", "high"))
    return charts.axis(figure, [value for value in (*values, *also) if isinstance(value, float)])


def _ranked(members: Metrics, scored: Sequence[str]) -> Metrics:
    """The best on the first scored split first, and last any that did not vote there."""
    if not scored:
        return members
    scores = {label: member.get(scored[0], {}) for label, member in members.items()}
    ranking = sorted(members, key=lambda label: -scores[label].get("accuracy", -1))
    return {label: members[label] for label in ranking}


def _curves(members: Metrics) -> dict[str, list[tuple[int, float]]]:
    """Training loss by epoch, averaged over members that differ only in their seed."""
    seeds: dict[tuple[str, str], dict[str, list[float]]] = {}
    for label, member in members.items():
        if member.get("losses") and np.isfinite(member["losses"]).all():
            recipe = analysis.model_of(label), member.get("differs", "")
            seeds.setdefault(recipe, {})[label] = member["losses"]
    curves = {}
    for losses in seeds.values():
        first, *others = losses
        name = f"{first} and {len(others)} like it" if others else first
        curves[name] = [(n, np.mean(epoch)) for n, epoch in enumerate(zip(*losses.values()), 1)]
    return curves


def _split(outcome: Predictions, weights: Mapping[str, float], scored: bool) -> dict[str, Any]:
    """All that the page shows of a split. Unless it is scored, nothing depends on its labels."""
    index = QuestionIndex(outcome.passages)
    groups = topics(index)
    choices = {label: index.choices(vote) for label, vote in outcome.by_system.items()}
    shown = {
        "agreement": analysis.agreement(choices),
        "browser": _browser(index, outcome, choices, groups, scored),
    }
    if not scored:
        return shown
    hits = index.is_correct(outcome.ensemble)
    return shown | {
        "growth": list(enumerate(analysis.growth(index, outcome, weights), 1)),
        "calibration": analysis.calibration(index, outcome.ensemble),
        "importance": analysis.importance(index, outcome),
        "breakdowns": {
            topic: analysis.breakdown(index, hits, names) for topic, names in groups.items()
        },
    }


def _browser(
    index: QuestionIndex,
    outcome: Predictions,
    choices: Mapping[str, np.ndarray],
    groups: Mapping[str, Sequence[str]],
    scored: bool,
) -> dict[str, Any]:
    """The questions for report.js: the most confident errors first, or else the least sure."""
    chosen = index.choices(outcome.ensemble)
    confidence = outcome.ensemble[chosen]
    order = np.lexsort([-confidence, index.correct[chosen]] if scored else [confidence])
    shares = _per_mille(outcome.ensemble).tolist()
    # Both [questions, members]: the position of each member's choice, and how sure it is.
    votes = np.transpose([choice - index.offsets for choice in choices.values()]).tolist()
    sureness = _per_mille(
        [outcome.by_system[label][own] for label, own in choices.items()]
    ).T.tolist()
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
                "sureness": sureness[number],
                **{topic: names[number] for topic, names in groups.items()},
            }
        )
    return {
        "scored": scored,
        "members": list(choices),
        "passages": [passage.text for passage in outcome.passages],
        "questions": questions,
    }


def _per_mille(probabilities: np.ndarray | Sequence[np.ndarray]) -> np.ndarray:
    return np.rint(1000 * np.asarray(probabilities)).astype(int)
