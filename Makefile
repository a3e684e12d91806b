# Each target first installs whatever it lacks; see scripts/setup.
BUILD := scripts/setup build
TEST := scripts/setup test
SHELL_SCRIPTS := .ci/run $(shell grep -ls '^.!/usr/bin/env bash' scripts/*)

.PHONY: build site serve test lint bench package test-installs
.NOTPARALLEL:

# dist/ and target/release/ndpeek, which carries the site inside it.
build: site
	$(BUILD) cargo build --release --locked

site:
	$(BUILD) scripts/build-site

# make serve FILES="run.zanj weights.npz"
serve: build
	target/release/ndpeek $(FILES)

test: lint site
	$(TEST) cargo test --locked
	$(TEST) scripts/check-oldest-rust

lint:
	$(TEST) cargo fmt --check
	$(TEST) rustfmt --check --edition 2024 fuzz/src/lib.rs fuzz/fuzz_targets/*.rs
	$(TEST) cargo clippy --locked --all-targets -- -D warnings
	$(TEST) cargo clippy --locked --target wasm32-unknown-unknown --features page,worker --lib -- -D warnings
	$(TEST) ruff format --check
	$(TEST) ruff check
	$(TEST) mypy
	$(TEST) eslint --config scripts/lint/eslint.config.cjs --max-warnings 0 www/*.js bench/*.js tests/browser/*.js
	$(TEST) tsc --project scripts/lint/tsconfig.page.json
	$(TEST) tsc --project scripts/lint/tsconfig.worker.json
	$(TEST) shellcheck $(SHELL_SCRIPTS)

# make bench ARGS="--size small statistics"; ARGS=--help lists the rows.
bench: build
	scripts/setup bench python -m bench $(ARGS)

# The crate, the wheel and a zip of the site, in target/packages.
package: site
	scripts/setup package scripts/package

test-installs: package
	scripts/setup package scripts/test-installs
