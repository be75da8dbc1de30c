# Needs Python 3.11 or later, make and a C compiler. Each target builds what it needs in .venv.
# `lint` also needs Node; `test-arm` needs Debian, with gcc-aarch64-linux-gnu and qemu-user.
PYTHON ?= python3
BIN := .venv/bin
CORE := $(wildcard fastcore/*.pyx fastcore/*.pxi fastcore/*.h)

.PHONY: demo console test soak test-arm test-sanitized lint bench

demo: .venv/has-teach
	$(BIN)/pacenote demo

console: .venv/has-teach
	$(BIN)/pacenote console

test: .venv/has-test
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile

soak: .venv/has-test
	$(BIN)/pytest -m soak tests/field

test-arm: | $(BIN)/python
	.ci/test-arm

test-sanitized: .venv/has-test
	.ci/test-sanitized

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" $(BIN)/cython-lint fastcore/*.pyx fastcore/*.pxi
	$(BIN)/pyright
	cd tools/console && npx --yes @biomejs/biome@2.6.12 ci

bench: .venv/has-bench
	$(BIN)/pacenote bench

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Unlike a plain `pip install`, this fails if the core does not compile.
.venv/has-%: pyproject.toml setup.py $(CORE) | $(BIN)/python
	PACENOTE_REQUIRE_CORE=1 $(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
