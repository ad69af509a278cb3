PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench docs

demo: $(READY)
	@$(BIN)/segue demo

test: $(READY)
	$(BIN)/pytest -n 4 --dist worksteal

lint: $(READY)
	$(BIN)/ruff check src tests benchmarks docs
	$(BIN)/ruff format --check src tests benchmarks docs
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python docs/generate.py --check

docs: $(READY)
	$(BIN)/python docs/generate.py

# Every benchmark runs, and a missed target fails the whole. The peer's hook needs npm.
bench: $(READY)
	@status=0; for name in hooks overhead handoff cuts idle brief memory report; do \
		echo "== $$name"; $(BIN)/python benchmarks/$$name.py || status=1; \
	done; exit $$status

$(READY): pyproject.toml requirements-dev.txt requirements-host.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-deps -r requirements-host.txt
	$(BIN)/pip install --quiet --no-warn-conflicts -r requirements-dev.txt -e .
	@touch $@
