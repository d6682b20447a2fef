"""The trainer and the predictor, with stand-in models that report what their workers get."""

import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace

import numpy as np
import psutil
import pytest
from conftest import INPUTS, ROOT

from competition.run import Member, Run
from competition.training import devices, tasks
from competition.training.predictor import Predictor
from competition.training.tasks import Split
from competition.training.trainer import Trainer
from features import chunks
from features.featurise import build_corpus, featurise
from features.runtime import cache
from features.runtime.errors import UserError
from models import MODELS
from models.contract import Model


class Spy(Model):
    name: str = ""
    steps: int = 0  # of a tenth of a second
    wanted: tuple[str, ...] = ()

    @property
    def layers(self):
        return set(self.wanted)

    def fit(self, corpus, training):
        for _ in range(self.steps):
            time.sleep(0.1)
            training.advance(1 / self.steps)
        return {
            "labels": corpus.correct,
            "tables": np.array(list(corpus.tables), str),
            "process": os.getpid(),
            "gpu": os.environ["CUDA_VISIBLE_DEVICES"],
            "spacy": "spacy" in sys.modules,
        }

    def scores(self, weights, corpus):
        assert not corpus.correct.any()
        return np.concatenate([np.diff(e.starts)[e.answer_rows] for e in corpus.examples])

    def ablations(self, weights, corpus):
        return {"process": np.full(len(corpus.correct), os.getpid())}


class GpuSpy(Spy):
    def network(self):
        import torch

        return torch


@pytest.fixture
def train(sample):
    """Train models on a few passages, and have them answer the same."""

    def run(*models, deadline=math.inf, **options):
        members = [Member.of("spy", model, seed) for seed, model in enumerate(models)]
        targets = [Split("same", sample["dev"], ablate=True)]
        return fit(
            Trainer(**{"jobs": 1, **options}),
            members,
            Split("train", sample["dev"]),
            targets,
            deadline,
        )

    return run


def fit(trainer, members, train, targets, deadline=math.inf):
    planned = {member: trainer.task(member, train, targets) for member in members}
    done = trainer.run([[task] for task in planned.values()], deadline)
    return {member: done[task] for member, task in planned.items() if task in done}


def seen(results, what):
    return [result.fit.weights[what].tolist() for result in results.values()]


def files():
    return {path: cache.stamp(path) for path in cache.root().rglob("*")}


def test_a_worker_gets_its_own_layers_and_only_training_labels(sample):
    passages = sample["dev"]
    members = [Member.of("spy", Spy(wanted=wanted), 0) for wanted in [(), ("glove",)]]
    splits = Split("train", passages, (0, 2)), [Split("oof", passages, (1,))]
    results = fit(Trainer(jobs=1), members, *splits)
    assert seen(results, "tables") == [[], ["glove"]]
    assert seen(results, "labels")[0] == featurise(passages, []).subset([0, 2]).correct.tolist()
    assert seen(results, "spacy") == [False, False]
    assert not any(map(psutil.pid_exists, seen(results, "process")))


def test_members_are_reused_unless_damaged(train):
    models = Spy(name="reused"), Spy(name="damaged")
    first = train(*models)
    path = max(cache.folder("members").iterdir(), key=lambda path: path.stat().st_mtime_ns)
    path.write_bytes(path.read_bytes().replace(b"\1", b"\0", 1))
    before, after = seen(first, "process"), seen(train(*models), "process")
    assert (before[0] == after[0], before[1] == after[1]) == (True, False)


def test_users_models_never_share_a_process_with_other_models():
    subclass = type("Mine", (type(MODELS["lexical"]),), {"__module__": "__main__"})
    models = [
        Spy(),
        Spy(name="keras"),
        subclass(),
        MODELS["trian"],
        MODELS["zmu-cnn"],
    ]
    assert len(set(map(tasks.worker_group, models))) == len(models)


def test_an_edit_during_a_run_stores_nothing(train, monkeypatch, tmp_path):
    class Editor(Spy):
        def fit(self, corpus, training):
            import edited_meanwhile

            with open(edited_meanwhile.__file__, "a") as file:
                file.write("SIGN = -1")
            return {}

    (tmp_path / "edited_meanwhile.py").write_text("")
    monkeypatch.syspath_prepend(tmp_path)
    before = set(cache.folder("members").iterdir())
    with pytest.raises(UserError, match="changed during the run"):
        train(Editor())
    assert set(cache.folder("members").iterdir()) == before


def test_vectors_that_cover_nothing_are_refused(train, tmp_path):
    (tmp_path / "v.txt").write_text("/c/en/the 1 2\n/c/en/a 2 1\n")
    with pytest.raises(UserError, match="cover only"):
        train(Spy(wanted=("glove",)), sources={"glove": tmp_path / "v.txt"})


