"""Worker processes: who shares one, and when it ends."""

import os

import psutil
import pytest

from features.runtime import workers
from features.runtime.errors import UserError


def process_id(advance):
    return os.getpid()


def refuse(advance):
    raise UserError(os.getpid())


def crash(advance):
    return 1 / 0


def test_only_tasks_of_one_kind_share_a_process():
    kinds = ["torch", "torch", "keras", "torch", None, None]
    with workers.pool(1):
        ids = [workers.call(process_id, kind=kind) for kind in kinds]
    assert ids[0] == ids[1]
    assert len(set(ids)) == 5


def test_a_process_stays_on_its_gpu():
    with workers.pool(1):
        ids = {workers.call(process_id, environment={"GPU": gpu}, kind="torch") for gpu in "01"}
    assert len(ids) == 2


def test_idle_processes_make_way_and_end_with_the_pool():
    with workers.pool(1):
        ids = [workers.call(process_id, kind=kind) for kind in ("torch", "keras")]
        assert list(map(psutil.pid_exists, ids)) == [False, True]
    assert not psutil.pid_exists(ids[1])


def test_an_old_process_retires(monkeypatch):
    monkeypatch.setattr(workers, "RETIREMENT", 0)
    with workers.pool(1):
        assert not psutil.pid_exists(workers.call(process_id, kind="torch"))


def test_a_process_that_failed_is_not_used_again():
    with workers.pool(1):
        with pytest.raises(UserError) as refusal:
            workers.call(refuse, kind="torch")
        assert not psutil.pid_exists(refusal.value.args[0])
        with pytest.raises(RuntimeError, match="ZeroDivisionError"):
            workers.call(crash, kind="torch")
