import hashlib
import io
import os
import shutil
import subprocess
import sys
import threading
from itertools import chain

import nltk
import pytest
from conftest import ROOT

from features import downloads, resources
from features.runtime.errors import UserError

FILES = {"corpora/wordnet/data.noun": b"dog", "models/word2vec_sample/pruned.word2vec.txt": b"1"}


@pytest.fixture
def installed(monkeypatch, use_cache, tmp_path):
    """The user's NLTK data, in miniature, beside an empty cache."""
    root = tmp_path / "nltk_data"
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_bytes(content)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "absent"), str(root)])
    monkeypatch.setattr(resources, "KEPT_SHA256", hashlib.sha256(b"dog1").hexdigest())
    fetched = ((name, io.BytesIO(b"downloaded")) for name in FILES)
    monkeypatch.setattr(downloads, "_fetch", lambda package: fetched)
    use_cache(tmp_path / "cache")
    return root


def zipped(folder):
    shutil.make_archive(folder, "zip", folder.parent, folder.name)
    shutil.rmtree(folder)


def hard_linked(folder):
    for file in folder.iterdir():
        os.link(file, folder.parent / file.name)


def group_writable(folder):
    for path in folder.parent, folder, *folder.iterdir():
        path.chmod(0o775)


def edited(folder):
    for file in folder.iterdir():
        file.write_text("another edition")


def in_a_broken_zip(folder):
    shutil.rmtree(folder)
    folder.with_suffix(".zip").write_text("PK")


@pytest.mark.parametrize("change", [zipped, hard_linked, group_writable])
def test_installed_nltk_data_spares_the_download(installed, change):
    for part in resources.NLTK.keep:
        change(installed / part)
    assert {name: (resources.nltk_folder() / name).read_bytes() for name in FILES} == FILES


@pytest.mark.parametrize("change", [shutil.rmtree, edited, in_a_broken_zip])
def test_other_nltk_data_is_passed_over(installed, change):
    change(installed / resources.WORDNET)
    assert resources.word2vec_sample().read_bytes() == b"downloaded"


def test_the_checksum_for_installed_data_is_that_of_the_download(monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(resources.nltk_folder())])
    assert "corpora/wordnet/data.noun" in dict(resources._installed_nltk_data())


def test_both_packages_are_fetched_at_once_and_a_failure_is_reported(monkeypatch):
    together = threading.Barrier(2, timeout=60)

    def spacy_folder():
        if threading.current_thread().daemon:
            together.wait()
        raise UserError("no network")

    monkeypatch.setattr(resources, "spacy_folder", spacy_folder)
    monkeypatch.setattr(resources, "nltk_folder", together.wait)
    with pytest.raises(UserError, match="no network"):
        resources.fetch_all()


def test_every_label_of_the_pipeline_can_be_spelled():
    nlp = resources.pipeline()
    labels = [*chain(*nlp.pipe_labels.values()), *resources.entity_recogniser().labels]
    assert len(labels) > 100
    assert [nlp.vocab.strings[nlp.vocab.strings[label]] for label in labels] == labels


def test_loading_imports_nothing_heavy_and_restores_the_interpreter():
    script = """
import gc, sys
from features import resources
resources.pipeline(), resources.zipf_frequency(), resources.stemmer()
assert gc.isenabled() and "ner" not in resources.pipeline().component_names
assert not {"torch", "sklearn", "scipy.stats"} & set(sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


@pytest.mark.parametrize("unit", ["😀", "!", "(", "a", "a.", "'s"])
def test_a_long_run_without_spaces_is_tokenised_in_pieces(monkeypatch, unit):
    nlp = resources.pipeline()
    text = f"I can't say {unit * 2000} and can't stop."
    (tokeniser,) = nlp.tokenizer.args
    searched, search = [], tokeniser.suffix_search

    def recording(string):
        searched.append(len(string))
        return search(string)

    monkeypatch.setattr(tokeniser, "suffix_search", recording)
    document = nlp.make_doc(text)
    assert max(searched) <= resources.RUN_PIECE
    assert document.text == text
    assert [token.norm_ for token in document[-5:]] == ["and", "can", "not", "stop", "."]


def test_a_long_web_address_stays_one_token():
    address = "https://example.org/" + "page/" * 50
    assert [token.text for token in resources.pipeline().make_doc(address)] == [address]
