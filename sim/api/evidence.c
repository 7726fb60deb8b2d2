#include "api/evidence.h"

#include "api/event_text.h"
#include "check/pattern.h"

enum {
    MAX_CHAIN_LENGTH = 12,
    // A chain is cut after a link that reaches back further than this many events.
    MAX_CAUSES_KEPT = 1 << 20,
    // Playing a runaway again may take this fraction of its steps, or these few.
    RUNAWAY_SHARE = 64,
    RUNAWAY_LEAST_STEPS = 1000000,
};

const Pattern any_event = {.kind = EVENT_KIND_COUNT, .coroutine = NO_SYMBOL, .at_ns = NO_TIME};

typedef struct Gatherer {
    Observer observer;
    GPtrArray *waiting; // of Inquiry, by when each next needs an event, the soonest last
    GPtrArray *open;    // of Inquiry
    Seq *causes;        // of the latest events, by their numbers modulo `cause_count`
    uint32_t cause_count;
    GString *buffer;
    GStringChunk *chunk;
} Gatherer;

Inquiry *inquire(GPtrArray *inquiries, Inquiry inquiry) {
    Inquiry *copy = g_memdup2(&inquiry, sizeof inquiry);
    copy->events = g_array_new(FALSE, FALSE, sizeof(CancelsimEvent));
    copy->chain = g_array_new(FALSE, FALSE, sizeof(Seq));
    if (copy->follows_causes)
        copy->first = copy->last;
    g_ptr_array_add(inquiries, copy);
    return copy;
}

void inquiry_free(void *inquiry) {
    g_array_unref(((Inquiry *)inquiry)->events);
    g_array_unref(((Inquiry *)inquiry)->chain);
    g_free(inquiry);
}

static Inquiry *take_due(Gatherer *gatherer, Seq seq) {
    GPtrArray *waiting = gatherer->waiting;
    if (!waiting->len || ((Inquiry *)waiting->pdata[waiting->len - 1])->first > seq)
        return NULL;
    return g_ptr_array_steal_index(waiting, waiting->len - 1);
}

static void stop_if_done(const Gatherer *gatherer, Machine *machine) {
    if (!gatherer->waiting->len && !gatherer->open->len &&
        machine->state.outcome == OUTCOME_PENDING)
        machine_stop(machine, OUTCOME_LIMIT, "the evidence is complete");
}

static void note_cause(Observer *self, Machine *machine, const Event *event) {
    Gatherer *gatherer = (Gatherer *)self;
    gatherer->causes[event->seq % gatherer->cause_count] = event->cause;
    for (Inquiry *inquiry; (inquiry = take_due(gatherer, event->seq));) {
        Seq link = inquiry->last;
        while (link && inquiry->chain->len < MAX_CHAIN_LENGTH) {
            g_array_append_val(inquiry->chain, link);
            inquiry->first = link;
            bool is_kept = event->seq - link < gatherer->cause_count;
            link = is_kept ? gatherer->causes[link % gatherer->cause_count] : 0;
        }
    }
    stop_if_done(gatherer, machine);
}

static bool wants(Inquiry *inquiry, Machine *machine, const Event *event) {
    if (!inquiry->follows_causes)
        return pattern_matches(&inquiry->pattern, machine, event) &&
               ++inquiry->total > inquiry->skip && inquiry->events->len < inquiry->most;
    GArray *chain = inquiry->chain;
    if (!chain->len || g_array_index(chain, Seq, chain->len - 1) != event->seq)
        return false;
    g_array_set_size(chain, chain->len - 1);
    return !event->internal;
}

static bool is_answered(const Inquiry *inquiry, Seq seq) {
    return seq >= inquiry->last ||
           (!inquiry->follows_causes && !inquiry->counts && inquiry->events->len == inquiry->most);
}

static void note_event(Observer *self, Machine *machine, const Event *event) {
    Gatherer *gatherer = (Gatherer *)self;
    for (Inquiry *inquiry; (inquiry = take_due(gatherer, event->seq));)
        g_ptr_array_add(gatherer->open, inquiry);
    for (uint32_t i = gatherer->open->len; i-- > 0;) {
        Inquiry *inquiry = gatherer->open->pdata[i];
        if (wants(inquiry, machine, event)) {
            CancelsimEvent text = event_as_text(machine, event, gatherer->buffer);
            CancelsimEvent kept = event_kept(&text, gatherer->chunk);
            g_array_append_val(inquiry->events, kept);
        }
        inquiry->is_complete = is_answered(inquiry, event->seq);
        if (inquiry->is_complete)
            g_ptr_array_remove_index_fast(gatherer->open, i);
    }
    stop_if_done(gatherer, machine);
}

static int latest_first(const void *left, const void *right) {
    Seq a = (*(Inquiry *const *)left)->first;
    Seq b = (*(Inquiry *const *)right)->first;
    return (a < b) - (a > b);
}

static void play_again(const Run *run, Gatherer *gatherer, const GPtrArray *inquiries,
                       bool was_runaway) {
    g_ptr_array_set_size(gatherer->waiting, 0);
    for (uint32_t i = 0; i < inquiries->len; i++) {
        Inquiry *inquiry = inquiries->pdata[i];
        bool takes_part = inquiry->follows_causes || gatherer->observer.notice == note_event;
        if (takes_part && inquiry->last && inquiry->first <= inquiry->last)
            g_ptr_array_add(gatherer->waiting, inquiry);
    }
    if (!gatherer->waiting->len)
        return;
    g_ptr_array_sort(gatherer->waiting, latest_first);
    run_load(run);
    int64_t *steps_left = &run->machine->state.steps_left;
    if (was_runaway)
        *steps_left = MIN(*steps_left, MAX(*steps_left / RUNAWAY_SHARE, RUNAWAY_LEAST_STEPS));
    machine_observe(run->machine, &gatherer->observer);
    run_play(run);
}

void evidence_gather(const Run *run, GPtrArray *inquiries, GStringChunk *chunk) {
    bool was_runaway = run->machine->state.outcome == OUTCOME_LIMIT;
    uint32_t cause_count = MIN(run->machine->state.last_seq, MAX_CAUSES_KEPT) + 1;
    Gatherer gatherer = {
        .observer = {events_up_to(TIER_DETAIL), note_cause},
        .waiting = g_ptr_array_new(),
        .open = g_ptr_array_new(),
        .causes = g_new0(Seq, cause_count),
        .cause_count = cause_count,
        .buffer = g_string_new(NULL),
        .chunk = chunk,
    };
    play_again(run, &gatherer, inquiries, was_runaway);
    gatherer.observer.notice = note_event;
    play_again(run, &gatherer, inquiries, was_runaway);
    g_ptr_array_unref(gatherer.waiting);
    g_ptr_array_unref(gatherer.open);
    g_free(gatherer.causes);
    g_string_free(gatherer.buffer, TRUE);
}
