// What a walker meets that fails no run, but that the verdict has to mention.
#include "search/core/walker.h"

#include "frontend/python/import.h"
#include "vm/objects/objects.h"

// The checker has seen the event already.
static bool is_failure(const Machine *machine, const Event *event) {
    const Failure hazard = {FAILURE_HAZARD, event->reason, event->site, 0};
    uint32_t count;
    const Failure *failures = checker_failures(machine, &count);
    for (uint32_t i = 0; i < count; i++)
        if (failure_equals(&failures[i], &hazard))
            return true;
    return false;
}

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

// Whether imported Python has died, left to itself, in a way that nobody would have meant: of a
// slip in the code, or before it ever waited. A scenario in JSON says what it means.
static bool is_crash(const Walker *walker, const Exception *error) {
    static const ExceptionId slips[] = {CLASS_ATTRIBUTE_ERROR, CLASS_IMPORT_ERROR, CLASS_NAME_ERROR,
                                        CLASS_TYPE_ERROR};
    const Scenario *scenario = walker->plan->scenario;
    const Machine *machine = walker->machine;
    const char *file = program_text(&scenario->program, scenario->program.sites[error->site].file);
    bool is_unmeant = walker->is_first_transition;
    for (size_t i = 0; i < G_N_ELEMENTS(slips); i++)
        is_unmeant |= exception_is_a(machine, machine->state.result, slips[i]);
    return import_is_python(file) && is_unmeant && walker_cost(walker) == 0 &&
           !checker_expects_outcome(walker->checker, OUTCOME_RAISED);
}

void walker_warn_of_uncaught(Walker *walker) {
    Machine *machine = walker->machine;
    Value result = machine->state.result;
    if (machine->state.outcome != OUTCOME_RAISED ||
        !exception_is_a(machine, result, CLASS_EXCEPTION))
        return;
    const Exception *error = object_of(machine, result);
    walker_warn(walker, HAZARD_COUNT, error->site, type_name_of(machine, result));
    if (walker->looking_ahead || !is_crash(walker, error))
        return;
    GString *text = g_string_new("left to itself, the program dies of ");
    write_printable(text, type_name_of(machine, result), strlen(type_name_of(machine, result)));
    write_site(text, " at ", &walker->plan->scenario->program, error->site);
    g_string_append(text, ", so what follows was never searched");
    walker_doubt(walker, g_string_free(text, false));
}

void walker_note_hazard(Walker *walker, const Event *event) {
    const char *message = string_chars(walker->machine, event->subject).bytes;
    bool is_forbidden = is_failure(walker->machine, event);
    if (!walker->is_stopping) {
        if (!is_forbidden)
            walker_warn(walker, event->reason, event->site, message);
        return;
    }
    if (!walker->at_stop) {
        walker->at_stop = g_array_new(false, false, sizeof(Warning));
        g_array_set_clear_func(walker->at_stop, warning_clear);
    }
    Warning warning = {event->reason, event->site, g_strdup(message), is_forbidden};
    g_array_append_val(walker->at_stop, warning);
}

void warning_clear(void *warning) {
    g_free(((Warning *)warning)->message);
}
