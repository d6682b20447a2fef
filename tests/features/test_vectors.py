import bz2
import gzip
import pickle
import re
import shutil
import zlib

import numpy as np
import pytest
from conftest import INPUTS
from gensim.models import KeyedVectors

from features import resources, vector_files, vectors
from features.featurise import featurise
from features.runtime import cache
from features.runtime.errors import UserError


@pytest.mark.parametrize("name", ["vectors-glove.txt", "vectors-word2vec.txt"])
@pytest.mark.parametrize(
    ("suffix", "save"),
    [
        (".txt", bytes),
        (".gz", gzip.compress),
        (".bz2", bz2.compress),
        (".txt", lambda data: data.replace(b"\n", b"\n\n").rstrip()),
        (".txt", lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n")),
    ],
)
def test_vector_files(tmp_path, name, suffix, save):
    path = tmp_path / f"vectors{suffix}"
    path.write_bytes(save((INPUTS / name).read_bytes()))
    size, by_word = vector_files.read(path, {".", "café", "absent"})
    assert size == 3
    assert {word: row.tolist() for word, row in by_word.items()} == {
        ".": [1, 2, 3],
        "café": [7, 8, 9],
    }


def test_binary_vectors_keep_only_wanted_rows(tmp_path):
    written = KeyedVectors(50)
    written.add_vectors(
        [f"w{i}é" for i in range(99)], np.random.default_rng(0).normal(size=(99, 50))
    )
    written.save_word2vec_format(str(tmp_path / "v.bin.gz"), binary=True)
    _, by_word = vector_files.read(tmp_path / "v.bin.gz", {"w98é"})
    assert by_word.keys() == {"w98é"}
    np.testing.assert_array_equal(by_word["w98é"], written["w98é"])


@pytest.mark.parametrize(
    "content",
    [
        (INPUTS / "vectors-error-page.txt").read_bytes(),
        b"",
        pickle.dumps({"a": [1.0]}),
        b"2 2\na 1 2\n",
        b"a 1 2\nb 1",
        b"a 1 nan",
        b"2 2\na " + bytes(8) + b"b " + bytes(7),
    ],
)
def test_other_files_are_not_vectors(tmp_path, content):
    (tmp_path / "v.txt").write_bytes(content)
    with pytest.raises(UserError, match=r"v\.txt: .*word2vec.*GloVe"):
        vector_files.read(tmp_path / "v.txt", {"a"})


@pytest.mark.parametrize("content", [b"a 1 2\n", gzip.compress(b"a 1 2\n" * 9999)[:-9]])
def test_broken_archives_are_not_vectors(tmp_path, content):
    (tmp_path / "v.gz").write_bytes(content)
    with pytest.raises(UserError, match=r"v\.gz: .*word2vec.*GloVe"):
        vector_files.read(tmp_path / "v.gz", {"a"})


def looked_up(path, *words):
    return {word: row.tolist() for word, row in vector_files.read(path, words)[1].items()}


def test_numberbatch_gives_its_english_words(tmp_path):
    assert looked_up(INPUTS / "vectors-numberbatch.txt", "box") == {
        "box": pytest.approx([0.5, 0.1, 0.2])
    }
    (tmp_path / "v.txt").write_text("3 1\n/c/de/gift 1\n/c/en/gift 2\n/c/fr/chat 3\n")
    assert looked_up(tmp_path / "v.txt", "gift", "chat") == {"gift": [2]}


def test_words_with_one_hash_stay_apart_and_a_first_vector_counts(tmp_path):
    assert zlib.crc32(b"plumless") == zlib.crc32(b"buckeroo")
    (tmp_path / "v.txt").write_text("plumless 1 1\nbuckeroo 2 2\nplumless 3 3\n")
    by_word = looked_up(tmp_path / "v.txt", "plumless", "buckeroo")
    assert by_word == {"plumless": [1, 1], "buckeroo": [2, 2]}


def test_a_file_is_read_through_once_until_it_changes(tmp_path, monkeypatch, use_cache):
    use_cache(tmp_path / "cache")  # Windows cannot delete the entries that other tests have mapped
    path = tmp_path / "v.gz"
    path.write_bytes(gzip.compress(b"a 1 2\nb 3 4\n"))
    assert looked_up(path, "a") == {"a": [1, 2]}
    shutil.rmtree(cache.folder("vectors"))
    with monkeypatch.context() as patch:
        patch.delattr(vector_files, "_scan")
        assert looked_up(path, "b") == {"b": [3, 4]}
    path.write_bytes(gzip.compress(b"b 5 6\n"))
    assert looked_up(path, "a", "b") == {"b": [5, 6]}


def test_the_word2vec_sample_has_the_values_that_gensim_reads():
    expected = KeyedVectors.load_word2vec_format(resources.word2vec_sample(), limit=300)
    _, by_word = vector_files.read(resources.word2vec_sample(), expected.index_to_key)
    np.testing.assert_array_equal(list(by_word.values()), expected.vectors)


def test_vectors_that_cover_almost_nothing_are_refused(sample):
    def check(file):
        corpus = featurise(sample["dev"][:2], ["glove"], {"glove": file})
        return vectors.check_coverage(corpus, "glove", file)

    assert re.match(r"glove vectors cover [789]\d\.\d%", check(resources.word2vec_sample()))
    with pytest.raises(UserError, match=r"vectors-glove\.txt: .* only 0\.0% .*--glove"):
        check(INPUTS / "vectors-glove.txt")


def test_gensim_data_names(monkeypatch):
    monkeypatch.setattr("gensim.downloader.load", lambda name, return_path: f"/data/{name}.gz")
    assert vectors.locate("glove-wiki-gigaword-300").name == "glove-wiki-gigaword-300.gz"
    with pytest.raises(UserError, match="no such file"):
        vectors.locate("glove-typo.txt")
