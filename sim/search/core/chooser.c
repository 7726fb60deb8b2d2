#include "search/core/chooser.h"

#include "search/core/walker.h"
#include "search/time/readings.h"
#include "vm/core/memory/vector.h"

static uint32_t decide_guess(Walker *walker, uint32_t count) {
    int64_t *allowed = &walker_allowed(walker)[ALLOWED_GUESSES];
    uint32_t option = *allowed > 0 ? decide(&walker->decisions, DECISION_TIE, count) : 0;
    *allowed -= option != 0;
    return option;
}

static uint32_t pick(Chooser *self, Machine *machine, ChoiceKind kind, uint32_t count) {
    Walker *walker = (Walker *)self;
    uint32_t option = is_guess(kind) ? decide_guess(walker, count)
                                     : decide(&walker->decisions, DECISION_FREE, count);
    if (option != 0)
        walker_allowed(walker)[ALLOWED_SIMPLICITY] -= COST_OF_CHOICE;
    NoteKind noted = is_guess(kind)             ? NOTE_GUESS
                     : kind == CHOICE_IO_ENDING ? NOTE_IO_ENDING
                                                : NOTE_VALUE;
    if (walker->journal)
        journal_add(walker->journal, noted, machine, &walker->timing)->option = option;
    return option;
}

static void note_surprise(Chooser *self, const char *text) {
    const Walker *walker = (Walker *)self;
    if (walker->journal)
        g_string_assign(journal_last(walker->journal)->name, text);
}

static bool may_depart(const Walker *walker) {
    return walker_allowed(walker)[ALLOWED_DEPARTURES] > 0;
}

static uint32_t decide_tie(Walker *walker, uint32_t count) {
    uint32_t option = decide(&walker->decisions, DECISION_TIE, count);
    int64_t *allowed = walker_allowed(walker);
    if (option != 0) {
        allowed[ALLOWED_DEPARTURES] = bound_sum(allowed[ALLOWED_DEPARTURES], -1);
        allowed[ALLOWED_SIMPLICITY] -= COST_OF_DEPARTURE;
    }
    return option;
}

static void order_set(Chooser *self, Machine *machine, Value *members, uint32_t count) {
    Walker *walker = (Walker *)self;
    Note *note =
        walker->journal ? journal_add(walker->journal, NOTE_SET, machine, &walker->timing) : NULL;
    for (uint32_t place = 0; place < count; place++) {
        uint32_t option = may_depart(walker) ? decide_tie(walker, count - place) : 0;
        Value chosen = members[place + option];
        memmove(&members[place + 1], &members[place], option * sizeof(Value));
        members[place] = chosen;
        if (note)
            note_take(note, option);
    }
}

static Instant add(Chooser *self, Machine *machine, Instant instant, int64_t duration_ns) {
    if (duration_ns >= TIME_LIMIT_NS && duration_ns != NEVER)
        machine_refuse(machine, "a finite wait of more than 146 years cannot be explored");
    return timing_add(&((Walker *)self)->timing, instant, duration_ns);
}

static bool is_future(Chooser *self, Machine *machine, Instant instant) {
    return !timing_decide(&((Walker *)self)->timing, instant, machine->state.now, 0);
}

static Instant stated_instant(Chooser *self, Machine *machine, int64_t time_ns) {
    (void)machine;
    const Walker *walker = (Walker *)self;
    return walker->plan->until_is_free ? walker->stopped_by : instant_of(time_ns);
}

static bool is_after(Chooser *self, Machine *machine, Instant instant, int64_t time_ns) {
    (void)machine;
    Walker *walker = (Walker *)self;
    if (!walker->plan->until_is_free)
        return !timing_decide(&walker->timing, instant, instant_of(0), time_ns);
    walker->stopped_by = instant;
    return instant == NEVER || decide(&walker->decisions, DECISION_FREE, 2);
}

static const Timer *timers_of(const Machine *machine, uint32_t *count) {
    *count = vector_length(machine, machine->state.timers);
    return vector_items(machine, machine->state.timers, sizeof(Timer));
}

// Of the timers that hang on each variable, the first to fire. Returns how many there are.
static uint32_t find_leaders(const Walker *walker, uint32_t *leaders) {
    const Timing *timing = &walker->timing;
    int64_t least_ns[MAX_VARIABLES];
    for (uint32_t variable = 0; variable < timing->zone.count; variable++)
        least_ns[variable] = UNBOUNDED;
    uint32_t count;
    const Timer *timers = timers_of(walker->machine, &count);
    for (uint32_t index = 0; index < count; index++) {
        Term term = timing_term(timing, timers[index].deadline);
        g_assert(term.variable < timing->zone.count);
        if (term.offset_ns < least_ns[term.variable]) {
            least_ns[term.variable] = term.offset_ns;
            leaders[term.variable] = index;
        }
    }
    uint32_t found = 0;
    for (uint32_t variable = 0; variable < timing->zone.count; variable++)
        if (least_ns[variable] != UNBOUNDED)
            leaders[found++] = leaders[variable];
    return found;
}

// To come before an older timer, one must be due sooner.
static int64_t lead_needed_ns(uint32_t index, uint32_t other) {
    return other < index ? -1 : 0;
}

