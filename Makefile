# Each goal first installs what it lacks: see tools/setup_machine.py.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: paper test bench
.NOTPARALLEL:

paper:
	@$(PYTHON) tools/setup_machine.py paper
	$(BIN)/python build.py
	latexmk

test:
	@$(PYTHON) tools/setup_machine.py test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/pytest -n auto --dist loadgroup

bench:
	@$(PYTHON) tools/setup_machine.py bench
	$(BIN)/python -m benchmarks
