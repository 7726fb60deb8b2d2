// Limits, runtimes and hazards as a caller names them.
#include "api/library.h"

static uint64_t settled(uint64_t given, uint64_t fallback, uint64_t most) {
    return given ? MIN(given, most) : fallback;
}

CancelsimLimits limits_filled(const CancelsimLimits *limits) {
    CancelsimLimits given = limits ? *limits : (CancelsimLimits){0};
    return (CancelsimLimits){
        .file_bytes = settled(given.file_bytes, default_load_limits.file_bytes, MAX_BYTES),
        .nesting = settled(given.nesting, default_load_limits.nesting, MAX_NESTING),
        .steps = settled(given.steps, default_limits.steps, INT64_MAX),
        .memory_bytes = settled(given.memory_bytes, default_limits.memory_bytes, MAX_BYTES),
        .tasks = settled(given.tasks, default_limits.tasks, UINT32_MAX),
        .recursion = settled(given.recursion, default_limits.recursion, UINT32_MAX),
        .events = settled(given.events, DEFAULT_MAX_EVENTS, UINT32_MAX),
    };
}

Limits limits_for_machine(const CancelsimLimits *limits) {
    CancelsimLimits filled = limits_filled(limits);
    return (Limits){.steps = filled.steps,
                    .memory_bytes = filled.memory_bytes,
                    .tasks = (uint32_t)filled.tasks,
                    .recursion = (uint32_t)filled.recursion};
}

LoadLimits limits_for_loading(const CancelsimLimits *limits) {
    CancelsimLimits filled = limits_filled(limits);
    return (LoadLimits){.file_bytes = filled.file_bytes, .nesting = (uint32_t)filled.nesting};
}

static HazardSet hazard_set_named(const char *name) {
    for (HazardId id = 0; id < HAZARD_COUNT; id++)
        if (strcmp(name, hazard_info[id].name) == 0)
            return 1U << id;
    return strcmp(name, "all") == 0 || strcmp(name, "*") == 0 ? (1U << HAZARD_COUNT) - 1 : 0;
}

bool hazards_named(const char *names, HazardSet *hazards, CancelsimError **error) {
    *hazards = 0;
    if (!names)
        return true;
    g_auto(GStrv) list = g_strsplit(*names ? names : " ", ",", -1);
    for (char **name = list; *name; name++) {
        HazardSet named = hazard_set_named(g_strstrip(*name));
        if (!named) {
            Suggestion suggestion = {.written = *name};
            for (HazardId id = 0; id < HAZARD_COUNT; id++)
                suggestion_offer(&suggestion, hazard_info[id].name);
            suggestion_offer(&suggestion, "all");
            *error = error_unknown("hazard", &suggestion);
            return false;
        }
        *hazards |= named;
    }
    return true;
}

CancelsimError *error_unknown_runtime(const char *name) {
    Suggestion suggestion = {.written = name};
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        suggestion_offer(&suggestion, runtime_name(id));
    // Versions are one letter apart, so the nearest is no guess at all.
    suggestion.nearest = NULL;
    return error_unknown("runtime", &suggestion);
}

bool runtime_named(const char *name, RuntimeId *runtime, CancelsimError **error) {
    for (*runtime = 0; *runtime < RUNTIME_COUNT; ++*runtime)
        if (strcmp(name, runtime_name(*runtime)) == 0)
            return true;
    *error = error_unknown_runtime(name);
    return false;
}
