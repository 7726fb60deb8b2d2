// Asking the chooser about unknowns.
#include "vm/core/frame.h"
#include "vm/core/steps.h"
#include "vm/objects/unknown/unknown.h"

// A loop that never waits would double the search with every round, and in a plain run might never
// end. So these count the times that one step asks within one callback.
enum {
    FREE_ASKINGS = 3,           // after these, the other answer is a surprise
    ASKINGS_OF_ONE_ANSWER = 16, // after these, the ordinary answer alternates
    TESTS_OF_ONE_TRUTH = 1000,
    DEPTH_OF_LEAVES = 3,
    // A plain run that has gone on for so long may be waiting for another answer.
    PATIENT_CALLBACKS = 20000,
};

typedef struct Asking {
    uint32_t pc;
    uint32_t times;
} Asking;

uint32_t guess(Machine *machine, ChoiceKind kind, uint32_t count) {
    return may_guess(machine) && count > 1 ? chooser_pick(machine, kind, count) : 0;
}

void tell_surprise(Machine *machine, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value text = string_formatted(machine, format, arguments);
    va_end(arguments);
    if (machine->chooser->note_surprise)
        machine->chooser->note_surprise(machine->chooser, string_text(machine, text));
    event_emit(machine, (Event){.kind = EVENT_CHOSE,
                                .task = machine->task,
                                .site = machine_site(machine),
                                .subject = text});
}

bool guess_otherwise(Machine *machine, Doubt doubt, const char *format, ...) {
    if (!chooser_doubts(machine, doubt) || !guess(machine, CHOICE_IS, 2))
        return false;
    va_list arguments;
    va_start(arguments, format);
    Value text = string_formatted(machine, format, arguments);
    va_end(arguments);
    tell_surprise(machine, "%s after all", string_text(machine, text));
    return true;
}

NATIVE(builtin_presumed) {
    for (Doubt doubt = 0; doubt < DOUBT_COUNT && is_string(args[1]); doubt++)
        if (string_is(machine, args[0], doubt_names[doubt]) &&
            guess_otherwise(machine, doubt, "%s is another value", string_text(machine, args[1])))
            return unknown_new(machine, args[1], ROLE_PLAIN, UNBOUND);
    return args[2];
}

NATIVE(builtin_guess) {
    if (!is_string(args[0]) || !guess(machine, CHOICE_IS, 2))
        return VALUE_FALSE;
    tell_surprise(machine, "%s", string_text(machine, args[0]));
    return VALUE_TRUE;
}

const char *shown(Machine *machine, Value value) {
    if (is_unknown(value) || is_class(value))
        return class_name(machine, value);
    size_t start = machine->scratch->len;
    if (is_text(value))
        text_describe(machine, value, machine->scratch);
    else
        write_logged(machine, value, machine->scratch);
    return string_text(machine, string_from_scratch(machine, start));
}

// How often the running step has been here before in this callback. `slot` tells uses apart.
static uint32_t count_asking(Machine *machine, uint32_t slot) {
    const Frame *frame = frame_around(machine, machine->running);
    Model *model = model_of(machine);
    if (model->asked_in != (uint32_t)machine->state.callbacks) {
        model->asked_in = (uint32_t)machine->state.callbacks;
        vector_truncate(machine, model->askings, 0);
    }
    uint32_t pc = 2 * (frame ? frame->pc : 0) + slot;
    Asking *askings = vector_items(machine, model->askings, sizeof(uint32_t));
    for (uint32_t i = 0; i < vector_length(machine, model->askings) / 2; i++)
        if (askings[i].pc == pc)
            return askings[i].times++;
    *(uint32_t *)vector_push(machine, &model->askings, TYPE_COUNTERS, sizeof(uint32_t)) = pc;
    *(uint32_t *)vector_push(machine, &model->askings, TYPE_COUNTERS, sizeof(uint32_t)) = 1;
    return 0;
}

Value likely_truth(const Machine *machine) {
    const Frame *frame = frame_around(machine, machine->running);
    return frame && draws_conclusions(machine) ? frame_place(machine, frame)->likely : UNBOUND;
}

bool is_asserting(const Machine *machine) {
    return likely_truth(machine) != UNBOUND &&
           frame_place(machine, frame_around(machine, machine->running))->is_asserted;
}

bool is_turned(const Machine *machine) {
    for (uint32_t i = 0; i < MAX_TURNS && machine->turns.at[i]; i++)
        if (machine->turns.at[i] == machine_site(machine))
            return true;
    return false;
}

// True at about every other place and time, so that each mixture of answers soon comes up.
static bool is_impatient(const Machine *machine) {
    if (machine->chooser || machine->until_ns >= 0 ||
        machine->state.callbacks < PATIENT_CALLBACKS || likely_truth(machine) != UNBOUND)
        return false;
    uint64_t mixed = (machine->state.callbacks * 31 + machine_site(machine)) * 0x9e3779b97f4a7c15;
    return (mixed ^ mixed >> 29) * 0xbf58476d1ce4e5b9 >> 63;
}

// How many calls of the running function are under way.
static uint32_t recursion_depth(const Machine *machine) {
    const Frame *frame = frame_around(machine, machine->running);
    FunctionId function = frame ? frame_function(machine, frame) : 0;
    uint32_t depth = 0;
    for (; frame; frame = frame_around(machine, heap_at_or_null(machine, frame->coroutine.caller)))
        depth += frame_function(machine, frame) == function;
    return depth;
}

bool choose_truth(Machine *machine, ChoiceKind kind, Value about, Value likely) {
    bool ordinary = likely != VALUE_FALSE;
    if (likely != UNBOUND && is_asserting(machine))
        return ordinary;
    ordinary ^= is_turned(machine) || is_impatient(machine);
    uint32_t times = draws_conclusions(machine) ? count_asking(machine, 0) : 0;
    // A walk of an unknown tree must come to its leaves, whichever answer says so.
    uint32_t depth = has_latest_rules(machine) && likely == UNBOUND ? recursion_depth(machine) : 0;
    if (depth >= DEPTH_OF_LEAVES) {
        ordinary = kind != CHOICE_MORE_ITEMS && depth % 2 == 0;
        times = MAX(times, FREE_ASKINGS);
    }
    if (times < FREE_ASKINGS)
        return (choose_aloud(machine, kind, 2) == 0) == ordinary;
    if (times >= ASKINGS_OF_ONE_ANSWER)
        return (times % 2 == ordinary) != guess_otherwise(machine, DOUBT_VALUES,
                                                          "a test of %s goes the other way",
                                                          unknown_label(machine, about));
    if (!guess(machine, CHOICE_REPEATED, 2))
        return ordinary;
    tell_surprise(machine, "a test of %s is %s", unknown_label(machine, about),
                  ordinary ? "false" : "true");
    return !ordinary;
}

bool is_spinning(Machine *machine) {
    return draws_conclusions(machine) &&
           (count_asking(machine, 1) % TESTS_OF_ONE_TRUTH == TESTS_OF_ONE_TRUTH - 1 ||
            is_impatient(machine));
}

bool label_has_word(const char *label, const char *words) {
    const char *dot = strrchr(label, '.');
    char word[32];
    for (const char *at = dot ? dot + 1 : label; *at;) {
        size_t length = 0;
        for (; g_ascii_isalpha(*at) && (!length || !g_ascii_isupper(*at)); at++)
            if (length < sizeof word - 1)
                word[length++] = g_ascii_tolower(*at);
        word[length] = '\0';
        if (lists_word(words, word))
            return true;
        at += !length;
    }
    return false;
}
