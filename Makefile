# Needs Go, a C and C++ compiler, and Python 3.11 or later. Everything else is installed under .tools.

TOOLS := $(CURDIR)/.tools
VENV := $(TOOLS)/python
GOLANGCI := 2.12.2
APIDIFF := v0.0.0-20260603202125-055de637280b

export LAKEPACT_TEST_PYTHON := $(VENV)/bin/python
export LAKEPACT_TEST_DBT := $(TOOLS)/dbt/bin/dbt
export DO_NOT_TRACK := 1
export PATH := $(VENV)/bin:$(TOOLS)/lint/bin:$(PATH)

.PHONY: build test lint check-api test-services test-pandas test-spark test-clients test-install test-race wheel downloads python dbt linters spark clean

build: ## Builds bin/lakepact
	go build -o bin/lakepact ./cmd/lakepact

test: python dbt build ## Runs the Go and Python tests that need no server
	go test -timeout 20m ./...
	cd python && $(VENV)/bin/pytest -q

lint: python linters ## Runs the linters, the import rules and the type checker
	go mod tidy -diff
	$(TOOLS)/lint/bin/golangci-lint run
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	cd python && $(VENV)/bin/mypy
	$(VENV)/bin/mypy examples/bikeshare internal/app/starter scripts bench

check-api: $(TOOLS)/apidiff/$(APIDIFF)/apidiff ## Compares the Go packages with the release's
	PATH=$(<D):$$PATH scripts/check-api

test-services: python dbt ## Runs the catalog's tests on PostgreSQL, PgBouncer, S3 and Nessie, and compares PostgreSQL's dialect
	scripts/with-services go test -timeout 20m ./internal/catalog/... ./internal/iceberg/... ./internal/lake/...
	scripts/with-services go test -timeout 20m ./internal/analyzer/internal/sqlflow -run TestPostgreSQL
	scripts/with-services go test -timeout 20m ./cmd/lakepact -run TestDbtBuildOnPostgreSQL
	scripts/with-services --nessie go test -timeout 20m ./cmd/lakepact -run 'TestScripts/services|TestCrash|TestCrowd'

test-pandas: python ## Compares inference with older versions of pandas; needs Python 3.11
	$(call with-pandas,1,pandas==1.5.3 'numpy<2' 'pyarrow<26')
	$(call with-pandas,2,pandas==2.2.2 pyarrow)

define with-pandas
$(VENV)/bin/uv venv -q --allow-existing --python 3.11 $(TOOLS)/pandas$(1)
$(VENV)/bin/uv pip install -q --python $(TOOLS)/pandas$(1) $(2) 'polars<2' 'duckdb<2'
LAKEPACT_TEST_PYTHON=$(TOOLS)/pandas$(1)/bin/python LAKEPACT_TEST_PANDAS=$(1) LAKEPACT_TEST_LIBRARY=pandas \
	go test ./internal/analyzer/internal/frames -run 'TestOperations|TestRandom'
endef

test-spark: python ## Runs models on a local Spark cluster; needs Java 17 and Maven
	scripts/with-spark go test $(SPARK_TEST_FLAGS) -timeout 30m ./internal/spark ./internal/analyzer/internal/sqlflow ./internal/run/conformance ./cmd/lakepact -run 'TestSpark|TestScripts/spark'

test-clients: build ## Drives Neovim, VS Code and the lineage page; needs Node.js
	LAKEPACT=$(CURDIR)/bin/lakepact scripts/test-clients

test-install: python ## Tries each way of installing, and the pre-commit hook
	scripts/test-install $(INSTALLS)

test-race: python ## Runs the scheduler, the validator, the binder, the writer and the servers under the race detector
	go test -race -timeout 20m ./internal/run ./internal/validator/... ./internal/duck/... ./internal/lake/ingest ./internal/iceberg/parquetfile ./internal/lake/rest
	go test -race -timeout 20m ./lsp -run TestStorm

wheel: python ## Builds a wheel for this machine in dist
	$(VENV)/bin/uv build --wheel

# The services come after Spark, since two Mavens must not fill one cache at once.
downloads: python dbt linters spark
	scripts/with-services --install

spark: python
	scripts/with-spark --install

python: $(VENV)/.ready
$(VENV)/.ready: testdata/requirements.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q --disable-pip-version-check uv
	$(VENV)/bin/uv pip install -q --python $(VENV)/bin/python -r $<
	touch $@

# dbt has an environment of its own, since it pins packages that the other one needs.
dbt: $(TOOLS)/dbt/.ready
$(TOOLS)/dbt/.ready: testdata/requirements-dbt.txt | $(VENV)/.ready
	$(VENV)/bin/uv venv -q --allow-existing --python $(VENV)/bin/python $(@D)
	$(VENV)/bin/uv pip install -q --python $(@D) -r $<
	touch $@

linters: $(TOOLS)/lint/.$(GOLANGCI)
$(TOOLS)/lint/.$(GOLANGCI):
	rm -rf $(@D)
	if command -v micromamba >/dev/null; \
	then micromamba create -q -y -p $(@D) -c conda-forge golangci-lint=$(GOLANGCI); \
	else GOBIN=$(@D)/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(GOLANGCI); fi
	touch $@

$(TOOLS)/apidiff/$(APIDIFF)/apidiff:
	GOBIN=$(@D) go install golang.org/x/exp/cmd/apidiff@$(APIDIFF)

clean:
	rm -rf bin dist .tools
