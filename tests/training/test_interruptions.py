"""Real processes, really killed."""

import os
import socket
import sys
import time
from contextlib import suppress

import psutil
import pytest
from conftest import ROOT

from competition.cli import main
from competition.run import Member
from competition.training.tasks import Split
from competition.training.trainer import Trainer
from features.runtime import cache
from models.contract import Model

RUN = [
    "--data",
    "sample",
    "--model",
    "lexical",
    "trian",
    "--ensemble",
    "3",
    "--set",
    "epochs=2",
    "hidden=8",
    "trees=20",
]
# Runs the command, and presses Ctrl-C in it once the file `ctrl-c` exists. Windows can send a real
# Ctrl-C only to a whole console, which would include pytest.
INTERRUPTIBLE = """
import _thread, os, signal, sys, threading, time
from competition.cli import main

def press_ctrl_c():
    while not os.path.exists("ctrl-c"):
        time.sleep(0.05)
    _thread.interrupt_main()

signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores Ctrl-C
threading.Thread(target=press_ctrl_c, daemon=True).start()
sys.exit(main(sys.argv[1:]))
"""


def wait_for(condition):
    deadline = time.monotonic() + 180
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def busy_workers(process):
    # Windows may refuse the command line of a process that is just starting or ending.
    with suppress(psutil.Error, OSError):
        children = process.children(recursive=True)  # a venv on Windows adds a launcher between
        return [child for child in children if "serve()" in " ".join(child.cmdline())]


def members():
    return {path.name: path.stat().st_ino for path in cache.folder("members").glob("[!.]*")}


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert main(["submit", *RUN, "--out", str(folder)]) == 0
    return (folder / "probabilities.csv").read_text()


@pytest.fixture
def start(undisturbed, forget_members, tmp_path):
    """Start Python processes that end with the test, and no member trained yet."""
    forget_members()
    started = []

    def python(*arguments):
        environment = {**os.environ, "PYTHONPATH": str(ROOT), "PYTHONHASHSEED": str(len(started))}
        with (tmp_path / f"log-{len(started)}").open("w") as log:
            command = [sys.executable, *map(str, arguments)]
            started.append(psutil.Popen(command, stderr=log, env=environment, cwd=tmp_path))
        return started[-1]

    yield python
    for process in started:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def test_a_killed_run_goes_on_where_it_was(start, undisturbed, tmp_path):
    command = [ROOT / "submit.py", *RUN, "--jobs", 1, "--out", "run"]
    for finished in (0, 2):
        process = start(*command)
        workers = wait_for(lambda: len(members()) >= finished and busy_workers(process))  # noqa: B023
        process.kill()
        wait_for(lambda: all(map(has_ended, workers)))  # noqa: B023
    kept = members()
    assert start(*command).wait() == 0
    assert kept.items() < members().items()
    assert (tmp_path / "run" / "probabilities.csv").read_text() == undisturbed


@pytest.mark.parametrize(
    ("victim", "status", "message"), [("run", 130, "interrupted"), ("worker", 2, "was killed")]
)
def test_an_interruption_ends_in_one_line(start, tmp_path, victim, status, message):
    process = start("-c", INTERRUPTIBLE, "submit", *RUN, "--set", "epochs=1000", "--jobs", 2)
    workers = wait_for(lambda: busy_workers(process))
    if victim == "run":
        (tmp_path / "ctrl-c").touch()
    else:
        workers[0].kill()
    assert process.wait(60) == status
    assert all(map(has_ended, workers))
    log = (tmp_path / "log-0").read_text()
    assert message in log.splitlines()[-1]
    assert "Traceback" not in log


def test_two_runs_share_a_cache(start, undisturbed, tmp_path):
    runs = [start(ROOT / "submit.py", *RUN, "--jobs", 1, "--out", name) for name in "ab"]
    assert [run.wait() for run in runs] == [0, 0]
    assert {(tmp_path / name / "probabilities.csv").read_text() for name in "ab"} == {undisturbed}


def test_a_cluster_gives_the_local_result_though_a_worker_dies(
    start, undisturbed, tmp_path, monkeypatch, sample
):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"tcp://127.0.0.1:{probe.getsockname()[1]}"
    quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("MCSCRIPT_CACHE", str(tmp_path / "not-shared"))
        # Wine may leave a killed process's sockets open. Dask then notices the death only from
        # the missing heartbeats, by default after five minutes.
        elsewhere.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_TTL", "30s")
        start("-m", "dask", "scheduler", "--host", address, *quiet)
        options = ["--nthreads", 1, "--no-nanny", "--host", "127.0.0.1", *quiet]
        cluster = [start("-m", "dask", "worker", address, *options) for _ in range(2)]
    run = start(ROOT / "submit.py", *RUN, "--scheduler", address, "--out", "run")
    wait_for(lambda: busy_workers(cluster[0]))
    cluster[0].kill()
    assert run.wait(300) == 0
    assert (tmp_path / "run" / "probabilities.csv").read_text() == undisturbed

    class Mine(Model):
        layers = property(lambda _: set())

        def fit(self, corpus, training):
            return {"cache": os.environ["MCSCRIPT_CACHE"]}

        def scores(self, weights, corpus):
            raise NotImplementedError

    trainer = Trainer(scheduler=address)
    task = trainer.task(Member.of("mine", Mine(), 0), Split("train", sample["dev"]))
    assert trainer.run([[task]])[task].fit.weights["cache"] == str(tmp_path / "not-shared")
    assert not (tmp_path / "not-shared").exists()
