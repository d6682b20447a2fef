"""Worker processes: who shares one, when it ends, and how it fails."""

import os
import signal
import sys
import threading
from contextlib import closing

import numpy as np
import psutil
import pytest

from features.runtime import progress, workers
from features.runtime.errors import UserError


def process_id(pool, group, gpu=workers.NO_GPU):
    with pool.worker(group, gpu) as worker:
        return worker.call(lambda _: os.getpid())


@pytest.fixture
def pool():
    with closing(workers.Pool(1)) as pool:
        yield pool


def test_only_work_of_one_group_on_one_gpu_shares_a_process(pool):
    purposes = [("torch", "0"), ("torch", "0"), ("torch", "1"), ("keras", "1")]
    ids = [process_id(pool, kind, gpu) for kind, gpu in purposes]
    assert ids[0] == ids[1]
    assert list(map(psutil.pid_exists, ids)) == [False, False, False, True]
    pool.close()
    assert not psutil.pid_exists(ids[-1])


def test_a_process_ends_when_it_is_old_or_its_pool_is_dropped():
    dropped = process_id(workers.Pool(), "torch")
    assert not psutil.pid_exists(dropped)
    pool = workers.Pool(lifetime=0)
    assert not psutil.pid_exists(process_id(pool, "torch"))


def test_a_process_outlasts_ctrl_c_and_is_replaced_if_killed_while_idle(pool):
    first = process_id(pool, "torch")
    with pool.worker("torch") as worker:
        worker.call(lambda _: signal.raise_signal(signal.SIGINT))
    assert process_id(pool, "torch") == first
    worker.process.kill()
    worker.process.wait()
    assert process_id(pool, "torch") != first


def test_a_silent_task_can_be_cancelled(pool):
    def cancel(_):
        raise TimeoutError

    with pytest.raises(TimeoutError), pool.worker("torch") as worker:
        worker.call(lambda _: threading.Event().wait(), cancel)
    assert not psutil.pid_exists(worker.process.pid)


def out_of_gpu_memory(_):
    raise type("OutOfMemoryError", (RuntimeError,), {})("CUDA out of memory.\nTried to ...")


@pytest.mark.parametrize(
    ("task", "error", "message"),
    [
        (lambda _: np.ones(2**57), UserError, "^out of memory"),
        (out_of_gpu_memory, UserError, "^out of memory"),
        (lambda _: exec("raise RuntimeError('CUDA error: out of memory')"), UserError, "^out of"),
        (lambda _: os.abort(), UserError, "was killed"),
        (lambda _: 1 / 0, RuntimeError, r"(?s)test_workers.py.*1 / 0.*ZeroDivisionError"),
        (lambda _: open("no such file"), RuntimeError, "FileNotFoundError"),  # noqa: SIM115
        (lambda _, lock=threading.Lock(): lock, UserError, "cannot be sent.*lock"),  # noqa: B008
    ],
)
def test_a_failure_is_a_line_unless_it_is_a_bug(task, error, message):
    with pytest.raises(error, match=message):
        workers.call(task)


def test_a_task_may_print_and_read_stdin(capsys):
    def chat(_):
        print("epoch", 1)
        os.write(1, b"from a C library")
        return sys.stdin.read()

    assert workers.call(chat) == ""
    assert capsys.readouterr() == ("", "epoch 1\n")
    with progress.silenced():
        workers.call(chat)
    assert capsys.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("membership", "limits", "jobs"),
    [
        ("0::/", {"memory.max": 5 * 2**30}, 2),
        ("0::/", {"memory.max": "max"}, 8),
        ("0::/slurm/job", {"slurm/memory.max": 2**30, "slurm/job/memory.max": "max"}, 1),
        ("5:cpu:/x\n4:memory:/docker/x", {"memory/memory.limit_in_bytes": 6 * 2**30}, 3),
    ],
)
def test_jobs_fit_a_container(monkeypatch, tmp_path, membership, limits, jobs):
    for name, content in {"cgroup": membership, **limits}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{content}\n")
    plenty = psutil.virtual_memory()._replace(available=2**40)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: plenty)
    monkeypatch.setattr("joblib.cpu_count", lambda: 8)
    monkeypatch.setattr(workers, "MEMBERSHIPS", tmp_path / "cgroup")
    monkeypatch.setattr(workers, "GROUPS", tmp_path)
    assert workers.default_jobs() == jobs
