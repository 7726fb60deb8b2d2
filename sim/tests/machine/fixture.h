// A machine with a scenario loaded, for tests below the library.
#pragma once

#include "program/scenario.h"
#include "vm/core/machine.h"

typedef struct MachineFixture {
    Scenario *scenario;
    Code *code;
    Machine *machine;
} MachineFixture;

// Loaded, and not started.
MachineFixture machine_fixture_new(const char *json, RuntimeId runtime);
// Started on a program that only sleeps, so that a test can use its heap.
MachineFixture machine_fixture_idle(void);
void machine_fixture_free(MachineFixture fixture);
