// Where a program handles a collection of tasks without regard to its order:
//
//     tasks.append(...)    len(tasks)    asyncio.wait(tasks)    asyncio.gather(*tasks)
//     for task in tasks: task.cancel()
//
// The last two do pass the order on, to the loop's queue and to a gather, but a relaxed run takes
// those in any order. With `allows_loops`, so it does in any other `for` or comprehension.
#pragma once

#include "vm/compiler/code.h"

typedef struct OrderBlindness {
    uint64_t *locals; // by function: a bit for each variable that is used in no other way
    bool *globals;    // the same, by index
    bool *attributes; // and by name
    bool has_attributes;
    bool *walks;        // by site: it walks a collection in one of those two ways
    GHashTable *rounds; // the NODE_FOR of each loop that only cancels
} OrderBlindness;

// `dead_locals` is as in liveness.h.
OrderBlindness order_blindness_find(const Code *code, const uint64_t *dead_locals,
                                    bool allows_loops);
void order_blindness_clear(OrderBlindness *blindness);
