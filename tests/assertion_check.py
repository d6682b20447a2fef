"""A pytest plugin that fails any test which passes without executing an assertion."""

import functools
import re
import sys

import pytest
from _pytest.assertion import rewrite, util

# Calls that count as assertions, and the modules, beside the test's own, where they are looked for.
CHECK_NAME = re.compile(r"assert_\w+|raises|warns|expect")
CHECK_MODULES = ("pytest", "numpy.testing", "pandas.testing", "torch.testing")

# Bytecode that pytest cached without enable_assertion_pass_hook would report no assertions.
rewrite.PYC_TAIL = f".assertion-pass{rewrite.PYC_TAIL}"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    asserted = False

    def record(*_):
        nonlocal asserted
        asserted = True
        util._assertion_pass = None  # while it is set, pytest formats every assertion that passes

    def recording(check):
        @functools.wraps(check)
        def call(*arguments, **options):
            __tracebackhide__ = True
            record()
            return check(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(util, "_assertion_pass", record)  # what calls the pytest_assertion_pass hook
        for module in filter(None, [item.module, *map(sys.modules.get, CHECK_MODULES)]):
            for name in filter(CHECK_NAME.fullmatch, dir(module)):
                patch.setattr(module, name, recording(getattr(module, name)))
        result = yield
    if not asserted:
        pytest.fail("the test passed without executing an assertion", pytrace=False)
    return result
