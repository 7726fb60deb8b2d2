# `make format` and `make tidy` take ONLY='a.c b.c' to work on those files alone.

C_FILES := $(or $(ONLY),$(wildcard include/*.h) $(filter %.c %.h,$(FILES)))
CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/cancelsim
LINTERS := $(CACHE)/lint/bin

.PHONY: format check-format check-layers tidy lint-python lint-shell
format:
	@clang-format -i $(C_FILES)

check-format:
	@clang-format --dry-run --Werror $(C_FILES)

check-layers:
	@sh sim/make/layers.sh

tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))

tidy/%: FORCE
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics

$(LINTERS)/mypy:
	micromamba create --yes --quiet --prefix $(CACHE)/lint --channel conda-forge ruff=0.16 mypy=2.3

lint-python: $(addprefix mypy/,$(filter %.py,$(SHIPPED) $(wildcard sim/bench/*.py))) $(LINTERS)/mypy
	$(LINTERS)/ruff check --no-cache --quiet .

# One at a time, since each is a program of its own.
mypy/%: $(LINTERS)/mypy FORCE
	@$(LINTERS)/mypy --cache-dir $(BUILD)/mypy --no-error-summary $*

lint-shell:
	shellcheck .ci/run $(filter %.sh %.bash,$(FILES))

# Tests, fuzzers and benchmarks too, for a compiler's warnings.
.PHONY: every-object
every-object: $(call objects,release,$(filter %.c,$(FILES)))
