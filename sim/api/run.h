// One scenario on one runtime, which can be played any number of times with the same result.
#pragma once

#include "check/expectations.h"

typedef struct Run {
    Machine *machine;
    const Scenario *scenario;
    const Code *code;
    RuntimeId runtime;
    Expectations expectations;
    Checker *checker;
    int64_t until_ns;
    bool trace_all;
} Run;

// Add observers between these two.
void run_load(const Run *run);
void run_play(const Run *run);
