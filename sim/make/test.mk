# Criterion tests. Each folder of sim/tests is a part: `make test-PART [FILTER='suite/name*']`.

SANITIZERS ?= -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZED_CFLAGS ?= -O1 -g1
$(eval $(call variant,sanitized,$$(CC),$$(SANITIZERS) $$(SANITIZED_CFLAGS)))

SUPPORT_SOURCES := $(wildcard sim/tests/support/*.c)
# The random programs of the conformance run, which other tests draw on too.
GENERATOR_SOURCES := $(filter-out %/main.c %_test.c,$(wildcard sim/tests/conformance/*.c))
TEST_SOURCES := $(filter-out $(SUPPORT_SOURCES) $(GENERATOR_SOURCES) %/main.c %.so.c, \
	$(wildcard sim/tests/*/*.c))
PARTS := $(sort $(patsubst sim/tests/%/,%,$(dir $(TEST_SOURCES))))
SANITIZED_PROGRAM := $(BUILD)/sanitized/cancelsim

$(SANITIZED_PROGRAM): $(call objects,sanitized,$(CLI_SOURCES)) $(BUILD)/sanitized/internal.a
	$(call show,link) $(sanitized_LINK) -o $@ $^ $(LIBS)

$(BUILD)/sanitized/generator.a: $(call objects,sanitized,$(GENERATOR_SOURCES)) $(BUILD)/files
	$(archive)

# $(eval $(call tests,NAME,SOURCES))
define tests
$(BUILD)/tests/$1: $(call objects,sanitized,$2 $(SUPPORT_SOURCES)) \
		$(BUILD)/sanitized/generator.a $(BUILD)/sanitized/internal.a
	@mkdir -p $$(@D)
	$$(call show,link) $$(sanitized_LINK) -o $$@ $$(filter %.o,$$^) $$(filter %.a,$$^) \
		$$(LIBS) -lcriterion

.PHONY: unit-$1 test-$1
unit-$1 test-$1: $(BUILD)/tests/$1
	$$< $$(if $$(FILTER),--filter '$$(FILTER)') $$(TEST_FLAGS)
test-$1: $(SANITIZED_PROGRAM)
endef

$(foreach part,$(PARTS),$(eval $(call tests,$(part),$(filter sim/tests/$(part)/%,$(TEST_SOURCES)))))
$(eval $(call tests,all,$(TEST_SOURCES)))

test-limits: $(PROGRAM)

.PHONY: test
test:
	$(call provide,build test)
	@$(MAKE) $(JOBS) test-all
