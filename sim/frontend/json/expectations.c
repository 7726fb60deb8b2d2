#include "frontend/json/lower/lower.h"

// For each ExpectationKind: the key that says which it is, and the others that it takes.
static const Field expectation_fields[][4] = {
    [EXPECT_ORDER] = {REQUIRED("order", LIST)},
    [EXPECT_LOGS] = {REQUIRED("logs", LIST)},
    [EXPECT_NEVER] = {REQUIRED("never", PATTERN)},
    [EXPECT_COUNT] = {REQUIRED("count", PATTERN), REQUIRED("is", WHOLE)},
    [EXPECT_WHENEVER] = {REQUIRED("whenever", PATTERN), REQUIRED("then", PATTERN),
                         OPTIONAL("within", SECONDS)},
    [EXPECT_ALWAYS] = {REQUIRED("always", VALUE)},
    [EXPECT_WHEN_IDLE] = {REQUIRED("when_idle", VALUE)},
    [EXPECT_AT_END] = {REQUIRED("at_end", VALUE)},
    [EXPECT_OUTCOME] = {REQUIRED("outcome", STRING), OPTIONAL("exception", STRING)},
    [EXPECT_HAZARD] = {REQUIRED("hazard", STRING)},
    [EXPECT_NO_HAZARD] = {REQUIRED("no_hazard", STRING)},
    [EXPECT_SQL] = {REQUIRED("sql", STRING), REQUIRED("rows", LIST)},
};

static const Field common_fields[] = {OPTIONAL("on", RUNTIMES), OPTIONAL("comment", ANY),
                                      OPTIONAL("source", SOURCE), END_OF_FIELDS};

const char *expectation_name(ExpectationKind kind) {
    return expectation_fields[kind][0].key;
}

static _Noreturn void reject_kindless(Builder *builder, const Json *json) {
    for (uint32_t index = 0; index < json->count; index++) {
        const Json *member = &json->items[index];
        Suggestion suggestion = {.written = member->key};
        bool is_option = field_named(common_fields, member->key);
        for (ExpectationKind kind = 0; kind < G_N_ELEMENTS(expectation_fields); kind++) {
            is_option |= field_named(expectation_fields[kind], member->key) != NULL;
            suggestion_offer(&suggestion, expectation_name(kind));
        }
        if (!is_option)
            reject_unknown(builder, member->key_place, "expectation", &suggestion);
    }
    reject(builder, json->place, "this object has no key that says which expectation it is");
}

// Returns the member that says which kind it is.
static const Json *find_kind(Builder *builder, const Json *json, ExpectationKind *found) {
    const Json *head = NULL;
    for (ExpectationKind kind = 0; kind < G_N_ELEMENTS(expectation_fields); kind++) {
        const Json *member = json_member(json, expectation_name(kind));
        if (member && head)
            reject(builder, MAX(member, head)->key_place,
                   "\"%s\" and \"%s\" are two expectations: give each its own object", head->key,
                   member->key);
        if (member) {
            head = member;
            *found = kind;
        }
    }
    if (!head)
        reject_kindless(builder, json);
    return head;
}

static void read_patterns(Builder *builder, Expectation *expectation, const Json *head,
                          const Json *then, bool explored) {
    bool is_list = head->kind == JSON_LIST;
    const Json *items = is_list ? head->items : head;
    uint32_t count = is_list ? head->count : 1;
    if (expectation->kind == EXPECT_ORDER)
        check_length(builder, head, 1, UNLIMITED);
    Pattern *patterns = NEW_KEPT(builder, Pattern, count + 1);
    for (uint32_t index = 0; index < count; index++) {
        if (expectation->kind == EXPECT_LOGS)
            check_shape(builder, &items[index], SHAPE_STRING);
        patterns[index] = read_pattern(builder, &items[index], explored);
    }
    if (then)
        patterns[count++] = read_pattern(builder, then, explored);
    expectation->patterns = patterns;
    expectation->pattern_count = count;
}

