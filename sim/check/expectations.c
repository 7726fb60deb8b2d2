#include "check/expectations.h"

#include "check/endless.h"
#include "check/hazard_ledger.h"
#include "check/pattern.h"
#include "check/source.h"
#include "vm/core/time/clock.h"
#include "vm/objects/objects.h"

enum {
    TYPE_JUDGEMENT = FIRST_EXPECTATION_TYPE,
    TYPE_STANDINGS,
    TYPE_FAILURES,
    TYPE_LATENESS,
};

// How far one expectation has got.
typedef struct Standing {
    uint32_t matched; // events so far; for a `whenever`, 1 while it is open
    uint32_t failed;
    Ref lateness; // while a `whenever` with `within` is open
    Seq last;     // the last event that counted
} Standing;

// An object of its own, since a state may hold no instant that is not in use.
typedef struct Lateness {
    Object object;
    Instant begins;
} Lateness;

// `failures` always has an unused item for the outcome, and one for each expectation that may yet
// fail, because a run that filled the heap must still be judged.
typedef struct Judgement {
    Object object;
    Ref standings;
    Ref failures;
    uint32_t failure_count;
} Judgement;

static const Type judgement_type = {
    .id = TYPE_JUDGEMENT,
    .name = "judgement",
    .fixed = {.size = sizeof(Judgement),
              .refs = FIELD(Judgement, standings) | FIELD(Judgement, failures)},
};
static const Type lateness_type = {
    .id = TYPE_LATENESS,
    .name = "lateness",
    .fixed = {.size = sizeof(Lateness), .instants = FIELD(Lateness, begins)},
};
static const Type standings_type = VECTOR_TYPE(
    TYPE_STANDINGS, Standing, .refs = FIELD(Standing, lateness), .trace = FIELD(Standing, last));
static const Type failures_type = VECTOR_TYPE(TYPE_FAILURES, Failure, .trace = FIELD(Failure, seq));
static const Type *const checker_types[] = {&judgement_type, &lateness_type, &standings_type,
                                            &failures_type, NULL};

struct Checker {
    Observer observer;
    Expectations expectations;
    HazardSet expected;
    HazardSet forbidden;
    HazardSet forbidden_as_harm;
    bool forbids_death;
    bool has_outside_events;
    bool *was_triggered;        // for each expectation, in any run
    uint32_t expected_outcomes; // a bit for each Outcome
    bool has_conditions;
    bool has_time_limits;
    FailureHandler *on_failure;
    void *context;
    // The expectations that are judged here, by their places in the list.
    uint32_t judged_count;
    uint32_t judged[];
};

static Judgement *judgement_of(const Machine *machine) {
    return heap_at(machine, machine->state.expectations);
}

static Standing *standing_of(const Machine *machine, uint32_t index) {
    return (Standing *)vector_items(machine, judgement_of(machine)->standings, sizeof(Standing)) +
           index;
}

static Failure *failures_of(const Machine *machine) {
    return vector_items(machine, judgement_of(machine)->failures, sizeof(Failure));
}

static void make_room_for_failure(Machine *machine) {
    Ref *failures = &judgement_of(machine)->failures;
    *(Failure *)vector_push(machine, failures, TYPE_FAILURES, sizeof(Failure)) = (Failure){0};
}

static void add_failure(Checker *checker, Machine *machine, Failure failure, Value value) {
    failures_of(machine)[judgement_of(machine)->failure_count++] = failure;
    if (checker->on_failure)
        checker->on_failure(machine, &failure, value, checker->context);
}

static void fail_expectation(Checker *checker, Machine *machine, uint32_t index, Seq seq,
                             Value value) {
    Standing *standing = standing_of(machine, index);
    standing->failed = true;
    standing->lateness = 0;
    add_failure(checker, machine, (Failure){FAILURE_EXPECTATION, index, 0, seq}, value);
}

static void fail_once(Checker *checker, Machine *machine, Failure failure) {
    for (uint32_t i = 0; i < judgement_of(machine)->failure_count; i++)
        if (failure_equals(&failures_of(machine)[i], &failure))
            return;
    make_room_for_failure(machine);
    add_failure(checker, machine, failure, UNBOUND);
}

static bool is_late(Machine *machine, const Standing *standing) {
    const Lateness *lateness = heap_at_or_null(machine, standing->lateness);
    return lateness && !clock_is_future(machine, lateness->begins);
}

static Ref lateness_new(Machine *machine, int64_t within_ns) {
    Chooser *chooser = machine->chooser;
    Instant now = machine->state.now;
    Instant begins;
    // An answer on the dot is in time.
    if (within_ns == NO_TIME || __builtin_add_overflow(within_ns, 1, &within_ns))
        return 0;
    if (chooser)
        begins = chooser->add(chooser, machine, now, within_ns);
    else if (__builtin_add_overflow(now, within_ns, &begins))
        return 0;
    Lateness *lateness = heap_new(machine, TYPE_LATENESS, sizeof *lateness);
    lateness->begins = begins;
    return ref_of(machine, lateness);
}

