# `make bench [BENCH='--cpu sleep stored']` passes BENCH to bench.py, whose --help lists the rows.

BENCH_PYTHON := $(CACHE)/interpreters/cpython-3.13/bin/python
BENCH_HELPERS := $(BUILD)/bench/library $(BUILD)/bench/inserts

$(BENCH_HELPERS): $(BUILD)/bench/%: $(BUILD)/release/sim/bench/%.o $(BUILD)/release/internal.a
	@mkdir -p $(@D)
	$(call show,link) $(release_LINK) -o $@ $^ $(LIBS)

.PHONY: bench
bench: $(BENCH_PYTHON:/python=)
	$(call provide,build bench)
	@$(MAKE) --silent $(JOBS) $(PROGRAM) $(BENCH_HELPERS) >&2
	@$(BENCH_PYTHON) -B sim/bench/bench.py --build $(BUILD) $(BENCH)
