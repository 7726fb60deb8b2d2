# CPython's own tests of asyncio, run on the model.
.PHONY: test-upstream
test-upstream: $(BUILD)/cancelsim
	$(call provide,upstream)
	/usr/bin/python3.11 -B sim/tests/upstream/cpython.py $<
