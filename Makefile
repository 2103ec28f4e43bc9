# LIBRARY=DIR names your library, SANITIZE=0 turns the sanitizers off, and ARGS= passes anything else.

# The shell reads LIBRARY from its environment, so a path with spaces or quotes stays one word.
export LIBRARY
SUBJECT = $(if $(LIBRARY),--library "$$LIBRARY") $(if $(filter 0,$(SANITIZE)),--no-sanitize)
SUITE = cargo test -- $(SUBJECT)

.PHONY: all test baseline hardening interop check docs clean

all:
	cargo test --no-run

test:
	$(SUITE) $(ARGS)

baseline hardening:
	$(SUITE) --suite $@ $(ARGS)

interop:
	$(SUITE) --interop $(ARGS)

# The project's own tests.
check:
	cargo test --workspace

docs:
	cargo run --quiet -- --print-findings > target/findings.md
	mv target/findings.md docs/findings.md

clean:
	cargo clean
