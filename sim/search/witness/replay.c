#include "search/witness/replay.h"

#include "check/endless.h"
#include "check/source.h"
#include "vm/core/task.h"
#include "vm/core/time/clock.h"
#include "vm/core/time/numeric.h"
#include "vm/objects/objects.h"

#define MISFIT "the replay block does not fit the program: "

typedef struct Replayer {
    Chooser chooser;
    const Replay *replay;
    // How many of each list have been used.
    uint32_t durations;
    uint32_t choices;
    uint32_t guesses;
    uint32_t timers;
    uint32_t sets;
    uint32_t outside;
    uint64_t walks;
    const Indices *firing; // in this iteration of the loop, or NULL for the plain order
    GArray *due;           // of Timer: those that were due as it began, in the plain order
} Replayer;

static uint32_t pick(Chooser *self, Machine *machine, ChoiceKind kind, uint32_t count) {
    Replayer *replayer = (Replayer *)self;
    Indices choices = is_guess(kind) ? replayer->replay->guesses : replayer->replay->choices;
    uint32_t *used = is_guess(kind) ? &replayer->guesses : &replayer->choices;
    uint32_t choice = *used < choices.count ? choices.at[(*used)++] : 0;
    if (choice >= count)
        machine_refuse(machine, MISFIT "%s[%u] is %u, and this step has only %u options",
                       is_guess(kind) ? "guesses" : "choices", *used - 1, choice, count);
    return choice;
}

static void order_set(Chooser *self, Machine *machine, Value *members, uint32_t count) {
    Replayer *replayer = (Replayer *)self;
    const Replay *replay = replayer->replay;
    uint64_t walk = replayer->walks++;
    if (replayer->sets == replay->set_count || replay->sets[replayer->sets].walk != walk)
        return;
    Indices order = replay->sets[replayer->sets++].order;
    if (order.count != count)
        machine_refuse(machine, MISFIT "sets[%u] orders %u members, and this set has %u",
                       replayer->sets - 1, order.count, count);
    g_autofree Value *plain = g_memdup2(members, count * sizeof(Value));
    for (uint32_t i = 0; i < count; i++)
        members[i] = plain[order.at[i]];
}

static Value draw(Chooser *self, Machine *machine, Value low, Value high) {
    Replayer *replayer = (Replayer *)self;
    if (replayer->durations == replayer->replay->durations.count)
        return low;
    const Node *node = replayer->replay->durations.at[replayer->durations++];
    Value drawn = node->kind == NODE_INTEGER ? integer_value(node->integer)
                                             : VALUE_OF(TYPE_CONSTANT_FLOAT, node->index);
    double number = 0;
    double end = 0;
    number_of(machine, drawn, &number);
    if ((number_of(machine, low, &end) && number < end) ||
        (number_of(machine, high, &end) && number > end))
        machine_refuse(machine, MISFIT "durations[%u] is %g, which is outside this step's range",
                       replayer->durations - 1, number);
    return drawn;
}

static const Timer *timers_of(const Machine *machine) {
    return vector_items(machine, machine->state.timers, sizeof(Timer));
}

static int compare_deadlines(const void *left, const void *right) {
    Instant difference = ((const Timer *)left)->deadline - ((const Timer *)right)->deadline;
    return (difference > 0) - (difference < 0);
}

static void begin_iteration(Replayer *replayer, Machine *machine) {
    const Replay *replay = replayer->replay;
    replayer->firing = NULL;
    if (replayer->timers == replay->timers_count ||
        replay->timers[replayer->timers].after_callbacks != machine->state.callbacks ||
        numeric_chooser.earliest(NULL, machine) > machine->state.now)
        return;
    replayer->firing = &replay->timers[replayer->timers++].fire;
    g_array_set_size(replayer->due, 0);
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++)
        if (timers_of(machine)[i].deadline <= machine->state.now)
            g_array_append_vals(replayer->due, &timers_of(machine)[i], 1);
    g_array_sort(replayer->due, compare_deadlines); // which is stable
    for (uint32_t i = 0; i < replayer->firing->count; i++)
        if (replayer->firing->at[i] >= replayer->due->len)
            machine_refuse(machine, MISFIT "timers[%u] fires timer %u, and only %u are due",
                           replayer->timers - 1, replayer->firing->at[i], replayer->due->len);
}

static int64_t next_due(Chooser *self, Machine *machine, bool ties_are_free, uint32_t ready_count,
                        uint32_t taken) {
    Replayer *replayer = (Replayer *)self;
    if (ties_are_free && taken == 0)
        begin_iteration(replayer, machine);
    if (!replayer->firing)
        return numeric_chooser.next_due(self, machine, ties_are_free, ready_count, taken);
    if (taken == replayer->firing->count)
        return -1;
    uint32_t order = g_array_index(replayer->due, Timer, replayer->firing->at[taken]).order;
    int64_t index = 0;
    while (timers_of(machine)[index].order != order)
        index++;
    return index;
}

