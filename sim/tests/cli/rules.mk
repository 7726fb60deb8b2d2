# Rewrites the catalogue's golden traces, which leaves none of a scenario that has gone.
.PHONY: goldens
goldens: $(SANITIZED_PROGRAM)
	rm -rf traces/golden
	$< check scenarios --no-db --golden traces/golden --update
