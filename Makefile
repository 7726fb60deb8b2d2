# make           the program, build/cancelsim, and the library; installs nothing
# make demo      a timeout cancelling its work; installs missing system packages first
# make test      every test, under ASan and UBSan; installs missing system packages first
# docs/install.md lists the other targets. Settings of your own go in .local.mk.

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:
.DEFAULT_GOAL := all

-include .local.mk

include sim/make/build.mk
include sim/make/test.mk
include sim/make/lint.mk
include $(filter %/rules.mk,$(FILES))

.PHONY: all demo clean
all: $(PROGRAM) $(SHARED_LIBRARY)

demo:
	$(call provide,build demo)
	@$(MAKE) $(JOBS) $(PROGRAM)
	$(PROGRAM) run scenarios/timeouts/slow-camera.json
	sqlite3 -box traces/cancelsim.db "SELECT seq, time_ns / 1e9 AS seconds, kind, detail, cause_seq \
	  FROM events WHERE run_id = (SELECT max(run_id) FROM runs)"

clean:
	rm -rf $(BUILD)
