// Calling an unknown: a marker in the trace, or an io if the call is awaited. All that there is to
// go by is its name.
#include "vm/core/call_marks.h"
#include "vm/core/frame.h"
#include "vm/core/steps.h"
#include "vm/objects/unknown/unknown.h"

// These raise nothing, and do nothing with their arguments.
static const char reporters[] = "debug info warn warning error exception critical fatal log trace "
                                "print logger deprecated";
// These change no argument.
static const char readers[] = "write writelines send sendall sendto put publish emit dump dumps "
                              "save store post format encode pack join execute request get";
// These may set the attributes of an argument.
static const char fillers[] = "apply configure fill into load parse populate refresh update";
// These change their receiver.
static const char changers[] = "add append appendleft clear discard extend insert pop popleft "
                               "popitem put remove setdefault update";
// These give the same for the same receiver.
static const char conversions[] = "casefold decode encode hex lower strip upper";
// These too, with the same arguments.
static const char queries[] =
    "count endswith find index isalnum isalpha isdigit isspace items keys "
    "lstrip partition replace rfind rpartition rsplit rstrip split "
    "splitlines startswith values";
static const char identifier_makers[] = "uuid token urandom nonce unique new next generate gen";

static Value callee_behind(const Machine *machine, Value callee) {
    Role role = role_of(machine, callee);
    return role == ROLE_AWAITED || role == ROLE_CALLED ? unknown_of(machine, callee)->origin
                                                       : callee;
}

Value unknown_receiver(const Machine *machine, Value callee) {
    callee = callee_behind(machine, callee);
    return role_of(machine, callee) == ROLE_MEMBER ? unknown_of(machine, callee)->origin : UNBOUND;
}

// A chain of calls, each on the last one's result, must not keep them all.
static void forget_earlier_call(Machine *machine, Value callee) {
    while (is_unknown(callee) && role_of(machine, callee) == ROLE_MEMBER)
        callee = unknown_of(machine, callee)->origin;
    if (is_unknown(callee) && role_of(machine, callee) == ROLE_RESULT)
        unknown_of(machine, callee)->origin = UNBOUND;
}

static bool is_method_among(const Machine *machine, Value callee, const char *names) {
    return is_unknown(unknown_receiver(machine, callee)) && draws_conclusions(machine) &&
           lists_word(names, string_text(machine, unknown_of(machine, callee)->detail));
}

static Value result_of(Machine *machine, Value callee, const char *label, bool has_arguments) {
    Value receiver = unknown_receiver(machine, callee);
    Value name = unknown_of(machine, callee)->detail;
    // An __exit__ ordinarily swallows nothing.
    if (name == symbol_value(SYMBOL_EXIT))
        return NONE;
    bool converts = is_method_among(machine, callee, conversions);
    Value result =
        converts && !has_arguments ? fact_find(machine, receiver, QUESTION_MADE, name) : UNBOUND;
    if (result != UNBOUND)
        return result;
    result = unknown_new(machine, label_joined(machine, label, "()", ""), ROLE_RESULT, callee);
    const char *dot = strrchr(label, '.');
    uint16_t *flags = &unknown_of(machine, result)->object.flags;
    // A class gives an instance.
    if (converts || g_ascii_isupper(*(dot ? dot + 1 : label)))
        *flags |= UNKNOWN_IS_SOMETHING;
    unknown_inherit(machine, result, callee);
    if (converts ? unknown_has(machine, receiver, UNKNOWN_IS_FRESH)
                 : label_has_word(label, identifier_makers) &&
                       label_has_word(label, "uuid hex urlsafe bytes urandom nonce id key tag"))
        *flags |= UNKNOWN_IS_FRESH | UNKNOWN_IS_SOMETHING;
    if (converts && !has_arguments)
        fact_keep(machine, receiver, QUESTION_MADE, name, result);
    return result;
}

static bool is_query(const Machine *machine, Value callee) {
    return is_method_among(machine, callee, queries) ||
           is_method_among(machine, callee, conversions) || is_method_among(machine, callee, "get");
}

// `u.get(key)` is `u[key]`, and a mapping's views have its length.
static Value kept_result_of(Machine *machine, Value callee, const char *label, const Value *args,
                            uint32_t count) {
    Value receiver = unknown_receiver(machine, callee);
    bool is_item = count && is_method_among(machine, callee, "get");
    if (!has_latest_rules(machine) || !is_query(machine, callee) ||
        !(count || is_method_among(machine, callee, queries)))
        return result_of(machine, callee, label, count);
    Value key = is_item ? args[0] : sequence_new(machine, TYPE_TUPLE, args, count);
    if (!is_item)
        sequence_push(machine, key, unknown_of(machine, callee)->detail);
    uint32_t question = is_item ? QUESTION_ITEM : QUESTION_METHOD;
    Value result = derived_find(machine, receiver, question, key);
    if (result != UNBOUND)
        return result;
    result = result_of(machine, callee, label, count);
    if (!count && is_method_among(machine, callee, "items keys values"))
        fact_keep(machine, result, QUESTION_LENGTH, NONE, unknown_length(machine, receiver));
    return derived_keep(machine, receiver, question, key, result);
}

