# The HTML report in a real browser.
.PHONY: test-browser
test-browser: $(BUILD)/cancelsim
	CANCELSIM=$(abspath $<) timeout 600 python3 -B -m unittest discover -s sim/tests/browser
