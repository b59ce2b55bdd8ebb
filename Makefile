PYTHON ?= python3
PROFILE ?= quick
BIN = .venv/bin

.PHONY: book test benchmark

book: .venv/installed
	$(BIN)/lipidlab build --profile $(PROFILE)

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest

benchmark: .venv/installed
	$(BIN)/pip install --quiet --editable ".[benchmark]"
	for script in benchmarks/*.py; do $(BIN)/python $$script || exit 1; done

.venv/installed: requirements.lock pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@
