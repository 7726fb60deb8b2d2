# `make fuzz-loader`, `fuzz-lowering` and `fuzz-engine` run libFuzzer for FUZZ_SECONDS. An input
# that fails is left in findings/, where the tests replay it.

FUZZ_SECONDS ?= 1200
FUZZ_TARGETS := loader lowering engine
$(eval $(call variant,fuzz,clang,$$(SANITIZERS) -fsanitize=fuzzer -O1 -gline-tables-only))

$(FUZZ_TARGETS:%=$(BUILD)/fuzz/%): $(BUILD)/fuzz/%: $(BUILD)/fuzz/sim/tests/fuzz/%.o \
		$(call objects,fuzz,$(addprefix sim/tests/fuzz/,main.c mutate.c loader.c)) \
		$(BUILD)/fuzz/internal.a
	$(call show,link) $(fuzz_LINK) -Wl,--defsym=fuzz_target=fuzz_$* -o $@ $^ $(LIBS)

.PHONY: $(FUZZ_TARGETS:%=fuzz-%)
$(FUZZ_TARGETS:%=fuzz-%): fuzz-%:
	$(call provide,build fuzz)
	@$(MAKE) $(JOBS) $(BUILD)/fuzz/$* $(if $(filter engine,$*),$(PROGRAM))
	sh sim/tests/fuzz/seed.sh $* $(BUILD)/corpus/$* $(PROGRAM)
	G_SLICE=always-malloc G_DEBUG=fatal-criticals $(BUILD)/fuzz/$* $(BUILD)/corpus/$* \
		-max_total_time=$(FUZZ_SECONDS) -max_len=16000 -timeout=20 \
		-artifact_prefix=sim/tests/fuzz/findings/$*- $(FUZZ_FLAGS)
