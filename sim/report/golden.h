// Golden traces: what a scenario does on each runtime, as text with no line numbers or event
// numbers in it. One file holds them all, with runtimes that behave alike under one heading.
#pragma once

#include "report/remark.h"

typedef struct Golden {
    GString *traces[RUNTIME_COUNT];      // NULL for a runtime that it lacks
    uint32_t first_lines[RUNTIME_COUNT]; // where each lies in the file that it was read from
} Golden;

void golden_clear(Golden *golden);

// Writes one run's trace.
typedef struct GoldenWriter {
    GString *text;
    uint64_t unwritten; // events past those that are worth reading
    uint64_t checksum;  // of them
} GoldenWriter;

// A CancelsimEventHandler whose context is a GoldenWriter, which starts as all zero.
bool golden_add_event(const CancelsimEvent *event, void *writer);
// Gives the trace. `result` is NULL for a run that had none.
GString *golden_end(GoldenWriter *writer, const CancelsimResult *result);

Golden golden_parse(const char *text);
void golden_write(GString *out, const Golden *golden);

// Adds a remark for each way in which `found` differs from `wanted`, which lies at `path`.
void golden_compare(Remarks *remarks, const char *path, const Golden *wanted, const Golden *found,
                    bool colour);
