import csv
import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from competition.cli import main
from competition.data.readers import read
from competition.data.splits import SAMPLE
from features.records import Answer, Passage, Question
from features.runtime import cache

pytest_plugins = ["assertion_check"]

ROOT = Path(__file__).parents[1]
INPUTS = ROOT / "tests" / "inputs"
os.environ["OMP_NUM_THREADS"] = "1"  # on busy cores, a fit in this process would mostly spin
# One worker unless a test asks for more: on the sample, starting a second costs more than it saves.
os.environ["LOKY_MAX_CPU_COUNT"] = "1"
settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


def passages_of(count, questions, name="Text"):
    """Made-up passages whose first answer is always right."""
    answers = Answer("0", "a", True), Answer("1", "b", False)
    asked = tuple(Question(str(n), "Who?", answers) for n in range(questions))
    return [Passage(str(n), f"{name} {n}", asked) for n in range(count)]


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


def probabilities(folder):
    return [float(row["probability"]) for row in rows(folder / "probabilities.csv")]


def metrics(folder):
    return json.loads((folder / "metrics.json").read_text())


@pytest.fixture(scope="session", autouse=True)
def downloads(tmp_path_factory):
    """Tests share the user's downloads and nothing else of the cache."""
    folder = cache.folder("downloads")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MCSCRIPT_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MCSCRIPT_DOWNLOADS", str(folder))
        yield folder


@pytest.fixture
def use_cache(monkeypatch):
    """Move the cache to a folder, with empty downloads, so that the test cannot harm the user's."""

    def move(folder):
        monkeypatch.setenv("MCSCRIPT_CACHE", str(folder))
        monkeypatch.delenv("MCSCRIPT_DOWNLOADS")

    return move


@pytest.fixture
def forget_members():
    def forget():
        for kind in "members", "predictions":
            shutil.rmtree(cache.folder(kind))

    return forget


@pytest.fixture(scope="session")
def real_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.exists():
        pytest.skip("the real data sets are not in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def sample():
    return {name: read(SAMPLE / f"{name}-data.xml") for name in ("train", "dev", "test")}


@pytest.fixture
def mcscript(capsys):
    """Run a command that must succeed; return what it printed."""

    def run(*arguments):
        status = main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed.out + printed.err

    return run


@pytest.fixture
def refusal(capsys):
    """Run a command that must be refused; return its one line."""

    def run(*arguments):
        assert main(list(map(str, arguments))) == 2
        (line,) = [x for x in capsys.readouterr().err.splitlines() if x.startswith("mcscript: ")]
        return line

    return run
