PYTHON ?= python3
BIN := .venv/bin
V2 := .engines/dbt-v2
# Both dbts get the same DuckDB, so that they can share a database file and its estimates agree.
V2_DUCKDB := 1.5.1
export DO_NOT_TRACK := 1

.PHONY: demo docs test test-exhaustive lint test-dbt-1.12 test-dbt-v2 test-install test-engine bench

demo: .venv/installed
	$(BIN)/dex demo "$$(mktemp -d)/dex-demo" --format text

test: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m 'not exhaustive'

test-exhaustive: .venv/installed
	$(BIN)/pytest -n auto --maxprocesses 4 --dist loadfile -m exhaustive

docs: .venv/installed
	DEX_WRITE_DOCS=1 $(BIN)/pytest -q tests/test_findings_page.py tests/test_tutorial.py

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-dbt-1.12: .venv-dbt-1.12/installed
	.venv-dbt-1.12/bin/pytest -n auto --maxprocesses 4 --dist loadfile -m 'not exhaustive'

test-dbt-v2: $(V2)/installed
	DEX_DBT_V2=$(CURDIR)/$(V2) $(V2)/tests/bin/pytest tests/v2

test-install: .venv/installed
	$(BIN)/python tests/install_trial.py

# The conformance suite on one engine. docs/warehouses.md lists them.
test-engine: .engines/$(ENGINE)/installed $(if $(filter trino,$(ENGINE)),.engines/trino-server/installed)
	DEX_ENGINE=$(ENGINE) .engines/$(ENGINE)/bin/pytest tests/engines

bench: .venv/installed
	$(BIN)/python benchmarks/drift.py
	$(BIN)/python benchmarks/replay.py
	$(BIN)/python benchmarks/replay.py cdnow birdstrikes hotel stops --explain --baselines 2
	$(BIN)/python benchmarks/replay.py --recent
	$(BIN)/python benchmarks/lineage.py
	$(BIN)/python benchmarks/personal_data.py
	$(BIN)/python benchmarks/explore.py
	$(BIN)/python benchmarks/plan.py
	$(BIN)/python benchmarks/mutation.py
	$(BIN)/python benchmarks/cost.py
	$(BIN)/python benchmarks/threads.py
	$(BIN)/python benchmarks/scale.py

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[cluster,dev,mcp,postgres,semantic,slayer]'
	touch $@

.venv-dbt-1.12/installed: .venv/installed overrides-dbt-1.12.txt
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .venv-dbt-1.12
	$(BIN)/uv pip install --quiet --compile-bytecode --python .venv-dbt-1.12/bin/python \
		--overrides overrides-dbt-1.12.txt -e '.[cluster,dev,mcp,postgres,semantic,slayer]'
	touch $@

$(V2)/installed: pyproject.toml constraints.txt
	@command -v micromamba >/dev/null || { echo "Install micromamba: it brings dbt v2 its DuckDB driver." >&2; exit 1; }
	rm -rf $(V2)
	micromamba create --yes --quiet --prefix $(CURDIR)/$(V2)/driver --override-channels --channel conda-forge \
		libduckdb=$(V2_DUCKDB) libfaketime
	$(PYTHON) -m venv $(V2)/dbt
	$(V2)/dbt/bin/pip install --quiet --disable-pip-version-check dbt==2.0.0rc196 uv
	$(V2)/dbt/bin/uv venv --quiet --python $(V2)/dbt/bin/python $(V2)/tests
	$(V2)/dbt/bin/uv pip install --quiet --compile-bytecode --python $(V2)/tests/bin/python \
		-e . pytest time-machine 'dbt-core==1.11.*' duckdb==$(V2_DUCKDB)
	touch $@

.engines/trino-server/installed:
	micromamba create --yes --quiet --prefix $(CURDIR)/.engines/trino-server --channel conda-forge --no-deps trino-server=434
	touch $@

.engines/%/installed: tests/engines/requirements/%.txt | .venv/installed
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python .engines/$*
	$(BIN)/uv pip install --quiet --compile-bytecode --python .engines/$*/bin/python -r $< -e . pytest 'dbt-core<1.12'
	touch $@
