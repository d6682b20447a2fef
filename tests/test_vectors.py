import gzip
import pickle

import numpy as np
import pytest
from conftest import INPUTS
from gensim.models import KeyedVectors

from features import vectors
from features.runtime.errors import UserError


@pytest.mark.parametrize("name", ["vectors-glove.txt", "vectors-word2vec.txt"])
@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        (".txt", bytes),
        (".gz", gzip.compress),
        (".txt", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
    ],
)
def test_vector_files(tmp_path, name, suffix, save):
    path = tmp_path / f"vectors{suffix}"
    path.write_bytes(save((INPUTS / name).read_bytes()))
    size, found = vectors.read(path, {".", "café", "absent"})
    assert size == 3
    assert {word: row.tolist() for word, row in found.items()} == {
        ".": [1, 2, 3],
        "café": [7, 8, 9],
    }


def test_binary_vectors_keep_only_wanted_rows(tmp_path):
    written = KeyedVectors(50)
    written.add_vectors(
        [f"w{i}é" for i in range(99)], np.random.default_rng(0).normal(size=(99, 50))
    )
    written.save_word2vec_format(str(tmp_path / "v.bin.gz"), binary=True)
    _, found = vectors.read(tmp_path / "v.bin.gz", {"w98é"})
    assert found.keys() == {"w98é"}
    np.testing.assert_array_equal(found["w98é"], written["w98é"])


@pytest.mark.parametrize(
    "content",
    [
        (INPUTS / "vectors-error-page.txt").read_bytes(),
        b"",
        pickle.dumps({"a": [1.0]}),
        b"2 2\na 1 2\n",
        b"a 1 2\nb 1",
        b"a 1 nan",
    ],
)
def test_other_files_are_not_vectors(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(UserError, match=r"v\.txt: .*word2vec.*GloVe"):
        vectors.read(tmp_path / "v.txt", {"a"})


def test_gensim_data_names(monkeypatch):
    monkeypatch.setattr("gensim.downloader.load", lambda name, return_path: f"/data/{name}.gz")
    assert vectors.locate("glove-wiki-gigaword-300").name == "glove-wiki-gigaword-300.gz"
    with pytest.raises(UserError, match="no such file"):
        vectors.locate("glove-typo.txt")
