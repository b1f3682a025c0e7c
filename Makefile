# Needs Python 3.11 or later. If uv is not installed, a private copy goes in .tools.
PYTHON ?= python3
PROCESSES ?= 3
UV := $(or $(shell command -v uv),.tools/bin/uv)
BIN := .venv/bin

.PHONY: demo install kernels test lint wheel

demo: install
	$(BIN)/lexfit fit examples/planets.csv --target period

install: $(UV)
	$(UV) sync --frozen

# Compiled once here, or every test process would do it at the same time.
kernels: install
	$(BIN)/python -c "from lexfit.search.methods import compile_kernels; compile_kernels()"

# Many tests wait on servers and leases, so it takes three processes to fill two cores.
test: kernels
	$(BIN)/pytest --numprocesses $(PROCESSES) --dist loadfile

lint: install
	$(UV) lock --check
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel: $(UV)
	$(UV) build --wheel

.tools/bin/uv:
	$(PYTHON) -m venv .tools
	.tools/bin/python -m pip install --quiet uv
