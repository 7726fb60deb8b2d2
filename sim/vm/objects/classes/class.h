// Classes, their instances, and the callables that they are made of.
#pragma once

#include "base/wording.h"
#include "vm/objects/containers/table.h"
#include "vm/objects/text/text.h"

// Bits of a class's `object.flags`, which count its bases too.
enum {
    CLASS_IS_EXCEPTION = 1,
    CLASS_HAS_UNKNOWN_BASE = 2,
    CLASS_IS_CHECKED = 4,       // its hooks have been looked for
    CLASS_HAS_HOOKS = 8,        // __new__, __setattr__ or the like
    CLASS_IS_INSTANTIATED = 16, // it, or a subclass
    CLASS_IS_METACLASS = 32,
    CLASS_IS_ABSTRACT = 64,  // it has __abstractmethods__ of its own
    CLASS_READS_FIRST = 128, // __getattribute__ or a descriptor may hide an instance's attribute
    CLASS_HAS_FINALIZER = 256,
};

// `object.state` is the nearest built-in class of an exception class.
typedef struct Class {
    Object object;
    TypeId native_type; // of `native`
    Value name;
    Value native; // the built-in class that it derives from, other than object and type; or UNBOUND
    Value subclasses; // a list, if the program may ask for it; else UNBOUND
    Value bases;      // a tuple
    Value members;    // a dict
    Value order;      // a list: the class and all its bases but `object`, as attributes are sought
    Value metaclass;  // a class of the program's, or UNBOUND
} Class;

// Bits of an instance's `object.flags`.
enum {
    INSTANCE_IS_MADE_UP = 1,
    INSTANCE_BASE_IS_INITIALISED = 2,
};

typedef struct Instance {
    Object object;
    uint32_t twin; // the search's own
    Value class;
    Value attributes; // a dict
    Value base;       // the native object, if its class derives from a native type; or UNBOUND
} Instance;

// What few exceptions need. A field that does not apply is UNBOUND.
typedef struct ExceptionExtra {
    Object object;
    Value attributes;
    Value cause;
    Value context;
    Value members;    // of a group: a tuple
    Value message;    // of a group
    Value generators; // a list of those that its traceback keeps alive
    Value whole;      // the group that except* cut this one from, until it is raised anew; or
    // the instance that an EXCEPTION_OF_WRAPPER is about
} ExceptionExtra;

static inline Class *class_of(const Machine *machine, Value class) {
    return object_of(machine, class);
}

// The class of the user's that the value is an instance of, or NULL.
static inline Class *user_class_of(const Machine *machine, Value value) {
    Value class = UNBOUND;
    if (has_type(value, TYPE_INSTANCE))
        class = ((const Instance *)object_of(machine, value))->class;
    else if (is_exception(value))
        class = ((const Exception *)object_of(machine, value))->class;
    return has_type(class, TYPE_CLASS) ? class_of(machine, class) : NULL;
}

// The metaclass of the user's that the value is an instance of, or NULL.
static inline Class *metaclass_of(const Machine *machine, Value value) {
    Value metaclass = has_type(value, TYPE_CLASS) ? class_of(machine, value)->metaclass : UNBOUND;
    return metaclass == UNBOUND ? NULL : class_of(machine, metaclass);
}

// types.c

Value class_of_value(Machine *machine, Value value); // type(value)
bool is_class(Value value);
const char *class_name(const Machine *machine, Value class);
// A builtin's name without its module.
const char *builtin_name(BuiltinId id);
// The type of what a built-in class makes, or TYPE_UNBOUND.
TypeId type_made_by(const Machine *machine, Value class);
bool class_derives(const Machine *machine, Value class, Value base);

// class_creation.c

// metaclass(name, bases, members, **keywords), where `metaclass` is UNBOUND for `type`.
Value class_from_call(Machine *machine, Value metaclass, const Value *args, uint32_t count,
                      Value keywords);

Native type_method_new;
// A new list of the class and its bases but `object`, as attributes are sought.
Value class_order(Machine *machine, Value class);

// class.c

