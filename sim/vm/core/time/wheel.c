#include "vm/core/time/wheel.h"

enum {
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS,
    BUCKETS = DIGITS * 64 / DIGIT_BITS,
    // No later deadline can fall in this bucket, so it has those up to the base, in order.
    DUE = 0,
};

// Nodes name one another by their offset in the vector, so 0 is none.
typedef uint32_t Link;

typedef struct WheelNode {
    Instant deadline;
    Ref owner;
    Link next;
    Link previous;
} WheelNode;

typedef struct Buckets {
    uint64_t words_in_use;
    uint64_t in_use[BUCKETS / 64]; // never DUE
    Link first[BUCKETS];           // of a ring
    bool is_mixed[BUCKETS];        // it has had different deadlines
} Buckets;

typedef struct Wheel {
    Object object;
    Ref nodes; // TYPE_WHEEL_NODES
    Instant base;
    Link first_free;
    Extent extent;
    Buckets buckets; // its one item
} Wheel;

const Type wheel_type = {.id = TYPE_WHEEL,
                         .name = "wheel",
                         .fixed = {.size = offsetof(Wheel, buckets), .refs = FIELD(Wheel, nodes)},
                         .item = {.size = sizeof(Buckets)}};
const Type wheel_nodes_type =
    VECTOR_TYPE(TYPE_WHEEL_NODES, WheelNode, .refs = FIELD(WheelNode, owner));

_Static_assert(offsetof(Wheel, buckets) == offsetof(Wheel, extent) + sizeof(Extent),
               "items follow the extent");

static inline WheelNode *node_at(Vector *nodes, Link link) {
    return (WheelNode *)((char *)nodes + link);
}

// For a deadline after the base.
static inline size_t bucket_of(Instant base, Instant deadline) {
    size_t shift =
        (size_t)(63 ^ __builtin_clzll((uint64_t)(deadline ^ base))) & -(size_t)DIGIT_BITS;
    return shift * (DIGITS / DIGIT_BITS) + ((uint64_t)deadline >> shift) % DIGITS;
}

static inline void empty_bucket(Buckets *buckets, size_t bucket) {
    buckets->first[bucket] = 0;
    buckets->is_mixed[bucket] = false;
    buckets->in_use[bucket / 64] &= ~((uint64_t)1 << bucket % 64);
    buckets->words_in_use &= ~((uint64_t)!buckets->in_use[bucket / 64] << bucket / 64);
}

static inline void link_before(Vector *nodes, Link link, Link next) {
    Link previous = node_at(nodes, next)->previous;
    node_at(nodes, link)->next = next;
    node_at(nodes, link)->previous = previous;
    node_at(nodes, previous)->next = node_at(nodes, next)->previous = link;
}

// Returns the first that was there, or 0.
static inline Link append(Buckets *buckets, size_t bucket, Vector *nodes, Link link) {
    Link first = buckets->first[bucket];
    if (first)
        link_before(nodes, link, first);
    else
        buckets->first[bucket] = node_at(nodes, link)->next = node_at(nodes, link)->previous = link;
    return first;
}

static inline void file_for_later(Wheel *wheel, Vector *nodes, Link link, Instant deadline) {
    Buckets *buckets = &wheel->buckets;
    size_t bucket = bucket_of(wheel->base, deadline);
    Link first = append(buckets, bucket, nodes, link);
    if (first) {
        buckets->is_mixed[bucket] |= node_at(nodes, first)->deadline != deadline;
    } else {
        buckets->in_use[bucket / 64] |= (uint64_t)1 << bucket % 64;
        buckets->words_in_use |= (uint64_t)1 << bucket / 64;
    }
}

APART static void file_as_due(Wheel *wheel, Vector *nodes, Link link) {
    Link *first = &wheel->buckets.first[DUE];
    Instant deadline = node_at(nodes, link)->deadline;
    Link later = *first;
    if (!later || node_at(nodes, node_at(nodes, later)->previous)->deadline <= deadline) {
        append(&wheel->buckets, DUE, nodes, link);
        return;
    }
    while (node_at(nodes, later)->deadline <= deadline)
        later = node_at(nodes, later)->next;
    link_before(nodes, link, later);
    if (later == *first)
        *first = link;
}

APART static Wheel *add_free_node(Machine *machine) {
    if (!machine->state.wheel)
        machine->state.wheel = ref_of(machine, heap_new_with_items(machine, TYPE_WHEEL, 1));
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    WheelNode *node = vector_push(machine, &wheel->nodes, TYPE_WHEEL_NODES, sizeof *node);
    *node = (WheelNode){0};
    wheel->first_free = ref_of(machine, node) - wheel->nodes;
    return wheel;
}

void wheel_start(Machine *machine, Timed *owner, Instant deadline) {
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    if (G_UNLIKELY(!machine->state.wheel || !wheel->first_free))
        wheel = add_free_node(machine);
    Vector *nodes = heap_at(machine, wheel->nodes);
    Link link = owner->timer = wheel->first_free;
    WheelNode *node = node_at(nodes, link);
    wheel->first_free = node->next;
    node->deadline = deadline;
    node->owner = ref_of(machine, owner);
    if (G_LIKELY(deadline > wheel->base))
        file_for_later(wheel, nodes, link, deadline);
    else
        file_as_due(wheel, nodes, link);
}

