PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test format

demo: .venv/base
	$(BIN)/argora summarize examples/town-survey.csv --group area --group age \
		--topic "What one thing would make the town better?" --out out/demo

test: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest

format: .venv/dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/pip install --quiet --editable ".[dev]"
	.ci/install-browser $(BIN)
	touch $@
