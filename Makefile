LIBRARIES := glib-2.0 sqlite3 libcjson
CPPFLAGS += -Isim -Iinclude -D_GNU_SOURCE $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(LIBRARIES)))
CFLAGS ?= -O2 -g1
WARNINGS := -std=c11 -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes -Wmissing-prototypes -Wformat=2 -Wvla
LDLIBS += $(shell pkg-config --libs $(LIBRARIES)) -lm -pthread

SOURCES := $(shell find sim -name '*.c' -not -path 'sim/tests/*' -not -path 'sim/bench/*')

build/cancelsim: $(SOURCES:%.c=build/release/%.o)
	$(CC) $(LDFLAGS) -o $@ $^ $(LDLIBS)

build/release/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(WARNINGS) $(CFLAGS) -MMD -MP -c -o $@ $<

-include $(SOURCES:%.c=build/release/%.d)
