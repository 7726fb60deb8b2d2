// Shows where two runs of a scenario first differ.
#pragma once

#include "report/json.h"
#include "report/terminal.h"
#include "verify/transcript.h"

typedef struct Side {
    const char *title;
    const char *text;            // a transcript's
    const GPtrArray *task_names; // as in a Transcript
} Side;

typedef struct Divergence {
    const Scenario *scenario;
    Side sides[2];
    int64_t shared; // observations
} Divergence;

// The last events that they share, then what each goes on to do, side by side.
void terminal_divergence(Terminal terminal, const Divergence *divergence);
void json_divergence(Json *json, const char *key, const Divergence *divergence);

// The last observation of a transcript's text, and how many there are before it.
Observation transcript_ending(const char *text, uint64_t *event_count);
// "raised ValueError at 2s"
void write_ending(GString *out, const Observation *ending);
