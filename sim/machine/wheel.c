#include "machine/wheel.h"

typedef struct WheelNode {
    Instant deadline;
    Ref owner;
    uint32_t next;
    uint32_t previous;
} WheelNode;

const Type wheel_type = {.id = TYPE_WHEEL,
                         .name = "wheel",
                         .fixed = {.size = offsetof(Wheel, buckets), .refs = FIELD(Wheel, nodes)},
                         .item = {.size = sizeof(Buckets)}};
const Type wheel_nodes_type =
    VECTOR_TYPE(TYPE_WHEEL_NODES, WheelNode, .refs = FIELD(WheelNode, owner));

_Static_assert(offsetof(Wheel, buckets) == offsetof(Wheel, extent) + sizeof(Extent),
               "items follow the extent");

static inline WheelNode *nodes_of(const Machine *machine, const Wheel *wheel) {
    return (WheelNode *)((Vector *)heap_at(machine, wheel->nodes) + 1);
}

// A deadline before the base shares the base's bucket.
static inline uint32_t bucket_of(const Wheel *wheel, Instant deadline) {
    uint64_t time = (uint64_t)MAX(deadline, wheel->base);
    uint32_t level =
        (63 - (uint32_t)__builtin_clzll((time ^ (uint64_t)wheel->base) | 1)) / WHEEL_DIGIT_BITS;
    return level * WHEEL_DIGITS + (uint32_t)(time >> level * WHEEL_DIGIT_BITS) % WHEEL_DIGITS;
}

static inline uint32_t lowest_bucket(const Buckets *buckets) {
    uint32_t word = (uint32_t)__builtin_ctzll(buckets->words_in_use);
    return word * 64 + (uint32_t)__builtin_ctzll(buckets->in_use[word]);
}

static inline void fill_bucket(Buckets *buckets, uint32_t bucket, uint32_t first) {
    buckets->first[bucket] = first;
    buckets->in_use[bucket / 64] |= (uint64_t)1 << bucket % 64;
    buckets->words_in_use |= (uint64_t)1 << bucket / 64;
}

static inline void empty_bucket(Buckets *buckets, uint32_t bucket) {
    buckets->first[bucket] = 0;
    buckets->in_use[bucket / 64] &= ~((uint64_t)1 << bucket % 64);
    buckets->words_in_use &= ~((uint64_t)!buckets->in_use[bucket / 64] << bucket / 64);
}

static inline void link_before(WheelNode *nodes, uint32_t index, uint32_t next) {
    uint32_t previous = nodes[next].previous;
    nodes[index].next = next;
    nodes[index].previous = previous;
    nodes[previous].next = nodes[next].previous = index;
}

static inline void append(Wheel *wheel, WheelNode *nodes, uint32_t index) {
    uint32_t bucket = bucket_of(wheel, nodes[index].deadline);
    uint32_t first = wheel->buckets.first[bucket];
    first = first ? first : index;
    nodes[index].previous = index;
    link_before(nodes, index, first);
    fill_bucket(&wheel->buckets, bucket, first);
}

// The base's bucket is kept in order of deadline.
static void insert_overdue(Wheel *wheel, WheelNode *nodes, uint32_t index) {
    uint32_t *first = &wheel->buckets.first[bucket_of(wheel, wheel->base)];
    uint32_t later = *first;
    while (later && nodes[later].deadline <= nodes[index].deadline)
        later = nodes[later].next == *first ? 0 : nodes[later].next;
    if (!later) {
        append(wheel, nodes, index);
        return;
    }
    link_before(nodes, index, later);
    if (later == *first)
        *first = index;
}

static uint32_t add_node(Machine *machine, Wheel *wheel) {
    *(WheelNode *)vector_push(machine, &wheel->nodes, TYPE_WHEEL_NODES, sizeof(WheelNode)) =
        (WheelNode){0};
    return vector_length(machine, wheel->nodes) - 1;
}

void wheel_start(Machine *machine, Timed *owner, Instant deadline) {
    if (!machine->state.wheel) {
        machine->state.wheel = ref_of(machine, heap_new_with_items(machine, TYPE_WHEEL, 1));
        add_node(machine, heap_at(machine, machine->state.wheel));
    }
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    uint32_t index = wheel->first_free ? wheel->first_free : add_node(machine, wheel);
    WheelNode *nodes = nodes_of(machine, wheel);
    wheel->first_free = nodes[index].next;
    nodes[index].deadline = deadline;
    nodes[index].owner = ref_of(machine, owner);
    owner->timer = index;
    wheel->none_before = MIN(wheel->none_before, deadline);
    wheel->lowest_is_one_tie = false;
    if (deadline < wheel->base)
        insert_overdue(wheel, nodes, index);
    else
        append(wheel, nodes, index);
}

