#include "search/witness/witness.h"

#include "check/endless.h"
#include "check/hazards.h"
#include "runtime/runtime.h"
#include "search/core/endless.h"
#include "search/witness/replay.h"

#include <inttypes.h>

enum {
    // A program that goes on for this long after failing is taken to be endless.
    STEPS_AFTER_FAILURE = 200000,
    // It is then stopped at the time of the failure, and has this long for the rest of that
    // instant.
    STEPS_AT_FAILURE = 20000000,
};

// One replay of a witness.
typedef struct Rehearsal {
    Observer observer;
    Scenario *scenario;
    Machine *machine;
    Fingerprint log;
    bool *assumed; // for each of the scenario's assumptions, whether the run came to it
} Rehearsal;

// Walks the trail again with a journal. Returns how many steps a replay should need.
static uint64_t retrace(Walker *walker, const Trail *trail, Journal *journal) {
    g_autoptr(GPtrArray) transitions = g_ptr_array_new();
    for (; trail; trail = trail->before)
        g_ptr_array_add(transitions, (void *)trail);
    walker_restore(walker, walker->start);
    walker->journal = journal;
    walker->timing.path = journal->path;
    walker->timing.origins[0] = (Term){0};
    const State *state = &walker->machine->state;
    uint64_t max_steps = walker->plan->options->limits.steps;
    uint64_t steps = 0;
    for (uint32_t i = transitions->len; i-- > 0;) {
        decisions_begin(&walker->decisions, trail_picks(transitions->pdata[i]));
        walker_go(walker);
        if (state->steps_left >= 0 && (uint64_t)state->steps_left <= max_steps)
            steps = max_steps - (uint64_t)state->steps_left;
    }
    // One that has not failed yet fails by going round for ever.
    uint32_t failure_count;
    checker_failures(walker->machine, &failure_count);
    if (state->outcome == OUTCOME_PENDING && !failure_count && endless_retrace(walker)) {
        journal->repeats_after = endless_last_lap(walker->machine)->callbacks;
        steps = max_steps - (uint64_t)state->steps_left;
    }
    walker->journal = NULL;
    walker->timing.path = NULL;
    return MIN(2 * steps + STEPS_AFTER_FAILURE, max_steps);
}

static bool on_one_line(const Program *left, SiteId left_site, const Program *right,
                        SiteId right_site) {
    const Site *first = &left->sites[left_site];
    const Site *second = &right->sites[right_site];
    return first->line == second->line &&
           strcmp(program_text(left, first->file), program_text(right, second->file)) == 0;
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Rehearsal *rehearsal = (Rehearsal *)self;
    const Scenario *scenario = rehearsal->scenario;
    if (event->kind == EVENT_LOG)
        rehearsal->log = fingerprint_log(machine, rehearsal->log, event);
    uint32_t failure_count;
    checker_failures(machine, &failure_count);
    for (uint32_t i = 0; failure_count == 0 && event->site && i < scenario->assumption_count; i++)
        rehearsal->assumed[i] |= on_one_line(&scenario->program, event->site, &scenario->program,
                                             scenario->assumptions[i].site);
}

// The failure of the rehearsal that is the one found or, for an ending, its first; or NULL.
static const Failure *matching_failure(const Rehearsal *rehearsal, const Plan *plan,
                                       const Candidate *candidate) {
    uint32_t count;
    const Failure *failures = checker_failures(rehearsal->machine, &count);
    const Failure *wanted = &candidate->failure;
    for (uint32_t i = 0; i < count; i++)
        if (!candidate->is_failure ||
            (failures[i].kind == wanted->kind && failures[i].index == wanted->index &&
             (!wanted->site || on_one_line(&rehearsal->scenario->program, failures[i].site,
                                           &plan->scenario->program, wanted->site))))
            return &failures[i];
    return NULL;
}

static char *fingerprint_text(Fingerprint fingerprint) {
    return g_strdup_printf("%016" PRIx64 "%016" PRIx64, fingerprint.high, fingerprint.low);
}

// Says whether the rehearsal did what was found, and if so describes it.
static bool review(const Rehearsal *rehearsal, const Plan *plan, const Candidate *candidate,
                   Execution *execution) {
    const Scenario *scenario = rehearsal->scenario;
    if (rehearsal->machine->state.outcome == OUTCOME_REFUSED)
        return false;
    Fingerprint ending = fingerprint_ending(rehearsal->machine, rehearsal->log);
    const Failure *failure = matching_failure(rehearsal, plan, candidate);
    if (candidate->is_failure ? !failure : !fingerprint_equals(ending, candidate->key))
        return false;
    g_autofree char *own_key =
        candidate->is_failure ? fingerprint_text(candidate->key) : g_strdup("");
    g_autofree char *ending_key = fingerprint_text(ending);
    execution->key = g_strconcat(own_key, "/", ending_key, NULL);
    if (failure) {
        execution->failed_at = failure->seq;
        execution->bad_ending = failure->kind == FAILURE_OUTCOME ? failure->index : OUTCOME_PENDING;
        GString *text = g_string_new(NULL);
        failure_write(scenario, scenario->explore.expectations, failure, text);
        execution->failure = g_string_free(text, false);
    }
    return true;
}

