// Every way that a run can go is a numbered option of some decision, and 0 is the plainest. One
// transition of a run is simulated again and again, with its decisions counted up like an odometer.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

// A decision that did not take option 0.
typedef struct Pick {
    uint32_t position;
    uint32_t option;
} Pick;

typedef struct Picks {
    const Pick *at;
    uint32_t count;
} Picks;

// How a run got somewhere: the picks of each transition, the last first.
typedef struct Trail Trail;
struct Trail {
    const Trail *before;
    uint32_t count;
    Pick picks[];
};

static inline Picks trail_picks(const Trail *trail) {
    return (Picks){trail->picks, trail->count};
}

typedef enum DecisionKind {
    DECISION_FREE,    // a time or a value: a run may take any
    DECISION_TIE,     // any option but 0 is a departure
    DECISION_OUTSIDE, // any option but 0 is an outside event
    DECISION_KIND_COUNT
} DecisionKind;

typedef struct Decisions {
    GArray *picks;        // of Pick, in order: those to take, and so those taken
    GArray *counts;       // of uint32_t: how many options each decision made so far had
    uint32_t position;    // how many have been made
    uint32_t inner_count; // how many of those were not about outside events
    uint32_t next_pick;
    bool overflowed; // there were too many to keep, and the rest took option 0

    // With dice, decisions are random: one in `odds` of each kind is drawn, and the rest take 0.
    GRand *dice;
    uint32_t odds[DECISION_KIND_COUNT];
} Decisions;

void decisions_init(Decisions *decisions);
void decisions_clear(Decisions *decisions);

// Begins a transition that takes these picks.
void decisions_begin(Decisions *decisions, Picks picks);
// Begins the same transition with the next combination. False once all have been tried.
bool decisions_advance(Decisions *decisions, uint32_t most_picks);

// An option below `count`.
uint32_t decide(Decisions *decisions, DecisionKind kind, uint32_t count);
// The latest decision took option 0, and its others have turned out to be covered elsewhere.
void decisions_retract(Decisions *decisions);

static inline Picks decisions_picks(const Decisions *decisions) {
    return (Picks){(const Pick *)(void *)decisions->picks->data, decisions->picks->len};
}
