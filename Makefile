BIN := .venv/bin
INSTALL := $(BIN)/uv pip install --quiet --python .venv -c requirements.lock
# Neither framework has wheels for every platform. In CI, where both have, a failure counts.
do-without = { [ -z "$$CI" ] && echo "Without $(1), its tests are skipped."; }

# Taken as typed: make would expand a `$` in a path.
override SOURCE := $(value SOURCE)
export SOURCE
export DO_NOT_TRACK := true
export MLFLOW_DISABLE_TELEMETRY := true

.PHONY: install install-dev run test lint test-deployment test-platforms ui lock system-packages
.NOTPARALLEL:

# The first step refuses a Python that cannot work, before anything is installed.
install: $(BIN)/uv system-packages .venv/.installed

install-dev: install .venv/.installed-dev

run: install
	@$(BIN)/deepform run $${SOURCE:+"$$SOURCE"}

test: lint
	@scripts/system-packages chromium || echo "Without Chromium, the browser tests are skipped."
	$(BIN)/pytest -n 2

lint: install-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test-deployment: install-dev
	@scripts/system-packages curl
	scripts/with-services $(BIN)/pytest -m deployment deepform_dagster_tests/deployment

test-platforms: | $(BIN)/uv
	UV=$(BIN)/uv scripts/check-platforms

ui: install
	@scripts/ui

# Keeps the versions already locked. To move on: make lock UPGRADE=--upgrade
lock: | $(BIN)/uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-annotate \
		--custom-compile-command "make lock" $(UPGRADE) pyproject.toml -o requirements.lock

# Fresh passwords for docker-compose.yml.
.env:
	@umask 077; for name in POSTGRES_PASSWORD REDIS_PASSWORD S3_SECRET_KEY; do \
		echo "$$name=$$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')"; done > $@

system-packages:
	@scripts/system-packages tesseract poppler openmp

$(BIN)/uv:
	@scripts/create-venv

# To stay under 1.3 GB, the libraries' own tests go, and only what a run loads is compiled.
.venv/.installed: pyproject.toml requirements.lock deepform_dagster/models/shipped/model.json | $(BIN)/uv
	@echo "Installing Python packages into .venv (about 1.2 GB the first time)"
	@$(INSTALL) -e .
	@cd .venv/lib/python*/site-packages && \
		find matplotlib pandas pyarrow scipy sklearn -type d -name tests -prune -exec rm -r {} +
	@$(BIN)/python -m compileall -q deepform_dagster
	@PYTHONDONTWRITEBYTECODE= $(BIN)/python -m deepform_dagster.orchestration.warm_up
	@touch $@

# PyTorch goes through pip, which can be configured to find a build without CUDA.
.venv/.installed-dev: .venv/.installed
	@echo "Installing the development tools into .venv"
	@$(INSTALL) --compile-bytecode -e '.[deploy,dev]'
	@$(INSTALL) --compile-bytecode -e '.[neural]' || $(call do-without,TensorFlow)
	@{ $(BIN)/python -m pip install --quiet --no-compile -c requirements.lock torch && \
		$(INSTALL) --compile-bytecode -e '.[bert,ocr-training]'; } || $(call do-without,PyTorch)
	@touch $@
