PYTHON ?= python3
BIN := .venv/bin
# These get their own process: late in a long test run, an export has killed its worker.
EXPORT_TESTS := tests/apis/test_exporting.py

.PHONY: demo test

demo: .venv/installed
	$(BIN)/leafseg demo --out demo --overwrite

test: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile --ignore $(EXPORT_TESTS)
	$(BIN)/pytest $(EXPORT_TESTS)

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable ".[dev]"
	touch $@
