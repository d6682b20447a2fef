import functools
import hashlib
import threading
from dataclasses import replace
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from conftest import INPUTS

from competition.data import splits
from competition.data.folds import assign_folds
from competition.data.readers import read
from features.duplicates import occurs_in
from features.runtime.errors import UserError


def test_questions_without_a_passage_go_by_their_words():
    train = read(INPUTS / "kaggle" / "train.csv")
    (question,) = train[0].questions
    again = replace(question, text=question.text.upper(), answers=question.answers[::-1])
    copy = replace(train[0], id="copy", questions=(again,))
    assert occurs_in(train, [copy]).nonzero()[0].tolist() == [0]
    folds = assign_folds([*train, copy], 5)
    assert folds[0] == folds[-1]
    assert len(set(folds)) == 5


def test_one_passage_in_two_files_stays_in_one_fold(sample):
    train = splits.joined([sample["train"], sample["train"]])
    assert len({passage.id for passage in train}) == len(train)
    first, second = assign_folds(train, 5).reshape(2, -1)
    assert first.tolist() == second.tolist()


def test_the_trial_file_leaks(real_data, capsys):
    folder = real_data / "mcscript"
    train = [folder / "train-data.xml", folder / "trial-data.xml"]
    data = splits.without_training_leaks(splits.load(data=str(folder), train=train))
    assert "Left out 15 training passages" in capsys.readouterr().err
    assert len({passage.id for passage in data.train}) == len(data.train)


def test_training_on_dev_leaves_no_dev_to_score(sample):
    data = splits.load(data="sample", train_on_dev=True)
    assert [p.text for p in data.train] == [p.text for p in sample["train"] + sample["dev"]]
    assert data.dev == []


def test_pretraining_never_sees_a_passage_that_could_be_held_out():
    with pytest.raises(UserError, match="every pretraining passage"):
        splits.with_pretraining(splits.load(data="sample"), read(splits.SAMPLE / "train-data.xml"))


@pytest.fixture
def server(monkeypatch, use_cache, tmp_path):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=splits.SAMPLE)
    with HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(splits, "ADDRESS", f"http://127.0.0.1:{server.server_port}/")
        use_cache(tmp_path)
        yield server
        server.shutdown()


def test_downloads_are_kept_and_mended(server, monkeypatch, tmp_path, sample):
    sums = {
        name: hashlib.sha256((splits.SAMPLE / name).read_bytes()).hexdigest()
        for name in splits.CHECKSUMS
    }
    monkeypatch.setattr(splits, "CHECKSUMS", sums)
    assert splits.load().test == sample["test"]
    (tmp_path / "downloads" / "test-data.xml").write_text("<data>")
    assert splits.load().test == sample["test"]
    server.shutdown()
    server.server_close()
    assert splits.load().test == sample["test"]


def test_a_failed_download_names_the_alternatives(server):
    with pytest.raises(UserError, match=r"wrong checksum.*--data DIR.*--data sample"):
        splits.load()
    server.shutdown()
    server.server_close()
    with pytest.raises(UserError, match=r"--data DIR.*--data sample"):
        splits.load()
