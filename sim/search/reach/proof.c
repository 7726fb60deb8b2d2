// Code that no run reached is either dead or lies beyond a bound. A probe tells them apart: a short
// search with that one bound far higher, which judges nothing. Take
//
//   if await a() is None and await b() is None and await c() is None:
//       await save()
//
// Two guesses never get to save(). A probe with far more does, and so does one with three, so the
// whole search is made again with three. `if DEBUG: await dump()` is reached by no probe, and is
// left. What is taken for granted of unknown code is tried in the same way, one Doubt at a time.
#include "search/reach/proof.h"

#include "check/expectations.h"
#include "runtime/runtime.h"
#include "search/reach/deep_runs.h"
#include "search/reach/reliance.h"
#include "search/reach/turns.h"
#include "search/witness/replay.h"

enum {
    PROBE_STATES = 5000,
    PROBE_BRANCHES = 25000,
    PROBE_STEPS = 10000000,
    RAISED_ONE_BY_ONE = 3, // and from there by doubling
    RAISED_SEARCH_STATES = 100000,
    RARER_GUESSES = 8,
};

typedef struct Bound {
    const char *key; // in the explore block
    size_t offset;   // of its uint32_t in an Exploration
    uint32_t far;    // how much higher the first probe puts it
    // To raise it asks more of the program, so a failure that comes of that is not its verdict.
    bool is_demand;
} Bound;

static const Bound bounds[] = {
    {"guesses", offsetof(Exploration, guesses), 250, false},
    {"ties", offsetof(Exploration, ties), 2, false},
    {"max_cancels", offsetof(Exploration, max_cancels), 2, true},
};

typedef struct Prover {
    Scenario scenario; // a shallow copy, with the bounds of `result`
    const SearchOptions *options;
    const Code *code;
    bool is_test;
    int64_t began_us;
    SearchResult *result;
    GArray *known; // of ReachPoint: all that is reached within those bounds
} Prover;

static uint32_t *value_of_bound(Scenario *scenario, const Bound *bound) {
    return (uint32_t *)(void *)((char *)&scenario->explore + bound->offset);
}

static double seconds_spent(const Prover *prover) {
    return (double)(g_get_monotonic_time() - prover->began_us) / G_USEC_PER_SEC;
}

static SearchResult *search_watched(const Prover *prover, const Scenario *scenario,
                                    SearchOptions options) {
    g_autoptr(ReachObserver) reach = reach_new(prover->code);
    options.observer = reach_observer(reach);
    if (prover->result)
        options.max_seconds -= seconds_spent(prover);
    SearchResult *result = search_run(scenario, &options);
    result->reached = reach_points(reach);
    result->gaps = g_array_ref(reach_gaps(reach));
    result->bounds = scenario->explore;
    return result;
}

static SearchResult *probe(const Prover *prover, Scenario scenario, int64_t until_ns) {
    SearchOptions options = *prover->options;
    options.allowed = ~(HazardSet)0;
    options.denied = 0;
    options.all = false;
    options.shard = options.shard_count = 1;
    options.max_states = PROBE_STATES;
    options.max_branches = PROBE_BRANCHES;
    options.limits.steps = MIN(options.limits.steps, PROBE_STEPS);
    options.until_ns = scenario.until_ns = until_ns;
    scenario.explore.expectations.count = 0;
    return search_watched(prover, &scenario, options);
}

// A line where every hazard is allowed is one that the user does not ask about.
static bool is_wanted(const Prover *prover, uint32_t index) {
    const ReachPoint *point = &g_array_index(prover->known, ReachPoint, index);
    const HazardSet all = (HazardSet)((1ULL << HAZARD_COUNT) - 1);
    return !point->is_reached && (prover->scenario.program.sites[point->site].allowed & all) != all;
}

// The first point that only the probe reaches, or NULL.
static const ReachPoint *probe_once(const Prover *prover, Scenario scenario, int64_t until_ns) {
    SearchResult *result = probe(prover, scenario, until_ns);
    const ReachPoint *found = NULL;
    for (uint32_t i = 0; !found && i < prover->known->len; i++)
        if (is_wanted(prover, i) && g_array_index(result->reached, ReachPoint, i).is_reached)
            found = &g_array_index(prover->known, ReachPoint, i);
    search_result_free(result);
    return found;
}

