# Each target sets up what it needs in a virtual environment inside the checkout.
PYTHON ?= python3
VENV ?= .venv
BIN = $(abspath $(VENV))/bin
# One more than the cores, since many tests wait for a terminal, a lock or a timeout.
WORKERS ?= $(shell expr `nproc 2>/dev/null || getconf _NPROCESSORS_ONLN` + 1)

.PHONY: demo test lint docs bench faults

demo: $(VENV)/.program
	@PATH="$(BIN):$$PATH" sh docs/demo.sh

test: $(VENV)/.tools
	@sh tests/in-memory.sh "$(BIN)/pytest" -q -n $(WORKERS) --dist worksteal $(ARGS)

lint: $(VENV)/.tools
	"$(BIN)/ruff" check .
	"$(BIN)/ruff" format --check .
	"$(BIN)/mypy" --strict gitstore commands
	"$(BIN)/lint-imports"

docs: $(VENV)/.program
	"$(BIN)/python" docs/command_reference.py

# A plain install, as users have: an editable one adds to every process's start-up.
# ARGS names the parts to run, CORPUS a folder of memories and queries, and MOMENTS one of
# rules, failures and chores.
# NXS_BENCH_BASE, the bin folder of another install, pairs each row with that install.
bench:
	$(PYTHON) -m venv .venv-bench
	rm -rf build
	.venv-bench/bin/pip install -q ".[dev]"
	$(if $(ARGS)$(NXS_BENCH_BASE),:,.venv-bench/bin/python) -m pytest -q bench --benchmark-columns=median,iqr,rounds --benchmark-sort=name
	$(if $(CORPUS),NXS_BENCH_CORPUS="$(CORPUS)") $(if $(MOMENTS),NXS_BENCH_MOMENTS="$(MOMENTS)") \
		.venv-bench/bin/python -m bench $(ARGS)

faults: $(VENV)/.tools
	NXS_TEST_KILLS=500 NXS_TEST_ROUNDS=25 NXS_TEST_CLONES=50 NXS_TEST_TREES=500 \
		"$(BIN)/pytest" -q -s tests/scenarios/faults tests/log/sync/test_peer_limits.py

$(VENV)/pyvenv.cfg:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "nxs needs Python 3.11 or later; name one with PYTHON=")'
	$(PYTHON) -m venv "$(VENV)" || { rm -rf "$(VENV)"; exit 1; }

$(VENV)/.program: pyproject.toml $(VENV)/pyvenv.cfg
	"$(BIN)/pip" install -q -e .
	@touch "$@"

$(VENV)/.tools: pyproject.toml $(VENV)/pyvenv.cfg
	"$(BIN)/pip" install -q -e ".[dev]"
	@touch "$@" "$(VENV)/.program"
