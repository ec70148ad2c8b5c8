PYTHON ?= python3
REPO ?= .
BIN := .venv/bin

.PHONY: lab test lint generate bench

lab: .venv/runnable
	$(BIN)/m1nd-lab "$(REPO)" $(OPTIONS)

# Tests start many interpreters, which would each compile the package where bytecode is not written by itself.
test: .venv/installed
	@$(BIN)/python -m compileall -q m1nd_lab
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist worksteal $(OPTIONS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python tools/generate.py --check

generate: .venv/installed
	$(BIN)/python tools/generate.py

bench: .venv/installed
	@$(BIN)/python tools/bench.py "$(REPO)" $(OPTIONS)

define install
@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "m1nd Lab needs Python 3.11 or later; try make PYTHON=python3.12")'
@echo "Installing into .venv. The first time, this takes a few minutes."
$(PYTHON) -m venv .venv
$(BIN)/python -m pip install --quiet --editable '$(1)'
@touch $@ .venv/runnable
endef

# Opening a lab needs none of the development tools.
.venv/runnable: pyproject.toml
	$(call install,.[documents])

.venv/installed: pyproject.toml
	$(call install,.[dev])
