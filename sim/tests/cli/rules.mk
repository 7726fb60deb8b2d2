# Rewrites the catalogue's golden traces, which leaves none of a scenario that has gone.
.PHONY: goldens
goldens: $(SANITIZED_PROGRAM)
	rm -rf $(BUILD)/golden
	$< check scenarios --no-db --golden $(BUILD)/golden --update
	rm -rf traces/golden
	mv $(BUILD)/golden traces/golden
