// The enums and names that follow from the vocabulary tables.
#pragma once

#include "program/runtimes.h"

#include <stdbool.h>

typedef enum BuiltinId {
#define X(id, name, runtimes, signature) BUILTIN_##id,
#include "program/asyncio.def"
#undef X
    ASYNCIO_BUILTIN_COUNT,
    // Python's own are numbered on from asyncio's.
    LAST_ASYNCIO_BUILTIN = ASYNCIO_BUILTIN_COUNT - 1,
#define X(id, function, name, runtimes, signature) BUILTIN_##id,
#include "program/builtins.def"
#undef X
    BUILTIN_COUNT
} BuiltinId;

typedef enum ExceptionId {
#define X(id, name, python, base, runtimes) CLASS_##id,
#include "program/exceptions.def"
#undef X
    EXCEPTION_COUNT
} ExceptionId;

typedef enum EventKind {
#define X(id, name, tier, meaning) EVENT_##id,
#include "program/events.def"
#undef X
    EVENT_KIND_COUNT
} EventKind;

typedef enum EventTier {
    TIER_STANDARD, // in every trace
    TIER_DETAIL,   // in a trace under --trace all
    TIER_NOTE,     // for checks alone: has no number, and no pattern can name it
} EventTier;

typedef enum HazardId {
#define X(id, name, when, mend) HAZARD_##id,
#include "program/hazards.def"
#undef X
    HAZARD_COUNT
} HazardId;

typedef uint32_t HazardSet;

_Static_assert(HAZARD_COUNT < 32, "a HazardSet has a bit for each");
#define ALL_HAZARDS ((1U << HAZARD_COUNT) - 1)

// What a search takes for granted of unknown code, until it finds that this hides some of the
// user's. X(id, name, what is tried once it is doubted)
#define DOUBTS(X)                                                                                  \
    X(ERRORS, "errors", "unknown work raises what no handler names")                               \
    X(CALL_ERRORS, "call-errors", "a plain call raises what no handler names")                     \
    X(VALUES, "values", "unknown code sets or gives other values")                                 \
    X(CALLS, "calls", "unknown code calls any public method")                                      \
    X(TIMING, "timing", "unknown work takes no time, or a plain call blocks")                      \
    X(PLATFORM, "platform", "the platform is not Linux")

typedef enum Doubt {
#define X(id, name, meaning) DOUBT_##id,
    DOUBTS(X)
#undef X
    DOUBT_COUNT
} Doubt;

typedef uint32_t DoubtSet;

// X(id, name, bad)
#define OUTCOMES(X)                                                                                \
    X(RETURNED, "returned", false)                                                                 \
    X(RAISED, "raised", false)                                                                     \
    X(CANCELLED, "cancelled", false)                                                               \
    X(RUNNING, "running", false)                                                                   \
    X(DEADLOCK, "deadlock", true)                                                                  \
    X(LIMIT, "limit", true)                                                                        \
    X(RUNTIME_FAULT, "runtime_fault", true)

typedef enum Outcome {
#define X(id, name, bad) OUTCOME_##id,
    OUTCOMES(X)
#undef X
    OUTCOME_COUNT,
    // The program did something that is not modelled: bad input, with no result.
    OUTCOME_REFUSED,
    OUTCOME_PENDING,
} Outcome;

typedef struct BuiltinInfo {
    const char *name;
    RuntimeSet runtimes;
    const char *signature;
} BuiltinInfo;

typedef struct ExceptionInfo {
    const char *name;
    const char *python;
    ExceptionId base;
    RuntimeSet runtimes;
} ExceptionInfo;

typedef struct EventInfo {
    const char *name;
    EventTier tier;
} EventInfo;

typedef struct HazardInfo {
    const char *name;
    const char *mend;
} HazardInfo;

typedef struct OutcomeInfo {
    const char *name;
    bool bad;
} OutcomeInfo;

extern const char *const operator_spellings[]; // by Operator
extern const BuiltinInfo builtin_info[BUILTIN_COUNT];
extern const ExceptionInfo exception_info[EXCEPTION_COUNT];
extern const EventInfo event_info[EVENT_KIND_COUNT];
extern const HazardInfo hazard_info[HAZARD_COUNT];
extern const char *const doubt_names[DOUBT_COUNT];
extern const char *const doubt_meanings[DOUBT_COUNT];
extern const OutcomeInfo outcome_info[OUTCOME_COUNT];
