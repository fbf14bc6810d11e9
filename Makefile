PYTHON ?= python3
BIN := .venv/bin
PACKAGING := pyproject.toml requirements.txt setup.py
# The recorded webs and texts that the benchmarks read.
DATA ?= ../shared
# Many tests wait for a server, so more of them run at once than a small machine has cores.
TEST_WORKERS ?= 4
# `test,neural` adds PyTorch, which is a download of several GB on x86-64 Linux.
LOWEST_EXTRAS ?= test
pytest = OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(1)/bin/pytest \
	-n $(TEST_WORKERS) --dist loadfile --no-loadscope-reorder $(PYTEST_ARGS)

.PHONY: install demo test test-lowest lint platform-check reference wheel-check cluster bench

install: .venv/.with-core

demo: install
	$(BIN)/topiccrawl demo

test: .venv/.with-test
	$(call pytest,.venv)

# The same tests on the lowest version that each of our own requirements allows.
test-lowest: .venv/.with-lint
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv/lowest
	$(BIN)/uv pip install --quiet --python .venv/lowest --resolution lowest-direct \
		--editable . --requirements pyproject.toml --extra $(LOWEST_EXTRAS)
	$(call pytest,.venv/lowest)

lint: .venv/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	.ci/check-layers
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

platform-check: .venv/.with-lint
	.ci/check-platforms

reference: install
	$(BIN)/python docs/make_reference.py > docs/reference.md

wheel-check:
	PYTHON=$(PYTHON) .ci/check-wheel

cluster: .venv/.with-server
	$(BIN)/python -m topiccrawl.demo.cluster

bench: .venv/.with-bench
	$(BIN)/python benchmarks/crawl_speed.py --data $(DATA)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.with-core: $(PACKAGING) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.with-%: $(PACKAGING) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[$*]'
	touch $@
