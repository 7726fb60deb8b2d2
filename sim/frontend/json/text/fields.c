#include "frontend/json/loader.h"

#include <inttypes.h>
#include <math.h>

#define LATEST_SECOND (INT64_MAX / SECOND_NS - 1)

static const struct {
    JsonKind kinds;
    const char *wanted;
} shapes[] = {
#define X(id, kinds, wanted) {kinds, wanted},
#include "frontend/json/text/shapes.def"
#undef X
};

const Field annotation_fields[] = {ANNOTATION_FIELDS, END_OF_FIELDS};

static const char *describe(Builder *builder, const Json *json) {
    if (json->kind & (JSON_LIST | JSON_OBJECT))
        return json->kind == JSON_LIST ? "a list" : "an object";
    if (json->kind & JSON_STRING)
        return phrase(builder, "the string %s", quoted(builder, json->text));
    return keep_text(builder, json->source.bytes, json->source.length);
}

// The usual slips with a string.
static const char *advise(Builder *builder, const Json *json, JsonKind allowed) {
    if (json->kind == JSON_VARIABLE && allowed & JSON_TEXT)
        return phrase(builder, "; did you mean %s?", quoted(builder, json->text + 1));
    if (json->kind != JSON_TEXT)
        return "";
    char *end = NULL;
    g_ascii_strtod(json->text, &end);
    if (allowed & JSON_NUMBER && end > json->text)
        return *end ? "; a number has no quotes and no unit" : "; leave out the quotes";
    if (allowed & JSON_VARIABLE && !(allowed & JSON_BOOLEAN))
        return phrase(builder, "; did you mean %s?",
                      quoted(builder, phrase(builder, "$%s", json->text)));
    return "";
}

const Json *check_shape(Builder *builder, const Json *json, Shape shape) {
    if (json->kind & shapes[shape].kinds)
        return json;
    reject(builder, json->place, "%s %s, not %s%s",
           json->key ? phrase(builder, "%s must be", quoted(builder, json->key)) : "expected",
           shapes[shape].wanted, describe(builder, json),
           advise(builder, json, shapes[shape].kinds));
}

const Field *field_named(const Field *fields, const char *key) {
    for (; fields && fields->key; fields++)
        if (same_text(fields->key, key))
            return fields;
    return NULL;
}

static const char *title(Builder *builder, const char *what, const Field *fields) {
    return same_text(what, fields[0].key) ? quoted(builder, what) : what;
}

static _Noreturn void reject_key(Builder *builder, const Json *member, const char *what,
                                 const Field *fields, const Field *more) {
    Suggestion own = {.written = member->key};
    for (; fields->key; fields++)
        suggestion_offer(&own, fields->key);
    Suggestion all = own;
    for (; more && more->key; more++)
        suggestion_offer(&all, more->key);
    reject(builder, member->key_place, "unknown key %s in %s%s", quoted(builder, member->key), what,
           suggest(builder, all.nearest ? &all : &own));
}

void check_fields(Builder *builder, const Json *json, const char *what, const Field *fields,
                  const Field *more) {
    if (json->kind != JSON_OBJECT)
        reject(builder, json->place, "%s must be an object, not %s", what, describe(builder, json));
    uint64_t given = 0; // a bit for each of `fields`
    for (uint32_t index = 0; index < json->count; index++) {
        const Json *member = &json->items[index];
        const Field *field = field_named(fields, member->key);
        if (field)
            given |= UINT64_C(1) << (field - fields);
        else
            field = field_named(more, member->key);
        if (!field)
            reject_key(builder, member, title(builder, what, fields), fields, more);
        check_shape(builder, member, field->shape);
    }
    for (const Field *field = fields; field->key; field++)
        if (field->presence == PRESENCE_REQUIRED && !(given >> (field - fields) & 1))
            reject(builder, json->place, "%s needs the key \"%s\", with %s",
                   title(builder, what, fields), field->key, shapes[field->shape].wanted);
}

