PYTHON ?= python3
BIN := .venv/bin
STACKS := .venv-stacks
LOWEST := .venv-lowest

.PHONY: demo test test-stacks test-lowest bench models record

demo: .venv/installed  ## Replay every suite, and write report.html
	$(BIN)/pytest -q --html=report.html

test: .venv/installed-dev  ## Lint, type-check, replay the demo and run the tests
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/pytest -q
	$(BIN)/pytest -q -rs -n auto --maxprocesses=4 tests

test-stacks: $(STACKS)/installed  ## Record and replay real frameworks against loopback servers
	$(STACKS)/bin/pytest -q -p no:randomly -n auto --maxprocesses=4 --dist=worksteal tests/stacks

test-lowest: $(LOWEST)/installed  ## Test what uses a dependency, on its lowest allowed version
	$(LOWEST)/bin/pytest -q
	$(LOWEST)/bin/pytest -q -n auto --maxprocesses=4 --dist=worksteal \
		tests/plugin tests/cli tests/client tests/datasets tests/formats tests/results \
		tests/providers/test_prices.py tests/recording/test_traces.py tests/reports/test_html.py \
		tests/scoring/test_text.py tests/scoring/test_valid_json.py tests/supportbot/test_ask_and_chat.py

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

# Apart from .venv, as these packages bring pytest plugins that would slow every other test.
$(STACKS)/installed: pyproject.toml
	$(PYTHON) -m venv $(STACKS)
	$(STACKS)/bin/pip install --quiet --disable-pip-version-check --editable '.[stacks]'
	$(STACKS)/bin/pip install --quiet --disable-pip-version-check --no-warn-conflicts \
		--upgrade --target $(STACKS)/urllib3-1.26 'urllib3==1.26.*'
	touch $@

# Our dependencies at their lower bounds, then the newest test tools that fit beside them.
$(LOWEST)/installed: pyproject.toml
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct \
		pyproject.toml --output-file $(LOWEST)/lowest.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/lowest.txt \
		--editable . aiohttp hypothesis openai opentelemetry-sdk requests \
		pytest-asyncio pytest-rerunfailures pytest-timeout
	touch $@
