// The keys at the top of a scenario.
#include "frontend/json/loader.h"

static const Field top_level_fields[] = {OPTIONAL("coroutines", TABLE),
                                         OPTIONAL("functions", TABLE),
                                         OPTIONAL("classes", TABLE),
                                         OPTIONAL("exceptions", TABLE),
                                         OPTIONAL("globals", TABLE),
                                         OPTIONAL("runtimes", RUNTIMES),
                                         OPTIONAL("until", SECONDS),
                                         OPTIONAL("interrupt_at", SECONDS),
                                         OPTIONAL("expect", LIST),
                                         OPTIONAL("explore", TABLE),
                                         OPTIONAL("name", STRING),
                                         OPTIONAL("description", STRING),
                                         END_OF_FIELDS};

// What tools write, and so is not offered as a choice in messages.
static const Field generated_fields[] = {OPTIONAL("$schema", STRING),
                                         OPTIONAL("comment", ANY),
                                         OPTIONAL("script", STEPS),
                                         OPTIONAL("sources", TABLE),
                                         OPTIONAL("assumptions", LIST),
                                         OPTIONAL("replay", TABLE),
                                         END_OF_FIELDS};

static const char *read_text(Loader *loader, const Json *json) {
    return json ? keep_chars(loader, json->text).bytes : NULL;
}

static void read_declared_runtimes(Loader *loader, const Json *list) {
    Scenario *scenario = loader->scenario;
    check_length(loader, list, 1, UNLIMITED);
    RuntimeSet seen = 0;
    for (uint32_t index = 0; index < list->count; index++) {
        RuntimeSet named = read_runtime(loader, &list->items[index]) & ~seen;
        seen |= named;
        for (RuntimeId id = RUNTIME_COUNT; id-- > 0;)
            if (named & runtime_bit(id))
                scenario->declared[scenario->declared_count++] = id;
    }
}

static void read_assumptions(Loader *loader, const Json *list) {
    static const Field fields[] = {REQUIRED("source", SOURCE), REQUIRED("text", STRING),
                                   END_OF_FIELDS};
    Assumption *assumptions = NEW_KEPT(loader, Assumption, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = &list->items[index];
        Context outer = loader->context;
        check_fields(loader, json, "an assumption", fields, NULL);
        assumptions[index].site = enter_site(loader, json, json->place);
        assumptions[index].text = read_text(loader, json_member(json, "text"));
        loader->context = outer;
    }
    loader->scenario->assumptions = assumptions;
    loader->scenario->assumption_count = list->count;
}

void read_scenario(Loader *loader, const Json *root) {
    Scenario *scenario = loader->scenario;
    check_fields(loader, root, "the scenario", top_level_fields, generated_fields);
    if (json_member(root, "sources"))
        read_sources(loader, json_member(root, "sources"));
    scenario->name = read_text(loader, json_member(root, "name"));
    scenario->description = read_text(loader, json_member(root, "description"));
    scenario->until_ns = read_time_ns(loader, json_member(root, "until"));
    scenario->interrupt_ns = read_time_ns(loader, json_member(root, "interrupt_at"));
    if (json_member(root, "runtimes"))
        read_declared_runtimes(loader, json_member(root, "runtimes"));
    read_program(loader, root);
    read_exploration(loader, json_member(root, "explore"));
    scenario->expectations = read_expectations(loader, json_member(root, "expect"), false);
    if (json_member(root, "replay"))
        read_replay(loader, json_member(root, "replay"));
    read_assumptions(loader, json_section(root, "assumptions"));
    resolve_scopes(loader);
}
