// What a drawing of one run shows, whatever it is drawn with: lanes, spans, arrows and findings.
#pragma once

#include "store/trace.h"

// In place of an index into Picture.events, for what lies outside the part that is drawn.
#define NOT_DRAWN UINT32_MAX

// X(id, name)
#define SPAN_KINDS(X)                                                                              \
    X(WAITING, "waiting") /* a task's whole life, which the others are drawn over */               \
    X(RUNNING, "running")                                                                          \
    X(CLEANUP, "cleanup")                                                                          \
    X(DEADLINE, "deadline")                                                                        \
    X(OVERRUN, "overrun")                                                                          \
    X(IO, "io")

typedef enum SpanKind {
#define X(id, name) SPAN_##id,
    SPAN_KINDS(X)
#undef X
} SpanKind;

extern const char *const span_names[];

typedef struct LaneSpan {
    SpanKind kind;
    uint32_t lane;
    uint32_t from; // indices into Picture.events
    uint32_t to;
} LaneSpan;

typedef struct Lane {
    const char *name;
    uint32_t task_id; // 0 for what happens outside any task
} Lane;

// A cancel is marked in the lane of whoever sent it, so that its arrow has somewhere to start.
typedef struct Placing {
    uint32_t lane;
    uint32_t task_lane;
} Placing;

typedef struct ShownFailure {
    const char *name;
    const char *message;
    CancelsimPlace place;
    Seq seq; // the last event that shows it, or 0
} ShownFailure;

typedef struct Picture {
    Trace trace;
    Seq first_seq;
    Seq last_seq;
    GArray *events;   // of StoredEvent
    GArray *placings; // of Placing, one for each event
    GArray *lanes;    // of Lane, in order of first event
    GArray *spans;    // of Span, in order of beginning
    GArray *hazards;  // of StoredHazard
    bool has_more_hazards;
    bool is_counterexample;
    GArray *failures; // of Failure
    GArray *excerpts; // of Excerpt
} Picture;

// One line of source, at or near the place of an event.
typedef struct Excerpt {
    const char *file;
    uint32_t line;
    const char *text;
} Excerpt;

// Draws the events from `first` to `last`. The picture does not need the store afterwards.
Picture *picture_read(Store *store, int64_t run_id, Seq first, Seq last, GError **error);
void picture_add_failures(Picture *picture, const CancelsimResult *result);
void picture_free(Picture *picture);

static inline const StoredEvent *picture_event(const Picture *picture, uint32_t index) {
    return &g_array_index(picture->events, StoredEvent, index);
}

// The index of the event with this number, or NOT_DRAWN.
uint32_t picture_index(const Picture *picture, uint64_t seq);

// Whether a program could tell that the event happened. Runs behave alike if they agree in these.
bool picture_is_observed(const StoredEvent *stored);
// How many such events the two share before they differ, or -1 if they behave alike.
int64_t pictures_part_at(const Picture *one, const Picture *other);

// Each appends a whole file that shows these pictures side by side.
void html_write(GString *out, const GPtrArray *pictures);
void perfetto_write(GString *out, const GPtrArray *pictures);

// A copy of the line that `*text` begins with, which is moved past its ending.
char *line_taken_from(const char **text);

// For picture.c.
void picture_lay_out(Picture *picture);