// With little else that varies a probe gets far into a run, so that is tried first.
static const ReachPoint *probe_beyond(const Prover *prover, Scenario scenario, int64_t until_ns) {
    Scenario narrow = scenario;
    const Exploration *own = &prover->scenario.explore;
    if (narrow.explore.max_cancels != own->max_cancels || narrow.explore.ties != own->ties)
        return probe_once(prover, scenario, until_ns);
    narrow.explore.max_cancels = narrow.explore.ties = 0;
    const ReachPoint *point = probe_once(prover, narrow, until_ns);
    return point ? point : probe_once(prover, scenario, until_ns);
}

static int64_t own_until(const Prover *prover) {
    return search_until_ns(&prover->scenario, prover->options);
}

static Scenario raised_by(const Prover *prover, const Bound *bound, uint32_t more) {
    Scenario raised = prover->scenario;
    *value_of_bound(&raised, bound) += more;
    return raised;
}

// Takes the reason over.
static void leave_undecided(Prover *prover, char *reason) {
    prover->result->verdict = VERDICT_UNDECIDED;
    g_free(prover->result->unfinished);
    prover->result->unfinished = reason;
}

static void blame(Prover *prover, const ReachPoint *point, const char *advice) {
    GString *text = g_string_new(point->kind == REACH_AWAIT ? "the await" : "the except clause");
    write_site(text, " at ", &prover->scenario.program, point->site);
    g_string_append_printf(text, " lies beyond the bounds; %s", advice);
    leave_undecided(prover, g_string_free(text, false));
}

static void adopt(Prover *prover, SearchResult *result) {
    search_result_free(prover->result);
    prover->result = result;
    prover->scenario.explore = result->bounds;
    g_clear_pointer(&prover->known, g_array_unref);
    prover->known = g_array_copy(result->reached);
}

// Whether its witness comes to code that no run within the present bounds does.
static bool breaks_new_ground(const Prover *prover, const Execution *failure) {
    const SearchOptions *options = prover->options;
    Diagnostic *diagnostic = NULL;
    Scenario *witness = execution_load(failure, &prover->scenario, &diagnostic);
    Limits limits = options->limits;
    limits.steps = failure->steps;
    Machine *machine = witness ? machine_new(&limits) : NULL;
    bool is_new = false;
    if (machine) {
        Code *code = runtime_compile(&witness->program, options->runtime);
        g_autoptr(ReachObserver) reach = reach_new(code);
        Checker *checker = checker_new((Expectations){0}, options->runtime, 0);
        machine_load(machine, code);
        machine->until_ns = witness->until_ns;
        machine->interrupt_ns = witness->interrupt_ns;
        checker_watch(checker, machine);
        machine_observe(machine, reach_observer(reach));
        replay_run(machine, witness->replay, checker);
        g_autoptr(GArray) points = reach_points(reach);
        for (uint32_t i = 0; points->len == prover->known->len && i < points->len; i++)
            is_new |= is_wanted(prover, i) && g_array_index(points, ReachPoint, i).is_reached;
        checker_free(checker);
        code_free(code);
    }
    machine_free(machine);
    g_clear_pointer(&witness, scenario_free);
    g_clear_pointer(&diagnostic, diagnostic_free);
    return is_new;
}

// A doubt is raised for the sake of the code that it hid. The rest is judged as it would be
// without.
static bool keeps_a_failure(const Prover *prover, SearchResult *result) {
    for (uint32_t i = result->failures->len; i-- > 0;)
        if (result->bounds.doubts != prover->scenario.explore.doubts &&
            !breaks_new_ground(prover, &g_array_index(result->failures, Execution, i)))
            g_array_remove_index(result->failures, i);
    return result->failures->len > 0;
}

static bool reaches_more(const Prover *prover, const SearchResult *result) {
    for (uint32_t i = 0; i < prover->known->len; i++)
        if (is_wanted(prover, i) && g_array_index(result->reached, ReachPoint, i).is_reached)
            return true;
    return false;
}

