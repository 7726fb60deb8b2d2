#include "program/program.h"

const char *const operator_spellings[] = {
#define X(id, spelling) spelling,
    OPERATORS(X)
#undef X
};

const BuiltinInfo builtin_info[] = {
#define X(id, name, runtimes, signature) {name, runtimes, signature},
#include "program/asyncio.def"
#undef X
#define X(id, function, name, runtimes, signature) {name, runtimes, signature},
#include "program/builtins.def"
#undef X
};

const ExceptionInfo exception_info[] = {
#define X(id, name, python, base, runtimes) {name, python, CLASS_##base, runtimes},
#include "program/exceptions.def"
#undef X
};

const EventInfo event_info[] = {
#define X(id, name, tier, meaning) {name, TIER_##tier},
#include "program/events.def"
#undef X
};

const HazardInfo hazard_info[] = {
#define X(id, name, when, mend) {name, mend},
#include "program/hazards.def"
#undef X
};

const OutcomeInfo outcome_info[] = {
#define X(id, name, bad) {name, bad},
    OUTCOMES(X)
#undef X
};

const char *const doubt_names[] = {
#define X(id, name, meaning) name,
    DOUBTS(X)
#undef X
};

const char *const doubt_meanings[] = {
#define X(id, name, meaning) meaning,
    DOUBTS(X)
#undef X
};
