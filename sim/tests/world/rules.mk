# `make conformance-world [WORLD='--family anyio --count 600']`; compare.py --help lists the options.

LIBRARIES := $(CACHE)/libraries
# A slice of the other programs comes with a slice of these.
WORLD ?= $(if $(CONFORMANCE),--count 600)

# They are pure Python, so with no interpreter of their own they serve all six.
$(LIBRARIES)/anyio:
	micromamba create --yes --quiet --prefix $(LIBRARIES) --channel conda-forge --no-deps \
		anyio=4.15 async-timeout=5.0 exceptiongroup idna sniffio typing_extensions

.PHONY: conformance-world
conformance: conformance-world
conformance-world: interpreters $(LIBRARIES)/anyio
	$(call provide,build)
	@$(MAKE) $(JOBS) $(PROGRAM)
	python3 -B sim/tests/world/compare.py --program $(PROGRAM) --libraries $(LIBRARIES) \
		--interpreters $(CACHE)/interpreters --shim $(BUILD)/preload/sim/verify/shim/clock.so $(WORLD)
