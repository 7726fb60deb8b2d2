// What unknown code may do with what it is handed. It may call a function at any later time,
// in a task of its own that it may cancel; and it may fill a container.
#include "vm/core/frame.h"
#include "vm/core/steps.h"
#include "vm/core/time/clock.h"
#include "vm/objects/unknown/unknown.h"

enum {
    // In State.listeners, clear of those that come and go.
    UNKNOWN_CODE_LISTENS = 1 << 30,
    MAX_CALLS = 2,
    MAX_GENERATOR_STEPS = 3,
    MAX_HANDED_DEPTH = 4, // of containers within containers
};

typedef enum CallbackStage {
    CALLBACK_FRESH,
    CALLBACK_WAITING,
    CALLBACK_RUNNING, // and on from here, for each further step
} CallbackStage;

// `coroutine.object.flags` is its CallbackStage.
typedef struct UnknownCaller {
    Coroutine coroutine;
    Value label;
    Value function; // or a coroutine, a generator or a class; then its result
    Value method;   // the name of the one to call on an instance of that class, or UNBOUND
    Value argument; // of that method, where `function` is one of asyncio's objects; or UNBOUND
    SiteId site;
} UnknownCaller;

// The program need not have a symbol for the method's name.
static Value wake(Machine *machine, const UnknownCaller *caller) {
    const Method *row = machine_type(machine, caller->function)->methods;
    while (row->name && !(string_is(machine, caller->method, row->name) &&
                          machine_is_on(machine, row->runtimes)))
        row++;
    if (!row->name)
        return NONE;
    Signature signature = signature_parse(row->signature);
    return native_call(machine, row->function, &signature, row->name,
                       &(Arguments){caller->function, &caller->argument,
                                    caller->argument != UNBOUND,
                                    keywords_opened(machine, UNBOUND)});
}

static Value call_with_unknowns(Machine *machine, const UnknownCaller *caller) {
    if (caller->method != UNBOUND && is_asyncios(caller->function))
        return wake(machine, caller);
    if (is_coroutine(machine, caller->function) || has_type(caller->function, TYPE_ASYNC_GENERATOR))
        return caller->function;
    Value result =
        call_value(machine, caller->function, NULL, 0, keywords_opened(machine, UNBOUND));
    if (result == RAISED || caller->method == UNBOUND)
        return result;
    TRY(result = attribute_named(machine, result, caller->method));
    return call_value(machine, result, NULL, 0, keywords_opened(machine, UNBOUND));
}

// What there is to await next of a call's result, or NONE: a coroutine is run, a context manager is
// entered and left, and a generator is asked for a few items.
static Value next_work(Machine *machine, Value result, uint32_t step) {
    if (has_type(result, TYPE_ASYNC_GENERATOR_CONTEXT))
        return step < 2 ? context_step_new(machine, result, step ? NONE : UNBOUND) : NONE;
    if (has_type(result, TYPE_ASYNC_GENERATOR) && step <= MAX_GENERATOR_STEPS)
        return async_step_new(machine, result, step < MAX_GENERATOR_STEPS ? STEP_SEND : STEP_CLOSE,
                              NONE);
    return step == 0 && is_coroutine(machine, result) ? result : NONE;
}

static Value await_with_deadline(Machine *machine, Value work) {
    Value args[] = {work, clock_between(machine, float_new(machine, 0.001), NONE)};
    return await_value(machine, call_value(machine, BUILTIN_VALUE(WAIT_FOR), args, 2, UNBOUND));
}

static Value caller_resume(Machine *machine, Coroutine *self, Value sent) {
    UnknownCaller *caller = (UnknownCaller *)self;
    uint32_t stage = self->object.flags++;
    if (stage == CALLBACK_FRESH)
        return await_value(machine, io_for_call(machine, caller->label, UNBOUND, NONE));
    if (stage == CALLBACK_WAITING && sent != RAISED) {
        machine->task->internal = false;
        sent = call_with_unknowns(machine, caller);
        caller->function = sent == RAISED ? NONE : sent;
        // A factory gives the real handler.
        if (chooser_doubts(machine, DOUBT_CALLS) &&
            is_function(innermost_callable(machine, caller->function)))
            hand_over(machine, caller->label, caller->function);
    }
    Value work =
        sent == RAISED ? NONE : next_work(machine, caller->function, stage - CALLBACK_WAITING);
    if (work != NONE)
        sent = await_with_deadline(machine, work);
    // What a callback raises is for the unknown code to deal with.
    return raised_a(machine, sent, CLASS_EXCEPTION) ? NONE : sent;
}

