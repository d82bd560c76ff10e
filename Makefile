# `make run` and `make test` set up everything they need in .venv.
PYTHON ?= python$(shell cat .python-version)
TORCH ?= torch==2.16.0
# For PyTorch's small CPU build: make run TORCH_INDEX=https://download.pytorch.org/whl/cpu
TORCH_INDEX ?=
# Optional parts from pyproject.toml, as in: make run TORCH=torch==2.9.1 EXTRAS=cu12
EXTRAS ?=
BIN := .venv/bin
KERNELS := CMakeLists.txt $(wildcard csrc/*.h csrc/cpu/*)

.PHONY: run test lint benchmark clean

run: .venv/.app
	@sh scripts/system-packages.sh window
	$(BIN)/octoseg $(if $(SCAN),"$(SCAN)")

test: .venv/.dev
	@sh scripts/system-packages.sh window xvfb
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.dev
	$(BIN)/python -m tests.benchmarks.kernels

clean:
	rm -rf .venv build

.venv/.torch:
	@PYTHON="$(PYTHON)" sh scripts/system-packages.sh python
	$(PYTHON) -m venv .venv
	$(BIN)/pip install "$(TORCH)" $(if $(TORCH_INDEX),--index-url "$(TORCH_INDEX)")
	touch $@

.venv/.app: .venv/.torch pyproject.toml $(KERNELS)
	$(BIN)/pip install -e ".$(if $(EXTRAS),[$(EXTRAS)])"
	touch $@

.venv/.dev: .venv/.torch pyproject.toml $(KERNELS)
	$(BIN)/pip install -e ".[dev]"
	touch .venv/.app $@
