#include "search/reach/reach.h"

#include "search/reach/gaps.h"
#include "vm/core/frame.h"
#include "vm/core/operations.h"

#include <stdatomic.h>

enum {
    SEEN_AWAIT = 1,
    SEEN_CANCEL = 2,
    SEEN_CATCH = 4,
    HAS_AWAIT = 8,
};

struct ReachObserver {
    Observer observer;
    const Program *program;
    GArray *points;     // of ReachPoint, one for each site
    atomic_uchar *seen; // by SiteId
    atomic_uint awaits_left;
    Gaps gaps;
};

// Reading first keeps threads from fighting over a line of the cache.
static void mark(ReachObserver *reach, SiteId site, unsigned char bit) {
    if (atomic_load_explicit(&reach->seen[site], memory_order_relaxed) & bit)
        return;
    unsigned char before = atomic_fetch_or(&reach->seen[site], bit);
    if (bit == SEEN_AWAIT && (before & (HAS_AWAIT | SEEN_AWAIT)) == HAS_AWAIT)
        reach->awaits_left--;
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    ReachObserver *reach = (ReachObserver *)self;
    if (event->kind == EVENT_MARKED) {
        reach->gaps.observer.notice(&reach->gaps.observer, machine, event);
        return;
    }
    if (event->kind != EVENT_CANCEL_DELIVERED) {
        mark(reach, event->site, event->kind == EVENT_CAUGHT ? SEEN_CATCH : SEEN_AWAIT);
        if (!reach->awaits_left)
            machine->observed &= ~event_bit(EVENT_AWAIT_BEGAN);
        return;
    }
    if (event->internal || event->reason != DELIVERY_AT_AWAIT)
        return;
    for (const Frame *frame = frame_around(machine, task_innermost(machine, event->task)); frame;
         frame = frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller)))
        mark(reach, frame_place(machine, frame)->site, SEEN_CANCEL);
}

static int compare_points(const void *left, const void *right, void *context) {
    const Program *program = context;
    const ReachPoint *a = left;
    const ReachPoint *b = right;
    const Site *first = &program->sites[a->site];
    const Site *second = &program->sites[b->site];
    if (first->file != second->file)
        return strcmp(program_text(program, first->file), program_text(program, second->file));
    if (first->line != second->line)
        return first->line < second->line ? -1 : 1;
    if (first->column != second->column)
        return first->column < second->column ? -1 : 1;
    return (int)a->kind - (int)b->kind;
}

bool reach_point_is_at(const Program *program, const ReachPoint *point, const Event *event) {
    ReachPoint here = {.kind = event->kind == EVENT_CAUGHT ? REACH_HANDLER : REACH_AWAIT,
                       .site = event->site};
    return compare_points(point, &here, (void *)program) == 0;
}

static void add_points(GArray *points, const Code *code, const Routine *routine) {
    for (uint32_t pc = routine->entry; pc < routine->entry + routine->length; pc++) {
        const Instruction *instruction = &code->instructions[pc];
        bool is_await = instruction->opcode == OP_AWAIT && instruction->native != operation_run;
        bool is_handler =
            instruction->opcode == OP_NATIVE && instruction->native == operation_catch;
        ReachPoint point = {.kind = is_await ? REACH_AWAIT : REACH_HANDLER,
                            .site = code->places[pc].site};
        if ((is_await || is_handler) && point.site && code->program->sites[point.site].line)
            g_array_append_val(points, point);
    }
}

ReachObserver *reach_new(const Code *code) {
    const Program *program = code->program;
    ReachObserver *reach = g_new(ReachObserver, 1);
    *reach = (ReachObserver){
        .observer = {event_bit(EVENT_AWAIT_BEGAN) | event_bit(EVENT_CAUGHT) |
                         event_bit(EVENT_MARKED) | event_bit(EVENT_CANCEL_DELIVERED),
                     notice},
        .program = program,
        .points = g_array_new(false, false, sizeof(ReachPoint)),
        .seen = g_new0(atomic_uchar, program->site_count),
    };
    gaps_init(&reach->gaps);
    for (FunctionId id = 1; id < program->function_count; id++)
        if (!program->functions[id].is_model)
            add_points(reach->points, code, &code->routines[id]);
    for (uint32_t i = 0; i < reach->points->len; i++) {
        const ReachPoint *point = &g_array_index(reach->points, ReachPoint, i);
        if (point->kind == REACH_AWAIT && !atomic_exchange(&reach->seen[point->site], HAS_AWAIT))
            reach->awaits_left++;
    }
    g_array_sort_with_data(reach->points, compare_points, (void *)program);
    return reach;
}

void reach_free(ReachObserver *reach) {
    g_array_unref(reach->points);
    gaps_clear(&reach->gaps);
    g_free(reach->seen);
    g_free(reach);
}

Observer *reach_observer(ReachObserver *reach) {
    return &reach->observer;
}

GArray *reach_gaps(const ReachObserver *reach) {
    return reach->gaps.found;
}

GArray *reach_points(const ReachObserver *reach) {
    GArray *points = g_array_new(false, false, sizeof(ReachPoint));
    ReachPoint *last = NULL;
    for (uint32_t i = 0; i < reach->points->len; i++) {
        const ReachPoint *point = &g_array_index(reach->points, ReachPoint, i);
        if (!last || compare_points(last, point, (void *)reach->program) != 0) {
            g_array_append_vals(points, point, 1);
            last = &g_array_index(points, ReachPoint, points->len - 1);
        }
        unsigned char seen = atomic_load(&reach->seen[point->site]);
        last->is_reached |= (seen & (point->kind == REACH_AWAIT ? SEEN_AWAIT : SEEN_CATCH)) != 0;
        last->is_cancelled |= point->kind == REACH_AWAIT && seen & SEEN_CANCEL;
    }
    return points;
}

ReachCounts reach_count(const GArray *points) {
    ReachCounts counts = {0};
    for (uint32_t i = 0; i < points->len; i++) {
        const ReachPoint *point = &g_array_index(points, ReachPoint, i);
        bool is_await = point->kind == REACH_AWAIT;
        *(is_await ? &counts.awaits : &counts.handlers) += 1;
        *(is_await ? &counts.awaits_reached : &counts.handlers_reached) += point->is_reached;
        counts.awaits_cancelled += point->is_cancelled;
    }
    return counts;
}
