// Times part of a helper program, and prints it the way measure.py reads it.
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>
#include <time.h>

typedef struct Stopwatch {
    int64_t wall_us;
    clock_t processor;
} Stopwatch;

static inline Stopwatch stopwatch_start(void) {
    return (Stopwatch){g_get_monotonic_time(), clock()};
}

static inline void stopwatch_print(Stopwatch start) {
    printf("%f %f\n", (double)(g_get_monotonic_time() - start.wall_us) / G_USEC_PER_SEC,
           (double)(clock() - start.processor) / CLOCKS_PER_SEC);
}
