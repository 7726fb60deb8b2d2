$(BUILD)/tests/asyncio: $(call objects,sanitized,sim/tests/objects/running.c)
