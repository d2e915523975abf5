PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
INSTALLED := .venv/.installed
# A file's tests stay together, since they may share a site or an import.
PARALLEL := --numprocesses auto --maxprocesses 4 --dist loadfile

.PHONY: run install test test-postgres test-all lint bench default-model

run: $(INSTALLED)
	@$(BIN)/privsum serve $(ARGS)

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "PrivSum needs Python 3.11 or later. Name one: make PYTHON=...")'
	@echo "Installing into .venv, which takes a few minutes the first time."
	@$(PYTHON) -m venv .venv
	@$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev,neural,postgres,s3]'
	@touch $@

test test-postgres test-all: export OMP_NUM_THREADS := 1
test test-postgres test-all: export OPENBLAS_NUM_THREADS := 1
test: $(INSTALLED)
	$(BIN)/pytest $(PARALLEL) -m 'not slow' $(ARGS)

test-postgres: $(INSTALLED)
	$(BIN)/python -m benchmarks.running_postgres $(BIN)/pytest $(PARALLEL) -m database $(ARGS)

test-all: test test-postgres
	$(BIN)/pytest $(PARALLEL) -m slow $(ARGS)

# mypy and the migrations check load the settings, which must not touch a real site's folder.
lint: export PRIVSUM_HOME := $(CURDIR)/.venv/lint-home
lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python manage.py makemigrations --check --dry-run

bench: $(INSTALLED)
	$(BIN)/python -m benchmarks $(ONLY)

# Rebuilds the shipped model from ToS;DR's labels in the folder layout: make default-model DATA=path/to/tosdr
default-model: export PRIVSUM_HOME := $(CURDIR)/.venv/model-home
default-model: $(INSTALLED)
	@test -n "$(DATA)" || { echo "Name the ToS;DR folder: make default-model DATA=path/to/tosdr"; exit 1; }
	rm -rf "$(PRIVSUM_HOME)"
	$(BIN)/privsum import "$(DATA)" --name tosdr --credit "Labels by ToS;DR's volunteers and curators (tosdr.org), CC BY-SA 3.0."
	$(BIN)/privsum train contextual --dataset tosdr --own-lines --out summarizers/risk/shipped/default.safetensors