static inline void remove_node(Wheel *wheel, WheelNode *nodes, uint32_t index, uint32_t bucket) {
    WheelNode *node = &nodes[index];
    if (node->next == index)
        empty_bucket(&wheel->buckets, bucket);
    else if (wheel->buckets.first[bucket] == index)
        wheel->buckets.first[bucket] = node->next;
    nodes[node->previous].next = node->next;
    nodes[node->next].previous = node->previous;
    node->owner = 0;
    node->next = wheel->first_free;
    wheel->first_free = index;
    wheel->lowest_is_one_tie = false;
}

void wheel_stop(Machine *machine, Timed *owner) {
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    WheelNode *nodes = nodes_of(machine, wheel);
    remove_node(wheel, nodes, owner->timer, bucket_of(wheel, nodes[owner->timer].deadline));
    owner->timer = 0;
}

bool wheel_earliest(Machine *machine, Instant *deadline) {
    Wheel *wheel = heap_at_or_null(machine, machine->state.wheel);
    if (!wheel || !wheel->buckets.words_in_use)
        return false;
    const WheelNode *nodes = nodes_of(machine, wheel);
    uint32_t first = wheel->buckets.first[lowest_bucket(&wheel->buckets)];
    Instant earliest = nodes[first].deadline;
    Instant differences = 0;
    for (uint32_t index = nodes[first].next; index != first; index = nodes[index].next) {
        differences |= nodes[index].deadline ^ earliest;
        earliest = MIN(earliest, nodes[index].deadline);
    }
    wheel->lowest_is_one_tie = !differences;
    *deadline = wheel->none_before = earliest;
    return true;
}

// Moves the base into the lowest bucket's range, which sends all its timers to lower levels.
static void cascade(Wheel *wheel, WheelNode *nodes, uint32_t bucket, Instant base) {
    uint32_t first = wheel->buckets.first[bucket];
    empty_bucket(&wheel->buckets, bucket);
    wheel->base = base;
    if (wheel->lowest_is_one_tie) {
        fill_bucket(&wheel->buckets, bucket_of(wheel, base), first);
        return;
    }
    nodes[nodes[first].previous].next = 0;
    for (uint32_t index = first, next = 0; index; index = next) {
        next = nodes[index].next;
        append(wheel, nodes, index);
    }
}

Timed *wheel_take_due(Machine *machine, Instant *deadline) {
    Wheel *wheel = heap_at(machine, machine->state.wheel);
    WheelNode *nodes = nodes_of(machine, wheel);
    while (wheel->buckets.words_in_use) {
        uint32_t bucket = lowest_bucket(&wheel->buckets);
        uint32_t first = wheel->buckets.first[bucket];
        uint32_t shift = bucket / WHEEL_DIGITS * WHEEL_DIGIT_BITS;
        Instant range_start =
            shift ? nodes[first].deadline >> shift << shift : nodes[first].deadline;
        wheel->none_before = MAX(wheel->none_before, range_start);
        if (wheel->none_before > machine->state.now)
            return NULL;
        bool is_alone = nodes[first].next == first && nodes[first].deadline <= machine->state.now;
        if (!shift || is_alone) {
            Timed *owner = heap_at(machine, nodes[first].owner);
            *deadline = nodes[first].deadline;
            // The last of a tie: what is left is later.
            if (nodes[first].next == first && *deadline < NEVER)
                wheel->none_before = *deadline + 1;
            remove_node(wheel, nodes, first, bucket);
            owner->timer = 0;
            return owner;
        }
        cascade(wheel, nodes, bucket, wheel->none_before);
    }
    wheel->none_before = NEVER;
    return NULL;
}

void wheel_clear(Machine *machine) {
    const Wheel *wheel = heap_at_or_null(machine, machine->state.wheel);
    for (uint32_t index = 1; wheel && index < vector_length(machine, wheel->nodes); index++)
        if (nodes_of(machine, wheel)[index].owner)
            ((Timed *)heap_at(machine, nodes_of(machine, wheel)[index].owner))->timer = 0;
    machine->state.wheel = 0;
}
