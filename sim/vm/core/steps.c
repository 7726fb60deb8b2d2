#include "vm/core/steps.h"
#include "vm/core/answer.h"
#include "vm/core/call.h"
#include "vm/core/time/clock.h"
#include "vm/core/time/deadline.h"
#include "vm/core/world.h"
#include "vm/objects/objects.h"

static Seq emit_text(Machine *machine, EventKind kind, const Value *parts, uint32_t count) {
    machine_charge(machine, STEPS_PER_LOG_LINE);
    Event event = {.kind = kind, .task = machine->task, .site = machine_site(machine)};
    if (count == 1 && is_string(parts[0])) {
        event.subject = parts[0];
    } else if (machine->observed & event_bit(kind)) {
        size_t start = machine->scratch->len;
        for (uint32_t i = 0; i < count; i++) {
            if (i)
                g_string_append_c(machine->scratch, ' ');
            write_logged(machine, parts[i], machine->scratch);
        }
        event.subject = string_from_scratch(machine, start);
    }
    if (event.subject != UNBOUND)
        machine_charge(machine, string_chars(machine, event.subject).length);
    return event_emit(machine, event);
}

static NATIVE(step_log) {
    emit_text(machine, EVENT_LOG, args, count);
    return NONE;
}

static NATIVE(step_open) {
    emit_text(machine, EVENT_OPENED, args, count);
    return NONE;
}

static NATIVE(step_close) {
    emit_text(machine, EVENT_CLOSED, args, count);
    return NONE;
}

static NATIVE(step_mark) {
    emit_text(machine, EVENT_MARKED, args, count);
    return NONE;
}

static NATIVE(step_between) {
    return clock_between(machine, args[0], args[1]);
}

uint32_t choose_aloud(Machine *machine, ChoiceKind kind, uint32_t count) {
    uint32_t index = chooser_pick(machine, kind, count);
    emit_text(machine, EVENT_CHOSE, &(Value){integer_value(index)}, 1);
    return index;
}

static NATIVE(step_choose) {
    if (!is_integer(args[0]) || integer_of(args[0]) < 1 || integer_of(args[0]) > INT32_MAX)
        return raise_message(machine, CLASS_VALUE_ERROR, "there is nothing to choose from");
    uint32_t index = choose_aloud(machine, CHOICE_VALUE, (uint32_t)integer_of(args[0]));
    return note_answer(machine, ASKED_CHOICE, UNBOUND, integer_value(index));
}

static Value block_for(Machine *machine, Value duration, int64_t unit_ns) {
    Value hooked = world_sleep(machine, duration, unit_ns != SECOND_NS);
    if (hooked != DECLINED)
        return hooked;
    double amount = 0;
    if (number_of(machine, duration, &amount) && amount < 0 &&
        !machine->runtime->whole_milliseconds)
        return raise_message(machine, CLASS_VALUE_ERROR, "sleep length must be non-negative");
    Instant end = 0;
    Value positive = clock_deadline(machine, duration, unit_ns, &end);
    if (positive == VALUE_TRUE)
        return machine_block_until(machine, end);
    return positive == RAISED ? RAISED : NONE;
}

static NATIVE(time_sleep) {
    return block_for(machine, args[0], SECOND_NS);
}

static NATIVE(time_sleep_ms) {
    return block_for(machine, args[0], MILLISECOND_NS);
}

static NATIVE(time_now) {
    return clock_read(machine, SECOND_NS);
}

static NATIVE(time_ticks_ms) {
    return clock_read(machine, MILLISECOND_NS);
}

static NATIVE(time_ticks_us) {
    return clock_read(machine, MILLISECOND_NS / 1000);
}

static NATIVE(time_now_ns) {
    return clock_read(machine, 1);
}

static NATIVE(time_wall_clock) {
    if (guess_otherwise(machine, DOUBT_VALUES, "the wall clock shows another time"))
        return unknown_labelled(machine, "time.time()");
    return clock_read_wall(machine, SECOND_NS);
}

static NATIVE(time_wall_clock_ns) {
    return clock_read_wall(machine, 1);
}

// Ticks wrap round just past the largest small integer, and an interval is under half of that.
#define LONGEST_INTERVAL (INTEGER_MAX / 2)

static NATIVE(time_ticks_add) {
    if (is_integer(args[1]) && ABS(integer_of(args[1])) > LONGEST_INTERVAL)
        return raise_message(machine, CLASS_OVERFLOW_ERROR, "ticks interval overflow");
    if (!is_integer(args[0]) || !is_integer(args[1]))
        return operator_apply(machine, OPERATOR_ADD, args[0], args[1]);
    return integer_value((integer_of(args[0]) + integer_of(args[1])) & INTEGER_MAX);
}

static NATIVE(time_ticks_diff) {
    if (!is_integer(args[0]) || !is_integer(args[1]))
        return operator_apply(machine, OPERATOR_SUBTRACT, args[0], args[1]);
    int64_t ahead = (integer_of(args[0]) - integer_of(args[1])) & INTEGER_MAX;
    return integer_value(ahead > LONGEST_INTERVAL ? ahead - INTEGER_MAX - 1 : ahead);
}

static Native *const shared_builtins[BUILTIN_COUNT] = {
    [BUILTIN_LOG] = step_log,
    [BUILTIN_OPEN] = step_open,
    [BUILTIN_CLOSE] = step_close,
    [BUILTIN_MARK] = step_mark,
    [BUILTIN_BETWEEN] = step_between,
    [BUILTIN_CHOOSE] = step_choose,
    [BUILTIN_IO] = step_io,
    [BUILTIN_WAIT_FOR] = wait_for_seconds,
    [BUILTIN_WAIT_FOR_MS] = wait_for_milliseconds,
    [BUILTIN_BUSY] = time_sleep,
    [BUILTIN_BUSY_MS] = time_sleep_ms,
    [BUILTIN_NOW] = time_now,
    [BUILTIN_NOW_NS] = time_now_ns,
    [BUILTIN_WALL_CLOCK] = time_wall_clock,
    [BUILTIN_WALL_CLOCK_NS] = time_wall_clock_ns,
    [BUILTIN_TICKS_US] = time_ticks_us,
    [BUILTIN_TICKS_MS] = time_ticks_ms,
    [BUILTIN_TICKS_ADD] = time_ticks_add,
    [BUILTIN_TICKS_DIFF] = time_ticks_diff,
#define X(id, function, name, runtimes, signature) [BUILTIN_##id] = (function),
#include "program/builtins.def"
#undef X
};

Native *builtin_native(const Runtime *runtime, BuiltinId id) {
    return shared_builtins[id] ? shared_builtins[id] : runtime->functions[id];
}
