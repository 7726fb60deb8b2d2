#include "store/records.h"
#include "vm/core/exception.h"
#include "vm/core/task.h"

// X(id, word). Views and users' queries rely on these words, so none may ever change.
#define REASONS(X)                                                                                 \
    X(NORMAL, "normal")                                                                            \
    X(RETURN, "return")                                                                            \
    X(BREAK, "break")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(EXCEPTION, "exception")                                                                      \
    X(CANCEL, "cancel")                                                                            \
    X(RETURNED, "returned")                                                                        \
    X(RAISED, "raised")                                                                            \
    X(CANCELLED, "cancelled")                                                                      \
    X(AT_AWAIT, "at_await")                                                                        \
    X(BEFORE_START, "before_start")                                                                \
    X(IN_ASYNCIO, "in_asyncio")                                                                    \
    X(CALL, "call")                                                                                \
    X(OUTSIDE, "outside")                                                                          \
    X(INTERRUPT, "interrupt")                                                                      \
    X(TEARDOWN, "teardown")                                                                        \
    X(TIMEOUT, "timeout")                                                                          \
    X(GROUP, "group")                                                                              \
    X(HANDED_DOWN, "handed_down")                                                                  \
    X(SIGNAL, "signal")

typedef enum Reason {
    REASON_NONE,
#define X(id, word) REASON_##id,
    REASONS(X)
#undef X
} Reason;

const char *const reason_words[] = {NULL,
#define X(id, word) word,
                                    REASONS(X)
#undef X
};

static const uint8_t origin_reasons[] = {
#define X(id, text) [ORIGIN_##id] = REASON_##id,
    CANCEL_ORIGINS(X)
#undef X
};

static const uint8_t delivery_reasons[] = {
    [DELIVERY_AT_AWAIT] = REASON_AT_AWAIT,
    [DELIVERY_BEFORE_START] = REASON_BEFORE_START,
    [DELIVERY_IN_ASYNCIO] = REASON_IN_ASYNCIO,
};

static const uint8_t ending_reasons[] = {
    [ENDING_NORMAL] = REASON_NORMAL,       [ENDING_RETURN] = REASON_RETURN,
    [ENDING_BREAK] = REASON_BREAK,         [ENDING_CONTINUE] = REASON_CONTINUE,
    [ENDING_EXCEPTION] = REASON_EXCEPTION,
};

uint8_t reason_of_event(const Machine *machine, const Event *event) {
    bool is_cancel = is_cancellation(machine, event->subject);
    switch (event->kind) {
    case EVENT_CANCEL_REQUESTED:
        return origin_reasons[event->reason];
    case EVENT_CANCEL_DELIVERED:
        return delivery_reasons[event->reason];
    case EVENT_RAISED:
    case EVENT_CAUGHT:
        return is_cancel ? REASON_CANCEL : REASON_EXCEPTION;
    case EVENT_FINALLY_ENTERED:
    case EVENT_FINALLY_EXITED:
    case EVENT_TIMEOUT_EXITED:
        return event->reason == ENDING_EXCEPTION && is_cancel ? REASON_CANCEL
                                                              : ending_reasons[event->reason];
    case EVENT_TASK_FINISHED:
    case EVENT_IO_FINISHED:
        if (event->reason != ENDING_EXCEPTION)
            return REASON_RETURNED;
        return is_cancel ? REASON_CANCELLED : REASON_RAISED;
    default:
        return REASON_NONE;
    }
}