// The members of an `explore` block that make the difference. The caller frees it.
static char *advice_for(const Prover *prover, Scenario raised) {
    Scenario own = prover->scenario;
    GString *text = g_string_new(NULL);
    for (const Bound *bound = bounds; bound < bounds + G_N_ELEMENTS(bounds); bound++)
        if (*value_of_bound(&raised, bound) != *value_of_bound(&own, bound))
            g_string_append_printf(text, "%s\"%s\": %u", text->len ? ", " : "", bound->key,
                                   *value_of_bound(&raised, bound));
    if (raised.explore.doubts != own.explore.doubts) {
        g_string_append_printf(text, "%s\"doubts\": [", text->len ? ", " : "");
        for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
            if (raised.explore.doubts >> doubt & 1)
                g_string_append_printf(text, "\"%s\"%s", doubt_names[doubt],
                                       raised.explore.doubts >> doubt > 1 ? ", " : "]");
    }
    g_string_prepend(text, "add `# cancelsim: explore={");
    return g_string_free(g_string_append(text, "}`"), false);
}

// Takes the verdict of a search with the bounds that get to the point, or else is undecided.
static void search_again(Prover *prover, Scenario raised, const ReachPoint *point, bool is_demand) {
    SearchOptions options = *prover->options;
    options.max_states = MIN(options.max_states, RAISED_SEARCH_STATES);
    // Shards must all have the same bounds.
    SearchResult *result =
        options.shard_count > 1 ? NULL : search_watched(prover, &raised, options);
    if (result &&
        (result->verdict == VERDICT_HOLDS ? reaches_more(prover, result)
                                          : !is_demand && keeps_a_failure(prover, result))) {
        adopt(prover, result);
        return;
    }
    search_result_free(result);
    g_autofree char *advice = advice_for(prover, raised);
    blame(prover, point, advice);
}

// Returns whether the bound was in the way. One of 0 is a kind of run that the user has left out.
static bool look_beyond(Prover *prover, const Bound *bound) {
    uint32_t value = *value_of_bound(&prover->scenario, bound);
    if (value == 0 || value > UNLIMITED - bound->far - 1)
        return false;
    int64_t until_ns = own_until(prover);
    const ReachPoint *point = probe_beyond(prover, raised_by(prover, bound, bound->far), until_ns);
    if (!point)
        return false;
    uint32_t more = 1;
    while (more < bound->far && !probe_beyond(prover, raised_by(prover, bound, more), until_ns))
        more = MIN(more < RAISED_ONE_BY_ONE ? more + 1 : 2 * more, bound->far);
    search_again(prover, raised_by(prover, bound, more), point, bound->is_demand);
    return true;
}

// Returns whether what the doubt is about was in the way.
static bool look_past_assumption(Prover *prover, Doubt doubt) {
    Scenario doubting = prover->scenario;
    if (doubting.explore.doubts >> doubt & 1)
        return false;
    doubting.explore.doubts |= 1U << doubt;
    const ReachPoint *point = probe_beyond(prover, doubting, own_until(prover));
    if (point)
        search_again(prover, doubting, point, false);
    return point != NULL;
}

// Returns whether anything was in the way.
static bool look_deep(Prover *prover) {
    g_autoptr(GArray) wanted = g_array_copy(prover->known);
    for (uint32_t i = 0; i < wanted->len; i++)
        g_array_index(wanted, ReachPoint, i).is_reached = !is_wanted(prover, i);
    DeepFind find;
    if (!deep_runs_find(&prover->scenario, prover->options, prover->code, wanted, &find))
        return false;
    Scenario raised = prover->scenario;
    raised.explore.guesses = MAX(raised.explore.guesses, find.guesses);
    raised.explore.doubts = find.doubts;
    if (raised.explore.guesses == prover->scenario.explore.guesses &&
        raised.explore.doubts == prover->scenario.explore.doubts)
        return false;
    search_again(prover, raised, &g_array_index(prover->known, ReachPoint, find.point), false);
    return true;
}

static bool makes_guesses(const Prover *prover) {
    return prover->scenario.explore.guesses &&
           (scenario_has_unknowns(&prover->scenario) || prover->result->gaps->len ||
            program_mentions(&prover->scenario.program, "time"));
}

