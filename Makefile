PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/installed

.PHONY: run test lint lint-js serve tox ollama docs

# Judge the embedded server, or another one: make run ARGS="--base-url ..."
run: $(INSTALLED)
	$(BIN)/wetcheck run $(ARGS)

test: $(INSTALLED)
	$(BIN)/pytest -n auto --dist worksteal $(ARGS)

lint: $(INSTALLED) lint-js
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

lint-js: node_modules/.installed
	node_modules/.bin/biome ci --error-on-warnings
	node_modules/.bin/tsc

serve: $(INSTALLED)
	$(BIN)/wetcheck serve $(ARGS)

tox: $(INSTALLED)
	$(BIN)/tox $(ARGS)

# Install and start a real Ollama with a small model, on loopback.
ollama: $(INSTALLED)
	$(BIN)/python reports/servers.py ollama $(ARGS)

# Write the pages and JSON Schemas that mirror the code.
docs: $(INSTALLED)
	$(BIN)/python docs/generate.py

$(INSTALLED): pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "wetcheck needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@

node_modules/.installed: package.json
	npm install --silent --no-package-lock --ignore-scripts --no-audit --no-fund
	touch $@
