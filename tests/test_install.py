"""The Makefile, against an index of empty packages, and the versions that we ask for."""

import functools
import os
import shutil
import subprocess
import sys
import threading
import tomllib
import zipfile
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from conftest import ROOT
from packaging.requirements import Requirement
from packaging.version import Version

import competition
from features.runtime import cache

SETTINGS = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
PROJECT = SETTINGS["project"]
PINS = [Requirement(line) for line in (ROOT / "requirements.txt").read_text().splitlines()]
needs_make = pytest.mark.skipif(
    os.name == "nt" or not shutil.which("make"), reason="the Makefile needs make and a POSIX shell"
)


def test_every_dependency_has_a_pin_within_its_range():
    ranges = {wanted.name: wanted.specifier for wanted in map(Requirement, PROJECT["dependencies"])}
    assert {pin.name for pin in PINS} == {*ranges, "tensorflow-cpu"}
    for pin in PINS:
        (exact,) = pin.specifier
        assert exact.version in ranges[pin.name.removesuffix("-cpu")], pin


def test_numpy_stays_below_the_release_that_breaks_tensorflow():
    (numpy,) = [each for each in map(Requirement, PROJECT["dependencies"]) if each.name == "numpy"]
    assert list(numpy.specifier.filter(["2.5.5", "2.6.0"])) == ["2.5.5"]


def test_the_version_is_stated_once():
    assert "version" not in PROJECT
    assert SETTINGS["tool"]["setuptools"]["dynamic"]["version"] == {
        "attr": "competition.__version__"
    }
    assert str(Version(competition.__version__)) == competition.__version__


def make(folder, *arguments, **settings):
    shutil.copy(ROOT / "Makefile", folder)
    shutil.copy(ROOT / "pyproject.toml", folder)
    (folder / "requirements.txt").write_text("torch==2.13.0\n")
    environment = {"PATH": os.environ["PATH"], "PIP_CONFIG_FILE": os.devnull, **settings}
    command = ["make", *arguments]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


@needs_make
@pytest.mark.parametrize(
    ("version", "target"), [("3.10", "demo"), ("3.14", "demo"), ("3.14", "newest")]
)
def test_other_pythons_are_refused_before_installing(tmp_path, version, target):
    (tmp_path / "python").write_text(f"echo {version}")
    (line,) = make(tmp_path, target, "PYTHON=sh python").stderr.splitlines()
    assert f"3.11 to 3.13 is needed, and sh python is {version}" in line
    assert not (tmp_path / ".venv").exists()
    assert version not in Requirement(f"python{PROJECT['requires-python']}").specifier


def publish(index, name, version, needs=""):
    (index / name).mkdir(parents=True)
    with zipfile.ZipFile(index / name / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        info = f"{name}-{version}.dist-info"
        metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        wheel.writestr(f"{info}/METADATA", metadata + (needs and f"Requires-Dist: {needs}\n"))
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{info}/RECORD", "")


@needs_make
def test_one_variable_picks_the_cpu_build_of_torch(tmp_path):
    publish(tmp_path / "pypi", "torch", "2.13.0", needs="cuda")
    publish(tmp_path / "pypi", "cuda", "1")
    publish(tmp_path / "pypi", "sympy", "1")
    publish(tmp_path / "cpu", "torch", "2.13.0+cpu", needs="sympy")
    handler = functools.partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        indexes = {"PIP_INDEX_URL": f"{address}/pypi", "TORCH_INDEX": f"{address}/$(TORCH)"}
        made = make(tmp_path, ".venv/libraries", f"PYTHON={sys.executable}", "TORCH=cpu", **indexes)
        server.shutdown()
    assert made.returncode == 0, made.stderr
    installed = {path.stem for path in tmp_path.glob(".venv/lib/*/site-packages/*.dist-info")}
    assert {"torch-2.13.0+cpu", "sympy-1"} <= installed
    assert "cuda-1" not in installed


def test_the_downloads_can_be_placed_apart_from_the_cache(monkeypatch, use_cache, tmp_path):
    use_cache(tmp_path / "cache")
    assert cache.folder("downloads") == tmp_path / "cache" / "downloads"
    monkeypatch.setenv("MCSCRIPT_DOWNLOADS", str(tmp_path / "carried"))
    assert cache.folder("downloads") == tmp_path / "carried"
    assert cache.folder("members") == tmp_path / "cache" / "members"
