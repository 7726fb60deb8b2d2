// The natives that the compiler calls on a frame's operands. Beside each, what they are.
#pragma once

#include "vm/core/machine.h"

// Data, in operations.c. A name is a constant string, and an operator or count an integer.
Native operation_get_attribute;     // object, name
Native operation_set_attribute;     // value, object, name
Native operation_get_item;          // container, key
Native operation_set_item;          // value, container, key
Native operation_slice;             // start, stop, step
Native operation_unary;             // operand, operator
Native operation_bytes;             // name
Native operation_list;              // items...
Native operation_extend;            // list, iterable
Native operation_to_tuple;          // list
Native operation_to_set;            // list
Native operation_dict;              //
Native operation_put;               // dict, key, value
Native operation_merge;             // dict, other, whether for a call
Native operation_unpack;            // iterable, count, starred index
Native operation_field;             // value, conversion, spec
Native operation_join;              // list of strings
Native operation_closure;           // function, list of defaults
Native operation_class;             // name, bases, members
Native operation_count;             // the arguments of range
Native operation_iterate;           // iterable
Native operation_call;              // callee, arguments...
Native operation_call_spread;       // callee, list, keywords
Native operation_find_method;       // receiver, name
Native operation_call_found;        // receiver, what was found, arguments...
Native operation_call_found_spread; // receiver, what was found, list, keywords

// Exceptions and clean-up, in unwind.c.
Native operation_raise;         // exception or class, cause
Native operation_reraise;       //
Native operation_propagate;     // exception
Native operation_fail_assert;   // message
Native operation_matches;       // exception, classes
Native operation_catch;         // exception
Native operation_end_handler;   // exception
Native operation_star_take;     // list of those raised and then the rest, classes
Native operation_star_note;     // that list, exception
Native operation_star_end;      // original, that list
Native operation_enter_finally; // result or exception, continuation
Native operation_end_finally;   // those, event mark
Native operation_quit_finally;  // those, the value carried, ending

// Awaits and context managers, in await.c.
Native operation_await;           // awaitable
Native operation_run;             // coroutine
Native operation_enter;           // manager
Native operation_exit;            // manager, result or exception, continuation
Native operation_async_enter;     // manager
Native operation_async_exit;      // manager, result or exception, continuation
Native operation_suppress;        // those, what the exit gave; true if the exception ends here
Native operation_async_iterate;   // iterable
Native operation_async_next;      // iterator
Native operation_release_dropped; // whether to look for generators too
Native operation_release;         // an iterator that a loop is done with