// Which of these timers is first in the plain order. The constraints that make one so all bound it
// from above, so that they can hold together if each can alone.
static uint32_t decide_first(Walker *walker, const uint32_t *leaders, uint32_t count) {
    if (count == 1)
        return leaders[0];
    Timing *timing = &walker->timing;
    const Timer *timers = timers_of(walker->machine, &(uint32_t){0});
    uint32_t possible[MAX_VARIABLES] = {0};
    uint32_t possible_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        bool can_lead = true;
        for (uint32_t j = 0; can_lead && j < count; j++)
            can_lead =
                timing_allows(timing, timers[leaders[i]].deadline, timers[leaders[j]].deadline,
                              lead_needed_ns(leaders[i], leaders[j]));
        if (can_lead)
            possible[possible_count++] = leaders[i];
    }
    // Option 0 is one that varies, since a plain run has those early.
    uint32_t first =
        possible[possible_count - 1 - decide(&walker->decisions, DECISION_FREE, possible_count)];
    for (uint32_t j = 0; j < count; j++)
        timing_require(timing, timers[first].deadline, timers[leaders[j]].deadline,
                       lead_needed_ns(first, leaders[j]));
    return first;
}

static Instant earliest(Chooser *self, Machine *machine) {
    Walker *walker = (Walker *)self;
    uint32_t leaders[MAX_VARIABLES];
    uint32_t first = decide_first(walker, leaders, find_leaders(walker, leaders));
    return timers_of(machine, &(uint32_t){0})[first].deadline;
}

// The first of the timers that are due, in the plain order, or -1.
static int64_t first_due(Walker *walker) {
    const Timer *timers = timers_of(walker->machine, &(uint32_t){0});
    uint32_t leaders[MAX_VARIABLES];
    uint32_t count = find_leaders(walker, leaders);
    uint32_t due_count = 0;
    for (uint32_t i = 0; i < count; i++)
        if (timing_decide(&walker->timing, timers[leaders[i]].deadline, walker->machine->state.now,
                          0))
            leaders[due_count++] = leaders[i];
    return due_count ? (int64_t)decide_first(walker, leaders, due_count) : -1;
}

// On a real clock tied timers are microseconds apart, so the loop may find only some of them due:
// once one has fired, and until the clock has gone well past them.
static bool may_keep_back(Walker *walker, Instant deadline, uint32_t ready_count, uint32_t taken) {
    Timing *timing = &walker->timing;
    if (ready_count == 0 || (taken == 0 && !walker->course.tie_left_over))
        return false;
    Instant since = taken > 0 ? walker->last_fired : deadline;
    return timing_decide(timing, walker->machine->state.now, since, 0);
}

// The timer that fires in place of the first, or -1 to keep the rest for a later iteration.
// `skipped` is how many are before it in the plain order.
static int64_t break_tie(Walker *walker, uint32_t first, bool may_keep, uint32_t *skipped) {
    uint32_t count;
    const Timer *timers = timers_of(walker->machine, &count);
    GArray *tied = g_array_set_size(walker->tied, 0);
    for (uint32_t index = first; index < count; index++)
        if (timing_decide(&walker->timing, timers[index].deadline, timers[first].deadline, 0))
            g_array_append_val(tied, index);
    *skipped = decide_tie(walker, tied->len + may_keep);
    return *skipped < tied->len ? (int64_t)g_array_index(tied, uint32_t, *skipped) : -1;
}

static void note_iteration(Chooser *self, Machine *machine) {
    Walker *walker = (Walker *)self;
    walker->iteration_began = true;
    walker->course.tie_left_over &= vector_length(machine, machine->state.timers) > 0;
}

static int64_t next_due(Chooser *self, Machine *machine, bool ties_are_free, uint32_t ready_count,
                        uint32_t taken) {
    Walker *walker = (Walker *)self;
    int64_t next = first_due(walker);
    if (!ties_are_free)
        return next;
    if (next < 0) {
        walker->course.tie_left_over = false;
        return next;
    }
    Instant deadline = timers_of(machine, &(uint32_t){0})[next].deadline;
    uint32_t skipped = 0;
    if (may_depart(walker))
        next = break_tie(walker, (uint32_t)next,
                         may_keep_back(walker, deadline, ready_count, taken), &skipped);
    walker->last_fired = deadline;
    walker->course.tie_left_over = next < 0;
    if (walker->journal) {
        Note *note = taken == 0
                         ? journal_add(walker->journal, NOTE_TIMERS, machine, &walker->timing)
                         : journal_last(walker->journal);
        note->keeps_back = next < 0;
        if (next >= 0)
            note_take(note, skipped);
    }
    return next;
}

const Chooser search_chooser = {
    .pick = pick,
    .note_surprise = note_surprise,
    .order_set = order_set,
    .draw = reading_draw,
    .read_clock = reading_of_clock,
    .deadline_after = reading_deadline_after,
    .instant_at = reading_instant,
    .note_need = forgotten_note_need,
    .add = add,
    .is_future = is_future,
    .is_after = is_after,
    .instant_of = stated_instant,
    .earliest = earliest,
    .next_due = next_due,
    .note_iteration = note_iteration,
};