static inline void remove_node(Wheel *wheel, Vector *nodes, Link link, size_t bucket) {
    WheelNode *node = node_at(nodes, link);
    Link next = node->next;
    Link previous = node->previous;
    if (wheel->buckets.first[bucket] == link)
        wheel->buckets.first[bucket] = next == link ? 0 : next;
    if (next == link && bucket != DUE)
        empty_bucket(&wheel->buckets, bucket);
    node_at(nodes, previous)->next = next;
    node_at(nodes, next)->previous = previous;
    node->owner = 0;
    node->next = wheel->first_free;
    wheel->first_free = link;
}

void wheel_stop(Machine *machine, Timed *owner) {
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    Vector *nodes = heap_at(machine, wheel->nodes);
    Instant deadline = node_at(nodes, owner->timer)->deadline;
    remove_node(wheel, nodes, owner->timer,
                deadline > wheel->base ? bucket_of(wheel->base, deadline) : DUE);
    owner->timer = 0;
}

// With the base moved into a bucket's range, its timers belong at lower levels.
APART static void cascade(const Machine *machine, Wheel *wheel, Vector *nodes, Link first) {
    node_at(nodes, node_at(nodes, first)->previous)->next = 0;
    for (Link link = first, next = 0; link; link = next) {
        Instant deadline = node_at(nodes, link)->deadline;
        next = node_at(nodes, link)->next;
        __builtin_prefetch(heap_at(machine, node_at(nodes, link)->owner));
        if (deadline == wheel->base)
            append(&wheel->buckets, DUE, nodes, link);
        else
            file_for_later(wheel, nodes, link, deadline);
    }
}

// With none due: moves the base to the earliest deadline or, if that is later, to `horizon`.
// Returns the first that is then due, or 0.
static inline Link advance(const Machine *machine, Wheel *wheel, Vector *nodes, Instant horizon) {
    Buckets *buckets = &wheel->buckets;
    while (buckets->words_in_use) {
        size_t word = (size_t)__builtin_ctzll(buckets->words_in_use);
        size_t bucket = word * 64 + (size_t)__builtin_ctzll(buckets->in_use[word]);
        Link first = buckets->first[bucket];
        Instant deadline = node_at(nodes, first)->deadline;
        if (G_LIKELY(!buckets->is_mixed[bucket] && deadline <= horizon)) {
            empty_bucket(buckets, bucket);
            wheel->base = deadline;
            return buckets->first[DUE] = first;
        }
        size_t shift = bucket / DIGITS * DIGIT_BITS;
        if (deadline >> shift << shift > horizon)
            break;
        empty_bucket(buckets, bucket);
        wheel->base = deadline >> shift << shift;
        cascade(machine, wheel, nodes, first);
        if (buckets->first[DUE])
            return buckets->first[DUE];
    }
    wheel->base = MAX(wheel->base, horizon);
    return 0;
}

bool wheel_earliest(Machine *machine, Instant horizon, Instant *deadline) {
    if (!machine->state.wheel)
        return false;
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    Vector *nodes = heap_at(machine, wheel->nodes);
    Link first = wheel->buckets.first[DUE];
    if (!first && !wheel->buckets.words_in_use)
        return false;
    first = G_UNLIKELY(first) ? first : advance(machine, wheel, nodes, horizon);
    *deadline = first ? node_at(nodes, first)->deadline : NEVER;
    return true;
}

// Blocking work has moved the clock past the base.
APART static Link catch_up(const Machine *machine, Wheel *wheel, Vector *nodes) {
    return advance(machine, wheel, nodes, machine->state.now);
}

Timed *wheel_take_due(Machine *machine, Instant *deadline) {
    if (!machine->state.wheel)
        return NULL;
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    Vector *nodes = heap_at(machine, wheel->nodes);
    Link first = wheel->buckets.first[DUE];
    if (!first && G_UNLIKELY(wheel->base < machine->state.now))
        first = catch_up(machine, wheel, nodes);
    if (!first || node_at(nodes, first)->deadline > machine->state.now)
        return NULL;
    Timed *owner = heap_at(machine, node_at(nodes, first)->owner);
    *deadline = node_at(nodes, first)->deadline;
    remove_node(wheel, nodes, first, DUE);
    owner->timer = 0;
    return owner;
}

void wheel_clear(Machine *machine) {
    const Wheel *wheel = heap_at_or_null(machine, machine->state.wheel);
    Ref vector = wheel ? wheel->nodes : 0;
    const WheelNode *nodes = vector_items(machine, vector, sizeof *nodes);
    for (uint32_t i = 0; i < vector_length(machine, vector); i++)
        if (nodes[i].owner)
            ((Timed *)heap_at(machine, nodes[i].owner))->timer = 0;
    machine->state.wheel = 0;
}

Instant wheel_latest(const Machine *machine) {
    const Wheel *wheel = heap_at_or_null(machine, machine->state.wheel);
    Ref vector = wheel ? wheel->nodes : 0;
    const WheelNode *nodes = vector_items(machine, vector, sizeof *nodes);
    Instant latest = machine->state.now;
    for (uint32_t i = 0; i < vector_length(machine, vector); i++)
        if (nodes[i].owner && nodes[i].deadline != NEVER)
            latest = MAX(latest, nodes[i].deadline);
    return latest;
}