// False if a probe that doubts everything comes to its end with nothing new. Most tests mock their
// edges, and this spares them a probe for each doubt.
static bool assumptions_may_hide_code(const Prover *prover) {
    Scenario doubting = prover->scenario;
    doubting.explore.doubts = (1U << DOUBT_COUNT) - 1;
    SearchResult *result = probe(prover, doubting, own_until(prover));
    bool may_hide = result->verdict != VERDICT_HOLDS || reaches_more(prover, result);
    search_result_free(result);
    return may_hide;
}

// Returns whether anything was in the way. The bounds come first, and then the doubts.
static bool look_past_obstacles(Prover *prover) {
    for (const Bound *bound = bounds; bound < bounds + G_N_ELEMENTS(bounds); bound++)
        if (look_beyond(prover, bound))
            return true;
    if (!makes_guesses(prover))
        return false;
    bool has_doubts = assumptions_may_hide_code(prover);
    for (Doubt doubt = 0; has_doubts && doubt < DOUBT_COUNT; doubt++)
        if (look_past_assumption(prover, doubt))
            return true;
    // A test has its own data, so nothing lies deep in it.
    return !prover->is_test && look_deep(prover);
}

// Returns whether any failure is left.
static bool drop_endings(SearchResult *result, Outcome ending) {
    for (uint32_t i = result->failures->len; i-- > 0;)
        if (g_array_index(result->failures, Execution, i).bad_ending == ending)
            g_array_remove_index(result->failures, i);
    return result->failures->len > 0;
}

// A bound may also hide a branch that has no await in it, such as a `return` that skips a release.
// Nothing counts those, so a short search with more surprises looks for the failure itself.
static void look_for_rarer_failure(Prover *prover) {
    if (!makes_guesses(prover) || prover->scenario.explore.has_own_guesses ||
        prover->options->shard_count > 1 || prover->options->all)
        return;
    Scenario raised = prover->scenario;
    raised.explore.guesses += RARER_GUESSES;
    raised.explore.doubts |= 1U << DOUBT_PLATFORM;
    SearchOptions options = *prover->options;
    options.max_states = MIN(options.max_states, PROBE_STATES);
    options.max_branches = PROBE_BRANCHES;
    SearchResult *result = search_watched(prover, &raised, options);
    // On Windows a server has no signal to wait for, and enough surprises make any recursion deep.
    if (drop_endings(result, OUTCOME_DEADLOCK) && drop_endings(result, OUTCOME_LIMIT))
        adopt(prover, result);
    else
        search_result_free(result);
}

static void look_past_until(Prover *prover) {
    if (own_until(prover) == NO_TIME || !prover->result->coverage.at_until)
        return;
    const ReachPoint *point = probe_beyond(prover, prover->scenario, NO_TIME);
    if (point)
        blame(prover, point, "it comes after `until`, so raise that or leave it out");
}

static bool may_miss_code(const Prover *prover) {
    for (uint32_t i = 0; prover->result->verdict == VERDICT_HOLDS && i < prover->known->len; i++)
        if (is_wanted(prover, i))
            return true;
    return false;
}

static void look_beyond_bounds(Prover *prover) {
    // A higher bound may bring code into reach that another bound then cuts short.
    while (may_miss_code(prover) && look_past_obstacles(prover))
        continue;
    if (may_miss_code(prover))
        look_past_until(prover);
    if (may_miss_code(prover) && seconds_spent(prover) >= prover->options->max_seconds)
        leave_undecided(prover, g_strdup_printf("its %g seconds ran out (--search-time)",
                                                prover->options->max_seconds));
    if (prover->result->verdict == VERDICT_HOLDS)
        look_for_rarer_failure(prover);
}

// A shard sees only a part, so a probe stands for the others.
static void add_other_shards(Prover *prover, Coverage *coverage) {
    SearchResult *whole = probe(prover, prover->scenario, own_until(prover));
    for (uint32_t i = 0; i < prover->known->len; i++)
        g_array_index(prover->known, ReachPoint, i).is_reached |=
            g_array_index(whole->reached, ReachPoint, i).is_reached;
    coverage_add(coverage, &whole->coverage);
    search_result_free(whole);
}

