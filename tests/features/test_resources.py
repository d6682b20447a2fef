import hashlib
import io
import os
import shutil
import subprocess
import sys
import threading

import nltk
import pytest
from conftest import ROOT

from features import downloads, resources
from features.runtime.errors import UserError

FILES = {"corpora/wordnet/data.noun": b"dog", "models/word2vec_sample/pruned.word2vec.txt": b"1"}


@pytest.fixture
def installed(monkeypatch, tmp_path):
    """The user's NLTK data, in miniature, beside an empty cache."""
    root = tmp_path / "nltk_data"
    for name, content in FILES.items():
        (root / name).parent.mkdir(parents=True)
        (root / name).write_bytes(content)
    monkeypatch.setattr(nltk.data, "path", [str(tmp_path / "absent"), str(root)])
    monkeypatch.setattr(resources, "KEPT_SHA256", hashlib.sha256(b"dog1").hexdigest())
    fetched = ((name, io.BytesIO(b"downloaded")) for name in FILES)
    monkeypatch.setattr(downloads, "_fetch", lambda package: fetched)
    monkeypatch.setenv("MCSCRIPT_CACHE", str(tmp_path / "cache"))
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


def test_wordnet_opens_in_a_cache_that_anyone_may_write_to(monkeypatch, tmp_path):
    folder = shutil.copytree(
        resources.nltk_folder() / resources.WORDNET, tmp_path / resources.WORDNET
    )
    for path in tmp_path, *tmp_path.rglob("*"):
        path.chmod(0o777)
    hard_linked(folder)
    monkeypatch.setattr(resources, "nltk_folder", lambda: tmp_path)
    first, *_ = resources.wordnet.__wrapped__().synsets("geese")
    assert first.name() == "goose.n.01"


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
    labels = [label for own in nlp.meta["labels"].values() for label in own]
    assert len(labels) > 100
    assert [nlp.vocab.strings[nlp.vocab.strings[label]] for label in labels] == labels


def test_loading_imports_nothing_heavy_and_bars_nothing_for_good():
    script = """
import sys
from features import resources
resources.pipeline(), resources.wordnet(), resources.stemmer()
assert not {"torch", "sklearn", "scipy.stats"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)
