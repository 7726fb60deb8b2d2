#include "vm/compiler/compiler.h"
#include "vm/core/frame.h"

// What the program's statements do to things of one name.
enum {
    USE_STORED = 1,
    USE_STORED_TWICE = 2,
    USE_SHRUNK = 4,
};

const Node *effect_callee(const Node *call) {
    const Node *callee = call->first;
    bool is_wrapped = callee->kind == NODE_CALL && callee->first->kind == NODE_BUILTIN &&
                      callee->items.count &&
                      g_str_has_prefix(builtin_info[callee->first->index].name, "cancelsim.");
    return is_wrapped ? callee->items.at[0] : callee;
}

Symbol effect_name_of(const Program *program, const Node *node) {
    switch (node->kind) {
    case NODE_LOCAL:
    case NODE_GLOBAL:
    case NODE_ATTRIBUTE:
        return node->symbol;
    case NODE_FUNCTION:
        return program->functions[node->index].name;
    case NODE_INDEX:
        return effect_name_of(program, node->first);
    default:
        return NO_SYMBOL;
    }
}

const char *constant_name(const Program *program, const Node *node) {
    if (node && node->kind == NODE_FORMAT && node->items.count)
        node = node->items.at[0];
    if (!node ||
        (node->kind != NODE_STRING && node->kind != NODE_ATTRIBUTE && node->kind != NODE_GLOBAL))
        return "";
    const char *text = program_text(program, node->symbol);
    if (node->kind == NODE_STRING)
        return text;
    text = strrchr(text, '.') ? strrchr(text, '.') + 1 : text + (*text == '?');
    return g_ascii_isupper(*text) ? text : "";
}

static bool is_failed_status(const Program *program, const Node *node) {
    node = node && node->kind == NODE_KEYWORD ? node->first : node;
    const char *name =
        constant_name(program, node && node->kind == NODE_CALL ? effect_callee(node) : node);
    return !strchr(name, ' ') &&
           (name_has_word(name, "fail failed") || g_ascii_strcasecmp(name, "error") == 0);
}

// The status that a variable has kept from before the call.
static bool is_former_status(const Program *program, const Node *node) {
    return node->kind == NODE_LOCAL &&
           name_has_word(program_text(program, node->symbol), "old original prev previous");
}

static bool marks_failure(const Program *program, const Node *call, const char *name) {
    if (g_str_has_prefix(name + strspn(name, "_"), "restore") ||
        name_has_word(name, "nack nak revert undo"))
        return true;
    // A class makes a value, as in `span.set_status(Status(ERROR))`.
    if (!name_has_word(name, "dispatch mark record set update transition finish status state") ||
        g_ascii_isupper(*name) || name_has_word(name, "log on span"))
        return false;
    for (uint32_t i = 0; i < call->items.count; i++)
        if (is_failed_status(program, call->items.at[i]) ||
            is_former_status(program, call->items.at[i]))
            return true;
    return name_has_word(name, "failed");
}

// A scan has no driver to ask what others see, so it also goes by what a call is given.
static Verb verb_in_scan(const Program *program, const Node *call, const char *name) {
    if (!call->items.count && strcmp(name, "set") == 0)
        return (Verb){.traits = VERB_SETS_EVENT};
    if (call->items.count > 1 && NAME_IS_ONE_OF(name, "on", "off"))
        return name[1] == 'n' ? (Verb){.opens = PAIR_ENTRY} : (Verb){.closes = PAIR_ENTRY};
    if (call->items.count && strcmp(name, "execute") == 0)
        return verb_of_command(constant_name(program, call->items.at[0]));
    return (Verb){.traits = marks_failure(program, call, name) ? VERB_MARKS_FAILURE : 0};
}

static Verb call_verb(const Program *program, const Node *call) {
    const Node *callee = effect_callee(call);
    Symbol name = effect_name_of(program, callee);
    if (name == NO_SYMBOL || callee->kind == NODE_INDEX)
        return (Verb){0};
    Verb verb = verb_of(program, name);
    return verb.opens || verb.closes || verb.traits || !program->is_scan ||
                   callee->kind != NODE_ATTRIBUTE
               ? verb
               : verb_in_scan(program, call, program_text(program, name));
}

