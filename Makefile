PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-fast test-versions test-lowest test-newest lint benchmark

demo: .venv/installed
	$(BIN)/markergraph demo

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile

test-fast: .venv/installed-dev
	$(BIN)/pytest --numprocesses 2 --dist loadfile -m "not slow"

test-versions:
	$(MAKE) --jobs 2 --keep-going test-lowest test-newest

test-lowest test-newest: test-%: .venv/installed-dev
	.ci/versions $*

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
