"""Our reader of WordNet's files gives what NLTK's gives."""

import random

import nltk
import pytest
from nltk.corpus.reader import WordNetCorpusReader

from features import resources, wordnet

AWKWARD = ["geese", "frozen", "axes", "Paris", "galore", "ice_cream", "ice cream", "", "é", "1"]
FIRST_AND_LAST = ["'hood", "zyrian", "aah", "zoom_in", ".22-caliber", "zymotic", "!", "zzz"]


class Reference(WordNetCorpusReader):
    def open(self, file):
        return (resources.wordnet_folder() / file).open(encoding="utf-8")

    def map_wn(self, version=""):
        """Only other languages need it."""


def ids(synsets):
    """NLTK calls some adjectives "s", though they are in the file for "a"."""
    return [(synset.pos().replace("s", "a"), synset.offset()) for synset in synsets]


@pytest.mark.filterwarnings("ignore:The multilingual")
def test_senses_glosses_and_relations_are_nltks(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(resources.wordnet_folder())])
    reference = Reference(str(resources.wordnet_folder()), None)
    drawn = random.Random(0).sample(sorted(reference.all_lemma_names()), 300)
    inflected = [word + ending for word in drawn[:100] for ending in ("s", "ed", "er")]
    for word in *AWKWARD, *FIRST_AND_LAST, "hot", "buy", *drawn, *inflected:
        assert wordnet.base_form(word, "v") == reference.morphy(word, "v")
        senses = wordnet.synsets(word)
        assert senses == ids(reference.synsets(word))
        for sense, expected in zip(senses, reference.synsets(word)):
            assert wordnet.definition(sense) == expected.definition()
            assert set(wordnet.hypernyms(sense)) == set(ids(expected.hypernyms()))
            entries = [entry for entry in expected.lemmas() if entry.name() == word]
            derived, opposed = map(set, wordnet.derivations_and_antonyms(sense, word))
            forms = (form for entry in entries for form in entry.derivationally_related_forms())
            assert derived == set(ids(form.synset() for form in forms))
            assert opposed == set(ids(form.synset() for e in entries for form in e.antonyms()))


def test_the_entries_around_every_block_boundary_are_found():
    for part, name in wordnet.PARTS_OF_SPEECH.items():
        lines = (resources.wordnet_folder() / f"index.{name}").read_bytes().splitlines()
        first_lines = {line.strip(b"\n") for line in wordnet._index(part)[2]}
        boundaries = [number for number, line in enumerate(lines) if line in first_lines]
        near = [line for number in boundaries for line in lines[number - 1 : number + 2]]
        entries = [line.decode().split() for line in near if not line.startswith(b" ")]
        assert len(entries) > 100
        assert all(wordnet._offsets(entry[0], part)[-1] == int(entry[-1]) for entry in entries)