static FunctionId read_condition(Builder *builder, const Json *json) {
    // A bare string is always true, and is most likely a variable without its dollar.
    if (json->kind == JSON_TEXT)
        check_shape(builder, json, SHAPE_OBJECT);
    builder->context.in_condition = true;
    Draft *draft = draft_new(builder, "<condition>", NULL);
    lower_returned(builder, draft, json);
    return draft->id;
}

static void read_outcome(Builder *builder, Expectation *expectation, const Json *head,
                         const Json *exception) {
    static const char *const names[] = {
#define X(id, name, bad) name,
        OUTCOMES(X)
#undef X
    };
    expectation->outcome = read_choice(builder, head, "outcome", names, OUTCOME_COUNT);
    if (exception && expectation->outcome != OUTCOME_RAISED)
        reject(builder, exception->key_place,
               "\"exception\" goes only with the outcome \"raised\"");
    if (exception)
        expectation->exception = read_class_name(builder, exception);
}

static Nodes read_rows(Builder *builder, const Json *list) {
    Nodes rows = nodes_new(builder, list->count);
    for (uint32_t index = 0; index < list->count; index++) {
        const Json *cells = check_shape(builder, &list->items[index], SHAPE_LIST);
        Node *row = node_new(builder, NODE_LIST);
        row->items = nodes_new(builder, cells->count);
        for (uint32_t cell = 0; cell < cells->count; cell++)
            nodes_add(&row->items,
                      node_literal(builder, check_shape(builder, &cells->items[cell], SHAPE_CELL)));
        nodes_add(&rows, row);
    }
    return rows;
}

static void read_operands(Builder *builder, Expectation *expectation, const Json *json,
                          const Json *head, bool explored) {
    switch (expectation->kind) {
    case EXPECT_ALWAYS:
    case EXPECT_WHEN_IDLE:
    case EXPECT_AT_END:
        expectation->condition = read_condition(builder, head);
        break;
    case EXPECT_OUTCOME:
        read_outcome(builder, expectation, head, json_member(json, "exception"));
        break;
    case EXPECT_HAZARD:
    case EXPECT_NO_HAZARD:
        if (expectation->kind == EXPECT_HAZARD && same_text(head->text, "*"))
            reject(builder, head->place,
                   "\"hazard\" needs one hazard's name; \"*\" goes with \"no_hazard\"");
        expectation->hazards = read_hazard(builder, head);
        break;
    case EXPECT_SQL:
        if (explored)
            reject(builder, head->key_place,
                   "\"sql\" cannot be used under \"explore\", whose runs are not stored");
        expectation->sql = keep_chars(builder, head->text).bytes;
        expectation->rows = read_rows(builder, json_member(json, "rows"));
        break;
    default:
        read_patterns(builder, expectation, head, json_member(json, "then"), explored);
    }
}

static Expectation read_expectation(Builder *builder, const Json *json, bool explored) {
    Expectation expectation = {.source = json->source, .on = ON_ALL};
    const Json *head =
        find_kind(builder, check_shape(builder, json, SHAPE_EXPECTATION), &expectation.kind);
    BuildContext outer = builder->context;
    expectation.site = enter_site(builder, json, head->key_place);
    check_fields(builder, json, head->key, expectation_fields[expectation.kind], common_fields);
    const Json *on = json_member(json, "on");
    if (on) {
        check_length(builder, on, 1, UNLIMITED);
        builder->context.runtimes = expectation.on = read_runtimes(builder, on);
    }
    expectation.count = read_whole(builder, json_member(json, "is"), INT64_MAX, 0);
    expectation.within_ns = read_time_ns(builder, json_member(json, "within"));
    read_operands(builder, &expectation, json, head, explored);
    builder->context = outer;
    return expectation;
}

Expectations read_expectations(Builder *builder, const Json *list, bool explored) {
    uint32_t count = list ? list->count : 0;
    Expectation *expectations = NEW_KEPT(builder, Expectation, count);
    for (uint32_t index = 0; index < count; index++)
        expectations[index] = read_expectation(builder, &list->items[index], explored);
    return (Expectations){expectations, count};
}
