"""What retires a cached result, what does not, and what happens to damaged and old ones."""

import importlib
import os
import pickle
import shutil
import subprocess
import sys
import threading

import numpy as np
import pytest
from conftest import ROOT
from hypothesis import given
from hypothesis import strategies as st

from competition.training.keys import Identity
from competition.training.keys import fingerprint as model_key
from features.runtime import cache, eviction, fingerprint, pickling
from features.runtime.errors import UserError
from features.runtime.text_store import TextStore
from models import MODELS

KEY = cache.digest("an entry")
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


@pytest.fixture
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("MCSCRIPT_CACHE", str(tmp_path))


@given(st.floats(0, 1, exclude_max=True), st.booleans())
def test_any_damaged_entry_counts_as_missing(where, cut):
    cache.put("members", KEY, {"weights": np.arange(50.0)})
    path = cache.folder("members") / KEY
    content = bytearray(path.read_bytes())
    content[int(where * len(content))] ^= 1
    path.write_bytes(content[: int(where * len(content))] if cut else content)
    assert cache.get("members", KEY) is None
    path.unlink()


def test_an_entry_under_another_key_counts_as_missing(own_cache):
    cache.put("members", "a", 1)
    (cache.folder("members") / "a").rename(cache.folder("members") / "b")
    assert cache.get("members", "b") is None


def test_mapped_arrays_come_back_equal_and_may_be_changed_in_private(own_cache):
    wide = np.arange(400_000.0).reshape(-1, 4)
    arrays = [
        np.arange(3, dtype=np.uint8),
        wide,
        wide.T,
        wide[::2],
        np.zeros((0, 3)),
        np.array(["é"]),
    ]
    cache.put("arrays", KEY, arrays)
    cache.get("arrays", KEY, mapped=True)[1][:] = 0
    for found, array in zip(cache.get("arrays", KEY, mapped=True), arrays, strict=True):
        np.testing.assert_array_equal(found, array, strict=True)
        assert found.flags.aligned


def test_a_damaged_text_store_is_never_believed_and_mends(own_cache):
    store = TextStore("annotations", fingerprint.Code({}))
    values = {f"text {number}": f"value {number}" * 20 for number in range(100)}
    store.write(values)
    (path,) = cache.folder("annotations").iterdir()
    whole = path.read_bytes()
    damaged = [whole[:5000], b"junk" * 999, whole.replace(b"value 7", b"value 8")]
    damaged += [whole[:at] + b"\xff" * 40 + whole[at + 40 :] for at in range(0, len(whole), 512)]
    for content in damaged:
        path.write_bytes(content)
        assert store.read(list(values)).items() <= values.items()
        store.write(values)
        store.write(values)
        assert store.read(list(values)) == values


def test_the_least_recently_used_entries_go_and_nothing_else(own_cache, monkeypatch):
    keys = [cache.digest(number) for number in range(4)]
    others = [cache.folder("downloads") / KEY, cache.folder("members") / "notes.txt"]
    for age, key in enumerate(keys):
        cache.put("members", key, bytes(1000))
        os.utime(cache.folder("members") / key, (100 - age, 100 - age))
    for path in others:
        path.write_bytes(bytes(5000))
        os.utime(path, (0, 0))
    for limit, kept in ("0.0000025", [keys[0], keys[3]]), ("0", [keys[3]]):
        monkeypatch.setenv("MCSCRIPT_CACHE_GB", limit)
        with eviction.afterwards():
            cache.get("members", keys[3])
        assert [key for key in keys if (cache.folder("members") / key).exists()] == kept
    assert all(path.exists() for path in others)
    monkeypatch.setenv("MCSCRIPT_CACHE_GB", "lots")
    with pytest.raises(UserError, match="MCSCRIPT_CACHE_GB=lots"), eviction.afterwards():
        pass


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
    ("old", "new", "retires"),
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
def test_what_retires_a_users_model(define, old, new, retires):
    before = Identity.of(define(MINE), {}).key
    assert (Identity.of(define(MINE.replace(old, new)), {}).key != before) == retires


def test_a_users_model_has_one_key_in_every_process(tmp_path):
    (tmp_path / "mine.py").write_text(
        MINE + "from features.runtime.pickling import code_of; print(code_of(Mine).key)"
    )
    command = [sys.executable, tmp_path / "mine.py"]
    places = [{**os.environ, "PYTHONPATH": str(ROOT), "PYTHONHASHSEED": seed} for seed in "12"]
    assert len({subprocess.check_output(command, env=place) for place in places}) == 1


def test_a_module_imported_inside_a_method_counts(define, tmp_path):
    model = define(MINE)
    before = Identity.of(model, {})
    (tmp_path / "my_helper.py").write_text("BIAS = -1")
    assert Identity.of(model, {}).key != before.key
    with pytest.raises(UserError, match=r"my_helper\.py changed during the run"):
        before.code.check()


def test_a_users_model_travels_without_its_file(define):
    model = define(MINE)
    parcel = pickling.pack(model)
    define(MINE.replace("SIGN = 1", "SIGN = -1"))
    assert pickle.loads(parcel).scores({}, [None]) == [72]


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
            return {name: model_key(MODELS[name]) for name in ("trian", "zmu-cnn", "4lang")}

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
from competition.training.keys import fingerprint
from features.recipe import Recipe
from models import MODELS

def keys():
    layers = Recipe.of(["glove", "4lang"], {}).keys
    models = {name: fingerprint(MODELS[name]) for name in ("4lang", "zmu-cnn")}
    return models | {"glove": layers["glove"]}

def retired(file, edit):
    before = keys()
    Path(file).write_text(edit(Path(file).read_text()))
    return [name for name, key in keys().items() if key != before[name]]

assert Recipe.of([], {}).code.is_running
assert retired("features/runtime/progress.py", lambda text: text + "x = 1") == []
assert retired("features/corpus.py", lambda text: f"# So.\\n{text[:3]}So. {text[3:]}") == []
assert retired("models/zmu/redesign.py", lambda text: text + "x = 1") == ["zmu-cnn"]
assert retired("features/fourlang/rules.py", lambda text: text + "x = 1") == ["4lang"]
assert len(retired("features/annotation.py", lambda text: text + "x = 1")) == 3
assert not Recipe.of([], {}).code.is_running
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 0