// One answer serves every open trigger, so only the oldest matters. No event answers itself.
static bool follow_whenever(const Expectation *expectation, Standing *standing, Machine *machine,
                            const Event *event) {
    if (standing->matched && pattern_matches(&expectation->patterns[1], machine, event)) {
        if (is_late(machine, standing))
            return false;
        *standing = (Standing){0};
    }
    if (!standing->matched && pattern_matches(&expectation->patterns[0], machine, event))
        *standing = (Standing){.matched = 1,
                               .lateness = lateness_new(machine, expectation->within_ns),
                               .last = event->seq};
    return true;
}

static bool count_event(Standing *standing, const Event *event) {
    standing->matched++;
    standing->last = event->seq;
    return true;
}

// False if the event breaks the expectation.
static bool follow(const Expectation *expectation, Standing *standing, Machine *machine,
                   const Event *event) {
    const Pattern *patterns = expectation->patterns;
    bool wants_more = standing->matched < expectation->pattern_count;
    switch (expectation->kind) {
    case EXPECT_ORDER:
        if (wants_more && pattern_matches(&patterns[standing->matched], machine, event))
            count_event(standing, event);
        return true;
    case EXPECT_LOGS:
        return event->kind != EVENT_LOG ||
               (wants_more && pattern_matches(&patterns[standing->matched], machine, event) &&
                count_event(standing, event));
    case EXPECT_NEVER:
        return !pattern_matches(patterns, machine, event);
    case EXPECT_COUNT:
        return !pattern_matches(patterns, machine, event) ||
               (standing->matched < expectation->count && count_event(standing, event));
    case EXPECT_WHENEVER:
        return follow_whenever(expectation, standing, machine, event);
    case EXPECT_HAZARD:
        if (event->kind == EVENT_HAZARD && expectation->hazards & 1U << event->reason)
            standing->matched = 1;
        return true;
    default:
        return true;
    }
}

bool checker_forbids(const Checker *checker, const Event *hazard) {
    return (checker->forbidden | (hazard->is_risk ? 0 : checker->forbidden_as_harm)) &
           1U << hazard->reason;
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Checker *checker = (Checker *)self;
    if (event->internal)
        return;
    if (event->kind == EVENT_ASSERTION_FAILED)
        fail_once(checker, machine, (Failure){FAILURE_ASSERTION, 0, event->site, event->seq});
    if (event->kind == EVENT_HAZARD && checker_forbids(checker, event))
        fail_once(checker, machine,
                  (Failure){FAILURE_HAZARD, event->reason, event->site, event->cause});
    for (uint32_t i = 0; i < checker->judged_count; i++) {
        uint32_t index = checker->judged[i];
        const Expectation *expectation = &checker->expectations.at[index];
        Standing *standing = standing_of(machine, index);
        if (!standing->failed && !follow(expectation, standing, machine, event))
            fail_expectation(checker, machine, index,
                             expectation->kind == EXPECT_WHENEVER ? standing->last : event->seq,
                             UNBOUND);
        checker->was_triggered[index] |= standing_of(machine, index)->matched > 0;
    }
}

static void take_on(Checker *checker, uint32_t index) {
    const Expectation *expectation = &checker->expectations.at[index];
    ExpectationKind kind = expectation->kind;
    if (kind == EXPECT_NO_HAZARD)
        checker->forbidden |= expectation->hazards;
    if (kind == EXPECT_NO_HAZARD || kind == EXPECT_SQL)
        return;
    checker->judged[checker->judged_count++] = index;
    for (uint32_t i = 0; i < expectation->pattern_count; i++)
        checker->observer.kinds |= pattern_kinds(&expectation->patterns[i]);
    if (kind == EXPECT_LOGS)
        checker->observer.kinds |= event_bit(EVENT_LOG);
    if (kind == EXPECT_HAZARD)
        checker->expected |= expectation->hazards;
    if (kind == EXPECT_OUTCOME)
        checker->expected_outcomes |= 1U << expectation->outcome;
    checker->has_conditions |= kind == EXPECT_ALWAYS || kind == EXPECT_WHEN_IDLE;
    checker->has_time_limits |= kind == EXPECT_WHENEVER && expectation->within_ns != NO_TIME;
}

