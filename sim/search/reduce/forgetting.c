// What the passes of a search learn about which values it may forget.
#include "search/reduce/forgotten.h"
#include "search/reduce/liveness.h"
#include "search/time/zone.h"

enum {
    MAX_RESTARTS = 40
};

static uint32_t source_count(const Forgetting *forgetting) {
    return SOURCE_FIRST_PLACE + code_length(forgetting->code);
}

static GArray *find_local_sums(const Code *code) {
    GArray *places = g_array_new(false, false, sizeof(uint32_t));
    for (uint32_t pc = 2; pc + 1 < code_length(code); pc++) {
        const Instruction *filter = &code->instructions[pc];
        if (filter[-2].opcode == OP_LOCAL_WITH && filter[-1].index == OPERATOR_ADD &&
            filter[1].opcode == OP_STORE_LOCAL && filter[1].index == filter[-2].index)
            g_array_append_val(places, pc);
    }
    return places;
}

Forgetting *forgetting_new(const Code *plain) {
    Forgetting *forgetting = g_new0(Forgetting, 1);
    forgetting->code = code_compile_filtered(plain, forgotten_filter);
    forgetting->dead_locals = liveness_dead_locals(forgetting->code);
    forgetting->local_sums = find_local_sums(forgetting->code);
    forgetting->kept = g_new0(bool, source_count(forgetting));
    forgetting->looked_at = g_new0(atomic_bool, source_count(forgetting));
    forgetting->guessed = g_new0(atomic_bool, source_count(forgetting));
    forgetting->identified = g_new0(bool, source_count(forgetting));
    forgetting->moduli = g_new0(uint32_t, source_count(forgetting));
    forgetting->moduli_needed = g_new0(atomic_uint, source_count(forgetting));
    forgetting->ceilings = g_new0(uint32_t, source_count(forgetting));
    forgetting->ceilings_needed = g_new0(atomic_uint, source_count(forgetting));
    forgetting->horizon_ns = UNBOUNDED;
    instrument_natives(forgetting);
    forgetting->running = *forgetting->code;
    return forgetting;
}

void forgetting_free(Forgetting *forgetting) {
    code_free(forgetting->code);
    g_free(forgetting->wrapped);
    g_free(forgetting->prints);
    g_free(forgetting->dead_locals);
    g_array_unref(forgetting->local_sums);
    g_free(forgetting->kept);
    g_free(forgetting->moduli);
    g_free(forgetting->moduli_needed);
    g_free(forgetting->ceilings);
    g_free(forgetting->ceilings_needed);
    g_free(forgetting->looked_at);
    g_free(forgetting->guessed);
    g_free(forgetting->identified);
    g_free(forgetting);
}

void forgetting_begin(Forgetting *forgetting, bool forgets_items) {
    forgetting->forgets_sums = true;
    forgetting->forgets_items = forgets_items;
    forgetting->horizon_ns = 0;
    forgetting->could_help = false;
}

bool is_item(const Forgetting *forgetting, ValueSource source) {
    return source > SOURCE_FIRST_PLACE &&
           forgetting->code->instructions[source - SOURCE_FIRST_PLACE - 1].opcode == OP_NEXT;
}

bool is_sum(const Forgetting *forgetting, ValueSource source) {
    if (source <= SOURCE_FIRST_PLACE)
        return false;
    Opcode opcode = forgetting->code->instructions[source - SOURCE_FIRST_PLACE - 1].opcode;
    return opcode == OP_BINARY || opcode == OP_BINARY_WITH;
}

bool forgetting_keeps_items(const Forgetting *forgetting) {
    const Code *code = forgetting->code;
    for (uint32_t pc = 1; forgetting->restarts > 0 && pc < code_length(code); pc++)
        if (forgetting->kept[SOURCE_FIRST_PLACE + pc] &&
            is_item(forgetting, SOURCE_FIRST_PLACE + pc) &&
            !code->program->functions[code->places[pc].function].is_model)
            return true;
    return false;
}

void forgetting_keep(Forgetting *forgetting, ValueSource source) {
    forgetting->looked_at[source] = true;
    forgetting->was_wrong = true;
}

void forgetting_note_guess(Forgetting *forgetting, ValueSource source) {
    if (!forgetting->guessed[source])
        forgetting->guessed[source] = true;
}

// The program may be sound only because first come is first served, but that is the least likely.
void forgetting_keep_guessed(Forgetting *forgetting) {
    for (ValueSource source = SOURCE_FIRST_PLACE; source < source_count(forgetting); source++)
        if (forgetting->guessed[source])
            forgetting_keep(forgetting, source);
    if (!forgetting->was_wrong && forgetting->guessed[SOURCE_CROWD_ORDER])
        forgetting_keep(forgetting, SOURCE_CROWD_ORDER);
}

void forgetting_ask(Forgetting *forgetting) {
    forgetting->is_asked_for = forgetting->was_wrong = true;
}

bool forgetting_learn(Forgetting *forgetting) {
    if (!atomic_exchange(&forgetting->was_wrong, false))
        return false;
    if (forgetting->is_asked_for && !forgetting->forgets_sums)
        forgetting_begin(forgetting, false);
    bool gives_up = ++forgetting->restarts >= MAX_RESTARTS;
    for (ValueSource source = 0; source < source_count(forgetting); source++) {
        forgetting->guessed[source] = false;
        if (is_item(forgetting, source) && !forgetting->identified[source])
            forgetting->identified[source] = atomic_exchange(&forgetting->looked_at[source], false);
        forgetting->moduli[source] = forgetting->moduli_needed[source];
        forgetting->ceilings[source] = forgetting->ceilings_needed[source];
        forgetting->kept[source] =
            gives_up || forgetting->looked_at[source] || forgetting->moduli[source] > MAX_MODULUS;
    }
    forgetting->horizon_ns =
        gives_up || !forgetting->forgets_sums ? UNBOUNDED : forgetting->horizon_needed_ns;
    return true;
}