// Sets `outcome` to the replay's.
static bool rehearse(const Plan *plan, const Candidate *candidate, Execution *execution,
                     Outcome *outcome) {
    const SearchOptions *options = plan->options;
    Diagnostic *diagnostic = NULL;
    Scenario *scenario = execution_load(execution, plan->scenario, &diagnostic);
    Limits limits = options->limits;
    limits.steps = execution->steps;
    Machine *machine = scenario ? machine_new(&limits) : NULL;
    bool agrees = false;
    if (machine) {
        execution->assumed = g_new0(bool, scenario->assumption_count);
        Rehearsal rehearsal = {
            {event_bit(EVENT_SUSPENDED) - 1, notice}, scenario, machine, {0}, execution->assumed};
        Code *code = runtime_compile(&scenario->program, options->runtime);
        Checker *checker = checker_for_search(&scenario->explore, options->runtime, options->denied,
                                              options->allowed);
        machine_load(machine, code);
        machine->until_ns = scenario->until_ns;
        machine->interrupt_ns = scenario->interrupt_ns;
        machine_observe(machine, &rehearsal.observer);
        checker_watch(checker, machine);
        hazards_watch(machine);
        replay_run(machine, scenario->replay, checker);
        if (machine->state.outcome != OUTCOME_REFUSED)
            checker_finish(checker, machine);
        *outcome = machine->state.outcome;
        agrees = review(&rehearsal, plan, candidate, execution);
        checker_free(checker);
        code_free(code);
    }
    machine_free(machine);
    g_clear_pointer(&scenario, scenario_free);
    g_clear_pointer(&diagnostic, diagnostic_free);
    return agrees;
}

static bool try_witness(const Plan *plan, const Journal *journal, int64_t until_ns,
                        const Candidate *candidate, Execution *execution, Outcome *outcome) {
    execution_clear(execution);
    g_autofree char *block = journal_replay_block(journal, until_ns);
    execution->witness = scenario_text_with_replay(plan->scenario, block);
    execution->deviations = journal_deviations(journal);
    return rehearse(plan, candidate, execution, outcome);
}

// The constraints say nothing of what was guessed about a time, nor of how floats round, so a run
// is tried with several sets of numbers.
static const struct {
    bool is_cautious;
    int64_t duration_ms;
} attempts[] = {{true, 0},    {false, 0},    {true, 10},    {true, 125},    {true, 500},
                {true, 2000}, {false, 1000}, {true, 16000}, {true, 128000}, {true, 100000000}};

bool witness_make(Walker *walker, const Candidate *candidate, Execution *execution) {
    const Plan *plan = walker->plan;
    Journal *journal = journal_new(plan->options->runtime, walker->timing.grain_ns);
    journal->doubts = plan->scenario->explore.doubts;
    *execution = (Execution){.steps = retrace(walker, candidate->trail, journal)};
    bool has_ended = walker->machine->state.outcome != OUTCOME_PENDING;
    Term end = timing_on_path(&walker->timing, walker->machine->state.now);
    int64_t until_ns = plan->until_ns != plan->scenario->until_ns || plan->scenario->replay
                           ? plan->until_ns
                           : NO_TIME;
    bool agrees = false;
    for (size_t i = 0; !agrees && i < G_N_ELEMENTS(attempts); i++) {
        constraints_lengthen(journal->path, attempts[i].duration_ms * MILLISECOND_NS);
        Outcome outcome = OUTCOME_REFUSED;
        if (!constraints_solve(journal->path, attempts[i].is_cautious))
            continue;
        if (journal->repeats_after)
            until_ns = constraints_time_ns(journal->path, end);
        agrees = try_witness(plan, journal, until_ns, candidate, execution, &outcome);
        // Whatever comes after the failure is no reason for its witness to be of no use.
        if (!has_ended && (outcome == OUTCOME_LIMIT || outcome == OUTCOME_REFUSED)) {
            execution->steps =
                MIN(execution->steps + STEPS_AT_FAILURE, plan->options->limits.steps);
            agrees = try_witness(plan, journal, constraints_time_ns(journal->path, end), candidate,
                                 execution, &outcome);
        }
    }
    execution->cost = candidate->cost * (EVERY_SUBTLETY + 1) +
                      (journal_has_longer_duration(journal) ? SUBTLE_DURATION : 0) +
                      (journal->has_event_between_callbacks ? SUBTLE_PLACING : 0);
    journal_free(journal);
    if (!agrees)
        execution_clear(execution);
    return agrees;
}

bool witness_of_death(const Plan *plan, Execution *execution) {
    Journal *journal = journal_new(plan->options->runtime, 1);
    int64_t until_ns = plan->until_ns != plan->scenario->until_ns ? plan->until_ns : NO_TIME;
    bool dies = false;
    for (Outcome death = OUTCOME_RAISED; !dies && death <= OUTCOME_CANCELLED; death++) {
        Candidate candidate = {.is_failure = true,
                               .failure = {.kind = FAILURE_OUTCOME, .index = death}};
        Outcome outcome = OUTCOME_REFUSED;
        execution->steps = MIN(plan->options->limits.steps, STEPS_AT_FAILURE);
        dies = try_witness(plan, journal, until_ns, &candidate, execution, &outcome);
        if (outcome != OUTCOME_CANCELLED)
            break;
    }
    journal_free(journal);
    if (!dies)
        execution_clear(execution);
    return dies;
}
