# LIBRARY=DIR names your library, BOARD= a board, SANITIZE=0 turns the sanitizers off, and ARGS= passes anything else.

# The shell reads LIBRARY from its environment, so a path with spaces or quotes stays one word.
export LIBRARY
SUBJECT = $(if $(LIBRARY),--library "$$LIBRARY") $(BOARD:%=--board %) $(if $(filter 0,$(SANITIZE)),--no-sanitize)
SUITE = cargo test -- $(SUBJECT)
PYTHON ?= python3
MEASURED = $(if $(LIBRARY),--library "$$LIBRARY") $(if $(ARGS),-- $(ARGS))

.PHONY: all test baseline hardening interop bench coverage mutants check boards dist docs clean

all:
	cargo test --no-run

test:
	$(SUITE) $(ARGS)

baseline hardening:
	$(SUITE) --suite $@ $(ARGS)

interop:
	$(SUITE) --interop $(ARGS)

# QUICK=1 times only the verdicts.
bench:
	$(PYTHON) tools/bench.py $(if $(filter 1,$(QUICK)),--quick) $(MEASURED)

# The suite's strength. Both need `pip install -r tools/requirements.txt`.
coverage:
	$(PYTHON) tools/measure_coverage.py $(MEASURED)

# MUTANTS= and SEED= choose the sample. SURVIVORS=1 tries only the last run's survivors again, and
# IDLE=1 lists the baseline cases that no mutant made fail.
mutants:
	$(PYTHON) tools/mutants.py $(MUTANTS:%=--mutants %) $(SEED:%=--seed %) \
	  $(if $(filter 1,$(SURVIVORS)),--survivors) $(if $(filter 1,$(IDLE)),--idle-cases) $(MEASURED)

# The project's own tests.
check:
	cargo test --workspace --no-fail-fast

# Its tests on the other boards. They need the packages that docs/boards.md names.
boards:
	cargo test --workspace --no-run
	cargo test --workspace --test e2e -- --ignored boards::

# An archive of the binary, named for its version and this platform.
dist:
	cargo build --release --locked
	name=$$(target/release/pubsub-conform --version | tr ' ' -)-$$(rustc --print host-tuple) && \
	  rm -rf "dist/$$name" && mkdir -p "dist/$$name" && \
	  cp -R target/release/pubsub-conform README.md CHANGELOG.md LICENSE docs examples "dist/$$name" && \
	  tar -C dist -czf "dist/$$name.tar.gz" "$$name" && rm -r "dist/$$name" && echo "dist/$$name.tar.gz"

docs:
	cargo run --quiet -- --print-findings > target/findings.md
	mv target/findings.md docs/findings.md

clean:
	cargo clean
	rm -rf dist