// The member that the class or a base defines, or UNBOUND. `after` is a class to start past.
Value class_find(Machine *machine, const Class *class, Value name, Value after);
bool class_defines(Machine *machine, const Class *class, const char *name);
// The member such as "__len__" that the value's class defines, or UNBOUND.
Value special_find(Machine *machine, Value self, const char *name);
// Calls it, with `argument` unless that is UNBOUND. DECLINED if there is none.
Value special_call(Machine *machine, Value self, const char *name, Value argument);
// What a class's member becomes when it is read from `self`, or from the class if that is UNBOUND.
Value member_bind(Machine *machine, Value member, Value self, Value class);
Value member_call(Machine *machine, Value member, Value self, const Value *args, uint32_t count,
                  Value keywords);
// A method that `object` or BaseException gives to instances of the class, or DECLINED.
Value inherited_native(Machine *machine, Value class, Value self, Value name);
// The attributes that every class has, or DECLINED.
Value class_common_attribute(Machine *machine, Value class, Value name);

// instance.c: slots for instances and exceptions alike

// An instance of a class that is no exception, for which none of its code has run.
Value instance_allocate(Machine *machine, Value class);
// What calling a class does, past any __call__ of its metaclass.
Value class_instantiate(Machine *machine, Value self, const Value *args, uint32_t count,
                        Value keywords);
Value instance_get(Machine *machine, Value self, Value name);
Value instance_set(Machine *machine, Value self, Value name, Value value);
Native instance_method_setattr, instance_method_getattribute, instance_method_new;
// Looks for its hooks, as its first instance is made and whenever one may have been added.
void class_check(Machine *machine, Class *class);
Value instance_call(Machine *machine, Value self, const Value *args, uint32_t count,
                    Value keywords);
Value instance_operate(Machine *machine, Operator op, Value left, Value right);
Value instance_update(Machine *machine, Operator op, Value self, Value other);
Value instance_truth(Machine *machine, Value self);
Value instance_describe(Machine *machine, Value self, GString *out);
Value instance_iterate(Machine *machine, Value self);
Value instance_next(Machine *machine, Value self);
Value instance_length(Machine *machine, Value self);
Value instance_contains(Machine *machine, Value self, Value item);
Value instance_get_item(Machine *machine, Value self, Value key);
// Past any __getitem__ of its class.
Value inherited_get_item(Machine *machine, Value self, Value key);
Value instance_set_item(Machine *machine, Value self, Value key, Value value);
// Writes what a special method such as __str__ returns, or DECLINED.
Value write_special(Machine *machine, Value self, const char *name, Value argument, GString *out);

#define INSTANCE_TYPE_SLOTS                                                                        \
    .get_attribute = attribute_get_by_name, .call = instance_call, .operate = instance_operate,    \
    .truth = instance_truth, .describe = instance_describe, .iterate = instance_iterate,           \
    .next = instance_next
#define INSTANCE_PYTHON_SLOTS                                                                      \
    .length = instance_length, .contains = instance_contains, .get_item = instance_get_item,       \
    .set_item = instance_set_item, .update = instance_update, .get_named = instance_get,           \
    .set_named = instance_set

// attribute.c

// The get_attribute slot of a type that has get_named.
Value attribute_get_by_name(Machine *machine, Value self, Symbol name);
Value attribute_named(Machine *machine, Value self, Value name);
Value attribute_set_named(Machine *machine, Value self, Value name, Value value);
// What the program has set on a native object, or DECLINED.
Value assigned_attribute(Machine *machine, Value self, Value name);
// A name such as _is_abc_, which an import's models look for on any value and no native one has.
bool is_model_mark(const char *name);
// self.name(...) for a name that the program's text may lack.
Value method_call_named(Machine *machine, Value self, const char *name, const Value *args,
                        uint32_t count);
// The method or property in a type's `methods`, or DECLINED. With `self` UNBOUND, it is unbound.
Value native_attribute(Machine *machine, TypeId owner, Value self, Value name);
// An AttributeError, or a refusal if the real object may have it.
Value raise_no_attribute(Machine *machine, Value self, Value name);
// A special method that a native object has by virtue of a slot, or DECLINED.
Value protocol_attribute(Machine *machine, Value self, Value name);
bool type_has_protocol(const Machine *machine, TypeId type, const char *name);
bool is_protocol_name(const char *name);
// Methods that only return their receiver, or None.
Native method_self, method_none;

// callable.c, function.c and property.c

