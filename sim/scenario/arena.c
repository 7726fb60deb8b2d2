#include "scenario/arena.h"

#include <glib.h>
#include <stdint.h>

enum {
    FIRST_BLOCK_BYTES = 8 * 1024,
    LARGEST_BLOCK_BYTES = 4 * 1024 * 1024,
};

// The newest block.
struct Arena {
    Arena *previous;
    size_t used_words;
    size_t capacity_words;
    uint64_t words[];
};

void *arena_allocate(Arena **arena, size_t size) {
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    Arena *block = *arena;
    if (!block || block->capacity_words - block->used_words < words) {
        // Blocks grow gently, for each is zeroed whole and most files are small.
        size_t bytes = block ? block->capacity_words * sizeof(uint64_t) * 5 / 4 : FIRST_BLOCK_BYTES;
        bytes = MAX(MIN(bytes, LARGEST_BLOCK_BYTES), words * sizeof(uint64_t));
        block = g_try_malloc0(sizeof *block + bytes);
        if (!block)
            return NULL;
        block->previous = *arena;
        block->capacity_words = bytes / sizeof(uint64_t);
        *arena = block;
    }
    block->used_words += words;
    return block->words + block->used_words - words;
}

void arena_free(Arena *arena) {
    while (arena) {
        Arena *previous = arena->previous;
        g_free(arena);
        arena = previous;
    }
}
