// The "replay" block, which makes a scenario a witness.
#include "frontend/json/lower/lower.h"

enum {
    REPLAY_VERSION = 1
};

static Indices read_indices(Builder *builder, const Json *list) {
    uint32_t *indices = NEW_KEPT(builder, uint32_t, list->count);
    for (uint32_t index = 0; index < list->count; index++)
        indices[index] = (uint32_t)read_whole(builder, &list->items[index], INT32_MAX, 0);
    return (Indices){indices, list->count};
}

static Indices read_order(Builder *builder, const Json *list, bool is_permutation) {
    Indices order = read_indices(builder, list);
    GHashTable *seen = g_hash_table_new(g_int_hash, g_int_equal);
    uint32_t index = 0;
    while (index < order.count && (!is_permutation || order.at[index] < order.count) &&
           g_hash_table_add(seen, (uint32_t *)&order.at[index]))
        index++;
    g_hash_table_destroy(seen);
    if (index < order.count)
        reject(builder, list->items[index].place, "\"%s\" must hold each index %s", list->key,
               is_permutation ? "below its length once" : "at most once");
    return order;
}

static uint64_t read_counter(Builder *builder, const Json *json, const char *key) {
    return read_whole(builder, json_member(json, key), INT64_MAX, 0);
}

static Nodes read_durations(Builder *builder, const Json *list) {
    Nodes durations = nodes_new(builder, list->count);
    for (uint32_t index = 0; index < list->count; index++)
        nodes_add(&durations,
                  node_literal(builder, check_shape(builder, &list->items[index], SHAPE_SECONDS)));
    return durations;
}

static void read_timers(Builder *builder, Replay *replay, const Json *list) {
    static const Field fields[] = {REQUIRED("after_callbacks", WHOLE), REQUIRED("fire", LIST),
                                   END_OF_FIELDS};
    ReplayedTimers *timers = NEW_KEPT(builder, ReplayedTimers, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = &list->items[index];
        check_fields(builder, json, "an entry of \"timers\"", fields, NULL);
        timers[index].after_callbacks = read_counter(builder, json, "after_callbacks");
        timers[index].fire = read_order(builder, json_member(json, "fire"), false);
    }
    replay->timers = timers;
    replay->timers_count = list->count;
}

static void read_sets(Builder *builder, Replay *replay, const Json *list) {
    static const Field fields[] = {REQUIRED("walk", WHOLE), REQUIRED("order", LIST), END_OF_FIELDS};
    ReplayedSet *sets = NEW_KEPT(builder, ReplayedSet, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *json = &list->items[index];
        check_fields(builder, json, "an entry of \"sets\"", fields, NULL);
        sets[index].walk = read_counter(builder, json, "walk");
        sets[index].order = read_order(builder, json_member(json, "order"), true);
    }
    replay->sets = sets;
    replay->set_count = list->count;
}

static const External *read_external_name(Builder *builder, const Json *json) {
    const External *external = intern(builder, json->text)->external;
    if (external)
        return external;
    const Exploration *exploration = &builder->scenario->explore;
    Suggestion suggestion = {.written = json->text};
    for (uint32_t index = 0; index < exploration->external_count; index++)
        suggestion_offer(&suggestion, exploration->externals[index].name);
    reject_unknown(builder, json->place, "external", &suggestion);
}