// `object.state` is a WrapperKind.
typedef struct Wrapper {
    Object object;
    Value function;
    Value wrapped; // what it is named after
} Wrapper;

typedef enum WrapperKind {
    WRAPPER_STATIC_METHOD,
    WRAPPER_CLASS_METHOD,
    WRAPPER_RENAMING, // functools.wraps(wrapped), not yet applied
    WRAPPER_RENAMED,
    WRAPPER_CONTEXT_MANAGER,
    WRAPPER_ASYNC_CONTEXT_MANAGER,
} WrapperKind;

Value bound_method_new(Machine *machine, Value function, Value self);
Value bound_native_new(Machine *machine, TypeId owner, Symbol name, Value self);
// What a callable calls in the end, or the callable itself.
Value innermost_callable(const Machine *machine, Value callable);
Native function_method_get;
// Its receiver.
Value bound_method_self(const Machine *machine, Value method);
// Of a function, coroutine or generator of the user's; else DECLINED.
Value function_attribute(Machine *machine, Value self, Value name);
// A member that hides an inherited one, and keeps its value in the instance.
Value slot_new(Machine *machine, Value name);
Value property_get(Machine *machine, Value property, Value self, Value name);
Value property_set(Machine *machine, Value property, Value self, Value name, Value value);

// descriptor.c

bool is_data_descriptor(Machine *machine, Value member);
// member_bind for a member that is an instance.
Value descriptor_get(Machine *machine, Value member, Value self, Value class);
// A member of any kind, as it is read from `self`.
Value member_get(Machine *machine, Value member, Value self, Value class, Value name);
// For a data descriptor. UNBOUND deletes.
Value descriptor_set(Machine *machine, Value member, Value self, Value name, Value value);

// native_base.c

// Whether a native base hides the member of a class that comes after it.
bool native_defines(Machine *machine, TypeId type, Value name);
bool is_immutable_type(const Machine *machine, TypeId type);
// The native type's __new__, which gives `self`, and its __init__.
Value base_new(Machine *machine, Value self, const Arguments *arguments);
Value base_initialise(Machine *machine, Value self, const Arguments *arguments);
// After the class's own __init__, MicroPython runs the native one if that did not.
Value base_finish(Machine *machine, Value self, const Arguments *arguments);
// Both may be DECLINED.
Value base_attribute(Machine *machine, Value self, Value name);
Value base_set_attribute(Machine *machine, Value self, Value name, Value value);
// What a native takes in place of an instance: its base, its __index__() or its bytes.
bool has_plain_form(Machine *machine, Value value);
Value plain_form_of(Machine *machine, Value value);

// made_up.c

static inline bool is_made_up(const Machine *machine, Value value) {
    return has_type(value, TYPE_INSTANCE) &&
           ((const Object *)object_of(machine, value))->flags & INSTANCE_IS_MADE_UP;
}
// Makes and stores one that the instance lacks, or is DECLINED.
Value made_up_attribute(Machine *machine, Value self, Value name);

// weak_reference.c

// It may be one that nothing else holds.
Value weak_reference_target(const Machine *machine, Value reference);
void finalizer_watch(Machine *machine, Value instance);
// Runs __del__ and the callbacks of weak references, for what has died.
void finalizers_run(Machine *machine, bool is_exiting);

// exception.c and exception_group.c

ExceptionExtra *exception_extra(Machine *machine, Value self);
bool exception_class_derives(const Machine *machine, ExceptionId id, ExceptionId base);
Value exception_create(Machine *machine, Value class, const Value *args, uint32_t count);
// `args`, `errno` and the like, or DECLINED.
Value exception_attribute(Machine *machine, Value self, Value name);
Value exception_set_attribute(Machine *machine, Value self, Value name, Value value);
Value exception_args(Machine *machine, Value exception);
Value exception_write_str(Machine *machine, Value self, GString *out);
Value exception_write_repr(Machine *machine, Value self, GString *out);
// The class that OSError(...) makes of these arguments on CPython.
ExceptionId os_error_class(const Value *args, uint32_t count);
bool is_group(const Machine *machine, Value value);
// Checks and keeps the arguments of a new group.
Value group_initialise(Machine *machine, Value group, const Value *args, uint32_t count);
Native group_method_split, group_method_subgroup;