// Those that are judged as a run ends say nothing of a program that never does.
static void judge_endings(Prover *prover, uint64_t endings) {
    const Expectations *expectations = &prover->scenario.explore.expectations;
    for (uint32_t i = 0; !endings && i < expectations->count; i++) {
        const Expectation *expectation = &expectations->at[i];
        if ((expectation->kind != EXPECT_AT_END && expectation->kind != EXPECT_OUTCOME) ||
            expectation->outcome == OUTCOME_RUNNING ||
            !(expectation->on & runtime_bit(prover->options->runtime)))
            continue;
        GString *text = g_string_new("no run ends, so the expectation");
        write_site(text, " at ", &prover->scenario.program, expectation->site);
        leave_undecided(
            prover, g_string_free(g_string_append(text, " was never judged; set `until`"), false));
        return;
    }
}

static void judge_reach(Prover *prover) {
    const Exploration *explore = &prover->scenario.explore;
    Coverage coverage = prover->result->coverage;
    if (prover->options->shard_count > 1)
        add_other_shards(prover, &coverage);
    judge_endings(prover, coverage.endings);
    if (prover->scenario.is_python)
        look_beyond_bounds(prover);
    if (prover->is_test || prover->result->verdict != VERDICT_HOLDS || coverage.cancels ||
        prover->result->coverage.cancels || !explore->cancel_count || !explore->max_cancels)
        return;
    leave_undecided(
        prover, g_strdup(explore->cancels_entry
                             ? "no cancel could be tried, since the main task never waits; choose "
                               "a coroutine that does, or set max_cancels to 0"
                             : "no cancel could be tried, since no task that `cancel` names was "
                               "ever waiting; name one that the trace shows"));
}

// Gives what reliance_of_failure does, unless other answers let the plain run pass.
static char *excuse_plain_run(const Scenario *scenario, const Code *code, SearchOptions *options) {
    int64_t until_ns = search_until_ns(scenario, options);
    Machine *machine = scenario->is_python ? machine_new(&options->limits) : NULL;
    bool can_turn = machine && turns_find(machine, scenario, code, until_ns).at[0];
    char *reliance =
        machine && !can_turn ? reliance_of_failure(machine, scenario, code, until_ns) : NULL;
    machine_free(machine);
    options->excuses_death = can_turn || reliance;
    return reliance;
}

static SearchResult *prove(const Scenario *scenario, const SearchOptions *wanted, bool is_test) {
    Code *code = runtime_compile(&scenario->program, wanted->runtime);
    SearchOptions settings = *wanted;
    const SearchOptions *options = &settings;
    Prover prover = {.scenario = *scenario,
                     .options = options,
                     .code = code,
                     .is_test = is_test,
                     .began_us = g_get_monotonic_time()};
    // It is for the test to say how its loop ends.
    settings.allowed |= is_test ? 1U << HAZARD_SKIPPED_CLEANUP : 0;
    g_autofree char *reliance = excuse_plain_run(scenario, code, &settings);
    // A test that does not go as it was written to says nothing of the code under test.
    if (reliance && is_test) {
        settings.max_states = 1;
        settings.limits.steps = MIN(settings.limits.steps, PROBE_STEPS);
    }
    adopt(&prover, search_watched(&prover, scenario, settings));
    if (reliance && (is_test || prover.result->verdict == VERDICT_HOLDS)) {
        g_array_set_size(prover.result->failures, 0);
        leave_undecided(&prover, g_steal_pointer(&reliance));
    }
    if (settings.excuses_death && prover.result->verdict == VERDICT_FAILS &&
        !drop_endings(prover.result, OUTCOME_LIMIT))
        leave_undecided(&prover, g_strdup("some answers about unknowns keep it going for ever; "
                                          "replace them with a directive"));
    if (prover.result->verdict == VERDICT_HOLDS)
        judge_reach(&prover);
    if (prover.result->verdict == VERDICT_HOLDS && options->interrupted &&
        atomic_load(options->interrupted))
        leave_undecided(&prover, g_strdup("it was interrupted"));
    prover.result->coverage.seconds = seconds_spent(&prover);
    g_array_unref(prover.known);
    code_free(code);
    return prover.result;
}

SearchResult *search_for_proof(const Scenario *scenario, const SearchOptions *options) {
    return prove(scenario, options, false);
}

SearchResult *search_test_for_proof(const Scenario *scenario, const SearchOptions *options) {
    return prove(scenario, options, true);
}
