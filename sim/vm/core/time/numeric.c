#include "vm/core/time/numeric.h"
#include "vm/core/memory/vector.h"
#include "vm/core/time/clock.h"

static uint32_t pick(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine,
                     G_GNUC_UNUSED ChoiceKind kind, G_GNUC_UNUSED uint32_t count) {
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the slot's type, for those that reorder.
static void order_set(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine,
                      G_GNUC_UNUSED Value *members, G_GNUC_UNUSED uint32_t count) {
}

static Value draw(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine, Value low,
                  G_GNUC_UNUSED Value high) {
    return low;
}

// A time of another chooser's, left in the heap, is taken to lie ahead.
static bool deadline_after(G_GNUC_UNUSED Chooser *self, Machine *machine,
                           G_GNUC_UNUSED Value duration, G_GNUC_UNUSED int64_t unit_ns,
                           Instant *deadline) {
    *deadline = machine->state.now;
    return true;
}

static Value read_clock(G_GNUC_UNUSED Chooser *self, Machine *machine, int64_t unit_ns) {
    return clock_reading(machine, machine->state.now, unit_ns);
}

static Instant instant_at(G_GNUC_UNUSED Chooser *self, Machine *machine, Value reading) {
    Instant instant = 0;
    clock_duration_ns(machine, reading, SECOND_NS, &instant);
    return instant;
}

static Instant add(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine, Instant instant,
                   int64_t duration_ns) {
    return __builtin_add_overflow(instant, duration_ns, &instant) ? NEVER : instant;
}

static bool is_future(G_GNUC_UNUSED Chooser *self, Machine *machine, Instant instant) {
    return instant > machine->state.now;
}

static bool is_after(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine, Instant instant,
                     int64_t time_ns) {
    return instant > time_ns;
}

static Instant instant_of(G_GNUC_UNUSED Chooser *self, G_GNUC_UNUSED Machine *machine,
                          int64_t time_ns) {
    return time_ns;
}

static const Timer *timers_of(const Machine *machine) {
    return vector_items(machine, machine->state.timers, sizeof(Timer));
}

static uint32_t first_timer(const Machine *machine) {
    const Timer *timers = timers_of(machine);
    uint32_t first = 0;
    for (uint32_t i = 1; i < vector_length(machine, machine->state.timers); i++)
        if (timers[i].deadline < timers[first].deadline)
            first = i;
    return first;
}

static Instant earliest(G_GNUC_UNUSED Chooser *self, Machine *machine) {
    return vector_length(machine, machine->state.timers)
               ? timers_of(machine)[first_timer(machine)].deadline
               : NEVER;
}

static int64_t next_due(G_GNUC_UNUSED Chooser *self, Machine *machine,
                        G_GNUC_UNUSED bool ties_are_free, G_GNUC_UNUSED uint32_t ready_count,
                        G_GNUC_UNUSED uint32_t taken) {
    uint32_t first = first_timer(machine);
    return timers_of(machine)[first].deadline <= machine->state.now ? (int64_t)first : -1;
}

const Chooser numeric_chooser = {
    .pick = pick,
    .order_set = order_set,
    .draw = draw,
    .read_clock = read_clock,
    .deadline_after = deadline_after,
    .instant_at = instant_at,
    .add = add,
    .is_future = is_future,
    .is_after = is_after,
    .instant_of = instant_of,
    .earliest = earliest,
    .next_due = next_due,
};
