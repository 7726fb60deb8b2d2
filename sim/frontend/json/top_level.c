// The keys at the top of a scenario.
#include "frontend/json/loader.h"

static const Field top_level_fields[] = {
    OPTIONAL("coroutines", TABLE),   OPTIONAL("functions", TABLE),
    OPTIONAL("classes", TABLE),      OPTIONAL("exceptions", TABLE),
    OPTIONAL("globals", TABLE),      OPTIONAL("runtimes", RUNTIMES),
    OPTIONAL("until", SECONDS),      OPTIONAL("interrupt_at", SECONDS),
    OPTIONAL("expect", LIST),        OPTIONAL("explore", TABLE),
    OPTIONAL("pairs", TABLE),        OPTIONAL("name", STRING),
    OPTIONAL("description", STRING), END_OF_FIELDS};

// What tools write, and so is not offered as a choice in messages.
static const Field generated_fields[] = {
    OPTIONAL("$schema", STRING),  OPTIONAL("comment", ANY),
    OPTIONAL("script", STEPS),    OPTIONAL("is_open", BOOLEAN),
    OPTIONAL("is_scan", BOOLEAN), OPTIONAL("clocks", STRING),
    OPTIONAL("sources", TABLE),   OPTIONAL("assumptions", LIST),
    OPTIONAL("replay", TABLE),    END_OF_FIELDS};

static const char *read_text(Builder *builder, const Json *json) {
    return json ? keep_chars(builder, json->text).bytes : NULL;
}

static void read_declared_runtimes(Builder *builder, const Json *list) {
    Scenario *scenario = builder->scenario;
    check_length(builder, list, 1, UNLIMITED);
    RuntimeSet seen = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        RuntimeSet named = read_runtime(builder, &list->items[index]) & ~seen;
        seen |= named;
        for (RuntimeId id = RUNTIME_COUNT; id-- > 0;)
            if (named & runtime_bit(id))
                scenario->declared[scenario->declared_count++] = id;
    }
}

static void read_assumptions(Builder *builder, const Json *list) {
    static const Field fields[] = {REQUIRED("source", SOURCE), REQUIRED("text", STRING),
                                   END_OF_FIELDS};
    Assumption *assumptions = NEW_KEPT(builder, Assumption, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = &list->items[index];
        BuildContext outer = builder->context;
        check_fields(builder, json, "an assumption", fields, NULL);
        assumptions[index].site = enter_site(builder, json, json->place);
        assumptions[index].text = read_text(builder, json_member(json, "text"));
        builder->context = outer;
    }
    builder->scenario->assumptions = assumptions;
    builder->scenario->assumption_count = list->count;
}

static void read_pairs(Builder *builder, const Json *table) {
    CallPair *pairs = NEW_KEPT(builder, CallPair, table->count);
    for (uint32_t index = 0; index < table->count; index++) {
        const Json *pair = check_shape(builder, &table->items[index], SHAPE_NAME);
        pairs[index] =
            (CallPair){intern(builder, pair->key)->symbol, intern(builder, pair->text)->symbol};
    }
    builder->scenario->program.pairs = pairs;
    builder->scenario->program.pair_count = table->count;
}

void read_settings(Builder *builder, const Json *root) {
    Scenario *scenario = builder->scenario;
    check_fields(builder, root, "the scenario", top_level_fields, generated_fields);
    scenario->name = read_text(builder, json_member(root, "name"));
    scenario->description = read_text(builder, json_member(root, "description"));
    scenario->until_ns = read_time_ns(builder, json_member(root, "until"));
    scenario->interrupt_ns = read_time_ns(builder, json_member(root, "interrupt_at"));
    if (json_member(root, "runtimes"))
        read_declared_runtimes(builder, json_member(root, "runtimes"));
    read_pairs(builder, json_section(root, "pairs"));
    if (!builder->script)
        read_program(builder, root);
    read_exploration(builder, json_member(root, "explore"));
    scenario->expectations = read_expectations(builder, json_member(root, "expect"), false);
}

void read_scenario(Builder *builder, const Json *root) {
    if (root->kind == JSON_OBJECT && json_section(root, "sources")->kind == JSON_OBJECT)
        read_sources(builder, json_member(root, "sources"));
    read_settings(builder, root);
    builder->scenario->program.is_open = read_boolean(json_member(root, "is_open"), false);
    builder->scenario->program.is_scan = read_boolean(json_member(root, "is_scan"), false);
    const Json *clocks = json_member(root, "clocks");
    builder->scenario->program.has_real_clocks =
        clocks && read_choice(builder, clocks, "clocks", (const char *[]){"from zero", "real"}, 2);
    if (json_member(root, "replay"))
        read_replay(builder, json_member(root, "replay"));
    read_assumptions(builder, json_section(root, "assumptions"));
}