static void pass_arguments(Machine *machine, Value label, const Value *args, uint32_t count,
                           Value keywords) {
    Value all = sequence_new(machine, TYPE_LIST, args, count);
    for (uint32_t i = 0; keywords != UNBOUND && i < dict_length(machine, keywords); i++) {
        TableEntry entry;
        dict_entry(machine, keywords, i, &entry.key, &entry.value);
        sequence_push(machine, all, entry.value);
    }
    bool is_doubted = chooser_doubts(machine, DOUBT_VALUES);
    bool may_change = is_doubted || !label_has_word(string_text(machine, label), readers);
    for (uint32_t i = 0; i < sequence_count(machine, all); i++) {
        hand_over(machine, label, sequence_values(machine, all)[i]);
        if (may_change)
            guess_change(machine, label, sequence_values(machine, all)[i]);
        if (is_doubted || label_has_word(string_text(machine, label), fillers))
            guess_flag_set(machine, label, sequence_values(machine, all)[i]);
    }
}

Value unknown_exit_result(Machine *machine, const char *label, Value exception) {
    return exception_is_a(machine, exception, CLASS_EXCEPTION) &&
                   guess_otherwise(machine, DOUBT_CALLS, "%s swallows the error", label)
               ? VALUE_TRUE
               : NONE;
}

Value unknown_call(Machine *machine, Value self, const Value *args, uint32_t count,
                   Value keywords) {
    Value callee = callee_behind(machine, self);
    Value label = unknown_of(machine, self)->label;
    const char *text = string_text(machine, label);
    bool is_awaited = role_of(machine, self) == ROLE_AWAITED;
    bool is_quiet = !is_awaited && label_has_word(text, reporters);
    forget_earlier_call(machine, callee);
    Value result = is_awaited || keywords != UNBOUND
                       ? result_of(machine, callee, text, count || keywords != UNBOUND)
                       : kept_result_of(machine, callee, text, args, count);
    if (is_method_among(machine, callee, changers))
        facts_forget(machine, unknown_receiver(machine, callee));
    else if (is_unknown(unknown_receiver(machine, callee)) && !is_query(machine, callee))
        derived_forget(machine, unknown_receiver(machine, callee));
    if (!is_quiet && (count || keywords != UNBOUND))
        pass_arguments(machine, label, args, count, keywords);
    if (!is_quiet && !is_fragment(machine, unknown_receiver(machine, callee)))
        guess_flag_set(machine, label, unknown_receiver(machine, callee));
    start_waiting_callbacks(machine);
    if (is_awaited)
        return io_for_call(machine, label, callee, result);
    mark_call(machine, label, args, count);
    if (unknown_of(machine, callee)->detail == symbol_value(SYMBOL_EXIT) && count == 3)
        result = unknown_exit_result(machine, text, args[1]);
    if (!is_quiet && machine->task && guess_otherwise(machine, DOUBT_TIMING, "%s blocks", text))
        TRY(call_value(machine, BUILTIN_VALUE(BUSY), &callee, 1, UNBOUND));
    TRY(is_quiet ? guess_named_failure(machine, text)
                 : guess_failure(machine, text, CLASS_EXCEPTION));
    return result;
}

Value unknown_await_method(Machine *machine, Value self, Symbol name, Value result) {
    Value maker = unknown_maker(machine, self);
    Value label = name == SYMBOL_AWAIT ? unknown_of(machine, maker)->label
                                       : label_joined(machine, unknown_label(machine, self), ".",
                                                      program_text(machine->program, name));
    unknown_of(machine, self)->object.flags |= UNKNOWN_IS_SOMETHING;
    start_waiting_callbacks(machine);
    return await_value(machine, io_for_call(machine, label, maker, result));
}

Value unknown_await(Machine *machine, Value self) {
    return unknown_await_method(machine, self, SYMBOL_AWAIT, unknown_like(machine, self));
}

static Value callee_in_role(Machine *machine, Value callee, Value label, Role role) {
    if (!is_unknown(callee))
        return callee;
    return unknown_new(machine, is_string(label) ? label : unknown_of(machine, callee)->label, role,
                       callee);
}

NATIVE(builtin_awaited) {
    return callee_in_role(machine, args[0], args[1], ROLE_AWAITED);
}

NATIVE(builtin_called) {
    return callee_in_role(machine, args[0], args[1], ROLE_CALLED);
}

NATIVE(builtin_decorate) {
    if (!is_unknown(args[0]))
        return call_value(machine, args[0], &args[1], 1, UNBOUND);
    // It may give a class a constructor and more, as attrs does.
    if (has_type(args[1], TYPE_CLASS))
        class_of(machine, args[1])->object.flags |= CLASS_HAS_UNKNOWN_BASE;
    hand_over(machine, unknown_of(machine, args[0])->label, args[1]);
    return args[1];
}

NATIVE(builtin_is_awaited) {
    const Frame *frame = frame_around(machine, machine->running);
    while (frame && machine->program->functions[frame_function(machine, frame)].is_model)
        frame = frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller));
    return boolean_value(frame && machine->code->instructions[frame->pc].next->opcode == OP_AWAIT);
}
