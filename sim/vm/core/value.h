// A Python value in 64 bits. An odd one is an integer. Any other has its type in the low half,
// and in the high half a payload: for an object, its place in the machine's heap.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef uint64_t Value;

// An object's offset from the start of its machine; 0 is none. A collection changes it.
typedef uint32_t Ref;

// Each part of the program numbers its own types from the first that is kept for it.
typedef uint8_t TypeId;
enum {
    TYPE_UNBOUND, // an unset variable or a missing argument; what zeroed memory holds
    TYPE_SIGNAL,
    TYPE_NONE,
    TYPE_BOOLEAN,
    TYPE_INTEGER,
    TYPE_CONSTANT_FLOAT,  // an index into Program.floats
    TYPE_CONSTANT_STRING, // a Symbol
    TYPE_FUNCTION,        // the FunctionId of a top-level function
    TYPE_BUILTIN,         // a BuiltinId
    TYPE_EXCEPTION_CLASS, // an ExceptionId
    TYPE_EVENT_MARK,      // a Seq kept among a frame's operands; only the trace depends on it
    FIRST_OBJECT_TYPE = 16,
    TYPE_VALUES = FIRST_OBJECT_TYPE, // a Vector of Value
    TYPE_REFS,                       // a Vector of Ref
    TYPE_COUNTERS,                   // a Vector of uint32_t that only the trace depends on
    TYPE_TIMERS,                     // a Vector of Timer
    TYPE_WHEEL,
    TYPE_WHEEL_NODES,
    TYPE_FRAME,
    TYPE_CLOSURE,
    TYPE_EXCEPTION,
    TYPE_CANCEL,
    TYPE_IO,
    TYPE_AWAITING,
    TYPE_HANDOVER,
    TYPE_TASK, // each runtime defines these two
    TYPE_WAIT_FOR,
    FIRST_PYTHON_TYPE = 32,
    FIRST_RUNTIME_TYPE = 96,
    FIRST_RUNTIME_CONTAINER_TYPE = 152, // these have the slots of a PythonType
    FIRST_HAZARD_TYPE = 160,
    FIRST_EXPECTATION_TYPE = 176,
    FIRST_CHOOSER_TYPE = 192,
    TYPE_COUNT = 208,
};

#define VALUE_OF(type, payload) ((Value)(payload) << 32 | (Value)(type) << 1)

#define UNBOUND VALUE_OF(TYPE_UNBOUND, 0)
#define NONE VALUE_OF(TYPE_NONE, 0)
#define VALUE_FALSE VALUE_OF(TYPE_BOOLEAN, 0)
#define VALUE_TRUE VALUE_OF(TYPE_BOOLEAN, 1)

// Signals, returned in place of a value.
#define RAISED VALUE_OF(TYPE_SIGNAL, 0)    // Machine.exception is in flight
#define SUSPENDED VALUE_OF(TYPE_SIGNAL, 1) // the task waits; the outcome is sent when it resumes
#define ENTERED VALUE_OF(TYPE_SIGNAL, 2)   // a coroutine was entered; its outcome will be sent
#define EXHAUSTED VALUE_OF(TYPE_SIGNAL, 3) // an iterator has no more items
#define DECLINED VALUE_OF(TYPE_SIGNAL, 4)  // a type's slot does not handle this case

#define INTEGER_MAX (INT64_MAX / 2)
#define INTEGER_MIN (INT64_MIN / 2)

static inline bool is_integer(Value value) {
    return value & 1;
}

static inline TypeId type_of(Value value) {
    return is_integer(value) ? TYPE_INTEGER : (TypeId)(value >> 1);
}

// For any type but TYPE_INTEGER.
static inline bool has_type(Value value, TypeId type) {
    return (uint32_t)value == (uint32_t)type << 1;
}

static inline bool is_object(Value value) {
    return !is_integer(value) && (uint32_t)value >= FIRST_OBJECT_TYPE << 1;
}

static inline bool is_signal(Value value) {
    return has_type(value, TYPE_SIGNAL);
}

// An optional argument that was left out or given as None.
static inline bool is_absent(Value value) {
    return value == UNBOUND || value == NONE;
}

static inline uint32_t payload_of(Value value) {
    return (uint32_t)(value >> 32);
}

static inline Value integer_value(int64_t integer) {
    return (Value)integer << 1 | 1;
}

static inline int64_t integer_of(Value value) {
    return (int64_t)value >> 1;
}

static inline Value boolean_value(bool truth) {
    return VALUE_OF(TYPE_BOOLEAN, truth);
}
