"""A framework that is absent, broken or without a GPU."""

import sys
from types import SimpleNamespace

import pytest

from features.runtime.errors import UserError
from features.runtime.tasks import unwatched
from models import MODELS
from models.contract import Training
from models.gpu import check_gpu

CASES = [("trian", "torch", "PyTorch"), ("zmu-cnn", "tensorflow", "TensorFlow")]


@pytest.mark.parametrize(("name", "package", "title"), CASES)
def test_an_absent_framework_says_what_to_install(monkeypatch, name, package, title):
    monkeypatch.setitem(sys.modules, package, None)
    message = f"^{title} is not installed; run: pip install {package}"
    with pytest.raises(UserError, match=message):
        MODELS[name].fit(None, Training())
    with pytest.raises(UserError, match=message):
        MODELS[name].scorer({})


@pytest.mark.parametrize(("name", "package", "title"), CASES)
def test_a_broken_framework_is_one_line(monkeypatch, tmp_path, name, package, title):
    (tmp_path / f"{package}.py").write_text("raise ValueError('dtype size changed\\nand more')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, package, raising=False)
    message = rf"^{title} cannot be imported \(ValueError: dtype size changed\).* pip install"
    with pytest.raises(UserError, match=message):
        MODELS[name].fit(None, Training())


def test_each_framework_checks_the_gpu_for_itself(monkeypatch):
    torch = SimpleNamespace(cuda=SimpleNamespace(is_available=lambda: False))
    tensorflow = SimpleNamespace(config=SimpleNamespace(list_physical_devices=lambda kind: []))
    for name, module in ("torch", torch), ("tensorflow", tensorflow), ("keras", SimpleNamespace()):
        monkeypatch.setitem(sys.modules, name, module)
    for _, framework, title in CASES:
        with pytest.raises(UserError, match=f"^{title} cannot use the GPU .*no CUDA"):
            check_gpu(framework, unwatched)