void effect_write_spelling(const Program *program, const Node *node, GString *out) {
    if (node->kind == NODE_ATTRIBUTE || node->kind == NODE_INDEX)
        effect_write_spelling(program, node->first, out);
    else if (node->kind == NODE_CALL)
        effect_write_spelling(program, effect_callee(node), out);
    Symbol name = effect_name_of(program, node);
    const char *text = name == NO_SYMBOL ? "..." : program_text(program, name);
    // A model's global has its whole path, which the user never wrote.
    if (g_str_has_prefix(text, "cancelsim."))
        text = strrchr(text, '.') + 1;
    // An unknown global begins with "?", and a positional-only parameter ends with "/".
    text += *text == '?';
    if (node->kind == NODE_INDEX || node->kind == NODE_CALL)
        g_string_append(out, node->kind == NODE_INDEX ? "[...]" : "()");
    else
        g_string_append_printf(out, "%s%.*s", node->kind == NODE_ATTRIBUTE ? "." : "",
                               (int)strcspn(text, "/"), text);
}

static void survey_target(Compiler *compiler, const Node *target) {
    for (uint32_t i = 0; i < target->items.count; i++)
        survey_target(compiler, target->items.at[i]);
    Symbol name = effect_name_of(compiler->program, target);
    if (name == NO_SYMBOL || (target->kind == NODE_LOCAL && !target->depth))
        return;
    compiler->uses[name] |= compiler->uses[name] & USE_STORED ? USE_STORED_TWICE : USE_STORED;
    compiler->unbalanced_stores[name]++;
}

static void survey_removal(Compiler *compiler, const Node *container) {
    Symbol name = effect_name_of(compiler->program, container);
    compiler->verbs_used.closes |= PAIR_ENTRY;
    if (name != NO_SYMBOL)
        compiler->uses[name] |= USE_SHRUNK;
}

static void survey_call(Compiler *compiler, const Node *call) {
    const Node *callee = effect_callee(call);
    Verb verb = call_verb(compiler->program, call);
    compiler->verbs_used.closes |= verb.closes;
    compiler->verbs_used.traits |= verb.traits;
    if (verb.closes & PAIR_ENTRY && callee->kind == NODE_ATTRIBUTE)
        survey_removal(compiler, callee->first);
}

static void survey(Compiler *compiler, const Node *node);

static bool is_balanced(const Compiler *compiler, const Node *statement, const Node *next);

static void survey_each(Compiler *compiler, Nodes nodes) {
    for (uint32_t i = 0; i < nodes.count; i++) {
        survey(compiler, nodes.at[i]);
        if (i + 1 < nodes.count && is_balanced(compiler, nodes.at[i], nodes.at[i + 1]))
            compiler->unbalanced_stores[effect_name_of(compiler->program, nodes.at[i]->first)] -= 2;
    }
}

static void survey(Compiler *compiler, const Node *node) {
    for (; node; node = node->first) {
        if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE || node->kind == NODE_DELETE)
            survey_target(compiler, node->first);
        if (node->kind == NODE_DELETE && node->first->kind == NODE_INDEX)
            survey_removal(compiler, node->first);
        if (node->kind == NODE_CALL)
            survey_call(compiler, node);
        survey(compiler, node->second);
        survey(compiler, node->third);
        survey_each(compiler, node->items);
        survey_each(compiler, node->body);
        survey_each(compiler, node->otherwise);
    }
}

// What sets things up takes nothing that it must give back.
static bool can_have_effects(const Program *program, FunctionId id) {
    return id != program->script && id != program->set_globals &&
           program->functions[id].name != SYMBOL_INIT && !program->functions[id].is_model;
}

void effects_survey(Compiler *compiler) {
    const Program *program = compiler->program;
    compiler->uses = g_malloc0(program->string_count);
    compiler->unbalanced_stores = g_new0(int32_t, program->string_count);
    for (compiler->function = 1; compiler->function < program->function_count; compiler->function++)
        if (can_have_effects(program, compiler->function))
            survey_each(compiler, program->functions[compiler->function].body);
    compiler->function = 0;
}

