# `make reductions [REDUCTIONS='--count 100']`; build/reductions --help lists the options.

$(BUILD)/reductions: $(call objects,release,$(addprefix sim/tests/reduce/,main.c compare.c crowds.c) \
		$(GENERATOR_SOURCES)) $(BUILD)/release/internal.a
	$(call show,link) $(release_LINK) -o $@ $^ $(LIBS)

.PHONY: reductions
reductions:
	$(call provide,build)
	@$(MAKE) $(JOBS) $(BUILD)/reductions
	$(BUILD)/reductions $(REDUCTIONS)
