// Unknown work: a sleep, and then a result or an error.
#include "vm/core/scheduler.h"
#include "vm/core/steps.h"
#include "vm/core/time/clock.h"
#include "vm/objects/objects.h"

typedef struct Io {
    Coroutine coroutine;
    Value label;
    Value low;
    Value high;
    Value result;
    Value errors;
    Value callee; // the unknown whose call it is, or UNBOUND
    SiteId site;
    Seq started;
} Io;

NATIVE(step_io) {
    Io *io = heap_new(machine, TYPE_IO, sizeof *io);
    io->label = args[0];
    io->low = args[1];
    io->high = args[2];
    io->result = args[3] == UNBOUND ? NONE : args[3];
    io->errors = is_absent(args[4]) ? sequence_new(machine, TYPE_LIST, NULL, 0)
                                    : sequence_from(machine, TYPE_LIST, args[4]);
    io->site = machine_site(machine);
    return io->errors == RAISED ? RAISED : value_of(machine, io);
}

Value io_for_call(Machine *machine, Value label, Value callee, Value result) {
    Value args[] = {label, float_new(machine, 0.001), NONE, result, NONE};
    Value io = step_io(machine, args, G_N_ELEMENTS(args));
    ((Io *)object_of(machine, io))->callee = callee;
    return io;
}

static Value outcome_of(Machine *machine, const Io *io) {
    if (io->callee != UNBOUND && unknown_call_end(machine, io->label) == RAISED)
        return RAISED;
    Ref errors = sequence_items(machine, io->errors);
    uint32_t error_count = vector_length(machine, errors);
    uint32_t ending = error_count ? chooser_pick(machine, CHOICE_IO_ENDING, error_count + 1) : 0;
    if (!ending)
        return io->result;
    Value error = exception_from(machine, values_in(machine, errors)[ending - 1], UNBOUND);
    return error == RAISED ? RAISED : raise_value(machine, error);
}

static Value finish_io(Machine *machine, const Io *io) {
    Value outcome = outcome_of(machine, io);
    Value error = outcome == RAISED ? machine->exception : NONE;
    Seq seq =
        event_emit(machine, (Event){.kind = EVENT_IO_FINISHED,
                                    .reason = outcome == RAISED ? ENDING_EXCEPTION : ENDING_RETURN,
                                    .task = machine->task,
                                    .site = io->site,
                                    .cause = io->started,
                                    .subject = io->label,
                                    .other = error});
    if (outcome != RAISED)
        return outcome;
    Exception *exception = object_of(machine, error);
    exception->site = io->site;
    exception->last_event = seq;
    return raise_value(machine, error);
}

static bool is_guessed_to(Machine *machine, const Io *io, const char *what) {
    return io->callee != UNBOUND && guess_otherwise(machine, DOUBT_TIMING, "%s is to %s",
                                                    string_chars(machine, io->label).bytes, what);
}

static Value resume_io(Machine *machine, Coroutine *self, Value sent) {
    Io *io = (Io *)self;
    if (self->object.flags++)
        return sent == RAISED ? RAISED : finish_io(machine, io);
    io->started = event_emit(machine, (Event){.kind = EVENT_IO_STARTED,
                                              .task = machine->task,
                                              .site = io->site,
                                              .subject = io->label});
    if (io->low == NONE || is_guessed_to(machine, io, "return without waiting"))
        return finish_io(machine, io);
    Value duration = is_guessed_to(machine, io, "take under 1 ms")
                         ? clock_between(machine, integer_value(0), io->low)
                         : clock_between(machine, io->low, io->high);
    return machine->runtime->await_sleep(machine, &duration, 1);
}

const Type io_type = {
    .id = TYPE_IO,
    COROUTINE_TYPE("io", resume_io),
    .fixed = {.size = sizeof(Io),
              .refs = COROUTINE_REFS,
              .values = FIELD(Io, label) | FIELD(Io, low) | FIELD(Io, high) | FIELD(Io, result) |
                        FIELD(Io, errors) | FIELD(Io, callee),
              .trace = FIELD(Io, started)},
};
