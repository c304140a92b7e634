PYTHON ?= python3
INPUT ?= examples/texts
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: run test lint format space

run: $(VENV)/.installed
	@$(BIN)/hf-scope extract --format text $(INPUT)
	@$(BIN)/hf-scope harvest --format text $(INPUT)

test: $(VENV)/.installed-dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: $(VENV)/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: $(VENV)/.installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

# The metric's folder with a copy of this package, which is on no index that a Space could use.
space: $(VENV)/.installed
	$(BIN)/pip install --quiet --no-deps --upgrade --target dist/space .
	cp metrics/question_worthy/*.* dist/space

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.cfg constraints.txt | $(BIN)/pip
	@echo "Installing hf-scope into $(VENV) (once)" >&2
	@$(BIN)/pip install --quiet -c constraints.txt -e ".[fast]" >&2
	@touch $@

$(VENV)/.installed-dev: setup.cfg constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -c constraints.txt -e ".[dev]"
	@touch $@ $(VENV)/.installed
