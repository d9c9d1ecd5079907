PYTHON ?= $(shell for p in python3 python3.12 python3.11; do \
	$$p -c 'import sys; sys.exit(not (3, 11) <= sys.version_info[:2] <= (3, 12))' 2>/dev/null && echo $$p && break; done)
BIN := .venv/bin

.PHONY: run test browser lint bench bench-features lock

run: .venv/.ready
	$(BIN)/decap serve $(ARGS)

test: .venv/.ready browser
	$(BIN)/python -m pytest -n 2 --dist loadfile $(ARGS)

# One on PATH, else Playwright's own, else Debian's.
browser: .venv/.ready
	@$(BIN)/python -m tests.chromium \
		|| { $(BIN)/playwright install --only-shell chromium && $(BIN)/python -m tests.chromium; } \
		|| { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq chromium; } \
		|| { echo "The browser tests need Chromium or Chrome: install one, and put it on PATH." >&2; exit 2; }

lint: .venv/.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports
	$(BIN)/mypy

bench: .venv/.ready
	@$(BIN)/pip install -q -c requirements.txt -c requirements-dev.txt -e '.[bench]' >&2
	@$(BIN)/python -m benchmarks.speed $(ARGS)

bench-features: .venv/.ready browser
	@$(BIN)/python -m benchmarks.features $(ARGS)

lock:
	$(BIN)/python -m scripts.lock

.venv/.ready: pyproject.toml requirements.txt requirements-dev.txt
	@test -n "$(PYTHON)" || { echo "decap needs Python 3.11 or 3.12: install one, or pass PYTHON=..." >&2; exit 2; }
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install -r requirements.txt -c requirements-dev.txt -e '.[dev]'
	touch $@