const PythonType unknown_caller_type = {
    .type = {.id = TYPE_UNKNOWN_CALLER,
             COROUTINE_TYPE("callback", caller_resume),
             .fixed = {.size = sizeof(UnknownCaller),
                       .refs = COROUTINE_REFS,
                       .values = FIELD(UnknownCaller, label) | FIELD(UnknownCaller, function) |
                                 FIELD(UnknownCaller, method) | FIELD(UnknownCaller, argument)}}};

static void start(Machine *machine, Value caller) {
    Value task = call_value(machine, BUILTIN_VALUE(CREATE_TASK), &caller, 1, UNBOUND);
    if (!has_type(task, TYPE_TASK))
        return;
    Task *started = object_of(machine, task);
    started->site = ((const UnknownCaller *)object_of(machine, caller))->site;
    started->creator = 0;
    started->internal = started->implicit = true;
}

void start_waiting_callbacks(Machine *machine) {
    if (!machine->task || !machine->state.objects)
        return;
    Ref callers = model_of(machine)->callers;
    model_of(machine)->callers = 0;
    for (uint32_t i = 0; i < vector_length(machine, callers); i++)
        start(machine, values_in(machine, callers)[i]);
}

static const char *name_of_callback(Machine *machine, Value function) {
    Value name = function_attribute(machine, innermost_callable(machine, function),
                                    string_named(machine, "__name__"));
    return is_string(name) ? string_text(machine, name) : "what it was handed";
}

static bool is_callback(const Machine *machine, Value value) {
    if (has_type(value, TYPE_FRAME))
        return ((const Object *)object_of(machine, value))->state == COROUTINE_FRESH;
    if (has_type(value, TYPE_ASYNC_GENERATOR))
        return generator_state(machine, value) == COROUTINE_FRESH;
    return is_function(value) || has_type(value, TYPE_BOUND_METHOD) ||
           has_type(value, TYPE_PARTIAL) || has_type(value, TYPE_WRAPPER);
}

static UnknownCaller *plan_call(Machine *machine, Value label, Value function, Value method) {
    tell_surprise(machine, "%s is going to call %s", string_text(machine, label),
                  method == UNBOUND ? name_of_callback(machine, function)
                                    : string_text(machine, method));
    UnknownCaller *caller = heap_new(machine, TYPE_UNKNOWN_CALLER, sizeof *caller);
    caller->label = label;
    caller->function = function;
    caller->method = method;
    caller->site = machine_site(machine);
    values_push(machine, &model_of(machine)->callers, value_of(machine, caller));
    start_waiting_callbacks(machine);
    return caller;
}

// A coroutine or generator, as against a function that makes one.
static bool runs_once(Value callback) {
    return has_type(callback, TYPE_FRAME) || has_type(callback, TYPE_ASYNC_GENERATOR);
}

static void guess_call(Machine *machine, Value label, Value function, Value method) {
    for (int calls = runs_once(function) ? 1 : MAX_CALLS;
         calls && guess(machine, CHOICE_CALLBACK, 2); calls--)
        plan_call(machine, label, function, method);
}

// Under a doubt, so is any coroutine of a class that may be overriding it, and any special one.
static bool is_open_to_call(Machine *machine, TableEntry member, Value owner) {
    Value callee = innermost_callable(machine, member.value);
    if (!is_function(callee) || !is_string(member.key))
        return false;
    const Function *function = &machine->program->functions[function_of(machine, callee)];
    const char *name = string_text(machine, member.key);
    return !function->is_model &&
           (*name != '_' || strcmp(name, "__call__") == 0 ||
            (chooser_doubts(machine, DOUBT_CALLS) && function->kind != FUNCTION_PLAIN &&
             (g_str_has_suffix(name, "__") || !is_fragment(machine, owner))));
}

static void add_open_methods(Machine *machine, Value names, Value members, Value owner) {
    for (uint32_t i = 0; i < dict_length(machine, members); i++) {
        TableEntry member;
        dict_entry(machine, members, i, &member.key, &member.value);
        if (is_open_to_call(machine, member, owner))
            sequence_push(machine, names, member.key);
    }
}

