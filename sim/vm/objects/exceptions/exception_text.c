// str() and repr() of exceptions, and what an OSError makes of its number.
#include "vm/objects/classes/class.h"

#include <inttypes.h>

// Linux's numbers. `name` is MicroPython's, if it has one. EXCEPTION_COUNT is a class of CPython's
// that is not modelled.
static const struct {
    int number;
    ExceptionId class;
    const char *name;
} errors[] = {
    {1, CLASS_PERMISSION_ERROR, "EPERM"},
    {2, CLASS_FILE_NOT_FOUND_ERROR, "ENOENT"},
    {3, CLASS_PROCESS_LOOKUP_ERROR, NULL},
    {4, CLASS_INTERRUPTED_ERROR, NULL},
    {5, CLASS_OS_ERROR, "EIO"},
    {9, CLASS_OS_ERROR, "EBADF"},
    {10, EXCEPTION_COUNT, NULL},
    {11, CLASS_BLOCKING_IO_ERROR, "EAGAIN"},
    {12, CLASS_OS_ERROR, "ENOMEM"},
    {13, CLASS_PERMISSION_ERROR, "EACCES"},
    {17, CLASS_FILE_EXISTS_ERROR, "EEXIST"},
    {19, CLASS_OS_ERROR, "ENODEV"},
    {20, EXCEPTION_COUNT, NULL},
    {21, EXCEPTION_COUNT, "EISDIR"},
    {22, CLASS_OS_ERROR, "EINVAL"},
    {32, CLASS_BROKEN_PIPE_ERROR, NULL},
    {95, CLASS_OS_ERROR, "EOPNOTSUPP"},
    {98, CLASS_OS_ERROR, "EADDRINUSE"},
    {103, CLASS_CONNECTION_ABORTED_ERROR, "ECONNABORTED"},
    {104, CLASS_CONNECTION_RESET_ERROR, "ECONNRESET"},
    {105, CLASS_OS_ERROR, "ENOBUFS"},
    {107, CLASS_OS_ERROR, "ENOTCONN"},
    {108, CLASS_BROKEN_PIPE_ERROR, NULL},
    {110, CLASS_OS_TIMEOUT_ERROR, "ETIMEDOUT"},
    {111, CLASS_CONNECTION_REFUSED_ERROR, "ECONNREFUSED"},
    {113, CLASS_OS_ERROR, "EHOSTUNREACH"},
    {114, CLASS_BLOCKING_IO_ERROR, "EALREADY"},
    {115, CLASS_BLOCKING_IO_ERROR, "EINPROGRESS"},
};

static int error_index(Value number) {
    for (size_t i = 0; i < G_N_ELEMENTS(errors); i++)
        if (number == integer_value(errors[i].number))
            return (int)i;
    return -1;
}

ExceptionId os_error_class(const Value *args, uint32_t count) {
    int index = count >= 2 ? error_index(args[0]) : -1;
    return index < 0 || errors[index].class == EXCEPTION_COUNT ? CLASS_OS_ERROR
                                                               : errors[index].class;
}

// DECLINED unless it is an OSError that shows its number.
static Value write_os_error(Machine *machine, Value self, const Value *args, uint32_t count,
                            GString *out) {
    if (!exception_is_a(machine, self, CLASS_OS_ERROR))
        return DECLINED;
    if (on_micropython(machine)) {
        int index = count <= 2 ? error_index(args[0]) : -1;
        if (index < 0 || !errors[index].name)
            return DECLINED;
        g_string_append_printf(out, "[Errno %d] %s%s", errors[index].number, errors[index].name,
                               count == 2 ? ": " : "");
        return count == 2 ? write_str(machine, args[1], out) : NONE;
    }
    if (count > 2)
        write_gap(machine, "an OSError about a file is not modelled");
    if (count < 2)
        return DECLINED;
    g_string_append(out, "[Errno ");
    TRY(write_str(machine, args[0], out));
    g_string_append(out, "] ");
    return write_str(machine, args[1], out);
}

Value exception_write_str(Machine *machine, Value self, GString *out) {
    if (is_group(machine, self)) {
        const ExceptionExtra *extra = exception_extra(machine, self);
        uint32_t members = sequence_count(machine, extra->members);
        write_str(machine, extra->message, out);
        g_string_append_printf(out, " (%u sub-exception%s)", members, members == 1 ? "" : "s");
        return NONE;
    }
    Value args = exception_args(machine, self);
    uint32_t count = sequence_count(machine, args);
    if (count == 0)
        return NONE;
    if (count > 1 && (exception_is_a(machine, self, CLASS_INCOMPLETE_READ_ERROR) ||
                      exception_is_a(machine, self, CLASS_UNICODE_DECODE_ERROR)))
        write_gap(machine, "the text of a %s is not modelled", type_name_of(machine, self));
    const Value *items = sequence_values(machine, args);
    Value outcome = write_os_error(machine, self, items, count, out);
    if (outcome != DECLINED)
        return outcome;
    if (count > 1)
        return write_repr(machine, args, out);
    bool quoted = exception_is_a(machine, self, CLASS_KEY_ERROR) && !on_micropython(machine);
    return (quoted ? write_repr : write_str)(machine, items[0], out);
}

Value exception_write_repr(Machine *machine, Value self, GString *out) {
    Value args = exception_args(machine, self);
    g_string_append(out, type_name_of(machine, self));
    if (on_micropython(machine))
        return write_repr(machine, args, out);
    g_string_append_c(out, '(');
    TRY(sequence_write_items(machine, args, out));
    g_string_append_c(out, ')');
    return NONE;
}