static ReplayedOutside read_outside_event(Builder *builder, const Json *json) {
    static const Field fields[] = {REQUIRED("after_callbacks", WHOLE),
                                   OPTIONAL("after_timers", BOOLEAN),
                                   OPTIONAL("at", SECONDS),
                                   OPTIONAL("cancel", STRING),
                                   OPTIONAL("interrupt", BOOLEAN),
                                   OPTIONAL("external", STRING),
                                   END_OF_FIELDS};
    check_fields(builder, json, "an entry of \"outside\"", fields, NULL);
    const Json *cancel = json_member(json, "cancel");
    const Json *external = json_member(json, "external");
    bool interrupts = read_boolean(json_member(json, "interrupt"), false);
    if ((cancel != NULL) + (external != NULL) + interrupts != 1)
        reject(builder, json->place,
               "an outside event is one of \"cancel\", \"interrupt\" and \"external\"");
    int64_t at_ns = read_time_ns(builder, json_member(json, "at"));
    return (ReplayedOutside){
        .kind = cancel     ? OUTSIDE_CANCEL
                : external ? OUTSIDE_EXTERNAL
                           : OUTSIDE_INTERRUPT,
        .site = enter_site(builder, NULL, json->place),
        .after_callbacks = read_counter(builder, json, "after_callbacks"),
        .after_timers = read_boolean(json_member(json, "after_timers"), false),
        .at_ns = MAX(at_ns, 0),
        .task = cancel ? read_task_pattern(builder, cancel).name.bytes : NULL,
        .external = external ? read_external_name(builder, external) : NULL,
    };
}

static void read_outside(Builder *builder, Replay *replay, const Json *list) {
    ReplayedOutside *events = NEW_KEPT(builder, ReplayedOutside, list->count);
    for (uint32_t index = 0; index < list->count; index++)
        events[index] = read_outside_event(builder, &list->items[index]);
    replay->outside = events;
    replay->outside_count = list->count;
}

void read_replay(Builder *builder, const Json *json) {
    static const Field fields[] = {REQUIRED("version", WHOLE),
                                   REQUIRED("runtime", STRING),
                                   OPTIONAL("until", SECONDS),
                                   OPTIONAL("repeats_after", WHOLE),
                                   OPTIONAL("durations", LIST),
                                   OPTIONAL("choices", LIST),
                                   OPTIONAL("timers", LIST),
                                   OPTIONAL("sets", LIST),
                                   OPTIONAL("outside", LIST),
                                   OPTIONAL("guesses", LIST),
                                   OPTIONAL("doubts", NAMES),
                                   OPTIONAL("comment", ANY),
                                   END_OF_FIELDS};
    // A later version may have other keys.
    const Json *version = json_member(json, "version");
    if (read_whole(builder, version, INT64_MAX, REPLAY_VERSION) != REPLAY_VERSION)
        reject(builder, version->place, "this cancelsim reads only witnesses of version %d",
               REPLAY_VERSION);
    check_fields(builder, json, "\"replay\"", fields, NULL);

    Replay *replay = NEW_KEPT(builder, Replay, 1);
    replay->site = enter_site(builder, NULL, json->key_place);
    const Json *runtime = json_member(json, "runtime");
    RuntimeSet runtimes = read_runtime(builder, runtime);
    if (runtimes == ON_CPYTHON)
        reject(builder, runtime->place, "a witness is for one runtime, such as \"cpython-3.13\"");
    replay->runtime = (RuntimeId)g_bit_nth_lsf(runtimes, -1);
    if (json_member(json, "until"))
        builder->scenario->until_ns = read_time_ns(builder, json_member(json, "until"));
    replay->repeats_after = read_whole(builder, json_member(json, "repeats_after"), INT64_MAX, 0);
    replay->durations = read_durations(builder, json_section(json, "durations"));
    replay->choices = read_indices(builder, json_section(json, "choices"));
    replay->guesses = read_indices(builder, json_section(json, "guesses"));
    replay->doubts = read_doubts(builder, json_member(json, "doubts"));
    replay->has_doubts = json_member(json, "doubts") != NULL;
    replay->has_guesses = json_member(json, "guesses") != NULL;
    read_timers(builder, replay, json_section(json, "timers"));
    read_sets(builder, replay, json_section(json, "sets"));
    read_outside(builder, replay, json_section(json, "outside"));
    builder->scenario->replay = replay;
    builder->scenario->replay_source = json->source;
}
