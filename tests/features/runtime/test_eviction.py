"""A full cache keeps what unfinished runs use."""

import os
import time
from pathlib import Path

import pytest

from features.runtime import cache, eviction

HOUR = 3600


@pytest.fixture(autouse=True)
def full_cache(monkeypatch, use_cache, tmp_path):
    use_cache(tmp_path)
    monkeypatch.setenv("MCSCRIPT_CACHE_GB", "0")


def entry(hours_ago):
    cache.put("arrays", key := cache.digest(hours_ago), b"features")
    os.utime(path := cache.folder("arrays") / key, (time.time() - hours_ago * HOUR,) * 2)
    return path


def test_a_second_run_spares_the_entries_of_one_that_is_still_going(monkeypatch):
    old, in_use, two_hours_ago = entry(3), entry(1), time.time() - 2 * HOUR
    first_run = eviction.afterwards()
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: two_hours_ago)
        first_run.__enter__()
    with eviction.afterwards():
        pass
    assert (old.exists(), in_use.exists()) == (False, True)
    first_run.__exit__(None, None, None)
    assert not list(cache.folder(eviction.RUNNING).iterdir())
    with eviction.afterwards():
        pass
    assert not in_use.exists()


def test_a_killed_run_protects_nothing():
    unused = entry(1)
    (cache.folder(eviction.RUNNING) / f"1000-{'0' * 16}.lock").touch()
    with eviction.afterwards():
        pass
    assert not unused.exists()
    assert not list(cache.folder(eviction.RUNNING).iterdir())


def test_an_entry_that_cannot_be_deleted_is_passed_over(monkeypatch):
    mapped, other, unlink = entry(2), entry(1), Path.unlink

    def as_on_windows(path, **options):
        if path == mapped:
            raise PermissionError(path)
        unlink(path, **options)

    monkeypatch.setattr(Path, "unlink", as_on_windows)
    with eviction.afterwards():
        pass
    assert (mapped.exists(), other.exists()) == (True, False)
