#include "search/core/coverage.h"

const char *verdict_name(SearchVerdict verdict) {
    static const char *const names[] = {
        [VERDICT_HOLDS] = "holds", [VERDICT_UNDECIDED] = "undecided", [VERDICT_FAILS] = "fails"};
    return names[verdict];
}

void coverage_add(Coverage *total, const Coverage *part) {
#define X(name) total->name += part->name;
    COVERAGE_COUNTS(X)
#undef X
    total->seconds += part->seconds;
}
