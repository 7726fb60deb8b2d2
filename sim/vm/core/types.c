// The layouts of the machine's own objects.
#include "vm/core/call.h"
#include "vm/core/chooser.h"
#include "vm/core/frame.h"
#include "vm/core/scheduler.h"
#include "vm/core/steps.h"
#include "vm/core/suspend.h"
#include "vm/core/time/wheel.h"

static const Type function_type = {.id = TYPE_FUNCTION, .name = "function"};
static const Type event_mark_type = {.id = TYPE_EVENT_MARK, .name = "event"};
static const Type values_type = VECTOR_TYPE(TYPE_VALUES, Value, .values = 1);
static const Type refs_type = VECTOR_TYPE(TYPE_REFS, Ref, .refs = 1);
static const Type counters_type = VECTOR_TYPE(TYPE_COUNTERS, uint32_t, .trace = 1);
static const Type timers_type =
    VECTOR_TYPE(TYPE_TIMERS, Timer, .instants = FIELD(Timer, deadline), .refs = FIELD(Timer, owner),
                .trace = FIELD(Timer, order));

static const Type frame_type = {
    .id = TYPE_FRAME,
    COROUTINE_TYPE("coroutine", frame_resume),
    .fixed = {.size = sizeof(Frame), .refs = COROUTINE_REFS | FIELD(Frame, outer)},
    .item = {.size = sizeof(Value), .values = 1},
};

static const Type closure_type = {
    .id = TYPE_CLOSURE,
    .name = "function",
    .fixed = {.size = sizeof(Closure), .refs = FIELD(Closure, outer) | FIELD(Closure, defaults)},
};

static const Type cancel_type = {
    .id = TYPE_CANCEL,
    .name = "cancel",
    .fixed = {.size = sizeof(Cancel),
              .refs = FIELD(Cancel, target) | FIELD(Cancel, requester) | FIELD(Cancel, parent) |
                      FIELD(Cancel, scope) | FIELD(Cancel, message),
              .trace = FIELD(Cancel, requested)},
};

const Type *const machine_types[] = {
    &function_type, &event_mark_type, &values_type,      &refs_type,     &counters_type,
    &timers_type,   &wheel_type,      &wheel_nodes_type, &frame_type,    &closure_type,
    &cancel_type,   &io_type,         &awaiting_type,    &handover_type, NULL};
