PYTHON ?= python3
BIN := .venv/bin
# These export a model. They get their own process: a parallel worker has died after running them.
EXPORT_TESTS := tests/test_manual.py tests/apis/test_exporting.py

.PHONY: demo test

demo: .venv/installed
	$(BIN)/leafseg demo --out demo --overwrite

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile $(EXPORT_TESTS:%=--ignore %)
	$(BIN)/pytest $(EXPORT_TESTS)

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@
