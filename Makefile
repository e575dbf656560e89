PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: setup demo test lint

# Make a virtual environment with every extra, at the pinned versions.
setup: $(VENV)/.installed

$(VENV)/.installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(PIP_INSTALL) --editable ".[all,dev]"
	touch $@

# Run the main job on the bundled example, into demo/.
demo: setup
	$(BIN)/extensa demo --output demo

# Tests on real data run when EXTENSA_DATA names its folder.
test: setup
	$(BIN)/python -m pytest

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
