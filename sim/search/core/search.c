#include "search/core/search.h"

#include "check/source.h"
#include "runtime/runtime.h"
#include "search/core/pass.h"
#include "search/witness/witness.h"

#include <sys/resource.h>
#include <unistd.h>

enum {
    STATES_BEFORE_FREEING_UNTIL = 10000,
    STATES_BEFORE_GUESSING = 10000,
    STATES_WITH_GUESSES = 200000,
    STATES_WITH_FREE_UNTIL = 200000,
    STATES_WITHOUT_SUBTLETIES = 5000,
};

static uint64_t default_bytes(void) {
    uint64_t available = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE) / 2;
    return MIN(available, (uint64_t)DEFAULT_SEARCH_GIB << 30);
}

// A search must end with its report, and not with an allocation that fails. Each thread has three
// machines, and a canonical form takes a dozen times the room of its heap.
static SearchOptions within_address_space(SearchOptions options) {
    enum {
        CAP_PER_STATE_BUDGET = 8,
        CAP_PER_HEAP = 128,
        CAP_PER_THREAD_BYTES = 1 << 29,
        MOST_THREADS = 4,
    };
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY)
        return options;
    options.max_bytes = MIN(options.max_bytes, cap.rlim_cur / CAP_PER_STATE_BUDGET);
    options.limits.memory_bytes = MIN(options.limits.memory_bytes, cap.rlim_cur / CAP_PER_HEAP);
    options.jobs =
        (uint32_t)MIN(options.jobs, CLAMP(cap.rlim_cur / CAP_PER_THREAD_BYTES, 1, MOST_THREADS));
    return options;
}

SearchOptions search_default_options(RuntimeId runtime) {
    return (SearchOptions){.runtime = runtime,
                           .limits = default_limits,
                           .until_ns = NO_TIME,
                           .jobs = g_get_num_processors(),
                           .shard = 1,
                           .shard_count = 1,
                           .max_seconds = DEFAULT_SEARCH_SECONDS,
                           .max_bytes = default_bytes(),
                           .max_states = UINT64_MAX,
                           .max_runs = DEFAULT_SEARCH_RUNS};
}

void execution_clear(void *data) {
    Execution *execution = data;
    g_clear_pointer(&execution->key, g_free);
    g_clear_pointer(&execution->failure, g_free);
    g_clear_pointer(&execution->deviations, g_array_unref);
    g_clear_pointer(&execution->assumed, g_free);
    g_clear_pointer(&execution->witness, g_free);
}

Scenario *execution_load(const Execution *execution, const Scenario *searched,
                         Diagnostic **diagnostic) {
    const LoadLimits limits = {UINT32_MAX - 1, MAX_NESTING};
    return scenario_load(searched->path, execution->witness, strlen(execution->witness), &limits,
                         diagnostic);
}

bool execution_has_new_failure(GHashTable *seen, const char *key) {
    size_t length = strcspn(key, "/");
    return length > 0 && g_hash_table_add(seen, g_strndup(key, length));
}

bool execution_has_new_ending(GHashTable *seen, const char *key) {
    return g_hash_table_add(seen, g_strdup(key + strcspn(key, "/")));
}

void search_result_free(SearchResult *result) {
    if (!result)
        return;
    g_clear_pointer(&result->refusal, diagnostic_free);
    g_free(result->unfinished);
    g_free(result->doubt);
    g_array_unref(result->failures);
    g_array_unref(result->runs);
    g_array_unref(result->warnings);
    g_array_unref(result->uncaught);
    g_clear_pointer(&result->gaps, g_array_unref);
    g_clear_pointer(&result->reached, g_array_unref);
    g_array_unref(result->unmatched);
    g_free(result);
}

// A counterexample stands, whatever else could not be modelled.
static void conclude(SearchResult *result) {
    if (result->refusal && result->failures->len > 0) {
        g_free(result->unfinished);
        result->unfinished = g_strconcat("another run was refused: ", result->refusal->cause, NULL);
        g_clear_pointer(&result->refusal, diagnostic_free);
    }
    if (!result->unfinished && result->failures->len == 0)
        result->unfinished = g_steal_pointer(&result->doubt);
    result->verdict = result->failures->len > 0               ? VERDICT_FAILS
                      : result->unfinished || result->refusal ? VERDICT_UNDECIDED
                                                              : VERDICT_HOLDS;
}

static SearchResult *pass_within(Plan plan, uint64_t max_states) {
    SearchOptions options = *plan.options;
    options.max_states = MIN(options.max_states, max_states);
    plan.options = &options;
    plan.shard_count = max_states == UINT64_MAX ? plan.shard_count : 1;
    return pass_run(&plan);
}

