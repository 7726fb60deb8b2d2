// The "explore" block and its defaults.
#include "frontend/json/lower/lower.h"

enum {
    DEFAULT_MAX_CANCELS = 1,
    DEFAULT_TIES = 2,
    DEFAULT_MAX_EXTERNAL_CALLS = 1,
};

static Expectations default_expectations(Loader *loader, SiteId site) {
    static const HazardId hazards[] = {HAZARD_LOST_CANCEL, HAZARD_DROPPED_RESULT,
                                       HAZARD_LEAKED_RESOURCE};
    Expectation *expectations = NEW_KEPT(loader, Expectation, G_N_ELEMENTS(hazards));
    for (size_t index = 0; index < G_N_ELEMENTS(hazards); index++) {
        char text[64];
        g_stpcpy(g_stpcpy(g_stpcpy(text, "{\"no_hazard\": \""), hazard_info[hazards[index]].name),
                 "\"}");
        expectations[index] = (Expectation){.kind = EXPECT_NO_HAZARD,
                                            .site = site,
                                            .source = keep_chars(loader, text),
                                            .on = ON_ALL,
                                            .within_ns = NO_TIME,
                                            .hazards = 1U << hazards[index]};
    }
    return (Expectations){expectations, G_N_ELEMENTS(hazards)};
}

static External read_external(Loader *loader, const Json *json) {
    static const Field fields[] = {REQUIRED("do", STEPS), OPTIONAL("max", WHOLE),
                                   OPTIONAL("global", NAMES), END_OF_FIELDS};
    Context outer = loader->context;
    check_fields(loader, json, "an external", fields, annotation_fields);
    enter_site(loader, json, json->key_place);
    Name *name = intern_name(loader, json->key, json->key_place);
    Scope *handler = scope_new(loader, json->key, NULL);
    read_signature(loader, handler, json);
    lower_body(loader, handler, json_member(json, "do"));
    uint64_t max =
        read_whole(loader, json_member(json, "max"), INT32_MAX, DEFAULT_MAX_EXTERNAL_CALLS);
    loader->context = outer;
    return (External){name->chars.bytes, handler->id, (uint32_t)max};
}

static void read_externals(Loader *loader, Exploration *exploration, const Json *table) {
    External *externals = NEW_KEPT(loader, External, table->count);
    for (uint32_t index = 0; index < table->count; index++) {
        externals[index] = read_external(loader, &table->items[index]);
        intern(loader, externals[index].name)->external = &externals[index];
    }
    exploration->externals = externals;
    exploration->external_count = table->count;
}

static void read_cancelled_tasks(Loader *loader, Exploration *exploration, const Json *list) {
    TaskPattern *tasks = NEW_KEPT(loader, TaskPattern, list->count);
    for (uint32_t index = 0; index < list->count; index++)
        tasks[index] = read_task_pattern(loader, &list->items[index]);
    exploration->cancel = tasks;
    exploration->cancel_count = list->count;
    exploration->cancels_entry = false;
}

static void read_block(Loader *loader, Exploration *exploration, const Json *json) {
    const Json *external = json_member(json, "external");
    const Json *cancel = json_member(json, "cancel");
    const Json *ties = json_member(json, "ties");
    // Externals go first, for they may start tasks that the rest names.
    if (external)
        read_externals(loader, exploration, external);
    if (cancel)
        read_cancelled_tasks(loader, exploration, cancel);
    exploration->max_cancels = (uint32_t)read_whole(loader, json_member(json, "max_cancels"),
                                                    INT32_MAX, DEFAULT_MAX_CANCELS);
    if (ties && ties->kind == JSON_BOOLEAN)
        exploration->ties = ties->truth ? UNLIMITED : 0;
    else
        exploration->ties = (uint32_t)read_whole(loader, ties, INT32_MAX, DEFAULT_TIES);
    exploration->interrupt = read_boolean(json_member(json, "interrupt"), false);
    exploration->allowed = read_hazards(loader, json_member(json, "allow"));
}

void read_exploration(Loader *loader, const Json *json) {
    static const Field fields[] = {OPTIONAL("cancel", NAMES),   OPTIONAL("max_cancels", WHOLE),
                                   OPTIONAL("ties", TIES),      OPTIONAL("interrupt", BOOLEAN),
                                   OPTIONAL("external", TABLE), OPTIONAL("expect", LIST),
                                   OPTIONAL("comment", ANY),    OPTIONAL("source", SOURCE),
                                   OPTIONAL("allow", HAZARDS),  END_OF_FIELDS};
    static const TaskPattern main_task = {.name = {"main", sizeof "main" - 1}};
    Exploration *exploration = &loader->scenario->explore;
    *exploration = (Exploration){.declared = json != NULL,
                                 .cancel = &main_task,
                                 .cancel_count = 1,
                                 .cancels_entry = true,
                                 .max_cancels = DEFAULT_MAX_CANCELS,
                                 .ties = DEFAULT_TIES};
    Context outer = loader->context;
    SiteId site = 0;
    if (json) {
        site = enter_site(loader, json, json->key_place);
        check_fields(loader, json, "\"explore\"", fields, NULL);
        read_block(loader, exploration, json);
    }
    const Json *expect = json ? json_member(json, "expect") : NULL;
    exploration->expectations =
        expect ? read_expectations(loader, expect, true) : default_expectations(loader, site);
    loader->context = outer;
}
