// One machine under the search's chooser. It goes a transition at a time: from a snapshot, by the
// options that its decisions take, to the next place where states are compared.
#pragma once

#include "check/expectations.h"
#include "search/core/search.h"
#include "search/core/visited.h"
#include "search/reduce/forgotten.h"
#include "search/witness/journal.h"

typedef struct Relaxation Relaxation;
typedef struct Relaxed Relaxed;
typedef struct Symmetry Symmetry;

// What the walkers of one search share.
typedef struct Plan {
    const Scenario *scenario;
    const SearchOptions *options;
    const Code *code;
    Forgetting *forgetting;       // its code is the one that walkers run
    const Relaxation *relaxation; // NULL for exact runs; see reduce/relaxed.h
    int64_t began_us;
    int64_t until_ns;
    bool anchored;       // see timing.h
    bool until_is_free;  // a run may be stopped in any wait, or never
    bool is_scouting;    // runs are exact, but states are told apart only as relaxed ones are
    bool guesses_times;  // see reduce/forgotten.h
    uint32_t most_picks; // of a scout, in one transition
    uint32_t ruled_out;  // of Subtlety
    uint32_t shard_count;
} Plan;

// What a run may still do. One that has no less of each can do all that another can.
enum {
    ALLOWED_SIMPLICITY, // the negative of its cost so far
    ALLOWED_GUESSES,
    ALLOWED_CANCELS,
    ALLOWED_DEPARTURES,
    ALLOWED_INTERRUPTS,
    ALLOWED_FIRST_EXTERNAL,
};

// Outside events weigh most, then departures from the plain order, then other values.
#define COST_OF_CHOICE ((int64_t)1)
#define COST_OF_DEPARTURE ((int64_t)1 << 20)
#define COST_OF_EVENT ((int64_t)1 << 36)

typedef enum WalkerPhase {
    WALKER_START,
    WALKER_RUNNING,
    WALKER_IDLE,
} WalkerPhase;

// The part of a state that lies outside the machine and the zone.
typedef struct Course {
    Fingerprint log;        // under `all`
    uint64_t counted_names; // a sum over the tasks made so far, of those whose repeats matter
    uint64_t item_sources;  // see ItemBatch
    uint32_t phase;
    uint16_t has_doubled_cancel; // in a relaxed run, one callback has cancelled a task twice
    uint16_t tie_left_over;      // timers that are due were kept for a later iteration
} Course;

typedef enum SpinStatus {
    SPIN_UNKNOWN,
    SPIN_RULED_OUT,
    SPIN_SUSPECTED,
} SpinStatus;

// Whether a run that is left alone from here goes round for ever while no time passes. That is a
// runaway, and coming back to a state is then no proof. A suspect is watched by Brent's method.
typedef struct Spin {
    Fingerprint mark;
    uint32_t transitions;
    uint32_t status;
} Spin;

typedef struct Snapshot {
    size_t size;
    Course course;
    Spin spin;
    Fingerprint fingerprint;
    size_t followed_hazards; // a digest of those that endless.c has followed the run on for
    uint32_t variable_count;
    uint32_t term_count;
    uint32_t bound_count;
    uint32_t machine_size;
    uint32_t live_size; // of the machine, when it was last collected for a snapshot
    int64_t bounds[];   // as walker_bounds gives them; then the terms, then the machine
} Snapshot;

typedef enum Arrival {
    ARRIVED,            // at a state, whose fingerprint is set
    ARRIVED_AT_END,     // the run has an outcome
    ARRIVED_AT_FAILURE, // and there is no need to go on
    ARRIVED_REFUSED,
    ARRIVED_TOO_WIDE, // more varies at once than can be kept
} Arrival;

enum {
    RECENTLY_MET = 1 << 12
};

