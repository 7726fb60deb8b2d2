# `make conformance [CONFORMANCE='--count 5000']`; build/conformance --help lists the options.

# The name and patch release of each runtime, as cpython-3.13=3.13.16.
RELEASES := $(shell sed -n 's/.*X([A-Z0-9_]*, "\(.*\)", "\(.*\)").*/\1=\2/p' sim/program/runtimes.h)
INTERPRETERS := $(foreach release,$(RELEASES),$(CACHE)/interpreters/$(firstword $(subst =, ,$(release)))/bin)

$(INTERPRETERS): $(CACHE)/interpreters/%/bin:
	micromamba create --yes --quiet --prefix $(@D) --channel conda-forge \
		$(patsubst $*=%,$(if $(filter cpython-%,$*),python,$*)=%,$(filter $*=%,$(RELEASES)))

$(BUILD)/conformance: $(call objects,release,sim/tests/conformance/main.c $(GENERATOR_SOURCES)) \
		$(BUILD)/release/internal.a
	$(call show,link) $(release_LINK) -o $@ $^ $(LIBS)

.PHONY: interpreters conformance mutations
interpreters: $(INTERPRETERS)

conformance: interpreters
	$(call provide,build)
	@$(MAKE) $(JOBS) $(BUILD)/conformance
	$(BUILD)/conformance $(CONFORMANCE)

mutations: interpreters
	$(call provide,build)
	@bash sim/tests/conformance/mutate.sh
