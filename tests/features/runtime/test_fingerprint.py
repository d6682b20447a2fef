"""What changes a model's cache key, and what does not."""

import importlib
import os
import pickle
import shutil
import subprocess
import sys
import threading

import pytest
from conftest import ROOT

from competition.training.tasks import Fingerprint, code_digest
from features.runtime import fingerprint, pickling
from features.runtime.errors import UserError
from models import MODELS

MINE = '''
import functools

import numpy as np

from models.contract import Model

SIGN = 1
WORDS = {"yes", "no", "perhaps"}
UNUSED = 1


@functools.cache
def scale(power=2):
    return 2**power


class Mine(Model):
    """Prefers long answers."""

    strength: float = 0.1

    @property
    def layers(self):
        return set()

    @functools.cached_property
    def six(self):
        return 6

    def fit(self, corpus, training):
        import my_helper

        return {"bias": np.array(object=my_helper.BIAS)}

    def scores(self, weights, corpus):
        return [SIGN * scale() * len(WORDS) * self.six for _ in corpus]
'''


@pytest.fixture(params=["file", "cell"])
def define(request, monkeypatch, tmp_path):
    """The model that some source defines, as a user's file or as a notebook's cell."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "my_helper.py").write_text("BIAS = 1")

    def define(source):
        if request.param == "cell":
            exec(source, namespace := {"__name__": "__main__"})
            return namespace["Mine"]()
        (tmp_path / "my_file.py").write_text(source)
        sys.modules.pop("my_file", None)
        importlib.invalidate_caches()
        return importlib.import_module("my_file").Mine()

    yield define
    sys.modules.pop("my_file", None)


@pytest.mark.parametrize(
    ("old", "new", "changes_key"),
    [
        ("[SIGN *", "[-SIGN *", True),
        ("SIGN = 1", "SIGN = -1", True),
        ('"perhaps"', '"maybe"', True),
        ("2**power", "3**power", True),
        ("power=2", "power=3", True),
        ("0.1", "0.2", True),
        ("object=", "dtype=", True),
        ("return 6", "return 7", True),
        ("set()", "{'traits'}", True),
        ("UNUSED = 1", "UNUSED = 2", False),
        ("long answers", "wordy answers", False),
        (
            "        return [",
            '        """Scores."""\n        # A remark.\n\n        return [',
            False,
        ),
    ],
)
def test_what_changes_key_a_users_model(define, old, new, changes_key):
    before = Fingerprint.of(define(MINE), {}).key
    assert (Fingerprint.of(define(MINE.replace(old, new)), {}).key != before) == changes_key


def test_a_users_model_has_one_key_in_every_process(tmp_path):
    (tmp_path / "mine.py").write_text(
        MINE + "from features.runtime.pickling import code_of; print(code_of(Mine).key)"
    )
    command = [sys.executable, tmp_path / "mine.py"]
    places = [{**os.environ, "PYTHONPATH": str(ROOT), "PYTHONHASHSEED": seed} for seed in "12"]
    assert len({subprocess.check_output(command, env=place) for place in places}) == 1


def test_a_module_imported_inside_a_method_counts(define, tmp_path):
    model = define(MINE)
    before = Fingerprint.of(model, {})
    (tmp_path / "my_helper.py").write_text("BIAS = -1")
    assert Fingerprint.of(model, {}).key != before.key
    with pytest.raises(UserError, match=r"my_helper\.py changed during the run"):
        before.code.check()


def test_a_users_model_travels_without_its_file(define):
    model = define(MINE)
    pickled = pickling.pack(model)
    define(MINE.replace("SIGN = 1", "SIGN = -1"))
    assert pickle.loads(pickled).scores({}, [None]) == [72]


def test_a_model_defined_in_a_function_leaves_its_variables_behind():
    _unpicklable = threading.Lock()

    class Local(type(MODELS["4lang"])):
        strength: float = 0.5

    assert pickle.loads(pickling.pack(Local())).strength == 0.5


def test_a_library_counts_only_for_those_that_use_it(monkeypatch):
    def upgraded(library):
        real = fingerprint._versions
        with monkeypatch.context() as patch:
            patch.setattr(
                fingerprint, "_versions", lambda name: real(name) + ["new"] * (name == library)
            )
            fingerprint._read.cache_clear()
            return {name: code_digest(MODELS[name]) for name in ("trian", "zmu-cnn", "4lang")}

    now = upgraded(None)
    assert [name for name, key in upgraded("torch").items() if key != now[name]] == ["trian"]
    assert not upgraded("spacy").items() & now.items()
    assert upgraded("rich") == now
    assert all(map(fingerprint._versions, ["sklearn", "tensorflow", "torch", "yaml"]))


def test_our_code_counts_only_for_those_that_reach_it(tmp_path):
    for package in "competition", "features", "models":
        shutil.copytree(ROOT / package, tmp_path / package)
    script = """
from pathlib import Path
from competition.training.tasks import code_digest
from features.featurise import layer_keys
from models import MODELS

def keys():
    layers = layer_keys(["glove", "4lang"], {})[0]
    models = {name: code_digest(MODELS[name]) for name in ("4lang", "zmu-cnn")}
    return models | {"glove": layers["glove"]}

def changed_by(file, edit):
    before = keys()
    Path(file).write_text(edit(Path(file).read_text()))
    return [name for name, key in keys().items() if key != before[name]]

assert layer_keys([], {})[1].is_running
assert changed_by("features/runtime/progress.py", lambda text: text + "x = 1") == []
assert changed_by("features/corpus.py", lambda text: f"# So.\\n{text[:3]}So. {text[3:]}") == []
assert changed_by("models/zmu/redesign.py", lambda text: text + "x = 1") == ["zmu-cnn"]
assert changed_by("features/fourlang/rules.py", lambda text: text + "x = 1") == ["4lang"]
assert len(changed_by("features/annotation.py", lambda text: text + "x = 1")) == 3
assert not layer_keys([], {})[1].is_running
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
