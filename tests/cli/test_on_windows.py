"""What differs on Windows: line endings, and files that another program has open."""

import shutil
import sys
import zipfile
from contextlib import contextmanager

import pytest

from competition.cli import main

QUICK = ["submit", "--data", "sample", "--model", "4lang"]
SHARE_NOTHING, SHARE_READING = 0, 1  # what a program that opens a file lets others do with it
only_on_windows = pytest.mark.skipif(
    sys.platform != "win32", reason="only Windows refuses to replace an open file"
)


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    runs = tmp_path_factory.mktemp("runs")
    assert main([*QUICK, "--out", str(runs / "run")]) == 0
    assert main(["leaderboard", str(runs), "--csv", str(runs / "board.csv")]) == 0
    return runs


@pytest.fixture
def runs(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "runs")


@contextmanager
def held_open(path, sharing):
    import _winapi as windows

    access = windows.GENERIC_READ | windows.GENERIC_WRITE
    handle = windows.CreateFile(str(path), access, sharing, 0, windows.OPEN_EXISTING, 0, 0)
    try:
        yield
    finally:
        windows.CloseHandle(handle)


def content(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("[!.]*.*")}


def test_files_are_written_alike_on_every_system(finished):
    texts = {n: b for n, b in content(finished).items() if not n.endswith((".npz", ".zip"))}
    assert {"answer.txt", "run.json", "metrics.json", "report.html", "board.csv"} <= {*texts}
    assert not [name for name, text in texts.items() if "\r" in text.decode("utf-8")]
    with zipfile.ZipFile(finished / "run" / "submission.zip") as archive:
        assert archive.getinfo("answer.txt").create_system == 3  # Unix


@only_on_windows
@pytest.mark.parametrize("sharing", [SHARE_READING, SHARE_NOTHING])
def test_a_rerun_names_the_open_file_and_changes_nothing(runs, refusal, mcscript, sharing):
    before, rerun = content(runs), [*QUICK, "--out", runs / "run"]
    with held_open(runs / "run" / "probabilities.csv", sharing):
        assert "probabilities.csv is open in another program" in refusal(*rerun)
    assert content(runs) == before
    mcscript(*rerun)


@only_on_windows
def test_an_open_leaderboard_is_named(runs, refusal):
    with held_open(runs / "board.csv", SHARE_READING):
        line = refusal("leaderboard", runs, "--csv", runs / "board.csv")
    assert f"{runs / 'board.csv'} is open in another program" in line
