PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench docs

demo: $(READY)
	@$(BIN)/segue demo

test: $(READY)
	$(BIN)/pytest -n 4

lint: $(READY)
	$(BIN)/ruff check src tests benchmarks
	$(BIN)/ruff format --check src tests benchmarks
	$(BIN)/mypy
	$(BIN)/lint-imports

$(READY): pyproject.toml requirements-dev.txt requirements-host.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements-host.txt
	$(BIN)/pip install --quiet --no-warn-conflicts -r requirements-dev.txt -e .
	@touch $@
