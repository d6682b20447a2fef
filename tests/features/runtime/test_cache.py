"""What happens to damaged and old entries of the cache."""

import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from features.runtime import cache, eviction, fingerprint
from features.runtime.errors import UserError
from features.runtime.text_store import TextStore

KEY = cache.digest("an entry")


@pytest.fixture
def own_cache(use_cache, tmp_path):
    use_cache(tmp_path)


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
    for loaded, array in zip(cache.get("arrays", KEY, mapped=True), arrays, strict=True):
        np.testing.assert_array_equal(loaded, array, strict=True)
        assert loaded.flags.aligned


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
