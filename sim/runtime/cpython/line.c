#include "runtime/cpython/locks.h"
#include "vm/objects/containers/sequence.h"

// While it is in a line, these bits of `object.flags` are where that lies within its owner.
enum {
    IN_LINE = (1 << FUTURE_KIND_SHIFT) - 1
};

const Type asyncio_turn_type = {.id = TYPE_ASYNCIO_TURN,
                                FUTURE_TYPE("Future", future_methods),
                                .fixed =
                                    FUTURE_LAYOUT(Turn, FIELD(Turn, ahead) | FIELD(Turn, behind))};

RARE Value line_bind(Machine *machine, Line *line, Value owner) {
    if (!program_uses(machine, USES_BINDINGS))
        return NONE;
    Ref running = loop_is_running(machine) ? machine->state.scheduler : 0;
    if (!line->loop)
        line->loop = running;
    return line->loop == running ? NONE
                                 : raise_about(machine, CLASS_RUNTIME_ERROR, "", owner,
                                               " is bound to a different event loop");
}

static Turn *join(Machine *machine, Line *line, Ref owner) {
    Turn *turn = future_of_type(machine, TYPE_ASYNCIO_TURN, sizeof *turn);
    turn->future.object.flags = (uint16_t)(ref_of(machine, line) - owner);
    turn->ahead = line->last;
    *(line->last ? &((Turn *)heap_at(machine, line->last))->behind : &line->first) =
        ref_of(machine, turn);
    line->last = ref_of(machine, turn);
    return turn;
}

Value waiting_join(Machine *machine, Waiting *waiting, Line *line) {
    if (program_uses(machine, USES_BINDINGS))
        TRY(line_bind(machine, line, value_at(machine, waiting->owner)));
    Turn *turn = join(machine, line, waiting->owner);
    waiting->coroutine.object.flags = 1;
    waiting->future = ref_of(machine, turn);
    return future_await(machine, &turn->future);
}

static bool is_for_guest(const Waitable *turn) {
    return !future_is_done(turn) && turn->result != UNBOUND;
}

RARE static Waitable *guest_of(Machine *machine, const Waitable *turn) {
    Waitable *guest = future_in(machine, turn->result);
    if (!guest)
        machine_refuse(machine, "a %s among the waiters of a primitive is not modelled",
                       type_name_of(machine, turn->result));
    return guest;
}

Waitable *turn_future(Machine *machine, Waitable *turn) {
    return G_UNLIKELY(is_for_guest(turn)) ? guest_of(machine, turn) : turn;
}

static Value turn_value(const Machine *machine, const Turn *turn) {
    return is_for_guest(&turn->future) ? turn->future.result : value_of(machine, turn);
}

static Waitable *take_out(Machine *machine, Line *line, Turn *turn) {
    if (turn_is_in_line(&turn->future)) {
        *(turn->ahead ? &((Turn *)heap_at(machine, turn->ahead))->behind : &line->first) =
            turn->behind;
        *(turn->behind ? &((Turn *)heap_at(machine, turn->behind))->ahead : &line->last) =
            turn->ahead;
        turn->ahead = turn->behind = 0;
        turn->future.object.flags &= (uint16_t)~IN_LINE;
    }
    return &turn->future;
}

Waitable *waiting_leave(Machine *machine, Waiting *waiting, Line *line) {
    Turn *turn = heap_at(machine, waiting->future);
    waiting->future = 0;
    return take_out(machine, line, turn);
}

void waiting_drop_if_cancelled(Machine *machine, const Waiting *waiting) {
    Turn *turn = heap_at(machine, waiting->future);
    if (future_is_cancelled(&turn->future))
        take_out(machine, heap_at(machine, waiting->owner + (turn->future.object.flags & IN_LINE)),
                 turn);
}

void line_put_first(Machine *machine, Line *line, Turn *turn) {
    if (!turn->ahead)
        return;
    uint16_t flags = turn->future.object.flags;
    take_out(machine, line, turn)->object.flags = flags;
    turn->behind = line->first;
    ((Turn *)heap_at(machine, turn->behind))->ahead = line->first = ref_of(machine, turn);
}

uint32_t line_release(Machine *machine, Line *line, uint32_t most, Value result) {
    uint32_t released = 0;
    while (line->first && released < most) {
        line_offer_order(machine, line, most - released - 1);
        released += future_release(
            machine, turn_future(machine, take_out(machine, line, heap_at(machine, line->first))),
            result);
    }
    return released;
}

void line_append(Machine *machine, Line *line, Value owner, Value future) {
    join(machine, line, payload_of(owner))->future.result = future;
}

bool line_remove_future(Machine *machine, Line *line, Value future) {
    Turn *turn = heap_at_or_null(machine, line->first);
    while (turn && turn_value(machine, turn) != future)
        turn = heap_at_or_null(machine, turn->behind);
    return turn && take_out(machine, line, turn);
}

bool line_is_all_cancelled(Machine *machine, const Line *line) {
    Turn *turn = heap_at_or_null(machine, line->first);
    while (turn && future_is_cancelled(turn_future(machine, &turn->future)))
        turn = heap_at_or_null(machine, turn->behind);
    return !turn;
}

void line_list(Machine *machine, const Line *line, Value list) {
    for (const Turn *turn = heap_at_or_null(machine, line->first); turn;
         turn = heap_at_or_null(machine, turn->behind))
        sequence_push(machine, list, turn_value(machine, turn));
}

bool turn_is_in_line(const Waitable *turn) {
    return turn->object.flags & IN_LINE;
}