static bool is_running(const Machine *machine) {
    return machine->state.outcome == OUTCOME_PENDING;
}

// The next outside event, if its callbacks have run.
static const ReplayedOutside *pending_event(const Replayer *replayer, const Machine *machine) {
    if (replayer->outside == replayer->replay->outside_count || !is_running(machine))
        return NULL;
    const ReplayedOutside *event = &replayer->replay->outside[replayer->outside];
    return event->after_callbacks <= machine->state.callbacks ? event : NULL;
}

static void happen(Machine *machine, const ReplayedOutside *event) {
    Task *target = event->kind == OUTSIDE_CANCEL ? task_find(machine, event->task) : NULL;
    if (event->kind == OUTSIDE_INTERRUPT) {
        machine_interrupt(machine);
    } else if (event->kind == OUTSIDE_EXTERNAL) {
        machine_call_external(machine, event->external->handler);
    } else if (target) {
        machine_cancel(machine, target);
    } else {
        machine_end(machine, OUTCOME_REFUSED, MISFIT "no task named \"%s\" is there to cancel",
                    event->task);
        machine->reason_site = event->site;
    }
}

static void let_events_happen(Replayer *replayer, Machine *machine, Checker *checker,
                              bool after_timers) {
    const ReplayedOutside *event;
    while ((event = pending_event(replayer, machine)) && event->at_ns <= machine->state.now &&
           (after_timers || !event->after_timers)) {
        replayer->outside++;
        happen(machine, event);
        checker_after_callback(checker, machine);
    }
}

static void wait_for_event(const Replayer *replayer, Machine *machine) {
    const ReplayedOutside *event = pending_event(replayer, machine);
    int64_t end_ns = numeric_chooser.earliest(NULL, machine);
    if (machine->until_ns >= 0)
        end_ns = MIN(end_ns, machine->until_ns);
    if (machine_expects_interrupt(machine))
        end_ns = MIN(end_ns, machine->interrupt_ns - 1);
    if (event && event->at_ns > machine->state.now && event->at_ns <= end_ns)
        machine_advance(machine, event->at_ns);
    else
        machine_wait(machine);
}

// A run that was cut short need not have used everything.
static void refuse_leftovers(const Replayer *replayer, Machine *machine) {
    const Replay *replay = replayer->replay;
    Outcome outcome = machine->state.outcome;
    if (outcome == OUTCOME_RUNNING || outcome == OUTCOME_LIMIT || outcome == OUTCOME_REFUSED)
        return;
    const struct {
        const char *key;
        uint32_t used;
        uint32_t count;
    } lists[] = {
        {"outside", replayer->outside, replay->outside_count},
        {"timers", replayer->timers, replay->timers_count},
        {"sets", replayer->sets, replay->set_count},
        {"durations", replayer->durations, replay->durations.count},
        {"choices", replayer->choices, replay->choices.count},
        {"guesses", replayer->guesses, replay->guesses.count},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        if (lists[i].used < lists[i].count) {
            machine->state.outcome = OUTCOME_REFUSED;
            g_string_printf(machine->reason, MISFIT "the run ended before %s[%u] was used",
                            lists[i].key, lists[i].used);
            machine->reason_site = 0;
            return;
        }
}

static bool is_plain(const Replay *replay) {
    return !replay->durations.count && !replay->choices.count && !replay->timers_count &&
           !replay->set_count && !replay->outside_count;
}

void replay_run(Machine *machine, const Replay *replay, Checker *checker) {
    Replayer replayer = {.chooser = numeric_chooser,
                         .replay = replay,
                         .due = g_array_new(false, false, sizeof(Timer))};
    replayer.chooser.rules = !replay->has_guesses  ? RULES_BEFORE_GUESSES
                             : !replay->has_doubts ? RULES_BEFORE_DOUBTS
                                                   : RULES_LATEST;
    replayer.chooser.doubts = replay->doubts;
    replayer.chooser.pick = pick;
    replayer.chooser.order_set = order_set;
    replayer.chooser.draw = draw;
    replayer.chooser.next_due = next_due;
    machine->chooser = &replayer.chooser;
    if (is_plain(replay) && program_is_python(machine->program))
        checker_forbid_death(checker);
    machine_start(machine);
    while (is_running(machine)) {
        let_events_happen(&replayer, machine, checker, false);
        if (machine_is_idle(machine)) {
            checker_when_idle(checker, machine);
            if (replay->repeats_after && replay->repeats_after == machine->state.callbacks &&
                !endless_last_lap(machine))
                endless_begin_last_lap(machine);
            wait_for_event(&replayer, machine);
            continue;
        }
        let_events_happen(&replayer, machine, checker, true);
        if (is_running(machine)) {
            machine_step(machine);
            checker_after_callback(checker, machine);
        }
    }
    machine->chooser = NULL;
    refuse_leftovers(&replayer, machine);
    if (machine->state.outcome == OUTCOME_REFUSED && !machine->reason_site)
        machine->reason_site = replay->site;
    g_array_unref(replayer.due);
}
