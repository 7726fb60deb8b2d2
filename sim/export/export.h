// A scenario as a Python script that stands alone: the program, and the parts of a harness that it
// needs in order to take the same ties and choices.
#pragma once

#include "cancelsim.h"
#include "program/scenario.h"

// The lines of a script between which its harness lies.
#define HARNESS_BEGINS "# cancelsim: harness begins"
#define HARNESS_ENDS "# cancelsim: harness ends"

static inline int64_t options_until_ns(const CancelsimOptions *options, const Scenario *scenario) {
    return options->has_until ? options->until_ns : scenario->until_ns;
}

// `until_ns` may be NO_TIME.
void export_script(const Scenario *scenario, RuntimeId runtime, int64_t until_ns, GString *out);

// The program alone, reporting what happens to it. It runs in the harness of export_recorder.
void export_recorded(const Scenario *scenario, RuntimeId runtime, int64_t until_ns, GString *out);
// A script that runs each program of the file that is named on its command line.
void export_recorder(RuntimeId runtime, GString *out);
