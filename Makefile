# Every target sets up what it needs, from Python 3.11 or later and Rust.
PYTHON ?= python3
VENV := .venv
PROFILE := testing
BIN := $(CURDIR)/$(VENV)/bin
WHEELS := build/wheel-$(PROFILE)
CORE := Cargo.toml Cargo.lock python/suavez/_core.pyi $(shell find src)
SOURCES := $(CORE) pyproject.toml THIRD-PARTY-NOTICES $(shell find python ! -path '*/__pycache__*')
PROGRAMS := $(wildcard tests/grading/solutions/*/*.rs)
LOOSE_RUST := $(wildcard fuzz/targets/*.rs) $(PROGRAMS)
# mypy passes over a branch that is for another system.
FOR_WINDOWS := $(shell grep -rl --include='*.py' 'sys.platform == "win32"' python)
export PYO3_PYTHON := $(BIN)/python
# Without its cached bytecode, pytest rewrites every plugin again at each start.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test quick lint lint-rust lint-python docs format bench run-bench fuzz wheels test-windows clean

demo: $(VENV)/installed
	$(BIN)/pip install --quiet $(WHEELS)/*.whl
	$(BIN)/suavez solve clinic_queue tests/cases/clinic_queue/rules/sample.in

# pytest runs against the built wheel, not the source tree.
test: lint docs
	cargo test --locked
	$(BIN)/pytest -n 2 --dist worksteal -ra

quick: $(VENV)/rust-checked lint-python
	$(BIN)/pytest -n 2 --dist worksteal -ra -m "not slow"

# `make quick` checks the Rust again only when it has changed.
$(VENV)/rust-checked: $(CORE) $(LOOSE_RUST) $(wildcard tests/*.rs)
	$(MAKE) lint-rust
	cargo test --locked --quiet
	touch $@

lint: lint-rust lint-python

lint-rust: $(BIN)/maturin
	cargo fmt --check
	rustfmt --check --edition 2024 $(LOOSE_RUST)
	cargo clippy --locked --all-targets --features python -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	for program in $(PROGRAMS); do \
		clippy-driver --edition 2021 --emit metadata --out-dir target -D warnings $$program || exit 1; \
	done

lint-python: $(VENV)/installed $(VENV)/extra-test $(VENV)/stub-checked
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --follow-imports silent --cache-dir build/mypy-windows $(FOR_WINDOWS)
	PYTHONPATH=python $(BIN)/lint-imports --no-cache
	! grep -rnE --include='*.py' '^ *(from|import) suavez( |$$)' python | grep -v 'import _core$$'

# stubtest is slow, so it runs only when the core has changed. Run here, it would spoil mypy's cache.
$(VENV)/stub-checked: $(CORE) $(VENV)/extra-test | $(VENV)/installed
	cd build && $(BIN)/python -m mypy.stubtest suavez._core
	touch $@

# The manual, as a site in build/site. A broken link or anchor fails it.
docs: $(VENV)/installed $(VENV)/extra-docs
	$(BIN)/mkdocs build --strict

format: $(VENV)/extra-test
	cargo fmt
	rustfmt --edition 2024 $(LOOSE_RUST)
	$(BIN)/ruff format

# PARTS="targets shapes" runs only those; benches/run.py lists them.
# They time the release build, which has an environment of its own.
bench:
	$(MAKE) run-bench VENV=build/bench PROFILE=release

run-bench: $(VENV)/installed $(VENV)/extra-bench
	$(BIN)/python benches/run.py $(PARTS)

FUZZ_SECONDS ?= 180
FUZZ_TARGETS ?= sbc lifeboat clinic_queue pickle times
fuzz:
	cargo fuzz --version || cargo install --locked cargo-fuzz
	for target in $(FUZZ_TARGETS); do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --sanitizer none --debug-assertions $$target fuzz/corpus/$$target \
			$$(ls -d tests/cases/$$target 2>/dev/null) -- -max_total_time=$(FUZZ_SECONDS) || exit 1; \
	done

# These two name any tool that they lack. docs/platforms.md has their options.
wheels:
	.ci/wheels

test-windows:
	.ci/test-windows $(TESTS)

clean:
	rm -rf .venv build dist target fuzz/target

$(BIN)/maturin:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --upgrade pip maturin

$(VENV)/installed: $(BIN)/maturin $(SOURCES)
	rm -rf $(WHEELS)
	$(BIN)/maturin build --profile $(PROFILE) --locked --interpreter $(BIN)/python --out $(WHEELS)
	$(BIN)/pip install --quiet --force-reinstall --no-deps $(WHEELS)/*.whl
	touch $@

# An extra's packages are installed again only when their list may have changed.
$(VENV)/extra-%: pyproject.toml | $(VENV)/installed
	$(BIN)/pip install --quiet "$$(echo $(WHEELS)/*.whl)[$*]"
	touch $@
