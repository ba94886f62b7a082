# Needs Python 3.11+ and make, and npm for the tests. Every target sets up .venv first.

PYTHON ?= $(shell for each in python3 python3.14 python3.13 python3.12 python3.11; do \
	$$each -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$each && break; done)
BIN := .venv/bin
# Each target installs only the extras that it needs, at the versions that requirements.txt pins.
EXTRAS_run :=
EXTRAS_dev := [dev]
EXTRAS_bench := [dev,bench]

.PHONY: demo test lint bench faults fuzz frameworks

demo: .venv/.ready-run
	@$(BIN)/midcall demo $(ARGS)

test: .venv/.ready-dev .venv/schemas
	@$(BIN)/python -m compileall -q midcall  # For the many processes that the tests start.
	$(BIN)/python -m pytest -n 2 --dist worksteal $(ARGS)

lint: .venv/.ready-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/.ready-bench
	$(BIN)/python -m bench $(ARGS)

faults: .venv/.ready-dev
	$(BIN)/python -m tests.faults $(ARGS)

fuzz: .venv/.ready-dev
	$(BIN)/python -m pytest -n 2 tests/fuzz --show-capture=no --times 100 --seed $(shell date +%s) $(ARGS)

# LiveKit and Pipecat are large and pin what they need, so they have an environment of their own.
frameworks: .venv/.ready-dev .venv/frameworks/.ready
	FRAMEWORKS_PYTHON=$(CURDIR)/.venv/frameworks/bin/python \
		$(BIN)/python -m pytest tests/platforms/check_frameworks.py $(ARGS)

.venv/frameworks/.ready: tests/platforms/frameworks.txt
	@$(PYTHON) -m venv .venv/frameworks
	@.venv/frameworks/bin/pip install --quiet --disable-pip-version-check --no-compile -r $<
	@touch $@

.venv/.ready-%: requirements.txt pyproject.toml
	@test -n "$(PYTHON)" || { echo "midcall needs Python 3.11 or later; name one with PYTHON=." >&2; exit 1; }
	@echo "Setting up .venv. This takes a minute, once."
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --disable-pip-version-check -c requirements.txt -e ".$(EXTRAS_$*)"
	@touch $@

# Vendors' packages, of which the tests read only the schemas. Nothing in them is run.
.venv/schemas: Makefile | .venv/.ready-dev
	@rm -rf $@ $@.part && mkdir $@.part
	@$(BIN)/python -m pip download --quiet --disable-pip-version-check --no-deps --only-binary :all: \
		--dest $@.part google-api-python-client==2.204.1
	@npm pack --silent --pack-destination $@.part @shopify/dev-mcp@1.16.0 \
		@microsoft/microsoft-graph-types@2.43.1 >/dev/null
	@mv $@.part $@
