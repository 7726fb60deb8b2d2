// The "explore" block and its defaults.
#include "frontend/json/lower/lower.h"

enum {
    DEFAULT_MAX_CANCELS = 1,
    DEFAULT_TIES = 2,
    DEFAULT_GUESSES = 2,
    DEFAULT_MAX_EXTERNAL_CALLS = 1,
};

static External read_external(Builder *builder, const Json *json) {
    static const Field fields[] = {REQUIRED("do", STEPS), OPTIONAL("max", WHOLE),
                                   OPTIONAL("global", NAMES), END_OF_FIELDS};
    BuildContext outer = builder->context;
    check_fields(builder, json, "an external", fields, annotation_fields);
    enter_site(builder, json, json->key_place);
    Name *name = intern_name(builder, json->key, json->key_place);
    Draft *handler = draft_new(builder, json->key, NULL);
    read_signature(builder, handler, json);
    lower_body(builder, handler, json_member(json, "do"));
    uint64_t max =
        read_whole(builder, json_member(json, "max"), INT32_MAX, DEFAULT_MAX_EXTERNAL_CALLS);
    builder->context = outer;
    return (External){name->chars.bytes, handler->id, (uint32_t)max};
}

static void read_externals(Builder *builder, Exploration *exploration, const Json *table) {
    External *externals = NEW_KEPT(builder, External, table->count);
    for (uint32_t index = 0; index < table->count; index++) {
        externals[index] = read_external(builder, &table->items[index]);
        intern(builder, externals[index].name)->external = &externals[index];
    }
    exploration->externals = externals;
    exploration->external_count = table->count;
}

static void read_cancelled_tasks(Builder *builder, Exploration *exploration, const Json *list) {
    TaskPattern *tasks = NEW_KEPT(builder, TaskPattern, list->count);
    for (uint32_t index = 0; index < list->count; index++)
        tasks[index] = read_task_pattern(builder, &list->items[index]);
    exploration->cancel = tasks;
    exploration->cancel_count = list->count;
    exploration->cancels_entry = false;
}

static void read_block(Builder *builder, Exploration *exploration, const Json *json) {
    const Json *external = json_member(json, "external");
    const Json *cancel = json_member(json, "cancel");
    const Json *ties = json_member(json, "ties");
    // Externals go first, for they may start tasks that the rest names.
    if (external)
        read_externals(builder, exploration, external);
    if (cancel)
        read_cancelled_tasks(builder, exploration, cancel);
    exploration->max_cancels = (uint32_t)read_whole(builder, json_member(json, "max_cancels"),
                                                    INT32_MAX, DEFAULT_MAX_CANCELS);
    if (ties && ties->kind == JSON_BOOLEAN)
        exploration->ties = ties->truth ? UNLIMITED : 0;
    else
        exploration->ties = (uint32_t)read_whole(builder, ties, INT32_MAX, DEFAULT_TIES);
    exploration->guesses =
        (uint32_t)read_whole(builder, json_member(json, "guesses"), INT32_MAX, DEFAULT_GUESSES);
    exploration->has_own_guesses = json_member(json, "guesses") != NULL;
    exploration->doubts = read_doubts(builder, json_member(json, "doubts"));
    exploration->interrupt = read_boolean(json_member(json, "interrupt"), false);
    exploration->allowed = read_hazards(builder, json_member(json, "allow"));
}

void read_exploration(Builder *builder, const Json *json) {
    static const Field fields[] = {
        OPTIONAL("cancel", NAMES),      OPTIONAL("max_cancels", WHOLE), OPTIONAL("ties", TIES),
        OPTIONAL("interrupt", BOOLEAN), OPTIONAL("external", TABLE),    OPTIONAL("expect", LIST),
        OPTIONAL("comment", ANY),       OPTIONAL("source", SOURCE),     OPTIONAL("allow", HAZARDS),
        OPTIONAL("guesses", WHOLE),     OPTIONAL("doubts", NAMES),      END_OF_FIELDS};
    static const TaskPattern main_task = {.name = {"main", sizeof "main" - 1}};
    Exploration *exploration = &builder->scenario->explore;
    *exploration = (Exploration){.declared = json != NULL,
                                 .cancel = &main_task,
                                 .cancel_count = 1,
                                 .cancels_entry = true,
                                 .max_cancels = DEFAULT_MAX_CANCELS,
                                 .ties = DEFAULT_TIES,
                                 .guesses = DEFAULT_GUESSES};
    BuildContext outer = builder->context;
    if (json) {
        enter_site(builder, json, json->key_place);
        check_fields(builder, json, "\"explore\"", fields, NULL);
        read_block(builder, exploration, json);
    }
    const Json *expect = json ? json_member(json, "expect") : NULL;
    if (expect)
        exploration->expectations = read_expectations(builder, expect, true);
    builder->context = outer;
}
