"""The run folder: nothing of the user's is lost, and no reader gets half a run."""

import importlib.metadata
import itertools
import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from conftest import INPUTS

from competition.report import html, publish
from competition.run import Fit, Member, Predictions, Run
from competition.scoring.metrics import QuestionIndex
from competition.storage import atomic_save, run_folder
from competition.storage.loading import load_run
from features.runtime.errors import UserError


class Killed(BaseException):
    pass


@pytest.fixture(autouse=True)
def plain_page(monkeypatch):
    monkeypatch.setattr(html, "render", lambda run, *_: str(run.settings))


@pytest.fixture
def made(sample):
    """A run of two members of the user's own, whose every number depends on the seed."""

    def run(seed, folds=0):
        random, passages = np.random.default_rng(seed), sample["dev"][:2]
        count = len(QuestionIndex(passages).correct)
        fitted = {
            Member("mine.py:Net", {}, n): [Fit({"w": random.random(3)}, 7.0 + n)] for n in range(2)
        }
        by_system = {member.label: random.random(count) for member in fitted}
        predictions = {"test": Predictions(passages, by_system, random.random(count))}
        if folds:
            more = {
                "folds": np.arange(count) // 2 % 2,
                "ablations": {"words": random.random(count)},
            }
            predictions["oof"] = replace(predictions["test"], **more)
        settings = {"command": "submit", "seed": seed, "folds": folds, "test": "digest"}
        return Run(settings, predictions, fitted, left_out=["trian/0"])

    return run


def store(folder, run, overwrite=False, inputs=()):
    with run_folder.claim(folder, run.settings, overwrite, inputs):
        run_folder.save(folder, run)
        publish.write_report(folder, run, 1.0)
    return folder


def content(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != atomic_save.LOCK)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def test_a_loaded_run_is_whole_without_its_code(made, tmp_path):
    run = made(0, folds=2)
    loaded = load_run(store(tmp_path / "a", run))
    assert loaded.predictions["oof"].passages == run.predictions["oof"].passages
    assert (
        loaded.predictions["oof"].ablations["words"] == run.predictions["oof"].ablations["words"]
    ).all()
    assert content(store(tmp_path / "b", loaded)) == content(tmp_path / "a")
    metrics = json.loads((tmp_path / "b" / "metrics.json").read_text())
    assert metrics["systems"]["mine.py:Net/1"]["seconds"] == 8
    assert metrics["left_out"] == ["trian/0"]


def test_a_run_needs_no_questions(made, tmp_path):
    run = replace(made(0), predictions={}, settings={"command": "fit"})
    assert len(load_run(store(tmp_path, run)).fitted) == 2
    assert not (tmp_path / "answer.txt").exists()


def test_other_settings_overwrite_only_when_asked(made, tmp_path):
    folder = store(tmp_path / "run", made(0, folds=2))
    with pytest.raises(UserError, match=r"\(seed, folds\).*--overwrite"):
        store(folder, made(1))
    assert content(store(folder, made(1), True)) == content(store(tmp_path / "fresh", made(1)))


@pytest.mark.parametrize("old", [None, "every-model"])
def test_the_users_files_stay(made, tmp_path, old):
    folder = tmp_path / "run"
    shutil.copytree(INPUTS / "runs-format-1" / old, folder) if old else store(folder, made(0))
    mine = dict.fromkeys(["stored/notes.txt", "oof.csv", ".partial-download/a"], b"mine")
    for name, text in mine.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(text)
    fresh = content(store(tmp_path / "fresh", made(1)))
    assert content(store(folder, made(1), True)) == fresh | mine


@pytest.mark.parametrize("name", ["answer.txt", "report.html", "run.json", "stored/test.json"])
@pytest.mark.parametrize("beside_a_run", [False, True])
def test_a_users_file_under_one_of_our_names_is_never_replaced(made, tmp_path, name, beside_a_run):
    store(tmp_path, made(0)) if beside_a_run else (tmp_path / "stored").mkdir()
    (tmp_path / name).write_text('{"mine": 1}')
    before = content(tmp_path)
    with pytest.raises(UserError, match=f"{name.split('/')[-1]}.*another --out"):
        store(tmp_path, made(1), True)
    assert content(tmp_path) == before


def test_an_input_is_never_replaced(made, tmp_path):
    store(tmp_path, made(0))
    with pytest.raises(UserError, match="its input"):
        store(tmp_path, made(1), True, [None, tmp_path / "stored" / ".." / "probabilities.csv"])


def test_the_lock_holds_across_caches(made, tmp_path, monkeypatch):
    with run_folder.claim(tmp_path / "run", made(0).settings, False):
        monkeypatch.setenv("MCSCRIPT_CACHE", str(tmp_path / "another"))
        with pytest.raises(UserError, match="another run is writing"):
            store(tmp_path / "run", made(1), True)


