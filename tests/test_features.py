import gzip
import io
import pickle
import tarfile

import numpy as np
import pytest
from conftest import INPUTS
from gensim.models import KeyedVectors

from features import annotation, conceptnet, resources, vectors
from features.featurise import featurise
from features.records import Answer, Passage, Question
from features.runtime import cache
from features.runtime.errors import UserError

QUESTION = Question(
    "0", "Who bought a car?", (Answer("0", "2 cold dogs"), Answer("1", "ice cream"))
)
STORY = Passage("0", "Two hot poodles buy an automobile in summer", (QUESTION,))


def marked(corpus, channel, text):
    (example,) = corpus.examples
    row = example.arrays[channel][text, example.span(0)]
    return {corpus.vocabulary[word].text: value for word, value in zip(example.words, row) if value}


def test_matches():
    corpus = featurise([STORY], ["matches"])
    assert marked(corpus, "word", 1) == {}
    assert marked(corpus, "lemma", 1) == {"buy": 100}
    assert marked(corpus, "word", 2) == {"Two": 100}
    assert "automobile" in marked(corpus, "synonym", 1)
    assert marked(corpus, "hypernym", 2) == {"poodles": 100}
    assert marked(corpus, "antonym", 2) == {"hot": 100}
    nearness = marked(corpus, "cosine", 1)
    assert nearness["automobile"] > 60 > nearness["poodles"]


def test_each_text_is_parsed_once(monkeypatch):
    first = annotation.annotate(["A new text.", ""])
    assert len(first[""]) == 1
    monkeypatch.delattr(resources, "pipeline")
    assert annotation.annotate(["", "A new text."]) == first


def test_truncated_cache_files_are_recomputed(sample):
    before = featurise(sample["dev"], ["overlap"]).stacked("overlap")
    for path in [*cache.folder("arrays").iterdir(), *cache.folder("annotations").iterdir()]:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    np.testing.assert_array_equal(featurise(sample["dev"], ["overlap"]).stacked("overlap"), before)


def test_a_package_is_unpacked_in_part_and_fetched_again_if_damaged(monkeypatch, tmp_path):
    fetches = []

    def download(url, sha256, target, advice):
        fetches.append(url)
        with tarfile.open(target, "w:bz2") as tar:
            for name in "lib/keep/a", "lib/other/b":
                entry = tarfile.TarInfo(name)
                entry.size = 4
                tar.addfile(entry, io.BytesIO(b"data"))
        return target

    monkeypatch.setenv("MCSCRIPT_CACHE", str(tmp_path))
    monkeypatch.setattr(resources, "download", download)
    package = resources.Package("tiny", "noarch/tiny-1-0.tar.bz2", "", "lib/", ("keep/",))
    folder = resources.unpacked(package)
    assert [path.name for path in resources.unpacked(package).iterdir()] == ["keep"]
    (folder / "keep" / "a").write_text("d")
    assert (resources.unpacked(package) / "keep" / "a").read_text() == "data"
    assert len(fetches) == 2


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


def test_conceptnet_relates_words_and_pairs_in_both_directions(tmp_path):
    rows = [
        "RelatedTo\tdog\tpoodle",
        "RelatedTo\thot\tcold",
        "Antonym\tcold\thot",
        "RelatedTo\tice cream\tsummer",
        "RelatedTo\tin\tcar",
    ]
    (tmp_path / "c.tsv").write_text("\n".join(rows))
    corpus = featurise([STORY], ["conceptnet"], {"conceptnet": tmp_path / "c.tsv"})
    assert marked(corpus, "relation", 1) == {}
    assert marked(corpus, "relation", 2) == {"poodles": 1, "hot": 2}
    assert marked(corpus, "relation", 3) == {"summer": 1}


def test_the_official_dump_gives_its_strong_english_edges(tmp_path):
    def row(head, tail, weight):
        return f'/a/[/r/IsA/,{head}/,{tail}/]\t/r/IsA\t{head}\t{tail}\t{{"weight": {weight}}}\n'

    rows = (
        row("/c/en/dog/n", "/c/en/pet", 1.0)
        + row("/c/fr/chat", "/c/en/pet", 2)
        + row("/c/en/a", "/c/en/b", 0.5)
    )
    (tmp_path / "c.csv.gz").write_bytes(gzip.compress(rows.encode()))
    assert list(conceptnet.triples(tmp_path / "c.csv.gz")) == [("isa", "dog", "pet")]
    with pytest.raises(UserError, match="line 1"):
        conceptnet.index(INPUTS / "quiz.csv")
