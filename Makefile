PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/runtime
	$(BIN)/python submit.py --ensemble 9 --data sample

test: .venv/development
	$(BIN)/python -m pytest -q -n 2 --dist loadfile

lint: .venv/development
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

.venv/runtime: requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/development: .venv/runtime requirements-dev.txt
	$(BIN)/python -m pip install --quiet -r requirements-dev.txt
	touch $@
