"""Memory-mapped cache entries, within the limits of Windows and macOS."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from conftest import ROOT

from features.runtime import cache

LARGE = np.arange(cache.BLOCK // 4, dtype=np.float64)


@pytest.fixture(autouse=True)
def empty_cache(use_cache, tmp_path):
    use_cache(tmp_path)


def test_an_entry_may_be_stored_again_while_it_is_mapped(monkeypatch):
    def as_on_windows(source, target):
        raise PermissionError(target)

    cache.put("arrays", "key", LARGE)
    mapped = cache.get("arrays", "key", mapped=True)
    cache.put("arrays", "key", LARGE)
    monkeypatch.setattr(Path, "replace", as_on_windows)
    cache.put("arrays", "key", LARGE)
    assert np.array_equal(cache.get("arrays", "key"), mapped)
    assert [path.name for path in cache.folder("arrays").iterdir()] == ["key"]
    with pytest.raises(PermissionError):
        cache.put("arrays", "another key", LARGE)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on open files")
def test_more_entries_can_be_loaded_than_files_can_be_open():
    cache.put("arrays", "key", LARGE)
    script = """
import resource
from features.runtime import cache
resource.setrlimit(resource.RLIMIT_NOFILE, (32, 32))
print(sum(array[1] for array in [cache.get("arrays", "key", mapped=True) for _ in range(40)]))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT).strip() == b"40.0"
