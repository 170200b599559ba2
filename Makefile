PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/pip install --quiet --disable-pip-version-check -c constraints.txt
# pytest keeps its rewritten assertions as bytecode, or each worker spends long on them.
PYTEST := PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --dist worksteal

.PHONY: run install extras model learn test test-heavy lint docs picture bench

run: install
	@$(BIN)/bro demo

# Compiled now, since the hardened unit cannot write bytecode, and would start twice as slowly.
install: .venv/installed
	@$(BIN)/python -m compileall -q daemon handlers

# The installer gets no standard input, so that lines piped to `make run` reach the demo.
.venv/installed: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("BRO needs Python 3.11 or later.")'
	@echo "Installing into .venv ..." >&2
	@test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	@$(PIP) -e . </dev/null
	@touch $@

.venv/installed-dev: .venv/installed
	@$(PIP) -e '.[test,lint]' </dev/null
	@touch $@

# Voice notes, PDFs and pictures. Reading a picture also needs the system's tesseract.
extras: install
	@$(PIP) -e '.[voice,documents]' </dev/null
	@command -v tesseract >/dev/null || echo "For pictures and scans, also: apt install tesseract-ocr tesseract-ocr-fra tesseract-ocr-spa" >&2

# Downloads the embedding model and, with the extras, the speech model. The daemon does so by itself; the tests skip without.
model: install
	@$(BIN)/python -m tests.support.fetch_model

# Learns the shipped intent models again, after a change to any example sentence. It takes minutes.
learn: model
	$(BIN)/python -m scripts.learn

test: install .venv/installed-dev
	$(PYTEST) -n 3 -m 'not heavy' $(ARGS)

# The rest: browsers, Ollama, IPFS, Alertmanager, OCR, Whisper and the embedding model.
test-heavy: install .venv/installed-dev
	$(PYTEST) -n 2 -m heavy $(ARGS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: .venv/installed-dev
	$(BIN)/python -m scripts.command_reference > docs/commands.md
	$(BIN)/python -m scripts.api_reference > docs/api.md
	$(BIN)/python -m scripts.operation_reference > docs/uses.md

# Apart from `docs`, since the chat shows tomorrow's date.
picture: install
	$(BIN)/python -m scripts.chat_picture > docs/pictures/chat.svg
	$(BIN)/python -m scripts.planner_picture docs/pictures/planner.png

bench: install .venv/installed-dev
	@for name in $(basename $(notdir $(wildcard benchmarks/[a-z]*.py))); do \
		echo "== $$name"; $(BIN)/python -m benchmarks.$$name || exit 1; done
