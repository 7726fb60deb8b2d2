// The types of text, with the table of their methods.
#include "vm/objects/text/text.h"

#define COMMON_METHODS                                                                             \
    {"capitalize", text_capitalize, "", ON_CPYTHON},                                               \
        {"center", text_center, "/ width fillchar=", ON_ALL},                                      \
        {"count", text_count, "/ sub start= end=", ON_ALL},                                        \
        {"endswith", text_ends_with, "/ suffix start= end=", ON_ALL},                              \
        {"find", text_find, "/ sub start= end=", ON_ALL},                                          \
        {"index", text_index, "/ sub start= end=", ON_ALL},                                        \
        {"isalnum", text_is_alnum, "", ON_CPYTHON}, {"isalpha", text_is_alpha, "", ON_ALL},        \
        {"isdigit", text_is_digit, "", ON_ALL}, {"islower", text_is_lower, "", ON_ALL},            \
        {"isspace", text_is_space, "", ON_ALL}, {"isupper", text_is_upper, "", ON_ALL},            \
        {"join", text_join, "/ iterable", ON_ALL},                                                 \
        {"ljust", text_ljust, "/ width fillchar=", ON_CPYTHON}, {"lower", text_lower, "", ON_ALL}, \
        {"lstrip", text_lstrip, "/ chars=", ON_ALL},                                               \
        {"partition", text_partition, "/ sep", ON_ALL},                                            \
        {"removeprefix", text_remove_prefix, "/ prefix", ON_CPYTHON},                              \
        {"removesuffix", text_remove_suffix, "/ suffix", ON_CPYTHON},                              \
        {"replace", text_replace, "/m old new count=", ON_ALL},                                    \
        {"rfind", text_rfind, "/ sub start= end=", ON_ALL},                                        \
        {"rindex", text_rindex, "/ sub start= end=", ON_ALL},                                      \
        {"rjust", text_rjust, "/ width fillchar=", ON_CPYTHON},                                    \
        {"rpartition", text_rpartition, "/ sep", ON_ALL},                                          \
        {"rsplit", text_rsplit, "/m sep= maxsplit=", ON_ALL},                                      \
        {"rstrip", text_rstrip, "/ chars=", ON_ALL},                                               \
        {"split", text_split, "/m sep= maxsplit=", ON_ALL},                                        \
        {"splitlines", text_split_lines, "keepends=", ON_ALL},                                     \
        {"startswith", text_starts_with, "/ prefix start= end=", ON_ALL},                          \
        {"strip", text_strip, "/ chars=", ON_ALL}, {"title", text_title, "", ON_CPYTHON},          \
        {"upper", text_upper, "", ON_ALL}, {"zfill", text_zfill, "/ width", ON_CPYTHON},

static const Method string_methods[] = {
    {"encode", string_encode, "/m encoding= errors=", ON_ALL},
    {"format", string_format, "* **", ON_ALL},
    COMMON_METHODS{0},
};

enum {
    CHANGING_METHOD_COUNT = 3
};

// The methods that change a bytearray come first, and bytes have the rest.
static const Method binary_methods[] = {
    {"append", bytearray_append, "/ item", ON_ALL},
    {"clear", bytearray_clear, "", ON_CPYTHON},
    {"extend", bytearray_extend, "/ iterable", ON_ALL},
    [CHANGING_METHOD_COUNT] = {"decode", bytes_decode, "/m encoding= errors=", ON_ALL},
    {"hex", bytes_hex, "/m sep=", ON_ALL},
    COMMON_METHODS{0},
};

#define TEXT_TYPE(type_id, type_name, rows, ...)                                                   \
    .type = {.id = (type_id),                                                                      \
             .name = (type_name),                                                                  \
             .methods = (rows),                                                                    \
             .unmodelled = "casefold copy expandtabs format format_map fromhex insert isascii "    \
                           "isdecimal isidentifier isnumeric isprintable istitle maketrans pop "   \
                           "remove resize reverse swapcase translate",                             \
             .operate = text_operate,                                                              \
             .describe = text_describe,                                                            \
             .iterate = cursor_new,                                                                \
             __VA_ARGS__},                                                                         \
    .length = text_length, .contains = text_contains, .get_item = text_get_item

#define BYTE_VECTOR .fixed = {.size = sizeof(Vector)}, .item = {.size = 1}

const PythonType constant_string_type = {
    TEXT_TYPE(TYPE_CONSTANT_STRING, "str", string_methods, .fixed = {0})};
const PythonType string_type = {TEXT_TYPE(TYPE_STRING, "str", string_methods, BYTE_VECTOR)};
const PythonType bytes_type = {
    TEXT_TYPE(TYPE_BYTES, "bytes", &binary_methods[CHANGING_METHOD_COUNT], BYTE_VECTOR)};
const PythonType bytearray_type = {
    TEXT_TYPE(TYPE_BYTEARRAY, "bytearray", binary_methods,
              .fixed = {.size = sizeof(ByteArray), .refs = FIELD(ByteArray, contents)}),
    .set_item = bytearray_set_item,
    .update = bytearray_update,
};