def test_asking_stays_warm_and_leaves_nothing_behind(train, sample, monkeypatch):
    ((member, result),) = train(Spy()).items()
    predictor, before = Predictor(Run({}, {}, {member: [result.fit] * 2}), jobs=1), files()
    new = [replace(passage, text=f"Never seen. {passage.text}") for passage in sample["dev"]]
    expected = result.outputs["same"].probabilities
    np.testing.assert_array_equal(predictor.predict(new).ensemble, expected)
    model_worker = predictor.predict(new, ablate=True).ablations["process"][0]
    feature_worker = predictor.in_feature_worker(os.getpid)

    monkeypatch.setattr(chunks, "CHARACTERS", 1000)
    np.testing.assert_array_equal(predictor.predict(new).ensemble, expected)
    assert set(predictor.predict(new, ablate=True).ablations["process"]) == {model_worker}
    assert predictor.in_feature_worker(os.getpid) == feature_worker
    assert files() == before

    del predictor
    assert not any(psutil.pid_exists(int(process)) for process in (model_worker, feature_worker))


def test_chunks_give_the_corpus_of_one_piece(sample, monkeypatch):
    passages, layers = sample["dev"], ["glove", "matches"]
    whole = build_corpus(passages, layers, {})
    monkeypatch.setattr(chunks, "CHARACTERS", 2000)
    assert len(chunks.split(passages)) > 2
    joined = featurise(passages, layers)
    assert joined.vocabulary == whole.vocabulary
    np.testing.assert_equal(joined.tables, whole.tables)
    for ours, theirs in zip(joined.examples, whole.examples, strict=True):
        np.testing.assert_equal([ours.words, ours.arrays], [theirs.words, theirs.arrays])


def test_a_member_that_cannot_finish_makes_way(train):
    train(Spy())  # the features
    slow, quick, deadline = Spy(steps=10_000), Spy(steps=1), time.monotonic() + 300
    assert [m.model for m in train(slow, slow, quick, deadline=deadline)] == [quick]
    assert not train(slow, deadline=time.monotonic())
    assert [m.model for m in train(slow, slow, quick, deadline=time.monotonic())] == [quick]


@pytest.fixture
def gpus(monkeypatch):
    """Of GPUs 3, 4 and 7, the first is too old."""
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3,4,7")
    monkeypatch.setattr(devices, "try_gpu", lambda _, n: UserError("too old") if n == "3" else "T4")


def test_networks_spread_over_the_gpus_that_work(gpus):
    assign = devices.LocalBackend(None).assign_gpu
    with assign("torch") as first, assign(None) as second, assign("torch") as third:
        assert [first, second, third] == ["4", "-1", "7"]
    frameworks = [tasks.framework_of(MODELS[n]) for n in ("trian", "zmu-cnn", "lexical", "4lang")]
    assert frameworks == ["torch", "tensorflow", None, None]


def test_a_full_gpu_makes_the_next_worker_wait(gpus, monkeypatch):
    monkeypatch.setattr(devices, "WORKERS_PER_GPU", 1)
    assign, waiting = devices.LocalBackend(None).assign_gpu, ThreadPoolExecutor(1)
    with assign("torch"):
        with assign("torch") as second:
            third = waiting.submit(assign("torch").__enter__)
            assert not wait([third], 0.2).done
        assert third.result() == second


def test_each_framework_is_checked_on_the_gpu_by_itself(gpus, monkeypatch):
    makes = {"torch": "T4", "tensorflow": UserError("no CUDA")}
    monkeypatch.setattr(devices, "try_gpu", lambda framework, _: makes[framework])
    describe = devices.LocalBackend(None).describe
    assert [describe("torch"), describe("tensorflow")] == ["cuda (T4)", "cpu, since no CUDA"]


def test_the_device_is_printed_once_and_is_part_of_the_key(gpus, train, capsys):
    on_gpu = train(GpuSpy(), Spy())
    assert capsys.readouterr().err.count("Device: cuda (T4)") == 1
    on_cpu = train(GpuSpy(), Spy(), device="cpu")
    assert seen(on_gpu, "gpu") + seen(on_cpu, "gpu") == ["4", "-1", "-1", "-1"]
    assert seen(on_gpu, "process")[1] == seen(on_cpu, "process")[1]


def test_a_gpu_that_does_not_work_is_passed_over_or_refused(gpus, train, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "3")
    assert devices.LocalBackend(None).describe("torch") == "cpu, since too old"
    with pytest.raises(UserError, match="--device cuda: too old"):
        train(Spy(), device="cuda")


def test_a_gpu_is_really_tried():
    assert "PyTorch cannot use the GPU" in str(devices.try_gpu("torch", "99"))


def test_a_script_needs_no_main_guard_and_stays_light(tmp_path):
    script = """
import sys
import numpy as np
from competition.data.readers import read
from competition.training.tasks import Split
from competition.training.trainer import Trainer
from competition.run import Member
from models.contract import Model

class Even(Model):
    layers = property(lambda _: set())

    def fit(self, corpus, training):
        return {}

    def scores(self, weights, corpus):
        return np.zeros(len(corpus.correct))

print("started")
member = Member.of("even", Even(), 0)
trainer = Trainer()
trainer.run([[trainer.task(member, Split("train", read(sys.argv[1])))]])
print({"spacy", "torch", "tensorflow", "nltk"} & set(sys.modules))
"""
    (tmp_path / "script.py").write_text(script)
    command = [sys.executable, tmp_path / "script.py", INPUTS / "quiz.csv"]
    printed = subprocess.check_output(command, env={**os.environ, "PYTHONPATH": str(ROOT)})
    assert printed.split() == [b"started", b"set()"]
