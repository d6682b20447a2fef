"""metrics.json, and the terminal's tables of it."""

import json
from types import SimpleNamespace

import numpy as np
import pytest

from competition.report import terminal
from competition.report.summary import measure
from competition.run import Member, Predictions, Run
from competition.scoring.metrics import QuestionIndex


def perfect(passages, label, folds=None):
    """Predictions of one system that is always right. `folds` has an entry for each passage."""
    index = QuestionIndex(passages)
    probabilities = index.correct.astype(float)
    by_answer = None if folds is None else np.array(folds)[index.passages[index.questions]]
    return Predictions(passages, {label: probabilities}, probabilities, by_answer)


def test_folds_may_train_for_different_numbers_of_epochs():
    curves = [0.8, 0.6, 0.3], [0.6, 0.4]
    fits = [SimpleNamespace(seconds=1, weights={"losses": np.array(curve)}) for curve in curves]
    metrics = measure(Run({"command": "cv"}, {}, {Member("trian", {}, 0): fits}), 2)
    assert metrics["systems"]["trian/0"]["losses"] == pytest.approx([0.7, 0.5, 0.3])


def test_a_score_on_training_passages_is_marked(sample, capsys):
    predictions = {split: perfect(sample[split][:4], "a/0") for split in ("dev", "test")}
    settings = {"command": "predict", "seen": {"test": 3}}
    metrics = measure(Run(settings, predictions, {}, outside={"a/0": 1}), 1)
    assert metrics["seen"] == {"test": 3}
    terminal.print_results(metrics)
    printed = capsys.readouterr().out
    assert "| dev (95% interval) | dev log loss | test* (95% interval) |" in printed
    assert "* 3 of the 4 test passages were in the training data" in printed


def test_an_outside_system_alone_is_listed_once_with_its_folds(sample, capsys):
    oof = perfect(sample["train"][:4], "bert", folds=[0, 0, 2, 2])
    metrics = measure(Run({"command": "cv"}, {"oof": oof}, {}, outside={"bert": 1}), 1)
    assert json.loads(json.dumps(metrics))["folds"]["bert"] == {"folds": [1, None, 1], "oof": 1}
    terminal.print_folds(metrics)
    terminal.print_results(metrics)
    printed = capsys.readouterr().out
    assert printed.count("| bert ") == 2
    assert "ensemble" not in printed
    assert " \n" not in printed
