import os
import subprocess
import sys

from conftest import ROOT

TESTS = """
import numpy as np
import pytest
from numpy.testing import assert_equal

@pytest.fixture
def checked():
    assert len("a") == 1

@pytest.mark.parametrize("values", [[], [1]], ids=["empty", "full"])
def test_loop(values):
    for value in values:
        assert value

def test_fixture_alone(checked):
    pass

def test_raises():
    with pytest.raises(ValueError):
        int("a")

def test_numpy():
    np.testing.assert_allclose(1, 1)

def test_imported():
    assert_equal(1, 1)

def test_skipped():
    pytest.skip("a reason")
"""


def test_only_tests_that_execute_no_assertion_fail(tmp_path):
    (tmp_path / "test_examples.py").write_text(TESTS)
    settings = {"PYTHONPATH": str(ROOT / "tests"), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = ["-q", "-p", "assertion_check", "-o", "enable_assertion_pass_hook=true"]
    printed = subprocess.run(
        [sys.executable, "-m", "pytest", *options],
        cwd=tmp_path,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    ).stdout
    assert "2 failed, 4 passed, 1 skipped" in printed
    assert "FAILED test_examples.py::test_loop[empty]" in printed
    assert "FAILED test_examples.py::test_fixture_alone" in printed
