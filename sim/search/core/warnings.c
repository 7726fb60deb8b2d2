// What a walker meets that fails no run, but that the verdict has to mention.
#include "search/core/walker.h"

#include "vm/objects/objects.h"

void walker_warn(Walker *walker, HazardId hazard, SiteId site, const char *message) {
    Warning warning = {.hazard = hazard, .site = site};
    if (walker->looking_ahead || !g_hash_table_add(walker->warned, warning_identity(&warning)))
        return;
    warning.message = g_strdup(message);
    g_array_append_val(walker->warnings, warning);
}

void walker_doubt(Walker *walker, char *reason) {
    g_free(walker->doubt);
    walker->doubt = reason;
}

// A CancelledError counts only where nothing came from outside to cause it.
void walker_warn_of_uncaught(Walker *walker) {
    Machine *machine = walker->machine;
    Value result = machine->state.result;
    Outcome outcome = machine->state.outcome;
    if (outcome == OUTCOME_RAISED ? exception_is_a(machine, result, CLASS_EXCEPTION)
                                  : outcome == OUTCOME_CANCELLED && walker_cost(walker) == 0)
        walker_warn(walker, HAZARD_COUNT, ((const Exception *)object_of(machine, result))->site,
                    type_name_of(machine, result));
}

void walker_note_open(Walker *walker, const Warning *warning) {
    if (!walker->at_stop) {
        walker->at_stop = g_array_new(false, false, sizeof(Warning));
        g_array_set_clear_func(walker->at_stop, warning_clear);
    }
    g_array_append_vals(walker->at_stop, warning, 1);
}

void walker_note_hazard(Walker *walker, const Event *event) {
    const char *message = string_chars(walker->machine, event->subject).bytes;
    bool is_forbidden = checker_forbids(walker->checker, event);
    if (walker->is_stopping)
        walker_note_open(walker,
                         &(Warning){event->reason, event->site, g_strdup(message), is_forbidden});
    else if (!is_forbidden)
        walker_warn(walker, event->reason, event->site, message);
}

void warning_clear(void *warning) {
    g_free(((Warning *)warning)->message);
}

bool warnings_have(const GArray *warnings, const Warning *wanted) {
    for (uint32_t i = 0; i < warnings->len; i++)
        if (warning_identity(&g_array_index(warnings, Warning, i)) == warning_identity(wanted))
            return true;
    return false;
}

void warnings_add(GArray *warnings, Warning *warning) {
    if (warnings_have(warnings, warning))
        return;
    g_array_append_vals(warnings, warning, 1);
    warning->message = NULL;
}
