# `make format` and `make tidy` take ONLY='a.c b.c' to work on those files alone.

C_FILES := $(or $(ONLY),$(wildcard include/*.h) $(filter %.c %.h,$(FILES)))

.PHONY: format check-format tidy
format:
	@clang-format -i $(C_FILES)

check-format:
	@clang-format --dry-run --Werror $(C_FILES)

tidy: $(addprefix tidy/,$(filter %.c,$(C_FILES)))

tidy/%: FORCE
	@clang-tidy --quiet $* -- $(LANGUAGE) -fno-caret-diagnostics
