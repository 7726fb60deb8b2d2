// Memory that is taken piece by piece and freed all at once. An empty arena is NULL.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The newest block.
typedef struct Arena {
    struct Arena *previous;
    size_t used_words;
    size_t zeroed_words;
    size_t capacity_words;
    uint64_t words[];
} Arena;

// For arena_allocate. Sees that so many more words are zeroed; NULL if there is no memory.
Arena *arena_prepare(Arena **arena, size_t words);

// Zeroed and aligned to eight bytes; NULL if there is no memory.
static inline void *arena_allocate(Arena **arena, size_t size) {
    size_t words = (size + sizeof(uint64_t) - 1) / sizeof(uint64_t);
    Arena *block = *arena;
    if (!block || block->zeroed_words - block->used_words < words)
        block = arena_prepare(arena, words);
    if (!block)
        return NULL;
    block->used_words += words;
    return block->words + block->used_words - words;
}

void arena_free(Arena *arena);
