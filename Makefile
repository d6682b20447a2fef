PYTHON ?= python3
# TORCH=cpu takes PyTorch's CPU build from its own index, in place of PyPI's CUDA build.
TORCH ?=
TORCH_INDEX ?= https://download.pytorch.org/whl/$(TORCH)

BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet
VERSION = $(shell $(PYTHON) -c "import sys; print('%d.%d' % sys.version_info[:2])" 2>/dev/null)
CHECK_PYTHON = $(if $(filter 3.11 3.12 3.13,$(VERSION)),,$(error Python 3.11 to 3.13 is needed, \
	and $(PYTHON) is $(or $(VERSION),missing); name another, as in make PYTHON=python3.13))
NEWEST = build/newest-$(VERSION)

.PHONY: demo test lint newest

demo: .venv/runtime
	$(BIN)/python submit.py --ensemble 9 --data sample

test: .venv/development
	$(BIN)/python -m pytest -q -n 2 --dist loadfile

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# Checks the ranges in pyproject.toml: installs the newest libraries that they allow, and trains in
# PyTorch and TensorFlow. The cache is empty, so nothing is reused. A failure leaves the environment.
newest:
	$(CHECK_PYTHON)
	$(PYTHON) -m venv --clear $(NEWEST)
	$(NEWEST)/bin/python -m pip install --quiet uv
	$(NEWEST)/bin/uv pip install --python $(NEWEST) .
	MCSCRIPT_DOWNLOADS="$$($(NEWEST)/bin/python -c "from features.runtime import cache; print(cache.folder('downloads'))")" \
		MCSCRIPT_CACHE=$(NEWEST)/cache $(NEWEST)/bin/mcscript submit --data sample --out $(NEWEST)/run \
		--model trian zmu-cnn kernel lexical 4lang --set epochs=1 hidden=4 vectors=glove
	rm -r $(NEWEST)

$(BIN)/pip:
	$(CHECK_PYTHON)
	$(PYTHON) -m venv .venv

.venv/libraries: requirements.txt | $(BIN)/pip
	$(if $(TORCH),$(INSTALL) --no-deps --index-url $(TORCH_INDEX) -c requirements.txt torch)
	$(INSTALL) -r requirements.txt
	touch $@

# --no-deps: the package asks for tensorflow, where requirements.txt has the smaller tensorflow-cpu.
# compat: or else a plain folder named models/ in the working folder would hide our package.
.venv/runtime: .venv/libraries pyproject.toml
	$(INSTALL) --no-deps --editable . --config-settings editable_mode=compat
	touch $@

.venv/development: .venv/runtime requirements-dev.txt
	$(INSTALL) -r requirements-dev.txt
	touch $@