Checker *checker_new(Expectations expectations, RuntimeId runtime, HazardSet denied) {
    Checker *checker = g_malloc0(sizeof *checker + expectations.count * sizeof *checker->judged);
    checker->observer = (Observer){event_bit(EVENT_ASSERTION_FAILED), notice};
    checker->expectations = expectations;
    checker->was_triggered = g_new0(bool, expectations.count);
    for (uint32_t i = 0; i < expectations.count; i++)
        if (expectations.at[i].on & runtime_bit(runtime))
            take_on(checker, i);
    checker->forbidden |= denied & ~checker->expected;
    if (checker->forbidden | checker->expected)
        checker->observer.kinds |= event_bit(EVENT_HAZARD);
    return checker;
}

Checker *checker_for_search(const Exploration *exploration, RuntimeId runtime, HazardSet denied,
                            HazardSet allowed) {
    Checker *checker = checker_new(exploration->expectations, runtime, denied);
    checker->has_outside_events = exploration->external_count || exploration->interrupt;
    checker->forbidden_as_harm = ~(exploration->allowed | allowed | checker->expected);
    checker->observer.kinds |= event_bit(EVENT_HAZARD);
    return checker;
}

void checker_forbid_death(Checker *checker) {
    checker->forbids_death = true;
}

void checker_free(Checker *checker) {
    if (checker)
        g_free(checker->was_triggered);
    g_free(checker);
}

void checker_on_failure(Checker *checker, FailureHandler *handler, void *context) {
    checker->on_failure = handler;
    checker->context = context;
}

void checker_watch(Checker *checker, Machine *machine) {
    machine_add_types(machine, checker_types);
    Judgement *judgement = heap_new(machine, TYPE_JUDGEMENT, sizeof *judgement);
    machine->state.expectations = ref_of(machine, judgement);
    uint32_t count = checker->judged_count;
    for (uint32_t i = 0; count && i <= checker->judged[count - 1]; i++)
        *(Standing *)vector_push(machine, &judgement->standings, TYPE_STANDINGS, sizeof(Standing)) =
            (Standing){0};
    for (uint32_t i = 0; i <= count; i++)
        make_room_for_failure(machine);
    if (checker->observer.kinds & (event_bit(EVENT_SUSPENDED) | event_bit(EVENT_RESUMED)))
        machine->trace_all = true;
    machine_observe(machine, &checker->observer);
}

static void test_conditions(Checker *checker, Machine *machine, ExpectationKind kind) {
    for (uint32_t i = 0; i < checker->judged_count; i++) {
        uint32_t index = checker->judged[i];
        const Expectation *expectation = &checker->expectations.at[index];
        if (expectation->kind != kind || standing_of(machine, index)->failed)
            continue;
        Value value = machine_test(machine, expectation->condition);
        if (value != VALUE_TRUE && value != UNBOUND)
            fail_expectation(checker, machine, index, machine->state.last_seq, value);
    }
}

// A search may close a loop and never reach the answer or the end, so lateness cannot wait for
// them.
static void test_time_limits(Checker *checker, Machine *machine) {
    for (uint32_t i = 0; i < checker->judged_count; i++) {
        uint32_t index = checker->judged[i];
        if (is_late(machine, standing_of(machine, index)))
            fail_expectation(checker, machine, index, standing_of(machine, index)->last, UNBOUND);
    }
}

void checker_after_callback(Checker *checker, Machine *machine) {
    // A run that was stopped may be in the middle of a callback.
    if (machine->state.outcome != OUTCOME_PENDING && machine->state.outcome >= OUTCOME_RUNNING)
        return;
    if (checker->has_conditions)
        test_conditions(checker, machine, EXPECT_ALWAYS);
    if (checker->has_time_limits)
        test_time_limits(checker, machine);
}

void checker_when_idle(Checker *checker, Machine *machine) {
    if (checker->has_conditions)
        test_conditions(checker, machine, EXPECT_WHEN_IDLE);
}

bool checker_needs_steps(const Checker *checker) {
    return checker->has_conditions;
}

static bool ended_as(const Expectation *expectation, const Machine *machine) {
    Value result = machine->state.result;
    return machine->state.outcome == expectation->outcome &&
           (!expectation->exception ||
            (is_exception(result) &&
             strcmp(type_name_of(machine, result), expectation->exception) == 0));
}

static bool is_met(const Expectation *expectation, const Standing *standing,
                   const Machine *machine) {
    switch (expectation->kind) {
    case EXPECT_ORDER:
    case EXPECT_LOGS:
        return standing->matched == expectation->pattern_count;
    case EXPECT_COUNT:
        return standing->matched == expectation->count;
    case EXPECT_WHENEVER:
        return !standing->matched || machine->state.outcome == OUTCOME_RUNNING;
    case EXPECT_OUTCOME:
        return ended_as(expectation, machine);
    case EXPECT_HAZARD:
        return standing->matched;
    default:
        return true;
    }
}

