PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test bench models record

demo: .venv/installed  ## Replay every suite, and write report.html
	$(BIN)/pytest -q --html=report.html

test: .venv/installed-dev  ## Lint, type-check, replay the demo and run the tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/pytest -q
	$(BIN)/pytest -q -rs -n auto --maxprocesses=4 tests

bench: .venv/installed-dev  ## Time the plugin against a loopback server
	$(BIN)/python -m benchmarks.run
	$(BIN)/python -m benchmarks.page

models:  ## Build the local models that the cassettes were recorded from
	models/create.sh

record: .venv/installed  ## Record what the demo and the starter lack, from those models
	$(BIN)/pytest --eval-mode=record --eval-timeout=600
	$(BIN)/supportbot ask --record
	cd pytest_supportbot_evals/starter && ../../$(BIN)/pytest --eval-mode=record -p no:cacheprovider

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/installed