// Differences between instants are all that most programs need. One that needs more is refused at
// first, and searched again with the start of the run as a part of every state: then its times are
// often plain numbers. If they are not, or it has no end, what is asked of them is guessed. A guess
// adds runs, so a pass still proves, and a failure counts once it has been replayed.
static SearchResult *search_exactly(Plan plan) {
    SearchResult *result = pass_run(&plan);
    if (!result->refusal)
        return result;
    Plan anchored = plan;
    anchored.anchored = true;
    // Shards must all take one way, which they can only know by each searching the whole.
    anchored.shard_count = plan.shard_count = 1;
    bool may_guess = !plan.options->all && !plan.options->random_runs;
    if (!plan.anchored) {
        search_result_free(result);
        result = pass_within(anchored, may_guess ? STATES_BEFORE_GUESSING : UINT64_MAX);
    }
    bool is_settled = result->failures->len > 0 || (!result->refusal && !result->unfinished);
    if (is_settled || !may_guess || (!result->refusal && plan_is_cut_off(&plan)))
        return result;
    bool is_only_long = !result->refusal;
    search_result_free(result);
    plan.guesses_times = true;
    result = pass_within(plan, is_only_long ? STATES_WITH_GUESSES : UINT64_MAX);
    if (plan.anchored || result->failures->len > 0 || (!result->refusal && !result->unfinished) ||
        plan_is_cut_off(&plan))
        return result;
    search_result_free(result);
    anchored.guesses_times = true;
    return pass_run(&anchored);
}

// A short pass over the whole space, whatever the shard.
static SearchResult *try_briefly(Plan plan, uint64_t max_states) {
    SearchOptions options = *plan.options;
    options.max_states = MIN(options.max_states, max_states);
    plan.options = &options;
    plan.shard_count = 1;
    return plan.until_is_free ? pass_run(&plan) : search_exactly(plan);
}

// The time that is left before `until` makes every state new, which is ruinous for a loop that
// goes round very many times by then. But a program that holds wherever it is stopped holds at
// `until`, and that question has no clock in it. NULL if neither is soon settled.
static SearchResult *try_past_until(Plan plan) {
    SearchResult *result = try_briefly(plan, STATES_BEFORE_FREEING_UNTIL);
    if (!result->unfinished || result->coverage.states < STATES_BEFORE_FREEING_UNTIL)
        return result;
    bool has_failed = result->failures->len > 0;
    search_result_free(result);
    if (has_failed)
        return NULL;
    plan.anchored = false;
    plan.until_is_free = true;
    result = try_briefly(plan, STATES_WITH_FREE_UNTIL);
    result->holds_past_until = !result->unfinished && !result->refusal;
    if (!result->holds_past_until)
        g_clear_pointer(&result, search_result_free);
    return result;
}

static int compare_costs(const void *left, const void *right) {
    int64_t difference = ((const Execution *)left)->cost - ((const Execution *)right)->cost;
    return (difference > 0) - (difference < 0);
}

// A state is kept with the first way to it, which may have subtleties that a failure does not need.
static void try_without(Plan plan, uint32_t subtleties, GArray *failures) {
    bool could_help = false;
    for (uint32_t i = 0; i < failures->len; i++)
        could_help |= (g_array_index(failures, Execution, i).cost & EVERY_SUBTLETY) >
                      (EVERY_SUBTLETY & ~subtleties);
    if (!could_help)
        return;
    plan.ruled_out = subtleties;
    SearchResult *plain = try_briefly(plan, STATES_WITHOUT_SUBTLETIES);
    for (uint32_t i = 0; i < failures->len; i++)
        for (uint32_t j = 0; j < plain->failures->len; j++) {
            Execution *found = &g_array_index(failures, Execution, i);
            Execution *other = &g_array_index(plain->failures, Execution, j);
            if (other->cost < found->cost && strcmp(other->failure, found->failure) == 0) {
                Execution replaced = *found;
                *found = *other;
                *other = replaced;
            }
        }
    search_result_free(plain);
    g_array_sort(failures, compare_costs);
}

// Only in its plain run is an uncaught error the program's own doing.
static void add_plain_death(const Plan *plan, SearchResult *result) {
    Execution death = {0};
    if (!result->uncaught->len || !program_is_python(&plan->scenario->program) ||
        plan->options->excuses_death || !witness_of_death(plan, &death))
        return;
    g_array_prepend_val(result->failures, death);
}

SearchResult *search_run(const Scenario *scenario, const SearchOptions *wanted) {
    const SearchOptions fitted = within_address_space(*wanted);
    const SearchOptions *options = &fitted;
    Code *code = runtime_compile(&scenario->program, options->runtime);
    Plan plan = {.scenario = scenario,
                 .options = options,
                 .code = code,
                 .forgetting = forgetting_new(code),
                 .began_us = g_get_monotonic_time(),
                 .until_ns = search_until_ns(scenario, options),
                 .shard_count = options->shard_count};
    bool is_for_proof = !options->all && !options->random_runs;
    plan.anchored = plan.until_ns != NO_TIME || scenario->interrupt_ns != NO_TIME;
    if (options->reduction >= REDUCE_AT_ONCE)
        forgetting_begin(plan.forgetting, false);
    SearchResult *result = NULL;
    if (is_for_proof && plan.until_ns != NO_TIME && scenario->interrupt_ns == NO_TIME)
        result = try_past_until(plan);
    if (!result)
        result = search_exactly(plan);
    for (uint32_t subtleties = EVERY_SUBTLETY;
         is_for_proof && !result->failed_in_probe && subtleties > 0; subtleties--)
        try_without(plan, subtleties, result->failures);
    forgetting_free(plan.forgetting);
    add_plain_death(&plan, result);
    code_free(code);
    conclude(result);
    result->coverage.seconds = (double)(g_get_monotonic_time() - plan.began_us) / G_USEC_PER_SEC;
    return result;
}
