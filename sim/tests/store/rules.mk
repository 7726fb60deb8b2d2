test-store test-all: $(BUILD)/preload/sim/tests/store/full_disk.so