HOT static NATIVE(note_effect) {
    uint32_t effect = machine->code->instructions[((Frame *)machine->running)->pc].index;
    event_emit(machine, (Event){.kind = EVENT_EFFECT, .reason = effect, .task = machine->task});
    return NONE;
}

static bool is_in_handler(Compiler *compiler) {
    for (const Scope *scope = compiler->scope; scope; scope = scope->outer)
        if (scope_region(compiler, scope)->kind == REGION_HANDLER)
            return true;
    return false;
}

static void emit_effect(Compiler *compiler, Effect effect) {
    if (!can_have_effects(compiler->program, compiler->function))
        return;
    compiler->code->may_take |= effect.verb.opens != 0;
    effect.pc = next_pc(compiler);
    effect.is_in_handler = is_in_handler(compiler);
    emit_native(compiler, note_effect, effect.operand_count, effect.operand_count);
    compiler->code->instructions[effect.pc].index = compiler->code->effects->len;
    g_array_append_val(compiler->code->effects, effect);
    emit_pop(compiler);
}

static bool is_same_place(const Node *left, const Node *right) {
    if (left->kind != right->kind || left->symbol != right->symbol)
        return false;
    if (left->kind == NODE_ATTRIBUTE)
        return is_same_place(left->first, right->first);
    return (left->kind == NODE_LOCAL || left->kind == NODE_GLOBAL) && left->index == right->index &&
           left->depth == right->depth;
}

static bool sets_to_list(const Node *node, const void *place) {
    return node->kind == NODE_ASSIGN && is_same_place(node->first, place) &&
           node->second->kind == NODE_LIST;
}

// A local may be another name for any container, unless it is given a list of its own.
static bool may_be_alias(const Compiler *compiler, const Node *variable) {
    return variable->kind == NODE_LOCAL &&
           !function_contains(compiler->program, compiler->function, sets_to_list, variable);
}

static bool may_shrink(const Compiler *compiler, const Node *container) {
    Symbol name = effect_name_of(compiler->program, container);
    if (name == NO_SYMBOL || may_be_alias(compiler, container))
        return compiler->verbs_used.closes & PAIR_ENTRY;
    return compiler->uses[name] & USE_SHRUNK;
}

static bool assigns_result_of(const Node *node, const void *call) {
    const Node *value = node->kind == NODE_ASSIGN ? node->second : NULL;
    return value && (value->kind == NODE_AWAIT ? value->first : value) == call;
}

void emit_call_effect(Compiler *compiler, const Node *call, uint32_t leading, bool is_spread) {
    const Node *callee = effect_callee(call);
    Verb verb = call_verb(compiler->program, call);
    // A scan follows what a call gives, though the program may never give it back.
    if (!compiler->program->is_scan || !verb.opens ||
        !function_contains(compiler->program, compiler->function, assigns_result_of, call))
        verb.opens &= compiler->verbs_used.closes | (compiler->program->is_scan ? PAIR_LOAN : 0);
    if (callee->kind == NODE_ATTRIBUTE && !may_shrink(compiler, callee->first))
        verb.opens &= (uint16_t)~PAIR_ENTRY;
    if (verb.opens & PAIR_HANDLE &&
        !function_contains(compiler->program, compiler->function, assigns_result_of, call))
        verb.opens &= (uint16_t)~PAIR_HANDLE;
    // In open code the reply may come through a callback that is not in sight.
    if (!(compiler->verbs_used.traits & VERB_RECEIVES) && !compiler->program->is_open)
        verb.traits &= (uint16_t)~VERB_SENDS;
    if (!(compiler->verbs_used.traits & VERB_SENDS))
        verb.traits &= (uint16_t)~VERB_RECEIVES;
    if (!is_in_handler(compiler))
        verb.traits &= (uint16_t)~VERB_MARKS_FAILURE;
    if (verb.opens || verb.closes || verb.traits)
        emit_effect(
            compiler,
            (Effect){.kind = call->first->kind == NODE_ATTRIBUTE ? EFFECT_METHOD : EFFECT_CALL,
                     .node = callee,
                     .operand_count = (uint8_t)(leading + (is_spread ? 2 : call->items.count)),
                     .first_argument = (uint8_t)leading,
                     .is_spread = is_spread,
                     .amount = call->items.count ? call->items.at[0] : NULL,
                     .verb = verb});
}

