PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 12))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: run test lint bench

run: .venv/.ready
	$(BIN)/decap serve $(ARGS)

test: .venv/.ready
	$(BIN)/python -m pytest $(ARGS)

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: .venv/.ready
	@$(BIN)/python -m benchmarks.speed $(ARGS)

.venv/.ready: pyproject.toml requirements.txt
	@test -n "$(PYTHON)" || { echo "decap needs Python 3.11 or 3.12: install one, or pass PYTHON=..." >&2; exit 2; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -e '.[dev]'
	touch $@
