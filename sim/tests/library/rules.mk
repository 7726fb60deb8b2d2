# The example sees the public header alone, as a user's program does.
$(BUILD)/sanitized/example: docs/example.c include/cancelsim.h $(BUILD)/sanitized/internal.a
	$(call show,link) $(sanitized_LINK) -std=c99 $(WARNINGS) -Werror -Iinclude -o $@ $< \
		$(BUILD)/sanitized/internal.a $(LIBS)

unit-library test-library test-all: $(BUILD)/sanitized/example
