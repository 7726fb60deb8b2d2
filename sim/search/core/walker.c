#include "search/core/walker.h"

#include "check/hazards.h"
#include "search/core/chooser.h"
#include "search/core/outside.h"
#include "search/reduce/relaxed.h"
#include "search/time/readings.h"
#include "vm/objects/objects.h"

// Comparing a state costs as much as dozens of callbacks. So a transition goes on until the loop is
// idle, or it has grown long, or enough branches leave it to make sharing them worth while.
enum {
    TRANSITION_CALLBACKS = 64,
    TRANSITION_FORKS = 2,  // callbacks with a decision
    TRANSITION_OFFERS = 4, // of outside events
    LOOK_AHEAD_TRANSITIONS = 16,
};

Fingerprint fingerprint_log(Machine *machine, Fingerprint log, const Event *event) {
    Chars line = string_chars(machine, event->subject);
    return fingerprint_extend(log, line.bytes, line.length);
}

Fingerprint fingerprint_ending(Machine *machine, Fingerprint log) {
    uint32_t outcome = machine->state.outcome;
    const char *name =
        outcome == OUTCOME_RAISED ? type_name_of(machine, machine->state.result) : "";
    return fingerprint_extend(fingerprint_extend(log, &outcome, sizeof outcome), name,
                              strlen(name));
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    (void)self;
    Walker *walker = walker_of(machine);
    if (event->kind == EVENT_LOG) {
        walker->course.log = fingerprint_log(machine, walker->course.log, event);
    } else if (event->kind == EVENT_HAZARD) {
        walker_note_hazard(walker, event);
    } else {
        const Naming *naming = names_look_up(walker->names, machine, event->task);
        walker->course.counted_names +=
            naming->counted ? naming->mark : walker->names->serials_show;
    }
}

static void load_machine(Walker *walker) {
    const Plan *plan = walker->plan;
    Machine *machine = walker->machine;
    machine_load(machine, &plan->forgetting->running);
    machine_add_types(machine, reading_types);
    machine->chooser = &walker->chooser;
    machine->until_ns = plan->until_ns;
    machine->interrupt_ns = plan->scenario->interrupt_ns;
    machine->state.now = instant_of(0);

    walker->observer = (Observer){event_bit(EVENT_TASK_CREATED) | event_bit(EVENT_HAZARD), notice};
    if (plan->options->all)
        walker->observer.kinds |= event_bit(EVENT_LOG);
    checker_watch(walker->checker, machine);
    machine_observe(machine, &walker->observer);
    if (plan->options->observer)
        machine_observe(machine, plan->options->observer);
    hazards_watch(machine);
    if (walker->relaxed)
        relaxed_watch(walker);
}

static GArray *allowances_new(const Exploration *exploration) {
    const int64_t fixed[] = {
        [ALLOWED_SIMPLICITY] = 0,
        [ALLOWED_GUESSES] = exploration->guesses,
        [ALLOWED_CANCELS] = exploration->cancel_count ? exploration->max_cancels : 0,
        [ALLOWED_DEPARTURES] = exploration->ties == UNLIMITED ? UNBOUNDED : exploration->ties,
        [ALLOWED_INTERRUPTS] = exploration->interrupt,
    };
    GArray *allowed = g_array_new(false, false, sizeof(int64_t));
    g_array_append_vals(allowed, fixed, G_N_ELEMENTS(fixed));
    for (uint32_t i = 0; i < exploration->external_count; i++)
        g_array_append_vals(allowed, &(int64_t){exploration->externals[i].max}, 1);
    return allowed;
}

