.PHONY: interop

interop:
	cargo test -- --interop $(if $(LIBRARY),--library "$(LIBRARY)") $(if $(filter 0,$(SANITIZE)),--no-sanitize) $(ARGS)
