// Memory that is taken piece by piece and freed all at once. An empty arena is NULL.
#pragma once

#include <stddef.h>

typedef struct Arena Arena;

// Zeroed and aligned to eight bytes; NULL if there is no memory.
void *arena_allocate(Arena **arena, size_t size);
void arena_free(Arena *arena);
