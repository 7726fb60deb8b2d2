# Compiles each variant (release, sanitized, ...) into a folder of its own under $(BUILD).

BUILD ?= build
PROGRAM := $(BUILD)/cancelsim
SHARED_LIBRARY := $(BUILD)/libcancelsim.so
SONAME := libcancelsim.so.0

PACKAGES := glib-2.0 sqlite3 libcjson libxxhash
PACKAGE_CFLAGS := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(PACKAGES) 2>/dev/null))
PACKAGE_LIBS := $(shell pkg-config --libs $(PACKAGES) 2>/dev/null)

CFLAGS ?= -O2 -g1
WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes \
	-Wmissing-prototypes -Wformat=2 -Wvla $(if $(STRICT),-Werror)
# Ubuntu 22.04 has GLib 2.72, so what a later one deprecates is still the call to use.
LANGUAGE = -std=c11 -D_GNU_SOURCE -DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_72 -Isim -Iinclude \
	$(PACKAGE_CFLAGS) $(CPPFLAGS) $(WARNINGS)
LIBS = -Wl,--as-needed $(PACKAGE_LIBS) -lm -pthread $(LDLIBS)

FILES := $(sort $(shell find sim -type f -not -name '.*'))
SHIPPED := $(filter-out sim/tests/% sim/bench/% sim/make/% sim/packaging/%,$(FILES))
PRELOADS := $(filter %.so.c,$(SHIPPED))
SOURCES := $(filter-out $(PRELOADS),$(filter %.c,$(SHIPPED)))
CLI_SOURCES := $(filter sim/cli/%,$(SOURCES))

# Every such file becomes a C array; sim/base/embedded.h says how to name it.
EMBEDDED := $(wildcard schema.sql) $(filter %.sql %.py %.js %.css %.html %.json %.txt, \
	$(filter-out sim/stdlib/%,$(SHIPPED)))
EMBEDDED_SOURCES := $(patsubst %,embedded/%.c,$(EMBEDDED) $(PRELOADS:.c=) model_index)
LIBRARY_SOURCES := $(filter-out $(CLI_SOURCES),$(SOURCES)) $(EMBEDDED_SOURCES)

# $(call objects,VARIANT,SOURCES)
objects = $(patsubst %.c,$(BUILD)/$1/%.o,$2)

# $(call remember,FILE,TEXT): a recipe that touches FILE only when TEXT has changed.
remember = @mkdir -p $(dir $1); echo '$2' | cmp -s - $1 || echo '$2' > $1

# $(call show,VERB): starts a recipe line; V=1 prints the whole command instead.
SILENT := $(findstring s,$(firstword -$(MAKEFLAGS)))
show = $(if $(V)$(SILENT),,@echo '$1 $@';)

# $(call provide,GROUPS) installs system packages. What needs them is then built by a second make,
# $(MAKE) $(JOBS), since this one asked pkg-config before they were there.
provide = @CC='$(CC)' sh sim/make/packages.sh install $1
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))

.PHONY: FORCE check-packages
check-packages:
	@CC='$(CC)' sh sim/make/packages.sh check build

$(BUILD)/files: FORCE
	$(call remember,$@,$(filter %.c,$(FILES)) $(EMBEDDED))

define archive
	@rm -f $@
	$(call show,archive) $(AR) rcsT $@ $(filter %.o,$^)
endef

# $(eval $(call variant,NAME,COMPILER,FLAGS)) defines NAME_COMPILE and NAME_LINK, a rule for every
# object, and internal.a, which holds the whole product but main().
define variant
$1_COMPILE = $2 $$(LANGUAGE) $3
$1_LINK = $2 $3 $$(LDFLAGS)

$(BUILD)/$1/flags: check-packages
	$$(call remember,$$@,$$($1_COMPILE))

$(BUILD)/$1/%.o: %.c $(BUILD)/$1/flags
	@mkdir -p $$(@D)
	$$(call show,compile) $$($1_COMPILE) -MMD -MP -c -o $$@ $$<

$(BUILD)/$1/embedded/%.o: $(BUILD)/embedded/%.c $(BUILD)/$1/flags
	@mkdir -p $$(@D)
	$$(call show,compile) $$($1_COMPILE) -c -o $$@ $$<

$(BUILD)/$1/internal.a: $(BUILD)/files \
		$(call objects,$1,$(LIBRARY_SOURCES) $(filter-out sim/cli/main.c,$(CLI_SOURCES)))
	$$(archive)

-include $(wildcard $(patsubst %.c,$(BUILD)/$1/%.d,$(filter %.c,$(FILES))))
endef

$(eval $(call variant,release,$$(CC),-fPIC -fno-semantic-interposition $$(ENGINE_FLAGS) $$(CFLAGS)))

# The engine is optimised as a whole, but not by Clang, whose linker for that may not be installed.
# Its loops and copies are short: string and vector instructions only slow them. Its walks all end,
# so one for an event that nobody wants can be left out.
AT_LINK := $(if $(findstring clang,$(shell $(CC) --version 2>/dev/null)),,-flto=auto -ffat-lto-objects \
	-fno-tree-loop-distribute-patterns -fno-tree-vectorize -ffinite-loops)
ENGINE_SOURCES := $(filter sim/vm/core/% sim/runtime/% sim/check/hazard% sim/check/expectations.c \
	sim/search/core/% sim/search/reduce/% \
	$(addprefix sim/check/undo/,undo.c act.c obligations.c changes.c),$(SOURCES))
$(call objects,release,$(ENGINE_SOURCES)): private ENGINE_FLAGS := $(AT_LINK) -fno-math-errno

$(PROGRAM): $(call objects,release,$(CLI_SOURCES)) $(BUILD)/release/internal.a
	$(call show,link) $(release_LINK) -o $@ $^ $(LIBS)

$(SHARED_LIBRARY): $(call objects,release,$(LIBRARY_SOURCES)) sim/make/exports.map $(BUILD)/files
	$(call show,link) $(release_LINK) -shared -Wl,-soname,$(SONAME),--no-undefined \
		-Wl,--version-script=sim/make/exports.map -o $@ $(filter %.o,$^) $(LIBS)
	@ln -sf $(@F) $(@D)/$(SONAME)

# A preload runs inside another program, so it is never built with a sanitizer.
$(BUILD)/preload/%.so: %.so.c | check-packages
	@mkdir -p $(@D)
	$(call show,compile) $(CC) $(LANGUAGE) -O2 -fPIC -shared -s -o $@ $< -ldl

define embed
	@mkdir -p $(@D)
	$(call show,embed) sh sim/make/embed.sh $(patsubst sim/%,%,$*) < $< > $@
endef

$(EMBEDDED:%=$(BUILD)/embedded/%.c): $(BUILD)/embedded/%.c: % sim/make/embed.sh
	$(embed)

$(PRELOADS:%=$(BUILD)/embedded/%): $(BUILD)/embedded/%.c: $(BUILD)/preload/% sim/make/embed.sh
	$(embed)

$(BUILD)/embedded/model_index.c: sim/make/index_models.py $(filter sim/stdlib/%.py,$(FILES)) \
		$(BUILD)/files $(addprefix sim/frontend/python/,models.h syntax.h parse.py) sim/program/program.h
	@mkdir -p $(@D)
	$(call show,index) python3 $< $(filter sim/stdlib/%,$^) > $@
