// Gives each event of a picture its lane, and finds the spans.
#include "report/picture.h"

const char *const span_names[] = {
#define X(id, name) name,
    SPAN_KINDS(X)
#undef X
};

// Indices into Picture.spans.
typedef struct LaneSpans {
    uint32_t life;
    uint32_t running; // or NOT_DRAWN
} LaneSpans;

typedef struct Laying {
    Picture *picture;
    GHashTable *lane_of_task; // one more than the index
    GArray *lane_spans;
    uint32_t index; // of the present event
} Laying;

static uint32_t add_span(Picture *picture, SpanKind kind, uint32_t lane, uint32_t from,
                         uint32_t to) {
    LaneSpan span = {kind, lane, from, to};
    g_array_append_val(picture->spans, span);
    return picture->spans->len - 1;
}

static LaneSpan *span_at(const Picture *picture, uint32_t index) {
    return &g_array_index(picture->spans, LaneSpan, index);
}

static uint32_t lane_of(Laying *laying, uint32_t task_id, const char *name) {
    Picture *picture = laying->picture;
    void *known = g_hash_table_lookup(laying->lane_of_task, GUINT_TO_POINTER(task_id));
    if (known)
        return GPOINTER_TO_UINT(known) - 1;
    uint32_t index = picture->lanes->len;
    Lane lane = {task_id ? name : "(no task)", task_id};
    LaneSpans spans = {NOT_DRAWN, NOT_DRAWN};
    if (task_id)
        spans.life = add_span(picture, SPAN_WAITING, index, NOT_DRAWN, NOT_DRAWN);
    g_array_append_val(picture->lanes, lane);
    g_array_append_val(laying->lane_spans, spans);
    g_hash_table_insert(laying->lane_of_task, GUINT_TO_POINTER(task_id),
                        GUINT_TO_POINTER(index + 1));
    return index;
}

static bool is_sent(EventKind kind) {
    return kind == EVENT_CANCEL_REQUESTED || kind == EVENT_CANCEL_IGNORED;
}

static uint32_t sending_lane(Laying *laying, const StoredEvent *stored) {
    if (stored->actor_id)
        return lane_of(laying, stored->actor_id, stored->event.actor);
    uint32_t cause = picture_index(laying->picture, stored->event.cause_seq);
    if (cause < laying->index)
        return g_array_index(laying->picture->placings, Placing, cause).task_lane;
    return lane_of(laying, 0, NULL);
}

// Whether the event's task was surely running when it happened.
static bool shows_running(const StoredEvent *stored) {
    switch (stored->kind) {
    case EVENT_CANCEL_REQUESTED:
        return stored->actor_id && g_str_equal(stored->reason, "call");
    case EVENT_TASK_CREATED:
    case EVENT_CANCEL_IGNORED:
    case EVENT_CANCEL_ABSORBED:
    case EVENT_UNCANCELLED:
    case EVENT_TIMEOUT_FIRED:
    case EVENT_INTERRUPTED:
    case EVENT_TEARDOWN:
    case EVENT_BLOCKED:
        return false;
    default:
        return stored->task_id != 0;
    }
}

// Without suspends and resumes, all that is known is that a task ran at its own events.
static void mark_running_at_event(Laying *laying, const StoredEvent *stored, uint32_t lane) {
    Picture *picture = laying->picture;
    LaneSpans *spans = &g_array_index(laying->lane_spans, LaneSpans, lane);
    uint32_t index = laying->index;
    if (!shows_running(stored))
        return;
    if (spans->running != NOT_DRAWN && span_at(picture, spans->running)->to == index - 1 &&
        picture_event(picture, index - 1)->event.time_ns == stored->event.time_ns)
        span_at(picture, spans->running)->to = index;
    else
        spans->running = add_span(picture, SPAN_RUNNING, lane, index, index);
}

static void mark_running(Laying *laying, const StoredEvent *stored, uint32_t lane) {
    LaneSpans *spans = &g_array_index(laying->lane_spans, LaneSpans, lane);
    bool stops = stored->kind == EVENT_SUSPENDED || stored->kind == EVENT_TASK_FINISHED;
    if (stored->kind == EVENT_RESUMED && spans->running == NOT_DRAWN) {
        spans->running = add_span(laying->picture, SPAN_RUNNING, lane, laying->index, NOT_DRAWN);
    } else if (stops && spans->running != NOT_DRAWN) {
        span_at(laying->picture, spans->running)->to = laying->index;
        spans->running = NOT_DRAWN;
    }
}

static void mark_spans(Laying *laying, const StoredEvent *stored, uint32_t lane) {
    Picture *picture = laying->picture;
    uint32_t life = g_array_index(laying->lane_spans, LaneSpans, lane).life;
    uint32_t end = picture_index(picture, stored->end_seq);
    if (stored->kind == EVENT_TASK_CREATED && life != NOT_DRAWN)
        span_at(picture, life)->from = laying->index;
    else if (stored->kind == EVENT_TASK_FINISHED && life != NOT_DRAWN)
        span_at(picture, life)->to = laying->index;
    else if (stored->kind == EVENT_FINALLY_ENTERED)
        add_span(picture, SPAN_CLEANUP, lane, laying->index, end);
    else if (stored->kind == EVENT_TIMEOUT_STARTED)
        add_span(picture, SPAN_DEADLINE, lane, laying->index, end);
    else if (stored->kind == EVENT_TIMEOUT_FIRED)
        add_span(picture, SPAN_OVERRUN, lane, laying->index, end);
    else if (stored->kind == EVENT_IO_STARTED)
        add_span(picture, SPAN_IO, lane, laying->index, end);
}

void picture_lay_out(Picture *picture) {
    picture->placings = g_array_new(FALSE, FALSE, sizeof(Placing));
    picture->lanes = g_array_new(FALSE, FALSE, sizeof(Lane));
    picture->spans = g_array_new(FALSE, FALSE, sizeof(LaneSpan));
    g_autoptr(GHashTable) lane_of_task = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) lane_spans = g_array_new(FALSE, FALSE, sizeof(LaneSpans));
    Laying laying = {picture, lane_of_task, lane_spans, 0};
    for (; laying.index < picture->events->len; laying.index++) {
        const StoredEvent *stored = picture_event(picture, laying.index);
        Placing placing = {.task_lane = lane_of(&laying, stored->task_id, stored->event.task)};
        placing.lane = is_sent(stored->kind) ? sending_lane(&laying, stored) : placing.task_lane;
        g_array_append_val(picture->placings, placing);
        mark_spans(&laying, stored, placing.task_lane);
        if (picture->trace.trace_all)
            mark_running(&laying, stored, placing.task_lane);
        else
            mark_running_at_event(&laying, stored, placing.lane);
    }
}
