#include "base/arena.h"

#include <glib.h>
#include <string.h>

enum {
    FIRST_BLOCK_WORDS = 4 * 1024,
    LARGEST_BLOCK_WORDS = 512 * 1024,
    // To zero each piece apart is slow, and so is to zero a block that a small file barely uses.
    WORDS_ZEROED_AHEAD = 256,
};

Arena *arena_prepare(Arena **arena, size_t words) {
    Arena *block = *arena;
    if (!block || block->capacity_words - block->used_words < words) {
        size_t usual = block ? block->capacity_words * 5 / 4 : FIRST_BLOCK_WORDS;
        size_t capacity = MAX(MIN(usual, LARGEST_BLOCK_WORDS), words);
        block = g_try_malloc(sizeof *block + capacity * sizeof(uint64_t));
        if (!block)
            return NULL;
        *block = (Arena){.previous = *arena, .capacity_words = capacity};
        *arena = block;
    }
    size_t end = MIN(block->used_words + words + WORDS_ZEROED_AHEAD, block->capacity_words);
    memset(block->words + block->zeroed_words, 0, (end - block->zeroed_words) * sizeof(uint64_t));
    block->zeroed_words = end;
    return block;
}

void arena_free(Arena *arena) {
    while (arena) {
        Arena *previous = arena->previous;
        g_free(arena);
        arena = previous;
    }
}
