# Needs only Python 3.11+ and make. Every target sets up .venv first.

PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
READY := .venv/.ready

.PHONY: demo test lint bench faults

demo: $(READY)
	@$(BIN)/midcall demo $(ARGS)

test: $(READY)
	$(BIN)/python -m pytest $(ARGS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m bench $(ARGS)

faults: $(READY)
	$(BIN)/python -m tests.faults $(ARGS)

$(READY): requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "midcall needs Python 3.11 or later; name one with PYTHON=." >&2; exit 1; }
	@echo "Setting up .venv. This takes a minute, once."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -r requirements.txt -e .
	@touch $@
