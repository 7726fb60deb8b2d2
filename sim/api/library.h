// The side of cancelsim.h that only the program's own commands see. A CancelsimScenario is a
// Scenario, and a CancelsimDatabase is a Store.
#pragma once

#include "base/suggestion.h"
#include "cancelsim.h"
#include "store/store.h"

#include <inttypes.h>
#include <string.h>

// The most that a limit in bytes can be.
#define MAX_BYTES ((uint64_t)4000 << 20)

CancelsimError *error_about(const Diagnostic *diagnostic);
CancelsimError *warning_about(const Diagnostic *diagnostic);
// 'unknown hazard "x"; did you mean "y"?'
CancelsimError *error_unknown(const char *noun, const Suggestion *suggestion);
CancelsimError *error_unknown_runtime(const char *name);
// Each takes over its argument.
CancelsimError *error_from_diagnostic(Diagnostic *diagnostic);
CancelsimError *error_from_glib(GError *error);
G_GNUC_PRINTF(1, 2) CancelsimError *error_new(const char *format, ...);

// These put the defaults in place of zeros. `limits` may be NULL.
CancelsimLimits limits_filled(const CancelsimLimits *limits);
Limits limits_for_machine(const CancelsimLimits *limits);
// As cancelsim_load. If `runtimes` is a single one, no library that the program imports rules it
// out.
Scenario *library_load(const char *path, const CancelsimLoadOptions *options, RuntimeSet runtimes,
                       CancelsimError **error);

LoadLimits limits_for_loading(const CancelsimLimits *limits);

// The one of that name or, for NULL, the default; if the scenario can run on it.
bool runtime_for(const Scenario *scenario, const char *name, RuntimeId *runtime,
                 CancelsimError **error);
bool runtime_named(const char *name, RuntimeId *runtime, CancelsimError **error);
// Reads CancelsimOptions.deny, which may be NULL.
bool hazards_named(const char *names, HazardSet *hazards, CancelsimError **error);

// What a run may have beyond CancelsimOptions. All zero adds nothing.
typedef struct RunExtras {
    // Sees the run's own events, once. Its `kinds` should be no more than it needs.
    Observer *observer;
    // Is given the finished recording, for the caller to store and free.
    Recording **recording;
    // Skips running again to find each finding's events.
    bool skip_evidence;
    // Skips it just for those that an expectation asks for.
    bool skip_expected_evidence;
} RunExtras;

// cancelsim_run, with extras. A scenario that has `replay` is replayed, and is judged by its
// `explore.expect` in place of its `expect`. A run that the model refuses is an error.
CancelsimResult *simulator_run(CancelsimSimulator *simulator, const Scenario *scenario,
                               const CancelsimOptions *options, const RunExtras *extras,
                               CancelsimError **error);

// The machine as the last run left it, if that had `skip_evidence`.
Machine *simulator_machine(CancelsimSimulator *simulator);
