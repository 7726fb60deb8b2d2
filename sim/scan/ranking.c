#include "scan/ranking.h"

// By how seldom each is a false alarm in open code, and then by how much harm it does.
static const HazardId most_certain_first[] = {
    HAZARD_CANCEL_INDUCED_ERROR, HAZARD_SELF_CANCEL,      HAZARD_BYPASSED_CLEANUP,
    HAZARD_LEAKED_RESOURCE,      HAZARD_HALF_DONE_STATE,  HAZARD_STUCK_TASK,
    HAZARD_ORPHANED_TASK,        HAZARD_SWALLOWED_CANCEL, HAZARD_COLLATERAL_CANCEL,
    HAZARD_STRAY_CANCEL,         HAZARD_DROPPED_RESULT,   HAZARD_UNREAD_REPLY,
};

static int certainty_of(const CancelsimFinding *finding) {
    int rank = 0;
    while (rank < (int)G_N_ELEMENTS(most_certain_first) &&
           strcmp(finding->name, hazard_info[most_certain_first[rank]].name) != 0)
        rank++;
    return rank;
}

static int compare_places(CancelsimPlace left, CancelsimPlace right) {
    int order = strcmp(left.file, right.file);
    return order ? order : (int)left.line - (int)right.line;
}

static int compare_findings(const void *left, const void *right) {
    const ScanFinding *first = left;
    const ScanFinding *second = right;
    int orders[] = {(int)first->finding->severity - (int)second->finding->severity,
                    certainty_of(first->finding) - certainty_of(second->finding),
                    compare_places(first->finding->place, second->finding->place),
                    strcmp(first->finding->name, second->finding->name),
                    (strcmp(first->entry, first->function) != 0) -
                        (strcmp(second->entry, second->function) != 0)};
    for (size_t i = 0; i < G_N_ELEMENTS(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
}

static bool is_left_undone(const CancelsimFinding *finding) {
    static const HazardId hazards[] = {HAZARD_LEAKED_RESOURCE, HAZARD_HALF_DONE_STATE,
                                       HAZARD_BYPASSED_CLEANUP, HAZARD_INTERRUPTED_CLEANUP,
                                       HAZARD_UNREAD_REPLY};
    for (size_t i = 0; i < G_N_ELEMENTS(hazards); i++)
        if (strcmp(finding->name, hazard_info[hazards[i]].name) == 0)
            return true;
    return false;
}

static bool is_interpreters_fault(const CancelsimFinding *finding) {
    return strcmp(finding->name, hazard_info[HAZARD_LOST_CANCEL].name) == 0;
}

// The message of what is left undone begins with the call or the state, and may go on to the take.
static bool is_about_the_same(const CancelsimFinding *left, const CancelsimFinding *right) {
    size_t length = strcspn(left->message, " ") + 1;
    const char *take = strstr(left->message, ", though ");
    const char *others = strstr(right->message, ", though ");
    return is_left_undone(right) &&
           (strncmp(left->message, right->message, length) == 0 ||
            (take && others && strncmp(take, others, strcspn(take, ":")) == 0));
}

static bool is_late_result(const CancelsimFinding *finding) {
    return g_str_has_suffix(finding->message, "InvalidStateError");
}

// The line hands a future's `set_result` to the loop.
static bool is_left_to_callback(const CancelsimFinding *finding) {
    return is_late_result(finding) && strstr(finding->source, "set_result,");
}

static bool are_of_one_class(const char *left, const char *right) {
    const char *dot = strrchr(left, '.');
    return dot && strncmp(left, right, (size_t)(dot - left) + 1) == 0;
}

// One `finally` fixes all that one cancel leaves undone in one function, one guarded setter all
// that a class hands to the loop, and one upgrade all that the interpreter does wrong. Each orphan
// needs a cancel of its own.
static bool tells_again(const ScanFinding *earlier, const ScanFinding *later) {
    if (is_interpreters_fault(earlier->finding) && is_interpreters_fault(later->finding))
        return true;
    if (strcmp(earlier->finding->place.file, later->finding->place.file) != 0)
        return false;
    if (earlier->finding->place.line == later->finding->place.line)
        return true;
    if (is_late_result(earlier->finding) && is_late_result(later->finding) &&
        compare_places(later->finding->place, later->cancelled_at) == 0 &&
        g_str_has_prefix(earlier->function, later->function))
        return true;
    if (is_left_to_callback(earlier->finding) && is_left_to_callback(later->finding) &&
        are_of_one_class(earlier->function, later->function))
        return true;
    if (strcmp(earlier->function, later->function) != 0)
        return false;
    if (is_late_result(earlier->finding) && is_late_result(later->finding))
        return true;
    if (is_left_undone(earlier->finding) && is_about_the_same(earlier->finding, later->finding))
        return true;
    return earlier->cancelled_at.line &&
           strcmp(later->finding->name, hazard_info[HAZARD_ORPHANED_TASK].name) != 0 &&
           (strcmp(earlier->finding->name, later->finding->name) == 0 ||
            (is_left_undone(earlier->finding) && is_left_undone(later->finding))) &&
           compare_places(earlier->cancelled_at, later->cancelled_at) == 0;
}

void findings_rank(GArray *findings) {
    g_array_sort(findings, compare_findings);
    for (guint i = findings->len; i-- > 0;) {
        bool is_repeat = false;
        for (guint j = 0; !is_repeat && j < i; j++)
            is_repeat = tells_again(&g_array_index(findings, ScanFinding, j),
                                    &g_array_index(findings, ScanFinding, i));
        if (is_repeat)
            g_array_remove_index(findings, i);
    }
}
