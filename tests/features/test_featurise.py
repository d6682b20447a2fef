import gzip

import numpy as np
import pytest
from conftest import INPUTS

from features import annotation, conceptnet, resources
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
    before = featurise(sample["dev"], ["overlap"]).examples[0].arrays["overlap"]
    for path in [*cache.folder("arrays").iterdir(), *cache.folder("annotations").iterdir()]:
        path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    np.testing.assert_array_equal(
        featurise(sample["dev"], ["overlap"]).examples[0].arrays["overlap"], before
    )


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
