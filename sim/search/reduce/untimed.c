// Time without a clock: a deadline is now, later or never, and a reading could be anything.
#include "search/reduce/relaxed.h"
#include "vm/core/time/clock.h"
#include "vm/core/time/polling.h"

static bool either(Chooser *self) {
    return decide(&((Walker *)self)->decisions, DECISION_FREE, 2);
}

static Value draw(G_GNUC_UNUSED Chooser *self, Machine *machine, Value low,
                  G_GNUC_UNUSED Value high) {
    double least = 0;
    number_of(machine, low, &least);
    // MicroPython cuts a duration to whole milliseconds.
    bool is_positive = is_on_cpython(machine) ? least > 0 : least * 1000 >= 1;
    return forgotten_new(machine, is_positive ? SOURCE_POSITIVE_DURATION : SOURCE_CLOCK,
                         integer_value(1));
}

static Value read_clock(G_GNUC_UNUSED Chooser *self, Machine *machine, int64_t unit_ns) {
    return forgotten_from_clock(machine, clock_reading(machine, 0, unit_ns));
}

// A sleep of no time sets no timer, so that much of a duration matters.
static bool deadline_after(Chooser *self, Machine *machine, Value duration, int64_t unit_ns,
                           Instant *deadline) {
    Value sample = sample_of(machine, duration);
    bool must_be_whole = !is_on_cpython(machine) && unit_ns == MILLISECOND_NS;
    if (must_be_whole ? !is_integer(sample) : !number_of(machine, sample, &(double){0}))
        forgotten_look(machine, duration);
    if (forgotten_source(machine, duration) != SOURCE_POSITIVE_DURATION && either(self))
        return false;
    *deadline = INSTANT_FRESH;
    return true;
}

static Instant instant_at(Chooser *self, G_GNUC_UNUSED Machine *machine,
                          G_GNUC_UNUSED Value reading) {
    // One that is too far off ever to come could hide a deadlock.
    double seconds = 0;
    if (number_of(machine, reading, &seconds) && seconds * SECOND_NS >= (double)TIME_LIMIT_NS)
        return NEVER;
    return either(self) ? INSTANT_NOW : INSTANT_FRESH;
}

static Instant add(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine,
                   G_GNUC_UNUSED Instant instant, int64_t duration_ns) {
    return duration_ns >= TIME_LIMIT_NS ? NEVER : duration_ns > 0 ? INSTANT_FRESH : INSTANT_NOW;
}

static bool is_ahead(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine, Instant instant) {
    return instant != INSTANT_NOW;
}

static bool is_after(Chooser *self, G_GNUC_UNUSED Machine *machine, Instant instant,
                     G_GNUC_UNUSED int64_t time_ns) {
    return instant == NEVER || either(self);
}

static Instant stated_instant(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine,
                              G_GNUC_UNUSED int64_t time_ns) {
    return INSTANT_NOW;
}

// The loop waits only when no timer can fire, and never collects one itself.
static Instant earliest(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine) {
    return NEVER;
}

static int64_t next_due(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine,
                        G_GNUC_UNUSED bool ties_are_free, G_GNUC_UNUSED uint32_t ready,
                        G_GNUC_UNUSED uint32_t taken) {
    return -1;
}

void untimed_take_over(Chooser *chooser) {
    chooser->draw = draw;
    chooser->read_clock = read_clock;
    chooser->deadline_after = deadline_after;
    chooser->instant_at = instant_at;
    chooser->add = add;
    chooser->is_future = is_ahead;
    chooser->is_after = is_after;
    chooser->instant_of = stated_instant;
    chooser->earliest = earliest;
    chooser->next_due = next_due;
    chooser->note_iteration = NULL;
}

void untimed_note_start(Machine *machine) {
    for (uint32_t i = 0; i < vector_length(machine, machine->state.timers); i++) {
        Instant *deadline = &timer_items(machine)[i].deadline;
        *deadline -= *deadline > INSTANT_LATER && *deadline != NEVER ? INSTANT_PER_START : 0;
    }
}

void untimed_settle_timers(Machine *machine) {
    Instant later = INSTANT_LATER;
    for (uint32_t i = 0; i < ready_count(machine); i++)
        later += is_first_step(machine, ready_at(machine, i)) ? INSTANT_PER_START : 0;
    machine->state.now = INSTANT_NOW;
    // All that the time which polls take could bring about is `until`.
    if (machine->until_ns < 0)
        polling_end(machine);
    for (uint32_t i = vector_length(machine, machine->state.timers); i-- > 0;) {
        Timer *timer = &timer_items(machine)[i];
        Object *owner = heap_at(machine, timer->owner);
        if (timer->deadline != NEVER)
            timer->deadline =
                timer->deadline == INSTANT_FRESH ? later : MIN(timer->deadline, later);
        // The timer of a sleep that was cancelled would do nothing.
        if (is_on_cpython(machine) && owner->type == TYPE_TASK && !(owner->flags & TASK_SLEEPING))
            timer_stop(machine, owner);
    }
}
