// Checks of what an object's keys are and hold, and readers of the plain data among them.
#pragma once

#include "frontend/json/text/json.h"

typedef enum Shape {
#define X(id, kinds, wanted) SHAPE_##id,
#include "frontend/json/text/shapes.def"
#undef X
} Shape;

typedef enum Presence {
    PRESENCE_OPTIONAL,
    PRESENCE_REQUIRED,
    PRESENCE_KEYWORD, // optional, and passed to its call by name
} Presence;

// One key that an object may have. A list of them ends with END_OF_FIELDS.
typedef struct Field {
    const char *key;
    Shape shape;
    Presence presence;
    RuntimeSet runtimes; // those that have what it stands for
} Field;

// clang-format off
#define OPTIONAL(key, shape) {key, SHAPE_##shape, PRESENCE_OPTIONAL, ON_ALL}
#define REQUIRED(key, shape) {key, SHAPE_##shape, PRESENCE_REQUIRED, ON_ALL}
#define END_OF_FIELDS OPTIONAL(NULL, ANY)
// clang-format on

// What anything that has a site may carry.
#define ANNOTATION_FIELDS                                                                          \
    OPTIONAL("comment", ANY), OPTIONAL("allow", HAZARDS), OPTIONAL("source", SOURCE),              \
        OPTIONAL("assumed", BOOLEAN)
extern const Field annotation_fields[];

// The field with that key, or NULL.
const Field *field_named(const Field *fields, const char *key);

// Returns `json`, whose kind the shape allows. What lies inside it is its reader's to check.
const Json *check_shape(Builder *builder, const Json *json, Shape shape);
// That `json` is an object with no keys but those of `fields` and `more`, which may be NULL.
// `what` names the object in messages: by a phrase, or by the key that says what it is.
void check_fields(Builder *builder, const Json *json, const char *what, const Field *fields,
                  const Field *more);
void check_length(Builder *builder, const Json *list, uint32_t least, uint32_t most);

// The index of a string among `count` names.
uint32_t read_choice(Builder *builder, const Json *json, const char *what, const char *const *names,
                     uint32_t count);

// Where `json` is NULL, these return `otherwise` or NO_TIME.
uint64_t read_whole(Builder *builder, const Json *json, uint64_t most, uint64_t otherwise);
bool read_boolean(const Json *json, bool otherwise);
int64_t read_time_ns(Builder *builder, const Json *json);

RuntimeSet read_runtime(Builder *builder, const Json *name);
RuntimeSet read_runtimes(Builder *builder, const Json *list);
// A name, or "*" for all.
HazardSet read_hazard(Builder *builder, const Json *name);
// One name or a list of them; NULL is none.
HazardSet read_hazards(Builder *builder, const Json *names);
// A list of names; NULL is none.
DoubtSet read_doubts(Builder *builder, const Json *names);
