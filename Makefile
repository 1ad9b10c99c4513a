# Every target sets up what it needs in .venv, from Python 3.11 or later and Rust.
PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
SOURCES := Cargo.toml Cargo.lock pyproject.toml THIRD-PARTY-NOTICES $(shell find src python -type f ! -name '*.pyc')
PROGRAMS := $(wildcard tests/grading/solutions/*/*.rs)
LOOSE_RUST := $(wildcard fuzz/targets/*.rs) $(PROGRAMS)
export PYO3_PYTHON := $(BIN)/python

.PHONY: demo test lint format bench fuzz clean

demo: .venv/installed
	$(BIN)/suavez solve clinic_queue tests/cases/clinic_queue/rules/sample.in

# pytest runs against the built wheel, not the source tree.
test: lint
	cargo test --locked
	$(BIN)/pytest -n 2 -ra

lint: .venv/extra-test
	cargo fmt --check
	rustfmt --check --edition 2024 $(LOOSE_RUST)
	cargo clippy --locked --all-targets --features python -- -D warnings
	cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target -- -D warnings
	for program in $(PROGRAMS); do \
		clippy-driver --edition 2021 --emit metadata --out-dir target -D warnings $$program || exit 1; \
	done
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	PYTHONPATH=python $(BIN)/lint-imports --no-cache
	! grep -rnE --include='*.py' '^ *(from|import) suavez( |$$)' python | grep -v 'import _core$$'
	$(BIN)/python -m mypy.stubtest suavez._core

format: .venv/extra-test
	cargo fmt
	rustfmt --edition 2024 $(LOOSE_RUST)
	$(BIN)/ruff format

# PARTS="targets shapes" runs only those; benches/run.py lists them.
bench: .venv/extra-bench
	$(BIN)/python benches/run.py $(PARTS)

FUZZ_SECONDS ?= 180
FUZZ_TARGETS ?= sbc lifeboat clinic_queue pickle
fuzz:
	cargo fuzz --version || cargo install --locked cargo-fuzz
	for target in $(FUZZ_TARGETS); do \
		mkdir -p fuzz/corpus/$$target && \
		cargo fuzz run --sanitizer none --debug-assertions $$target fuzz/corpus/$$target \
			$$(ls -d tests/cases/$$target 2>/dev/null) -- -max_total_time=$(FUZZ_SECONDS) || exit 1; \
	done

clean:
	rm -rf .venv build target fuzz/target

$(BIN)/maturin:
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --upgrade pip maturin

.venv/installed: $(BIN)/maturin $(SOURCES)
	rm -rf build/wheel
	$(BIN)/maturin build --release --locked --interpreter $(BIN)/python --out build/wheel
	$(BIN)/pip install --quiet --force-reinstall --no-deps build/wheel/*.whl
	$(BIN)/pip install --quiet build/wheel/*.whl
	touch $@

.venv/extra-%: .venv/installed
	$(BIN)/pip install --quiet "$$(echo build/wheel/*.whl)[$*]"
	touch $@
