PYTHON ?= python3
BIN := .venv/bin

# Python compiles only the modules that are imported, and keeps them. That saves minutes of installing.
PIP := pip install --quiet --no-compile
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-suite lint test-install format

demo: .venv/base
	$(BIN)/argora summarize examples/town-survey.csv --group area --group age \
		--topic "What one thing would make the town better?" --out out/demo
	$(BIN)/argora mine examples/letter.md --out out/demo-letter
	$(BIN)/argora summarize examples/submissions --units claims --out out/demo-claims

test:
	$(MAKE) --jobs 2 .venv/dev test-install .venv/arguebuf/ready
	$(MAKE) --jobs 2 lint test-suite

test-suite: .venv/dev .venv/arguebuf/ready
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Without the extras, pip may choose other versions than the tests ran on.
test-install:
	rm -rf out/install
	$(PYTHON) -m venv out/install
	out/install/bin/$(PIP) .
	ARGORA_CACHE=out/install/cache out/install/bin/argora summarize examples/town-survey.csv --out out/install/run
	ARGORA_CACHE=out/install/cache out/install/bin/argora explain 1 --run out/install/run --method lime
	ARGORA_CACHE=out/install/cache out/install/bin/argora mine examples/submissions --out out/install/mined
	out/install/bin/argora suggest README.md --model tests/fixtures/tagger-format-1 --out out/install/suggested

format: .venv/dev
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/$(PIP) --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/$(PIP) --editable ".[dev]"
	.ci/install-browser $(BIN)
	.ci/install-spacy-model $(BIN)
	touch $@

# A test reads our xAIF with arguebuf, which needs an older protobuf than onnx allows.
.venv/arguebuf/ready: .venv/base
	$(PYTHON) -m venv .venv/arguebuf
	.venv/arguebuf/bin/$(PIP) arguebuf==2.7.2
	touch $@