// The `counts` of `counts.get(key, 0)`.
static const Node *without_get(const Program *program, const Node *node) {
    bool is_get = node->kind == NODE_CALL && node->first->kind == NODE_ATTRIBUTE &&
                  strcmp(program_text(program, node->first->symbol), "get") == 0;
    return is_get ? node->first->first : node;
}

// `x += 1` and `x = x + 1` alike.
static void find_step(const Compiler *compiler, const Node *sum, Effect *store) {
    if (sum && sum->kind == NODE_ASSIGN && sum->first == store->node)
        store->amount = sum->second;
    if (sum && sum->kind == NODE_ASSIGN && sum->second->kind == NODE_BINARY)
        sum = sum->second;
    if (!sum || (sum->kind != NODE_UPDATE && sum->kind != NODE_BINARY) ||
        effect_name_of(compiler->program, without_get(compiler->program, sum->first)) !=
            effect_name_of(compiler->program, store->node))
        return;
    store->step = (int8_t)((sum->index == OPERATOR_ADD) - (sum->index == OPERATOR_SUBTRACT));
    store->amount = sum->second;
}

static bool stores_at(const Node *node, const void *place) {
    return (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE) &&
           is_same_place(node->first, place);
}

// Whether every way out of the statement undoes the store's step, and nothing else in it stores
// there. A generator may be left at a `yield`.
static bool takes_back(const Compiler *compiler, const Node *try, const Effect *store) {
    FunctionKind kind = compiler->program->functions[compiler->function].kind;
    if (kind != FUNCTION_COROUTINE || !try || try->kind != NODE_TRY || !try->third ||
        !try->third->body.count)
        return false;
    const Node rest = {.items = try->items, .body = try->body, .otherwise = try->otherwise};
    const Node *first = try->third->body.at[0];
    if (node_contains(&rest, stores_at, store->node))
        return false;
    if (!stores_at(first, store->node))
        return takes_back(compiler, first, store);
    Effect undo = {.node = first->first};
    find_step(compiler, first, &undo);
    return undo.step == -store->step;
}

static bool is_balanced(const Compiler *compiler, const Node *statement, const Node *next) {
    const Node *target = statement->first;
    if ((statement->kind != NODE_ASSIGN && statement->kind != NODE_UPDATE) ||
        (target->kind == NODE_LOCAL && !target->depth) ||
        effect_name_of(compiler->program, target) == NO_SYMBOL)
        return false;
    Effect store = {.node = target};
    find_step(compiler, statement, &store);
    return store.step && takes_back(compiler, next, &store);
}

// `job.status = FAILED`, or `self._broken = True`.
static bool stores_failure(const Program *program, const Node *target, const Node *value) {
    return is_failed_status(program, value) ||
           (value && literal_value(value) == VALUE_TRUE && target->kind == NODE_ATTRIBUTE &&
            name_has_word(program_text(program, target->symbol), "failed broken"));
}

void emit_store_effect(Compiler *compiler, const Node *target) {
    Symbol name = effect_name_of(compiler->program, target);
    if (name == NO_SYMBOL || (target->kind == NODE_LOCAL && !target->depth) ||
        !compiler->unbalanced_stores[name])
        return;
    EffectKind kind = target->kind == NODE_ATTRIBUTE ? EFFECT_ATTRIBUTE
                      : target->kind == NODE_INDEX   ? EFFECT_ITEM
                                                     : EFFECT_VARIABLE;
    Effect store = {.kind = kind, .node = target, .operand_count = kind == EFFECT_VARIABLE ? 1 : 3};
    find_step(compiler, compiler->statement, &store);
    if (compiler->program->is_scan && is_in_handler(compiler) &&
        stores_failure(compiler->program, target, store.amount))
        store.verb.traits = VERB_MARKS_FAILURE;
    // One store cannot both change a thing and put it back; but an item may go by a call.
    else if (!(compiler->uses[name] & USE_STORED_TWICE) &&
             !(target->kind == NODE_INDEX && may_shrink(compiler, target->first)))
        return;
    store.is_balanced = store.step && takes_back(compiler, compiler->next_statement, &store);
    emit_effect(compiler, store);
}