// A test was never written to be cancelled, so its own code may be left waiting.
static bool is_spoilt_test(const Machine *machine) {
    const Ledger *ledger = heap_at_or_null(machine, machine->state.hazards);
    bool was_cancelled = ledger && ledger->entry_was_cancelled;
    bool waits_in_test = false;
    FOR_EACH_TASK (machine, task) {
        was_cancelled |= task->is_entry && task->ever_cancelled;
        waits_in_test |=
            !task->internal &&
            machine->program->sites[task_site(machine, task)].allowed & 1U << HAZARD_STUCK_TASK;
    }
    return machine->program->is_open && was_cancelled && waits_in_test;
}

// SystemExit and KeyboardInterrupt are ways to stop, and no deaths.
bool checker_is_bad_ending(const Checker *checker, const Machine *machine) {
    Outcome outcome = machine->state.outcome;
    bool has_died = outcome == OUTCOME_CANCELLED ||
                    (outcome == OUTCOME_RAISED &&
                     exception_is_a(machine, machine->state.result, CLASS_EXCEPTION));
    if (outcome == OUTCOME_DEADLOCK && is_spoilt_test(machine))
        return false;
    return outcome_info[outcome].bad || (has_died && checker->forbids_death);
}

// Where the program died, or where its oldest task is stuck.
static SiteId place_of_ending(const Machine *machine) {
    const Task *oldest = heap_at_or_null(machine, machine->state.first_task);
    if (machine->state.outcome == OUTCOME_DEADLOCK)
        return oldest && !oldest->internal ? task_site(machine, oldest) : 0;
    return outcome_info[machine->state.outcome].bad
               ? 0
               : ((const Exception *)object_of(machine, machine->state.result))->site;
}

// An endless run has no end to judge, but it can leave a question open for ever.
static void finish_lap(Checker *checker, Machine *machine, const Lap *lap) {
    for (uint32_t i = 0; i < checker->judged_count; i++) {
        uint32_t index = checker->judged[i];
        const Standing *standing = standing_of(machine, index);
        if (checker->expectations.at[index].kind == EXPECT_WHENEVER && !standing->failed &&
            standing->matched && standing->last <= lap->seq)
            fail_expectation(checker, machine, index, standing->last, UNBOUND);
    }
}

static bool only_serves(const Checker *checker, const Machine *machine) {
    return machine->state.outcome == OUTCOME_DEADLOCK &&
           !checker_expects_outcome(checker, OUTCOME_DEADLOCK) &&
           program_is_python(machine->program) &&
           program_serves(machine, checker->has_outside_events);
}

void checker_finish(Checker *checker, Machine *machine) {
    const Lap *lap = endless_last_lap(machine);
    if (lap && machine->state.outcome == OUTCOME_RUNNING) {
        finish_lap(checker, machine, lap);
        return;
    }
    if (only_serves(checker, machine)) {
        machine->state.outcome = OUTCOME_RUNNING;
        g_string_assign(machine->reason, "it waits until it is stopped from outside");
        finish_lap(checker, machine, &(Lap){.seq = machine->state.last_seq});
    }
    // A condition may itself run into a limit, or be refused.
    test_conditions(checker, machine, EXPECT_AT_END);
    Outcome outcome = machine->state.outcome;
    if (outcome == OUTCOME_REFUSED)
        return;
    if (checker_is_bad_ending(checker, machine) && !checker_expects_outcome(checker, outcome))
        add_failure(
            checker, machine,
            (Failure){FAILURE_OUTCOME, outcome, place_of_ending(machine), machine->state.last_seq},
            UNBOUND);
    if (outcome == OUTCOME_RUNNING)
        test_time_limits(checker, machine);
    for (uint32_t i = 0; i < checker->judged_count; i++) {
        uint32_t index = checker->judged[i];
        const Standing *standing = standing_of(machine, index);
        if (!standing->failed && !is_met(&checker->expectations.at[index], standing, machine))
            fail_expectation(checker, machine, index, standing->last, UNBOUND);
    }
}

const Failure *checker_failures(const Machine *machine, uint32_t *count) {
    *count = judgement_of(machine)->failure_count;
    return failures_of(machine);
}

uint32_t checker_matched(const Machine *machine, uint32_t index) {
    return standing_of(machine, index)->matched;
}

bool checker_expects_outcome(const Checker *checker, Outcome outcome) {
    return checker->expected_outcomes & 1U << outcome;
}

HazardSet checker_expected_hazards(const Checker *checker) {
    return checker->expected;
}

HazardSet checker_forbidden_hazards(const Checker *checker) {
    return checker->forbidden;
}

bool checker_never_triggered(const Checker *checker, uint32_t index) {
    for (uint32_t i = 0; i < checker->judged_count; i++)
        if (checker->judged[i] == index)
            return !checker->was_triggered[index] &&
                   (checker->expectations.at[index].kind == EXPECT_WHENEVER ||
                    checker->expectations.at[index].kind == EXPECT_ORDER);
    return false;
}