Walker *walker_new(const Plan *plan) {
    const SearchOptions *options = plan->options;
    const Exploration *exploration = &plan->scenario->explore;
    Machine *machine = machine_new(&options->limits);
    if (!machine)
        return NULL;
    Walker *walker = g_new(Walker, 1);
    *walker = (Walker){
        .chooser = search_chooser,
        .plan = plan,
        .machine = machine,
        .checker =
            checker_for_search(exploration, options->runtime, options->denied, options->allowed),
        .names = names_new(exploration),
        .canon =
            canon_new(options->reduction == REDUCE_NOTHING ? NULL : plan->forgetting->dead_locals),
        .relaxed = plan->relaxation && !plan->is_scouting ? relaxed_new() : NULL,
        .symmetry = plan->relaxation ? symmetry_new() : NULL,
        .allowed = allowances_new(exploration),
        .warnings = g_array_new(false, false, sizeof(Warning)),
        .warned = g_hash_table_new(NULL, NULL),
        .given_up = g_hash_table_new(NULL, NULL),
        .tied = g_array_new(false, false, sizeof(uint32_t)),
        .bounds = g_array_new(false, false, sizeof(int64_t)),
        .met = g_new0(Fingerprint, RECENTLY_MET),
        .harmless = g_new0(Fingerprint, RECENTLY_MET),
        .passed = g_array_new(false, false, sizeof(Fingerprint)),
    };
    walker->chooser.doubts = exploration->doubts;
    g_array_set_clear_func(walker->warnings, warning_clear);
    walker->names->serials_show =
        options->all && program_mentions(&plan->scenario->program, "get_name");
    walker->names->ignores_made_names =
        plan->relaxation && !program_mentions(&plan->scenario->program, "get_name");
    decisions_init(&walker->decisions);
    decisions_init(&walker->spare_decisions);
    timing_init(&walker->timing, options->runtime == RUNTIME_MICROPYTHON ? MILLISECOND_NS : 1,
                plan->anchored, &walker->decisions);
    load_machine(walker);
    walker->start = walker_save(walker);
    return walker;
}

void walker_free(Walker *walker) {
    machine_free(walker->machine);
    checker_free(walker->checker);
    names_free(walker->names);
    canon_free(walker->canon);
    g_clear_pointer(&walker->symmetry, symmetry_free);
    g_clear_pointer(&walker->relaxed, relaxed_free);
    decisions_clear(&walker->decisions);
    decisions_clear(&walker->spare_decisions);
    timing_clear(&walker->timing);
    g_free(walker->start);
    g_array_unref(walker->allowed);
    g_array_unref(walker->warnings);
    g_hash_table_unref(walker->warned);
    g_hash_table_unref(walker->given_up);
    g_free(walker->doubt);
    g_array_unref(walker->tied);
    g_array_unref(walker->bounds);
    g_free(walker->met);
    g_free(walker->harmless);
    g_array_unref(walker->passed);
    g_free(walker);
}

const Failure *walker_new_failures(const Walker *walker, uint32_t *count) {
    const Failure *failures = checker_failures(walker->machine, count);
    *count -= walker->failures_before;
    return *count ? failures + walker->failures_before : NULL;
}

static bool has_ended(const Walker *walker) {
    return walker->machine->state.outcome != OUTCOME_PENDING;
}

bool walker_must_stop(const Walker *walker) {
    uint32_t failure_count;
    checker_failures(walker->machine, &failure_count);
    return has_ended(walker) || (failure_count > 0 && !walker->plan->options->all);
}

// Begins an iteration of the loop if one is due, with outside events on either side of that.
// `offers` is false where an event was on offer already, at the end of an idle wait.
static bool prepare_callback(Walker *walker, bool offers) {
    Decisions *decisions = &walker->decisions;
    Machine *machine = walker->machine;
    offers &= machine->state.callbacks > 0;
    uint32_t declined = offers ? outside_offer(walker, false) : 0;
    if (walker_must_stop(walker) || walker->is_mid_burst)
        return false;
    walker->iteration_began = false;
    if (machine_is_idle(machine)) {
        // The idle wait offers the same events at its start.
        if (declined && decisions->position == declined)
            decisions_retract(decisions);
        return false;
    }
    if (walker->iteration_began && machine->state.callbacks > 0)
        outside_offer(walker, true);
    return !walker_must_stop(walker) && !walker->is_mid_burst;
}

static void run_callbacks(Walker *walker, bool offers) {
    Machine *machine = walker->machine;
    uint32_t forks = 0;
    walker->is_mid_burst = false;
    for (uint32_t count = 0; count < TRANSITION_CALLBACKS; count++, offers = true) {
        uint32_t inner_before = walker->decisions.inner_count;
        if (!prepare_callback(walker, offers)) {
            if (!walker_must_stop(walker) && !walker->is_mid_burst) {
                checker_when_idle(walker->checker, machine);
                walker->course.phase = WALKER_IDLE;
            }
            return;
        }
        machine_step(machine);
        checker_after_callback(walker->checker, machine);
        forks += walker->decisions.inner_count != inner_before;
        if (walker_must_stop(walker) || forks == TRANSITION_FORKS ||
            (walker->offered >= TRANSITION_OFFERS && outside_remains(walker)))
            return;
    }
}

// Whether nothing was decided within the program since `began`, and the clock still shows it.
static bool has_stalled(const Walker *walker, Instant began) {
    return !walker_must_stop(walker) && walker->course.phase == WALKER_RUNNING &&
           walker->decisions.inner_count == 0 && walker->machine->state.now == began;
}