typedef struct Walker {
    Chooser chooser;
    const Plan *plan;
    Machine *machine;
    Checker *checker;
    Names *names;
    Canon *canon;
    Decisions decisions;
    Decisions spare_decisions; // for looking ahead
    Timing timing;
    Journal *journal; // NULL unless the run is being written down
    Observer observer;
    Snapshot *start;
    Symmetry *symmetry;       // NULL unless the plan has a relaxation
    Relaxed *relaxed;         // NULL for exact runs
    bool has_varied_duration; // since this was last cleared
    bool has_read_clock;      // in any run

    Course course;
    Spin spin;
    size_t followed_hazards;
    uint32_t live_size;
    GArray *allowed; // of int64_t
    Fingerprint fingerprint;

    GArray *warnings;     // of Warning: those not yet observed
    GHashTable *warned;   // each that it has ever met
    GHashTable *given_up; // the hazards that endless.c is to follow no further
    GArray *at_stop;      // of Warning, or NULL: the hazards that come while `is_stopping`
    char *doubt;          // not yet observed: why "holds" would prove nothing

    // Of the latest transition.
    uint32_t failures_before; // that the run had as it began
    bool is_mid_burst;        // of outside events; the next transition goes on with it
    uint32_t offered;         // how many outside events could have come
    bool is_first_transition;
    bool looking_ahead;
    bool is_stopping;
    bool iteration_began;
    bool cancelled;
    bool too_wide;
    bool is_refused_for_time;
    bool has_named_need;       // the machine has said which forgotten value it lacks
    ValueSource latest_source; // the highest of those that were forgotten
    Instant last_fired;
    Instant stopped_by; // where `until` is free: the end of the wait that it cut

    GArray *tied;          // of uint32_t
    GArray *bounds;        // of int64_t
    Fingerprint *met;      // states with their bounds that it has lately reached
    Fingerprint *harmless; // the same, from which endless.c has followed a run and found nothing
    GArray *passed;        // of Fingerprint: those of the run that it is following
} Walker;

// NULL if the machine's memory cannot be reserved.
Walker *walker_new(const Plan *plan);
void walker_free(Walker *walker);

// Simulates one transition from where it is, by the picks that its decisions have been given.
Arrival walker_go(Walker *walker);

// The run has ended, or has failed and there is no need to go on.
bool walker_must_stop(const Walker *walker);

// Between these it takes other decisions than those of its transition, and warns of nothing.
void walker_begin_looking_ahead(Walker *walker);
void walker_end_looking_ahead(Walker *walker);
// Until it is restored, its run has no more outside events or departures.
void walker_rule_out_events(Walker *walker);
// Brent's method: whether the state is one that the watch was shown before.
bool spin_has_come_round(Spin *watch, Fingerprint state);

// warnings.c
void walker_note_hazard(Walker *walker, const Event *event);
// Adds to `at_stop`, which takes the message over.
void walker_note_open(Walker *walker, const Warning *warning);
void walker_warn_of_uncaught(Walker *walker);
void walker_warn(Walker *walker, HazardId hazard, SiteId site, const char *message);
// It takes the text over.
void walker_doubt(Walker *walker, char *reason);

// Settles the suspicion of the snapshot, which the walker has just saved. It moves the walker.
void walker_look_ahead(Walker *walker, Snapshot *snapshot);

// The caller frees it.
Snapshot *walker_save(Walker *walker);
void walker_restore(Walker *walker, const Snapshot *snapshot);
// Its allowances, then its zone. They are good until it next moves.
Bounds walker_bounds(Walker *walker);
Bounds snapshot_bounds(const Walker *walker, const Snapshot *snapshot);

// The failures that the latest transition added.
const Failure *walker_new_failures(const Walker *walker, uint32_t *count);

static inline Walker *walker_of(const Machine *machine) {
    return (Walker *)machine->chooser;
}

// The same, even while a check has forked the run.
static inline Walker *walker_behind(const Machine *machine) {
    return (Walker *)(machine->chooser->outer ? machine->chooser->outer : machine->chooser);
}

static inline int64_t *walker_allowed(const Walker *walker) {
    return (int64_t *)(void *)walker->allowed->data;
}

static inline int64_t walker_cost(const Walker *walker) {
    return -walker_allowed(walker)[ALLOWED_SIMPLICITY];
}

// The same for runs that have the same outcome and log.
Fingerprint fingerprint_ending(Machine *machine, Fingerprint log);
Fingerprint fingerprint_log(Machine *machine, Fingerprint log, const Event *event);