@pytest.mark.parametrize("name", ["answer.txt", "probabilities.csv", "stored/test.npz"])
def test_a_rerun_changes_nothing_while_a_file_is_open_on_windows(made, tmp_path, monkeypatch, name):
    def as_on_windows(source, target):
        if tmp_path / name in (Path(source), Path(target)):
            raise PermissionError(13, "The file is being used by another process")
        replace_file(source, target)

    before, replace_file = content(store(tmp_path, made(0))), os.replace
    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", as_on_windows)
        with pytest.raises(UserError, match=f"{Path(name).name} is open in another program"):
            store(tmp_path, made(1), True)
    assert content(tmp_path) == before
    assert load_run(store(tmp_path, made(1), True)).settings["seed"] == 1


def test_a_run_is_saved_without_tensorflow_and_keras(made, tmp_path, monkeypatch):
    def discover(**query):
        return iter(()) if query.get("name") in ("tensorflow", "keras") else installed(**query)

    installed = importlib.metadata.Distribution.discover
    monkeypatch.setattr(importlib.metadata.Distribution, "discover", discover)
    versions = json.loads((store(tmp_path, made(0)) / "run.json").read_text())["versions"]
    assert "numpy" in versions
    assert "keras" not in versions


def store_until(step, folder, run):
    """Store the run, but change nothing on disk from that step on. True if it got to the end."""
    steps = itertools.count()

    def mortal(change):
        def attempt(*arguments, **options):
            if next(steps) >= step:
                raise Killed
            return change(*arguments, **options)

        return attempt

    with pytest.MonkeyPatch.context() as patch:
        for name in "replace", "rename", "unlink", "mkdir", "rmdir":
            patch.setattr(os, name, mortal(getattr(os, name)))
        try:
            return bool(store(folder, run, True))
        except Killed:
            return False


@pytest.mark.parametrize("before", ["nothing", "format 1", "the current format"])
def test_a_kill_at_any_step_leaves_a_whole_run_or_a_refusal(made, tmp_path, before):
    start, run = tmp_path / "start", made(1)
    start.mkdir()
    if before == "format 1":
        shutil.copytree(INPUTS / "runs-format-1" / "folds", start, dirs_exist_ok=True)
    elif before == "the current format":
        store(start, made(0, folds=2))
    old, new = content(start), content(store(tmp_path / "new", run))
    seen = set()
    for step in itertools.count():
        folder = shutil.copytree(start, tmp_path / str(step))
        if store_until(step, folder, run):
            break
        left = {k: v for k, v in content(folder).items() if not k.startswith(atomic_save.STAGING)}
        if left == old:
            seen.add("old")
            continue
        try:
            load_run(folder)
        except UserError as error:
            seen.add("refusal")
            assert "run the command that made it again" in str(error)
            store_until(step, folder, run)  # killed once more
        else:
            seen.add("new")
            for name in new.keys() - {"run.json", "metrics.json", "report.html"}:
                assert left[name] == new[name]
        assert content(store(folder, run)) == new
    assert seen == {"old", "refusal", "new"}


def test_any_changed_or_missing_stored_file_is_named(made, tmp_path):
    store(tmp_path, made(0))
    for path, other in itertools.permutations((tmp_path / "stored").iterdir(), 2):
        kept = path.read_bytes()
        for spoil in path.unlink, lambda: shutil.copy(other, path):  # noqa: B023
            spoil()
            with pytest.raises(UserError, match=f"damaged.*{path.name}"):
                load_run(tmp_path)
        path.write_bytes(kept)


def test_an_incomplete_manifest_is_refused(made, tmp_path):
    path = store(tmp_path, made(0)) / "run.json"
    whole = json.loads(path.read_text())
    lacking = [{key: value for key, value in whole.items() if key != gone} for gone in whole]
    for record in [*lacking, whole | {"members": whole["members"][:1]}, [], None]:
        path.write_text(json.dumps(record))
        with pytest.raises(UserError, match=r"damaged \(run.json"):
            load_run(tmp_path)
    path.write_text('{"format": 4}')
    with pytest.raises(UserError, match="upgrade"):
        load_run(tmp_path)


def test_a_manifest_names_no_file_outside_its_folder(made, tmp_path):
    folder = shutil.copytree(INPUTS / "runs-format-1" / "odd-questions", tmp_path / "run")
    (tmp_path / "mine.txt").write_text("mine")
    record = json.loads((folder / "run.json").read_text())
    (folder / "run.json").write_text(json.dumps(record | {"sources": {"glove": "../../mine.txt"}}))
    with pytest.raises(UserError, match="damaged"):
        store(folder, made(0), True)
    assert (tmp_path / "mine.txt").exists()