static void swap_decisions(Walker *walker) {
    Decisions others = walker->spare_decisions;
    walker->spare_decisions = walker->decisions;
    walker->decisions = others;
}

void walker_begin_looking_ahead(Walker *walker) {
    swap_decisions(walker);
    decisions_begin(&walker->decisions, (Picks){0});
    walker->looking_ahead = true;
}

void walker_end_looking_ahead(Walker *walker) {
    swap_decisions(walker);
    walker->looking_ahead = false;
}

void walker_rule_out_events(Walker *walker) {
    memset(walker_allowed(walker) + ALLOWED_CANCELS, 0,
           (walker->allowed->len - ALLOWED_CANCELS) * sizeof(int64_t));
}

void walker_look_ahead(Walker *walker, Snapshot *snapshot) {
    if (snapshot->spin.status != SPIN_UNKNOWN || walker->course.phase == WALKER_IDLE)
        return;
    walker_begin_looking_ahead(walker);
    walker_rule_out_events(walker);
    Instant began = walker->machine->state.now;
    for (uint32_t i = 0; i < LOOK_AHEAD_TRANSITIONS && has_stalled(walker, began); i++)
        run_callbacks(walker, true);
    snapshot->spin.status = has_stalled(walker, began) ? SPIN_SUSPECTED : SPIN_RULED_OUT;
    walker_end_looking_ahead(walker);
}

bool spin_has_come_round(Spin *watch, Fingerprint state) {
    if (watch->transitions > 0 && fingerprint_equals(watch->mark, state))
        return true;
    watch->transitions++;
    if ((watch->transitions & (watch->transitions - 1)) == 0)
        watch->mark = state;
    return false;
}

static Arrival conclude(Walker *walker) {
    if (walker->too_wide || walker->decisions.overflowed)
        return ARRIVED_TOO_WIDE;
    if (has_ended(walker) && walker->machine->state.outcome != OUTCOME_REFUSED)
        checker_finish(walker->checker, walker->machine);
    if (walker->machine->state.outcome == OUTCOME_REFUSED) {
        forgotten_blame_all(walker->machine);
        return ARRIVED_REFUSED;
    }
    walker_warn_of_uncaught(walker);
    return has_ended(walker) ? ARRIVED_AT_END : ARRIVED_AT_FAILURE;
}

static Arrival go_relaxed(Walker *walker, WalkerPhase phase) {
    relaxed_advance(walker, phase);
    walker->too_wide |= walker->relaxed->has_given_up;
    if (walker_must_stop(walker) || walker->too_wide || walker->decisions.overflowed)
        return conclude(walker);
    relaxed_arrive(walker);
    return ARRIVED;
}

Arrival walker_go(Walker *walker) {
    Machine *machine = walker->machine;
    checker_failures(machine, &walker->failures_before);
    walker->cancelled = walker->too_wide = false;
    walker->offered = walker->latest_source = 0;
    walker->is_refused_for_time = walker->has_named_need = false;
    Instant began = machine->state.now;
    WalkerPhase phase = walker->course.phase;
    walker->course.phase = WALKER_RUNNING;
    walker->is_first_transition = phase == WALKER_START;
    if (walker->relaxed)
        return go_relaxed(walker, phase);

    bool offers = true;
    if (phase == WALKER_START)
        machine_start(machine);
    else if (phase == WALKER_IDLE)
        offers = outside_wait(walker);
    if (!walker_must_stop(walker))
        run_callbacks(walker, offers);
    if (walker_must_stop(walker) || walker->decisions.overflowed)
        return conclude(walker);

    if (phase == WALKER_IDLE || !has_stalled(walker, began) || walker->decisions.picks->len > 0)
        walker->spin = (Spin){0};
    if (walker->has_read_clock)
        readings_age(walker);
    walker->fingerprint = fingerprint_extend(
        fingerprint_machine(walker->canon, machine, &walker->timing, walker->names),
        &walker->course, sizeof walker->course);
    if (spin_has_come_round(&walker->spin, walker->fingerprint)) {
        machine_end(machine, OUTCOME_LIMIT, "the loop spins while no time passes");
        return conclude(walker);
    }
    if (walker->plan->is_scouting)
        walker->fingerprint = fingerprint_extend(symmetric_fingerprint(walker), &walker->course,
                                                 sizeof walker->course);
    return ARRIVED;
}