// Of an instance or a class: the methods that are named as handlers, or else its only one.
static void guess_handlers(Machine *machine, Value label, Value owner) {
    const Class *class =
        has_type(owner, TYPE_CLASS) ? class_of(machine, owner) : user_class_of(machine, owner);
    Value names = list_new(machine);
    uint32_t depth = !class                                 ? 0
                     : chooser_doubts(machine, DOUBT_CALLS) ? sequence_count(machine, class->order)
                                                            : 1;
    for (uint32_t i = 0; i < depth; i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (has_type(base, TYPE_CLASS))
            add_open_methods(machine, names, class_of(machine, base)->members, owner);
    }
    for (uint32_t i = 0; i < sequence_count(machine, names); i++) {
        Value name = sequence_values(machine, names)[i];
        if (sequence_count(machine, names) > 1 && !chooser_doubts(machine, DOUBT_CALLS) &&
            !label_has_word(string_text(machine, name), "on handle received made lost call"))
            continue;
        if (has_type(owner, TYPE_CLASS))
            guess_call(machine, label, owner, name);
        else
            guess_call(machine, label,
                       bound_method_new(machine, class_find(machine, class, name, UNBOUND), owner),
                       UNBOUND);
    }
}

// The method by which unknown code would wake those who wait on one of asyncio's objects, or NULL.
static const char *waker_of(const Machine *machine, Value value) {
    const char *type = is_asyncios(value) ? machine_type(machine, value)->name : "";
    return lists_word("Event ThreadSafeFlag", type) ? "set"
           : g_str_has_suffix(type, "Queue")        ? "put_nowait"
           : strcmp(type, "Future") == 0            ? "set_result"
                                                    : NULL;
}

static void guess_rejection(Machine *machine, Value label, Value future) {
    if (!chooser_doubts(machine, DOUBT_ERRORS) || unknown_call_end(machine, label) != RAISED)
        return;
    Value error = machine->exception;
    plan_call(machine, label, future, string_named(machine, "set_exception"))->argument = error;
}

static void guess_callback(Machine *machine, Value label, Value value) {
    const char *waker = waker_of(machine, value);
    // From now on, waiting is no deadlock.
    if (waker || (is_callback(machine, value) && !runs_once(value)))
        machine->state.listeners |= UNKNOWN_CODE_LISTENS;
    if (!may_guess(machine))
        return;
    if (waker && strcmp(waker, "set_result") == 0)
        guess_rejection(machine, label, value);
    if (waker && (has_latest_rules(machine) || program_mentions(machine->program, waker)))
        guess_call(machine, label, value, string_named(machine, waker));
    else if (is_callback(machine, value))
        guess_call(machine, label, value, UNBOUND);
    else if (has_type(value, TYPE_CLASS) ||
             (has_type(value, TYPE_INSTANCE) && !is_made_up(machine, value)))
        guess_handlers(machine, label, value);
}

// The items of a list, tuple or set, or the values of a dict; else UNBOUND.
static Value contents_of(Machine *machine, Value value) {
    if (is_sequence(value) || has_type(value, TYPE_DEQUE))
        return value;
    if (!is_dict(value))
        return is_set(value) ? table_list(machine, value) : UNBOUND;
    Value values = list_new(machine);
    for (uint32_t i = 0; i < dict_length(machine, value); i++) {
        TableEntry entry;
        dict_entry(machine, value, i, &entry.key, &entry.value);
        sequence_push(machine, values, entry.value);
    }
    return values;
}

static void hand_over_fields(Machine *machine, Value label, Value instance) {
    Value fields =
        contents_of(machine, ((const Instance *)object_of(machine, instance))->attributes);
    for (uint32_t i = 0; i < sequence_count(machine, fields); i++)
        if (is_callback(machine, sequence_values(machine, fields)[i]))
            guess_callback(machine, label, sequence_values(machine, fields)[i]);
}

static void hand_over_within(Machine *machine, Value label, Value value, uint32_t depth) {
    Value contents = depth ? contents_of(machine, value) : UNBOUND;
    machine_charge(machine, contents == UNBOUND ? 0 : sequence_count(machine, contents) / 8);
    guess_callback(machine, label, value);
    if (depth && has_type(value, TYPE_INSTANCE) && chooser_doubts(machine, DOUBT_CALLS))
        hand_over_fields(machine, label, value);
    for (uint32_t i = 0; contents != UNBOUND && i < sequence_count(machine, contents); i++)
        hand_over_within(machine, label, sequence_values(machine, contents)[i], depth - 1);
}

void hand_over(Machine *machine, Value label, Value value) {
    if (draws_conclusions(machine))
        hand_over_within(machine, label, value,
                         chooser_doubts(machine, DOUBT_CALLS) ? MAX_HANDED_DEPTH : 1);
}