void check_length(Builder *builder, const Json *list, uint32_t least, uint32_t most) {
    if (list->count >= least && list->count <= most)
        return;
    uint32_t bound = list->count < least ? least : most;
    reject(builder, list->place, "%s needs %s%u item%s, not %u",
           list->key ? quoted(builder, list->key) : "this list",
           least == most         ? ""
           : list->count < least ? "at least "
                                 : "at most ",
           bound, bound == 1 ? "" : "s", list->count);
}

uint32_t read_choice(Builder *builder, const Json *json, const char *what, const char *const *names,
                     uint32_t count) {
    Suggestion suggestion = {.written = check_shape(builder, json, SHAPE_STRING)->text};
    for (uint32_t index = 0; index < count; index++)
        if (same_text(json->text, names[index]))
            return index;
    for (uint32_t index = 0; index < count; index++)
        suggestion_offer(&suggestion, names[index]);
    reject_unknown(builder, json->place, what, &suggestion);
}

static void check_range(Builder *builder, const Json *json, uint64_t most) {
    const char *subject = json->key ? json->key : "this number";
    if (json_number(json) < 0)
        reject(builder, json->place, "%s cannot be negative", subject);
    if (json_number(json) > (double)most)
        reject(builder, json->place, "%s can be at most %" PRIu64, subject, most);
}

uint64_t read_whole(Builder *builder, const Json *json, uint64_t most, uint64_t otherwise) {
    if (!json)
        return otherwise;
    check_range(builder, check_shape(builder, json, SHAPE_WHOLE), most);
    return (uint64_t)json->integer;
}

bool read_boolean(const Json *json, bool otherwise) {
    return json ? json->truth : otherwise;
}

int64_t read_time_ns(Builder *builder, const Json *json) {
    if (!json)
        return NO_TIME;
    check_range(builder, json, LATEST_SECOND);
    // A double has too few digits for the nanoseconds of a long run, so the fraction is read apart.
    char *point = NULL;
    int64_t seconds = g_ascii_strtoll(json->source.bytes, &point, 10);
    if (*point == '.' && g_ascii_tolower(point[1 + strspn(point + 1, "0123456789")]) != 'e')
        return seconds * SECOND_NS + llround(g_ascii_strtod(point, NULL) * (double)SECOND_NS);
    double whole = floor(json_number(json));
    return (int64_t)whole * SECOND_NS + llround((json_number(json) - whole) * (double)SECOND_NS);
}

RuntimeSet read_runtime(Builder *builder, const Json *name) {
    static const char *const names[] = {
#define X(id, text, release) text,
        RUNTIMES(X)
#undef X
            "cpython"};
    return runtime_set_named(
        names[read_choice(builder, name, "runtime", names, G_N_ELEMENTS(names))]);
}

RuntimeSet read_runtimes(Builder *builder, const Json *list) {
    RuntimeSet runtimes = 0;
    for (uint32_t index = 0; index < list->count; index++)
        runtimes |= read_runtime(builder, &list->items[index]);
    return runtimes;
}

HazardSet read_hazard(Builder *builder, const Json *name) {
    static const char *const names[] = {
#define X(id, text, when, mend) text,
#include "program/hazards.def"
#undef X
        "*"};
    uint32_t index = read_choice(builder, name, "hazard", names, G_N_ELEMENTS(names));
    return index == HAZARD_COUNT ? (1U << HAZARD_COUNT) - 1 : 1U << index;
}

HazardSet read_hazards(Builder *builder, const Json *names) {
    if (names && names->kind != JSON_LIST)
        return read_hazard(builder, names);
    HazardSet hazards = 0;
    for (uint32_t index = 0; names && index < names->count; index++)
        hazards |= read_hazard(builder, &names->items[index]);
    return hazards;
}

DoubtSet read_doubts(Builder *builder, const Json *names) {
    DoubtSet doubts = 0;
    for (uint32_t index = 0; names && index < names->count; index++)
        doubts |=
            1U << read_choice(builder, &names->items[index], "doubt", doubt_names, DOUBT_COUNT);
    return doubts;
}
