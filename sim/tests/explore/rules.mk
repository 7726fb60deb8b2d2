# `make brute-force [BRUTE_FORCE='--count 100']`; build/brute-force --help lists the options.

$(BUILD)/brute-force: $(call objects,release,sim/tests/explore/main.c $(GENERATOR_SOURCES)) \
		$(BUILD)/release/internal.a
	$(call show,link) $(release_LINK) -o $@ $^ $(LIBS)

.PHONY: brute-force
brute-force: interpreters
	$(call provide,build)
	@$(MAKE) $(JOBS) $(BUILD)/brute-force
	$(BUILD)/brute-force $(BRUTE_FORCE)