// A class that was given without its constructor has a base called `self`, which stands for no
// code.
bool is_fragment(const Machine *machine, Value instance) {
    const Class *class = user_class_of(machine, instance);
    for (uint32_t i = 0; class && i < sequence_count(machine, class->order); i++) {
        Value base = sequence_values(machine, class->order)[i];
        if (is_unknown(base) && strcmp(unknown_label(machine, base), "self") != 0)
            return false;
    }
    return true;
}

void hand_over_handlers(Machine *machine, Value instance) {
    if (may_guess(machine) && !is_fragment(machine, instance))
        guess_handlers(machine, string_named(machine, "its base class"), instance);
}

bool may_be_replaced(const Machine *machine, Value value) {
    return value == NONE || has_type(value, TYPE_BOOLEAN) ||
           (chooser_doubts(machine, DOUBT_VALUES) &&
            (is_text(value) || number_of(machine, value, &(double){0})));
}

void guess_flag_set(Machine *machine, Value label, Value instance) {
    if (!may_guess(machine) || !has_type(instance, TYPE_INSTANCE) || is_made_up(machine, instance))
        return;
    Value attributes = ((const Instance *)object_of(machine, instance))->attributes;
    Value names = list_new(machine);
    for (uint32_t i = 0; i < dict_length(machine, attributes); i++) {
        TableEntry entry;
        dict_entry(machine, attributes, i, &entry.key, &entry.value);
        if (is_string(entry.key) && may_be_replaced(machine, entry.value) &&
            (*string_text(machine, entry.key) != '_' || chooser_doubts(machine, DOUBT_VALUES)))
            sequence_push(machine, names, entry.key);
    }
    uint32_t option = guess(machine, CHOICE_CHANGED, sequence_count(machine, names) + 1);
    if (option == 0)
        return;
    Value name = sequence_values(machine, names)[option - 1];
    tell_surprise(machine, "%s sets %s", string_text(machine, label), string_text(machine, name));
    table_set(machine, attributes, name,
              unknown_member(machine, instance, type_name_of(machine, instance), name));
}

bool holds_plain_data(Machine *machine, Value container) {
    Value contents = contents_of(machine, container);
    for (uint32_t i = 0; contents != UNBOUND && i < sequence_count(machine, contents); i++) {
        Value item = sequence_values(machine, contents)[i];
        if (item != NONE && !is_text(item) && !is_unknown(item) &&
            !number_of(machine, item, &(double){0}))
            return false;
    }
    return true;
}

void guess_overwriting(Machine *machine, Value dict, Value source) {
    if (!dict_length(machine, dict) || !holds_plain_data(machine, dict) ||
        !guess(machine, CHOICE_CHANGED, 2))
        return;
    tell_surprise(machine, "%s has the same keys", unknown_label(machine, source));
    for (uint32_t i = 0; i < dict_length(machine, dict); i++) {
        TableEntry entry;
        dict_entry(machine, dict, i, &entry.key, &entry.value);
        table_set(machine, dict, entry.key, unknown_item(machine, source, entry.key));
    }
}

Value guess_argument(Machine *machine, const char *name, Value fallback) {
    if (fallback == UNBOUND)
        return unknown_labelled(machine, name);
    if (!may_be_replaced(machine, fallback) || !guess(machine, CHOICE_CHANGED, 2))
        return fallback;
    tell_surprise(machine, "the argument %s is given", name);
    return unknown_labelled(machine, name);
}

// Whether anything holds it besides the operands of the running call.
static bool outlives_call(Machine *machine, Value value) {
    if (!machine->running || machine->running->object.type != TYPE_FRAME)
        return false;
    Frame *frame = (Frame *)machine->running;
    uint32_t end = frame->extent.end;
    frame->extent.end = MIN(end, machine->code->instructions[frame->pc].top);
    bool is_held = heap_reaches_all(machine, &value, 1);
    frame->extent.end = end;
    return is_held;
}

// Tasks, futures and the program's own objects are not for unknown code to lose.
void guess_change(Machine *machine, Value label, Value value) {
    if (!may_guess(machine) || machine->chooser->keeps_containers || !is_mutable_container(value) ||
        !holds_plain_data(machine, value) || !outlives_call(machine, value) ||
        !guess(machine, CHOICE_CHANGED, 2))
        return;
    tell_surprise(machine, "%s changes the %s that it is handed", string_text(machine, label),
                  type_name_of(machine, value));
    become_unknown(machine, value);
}
