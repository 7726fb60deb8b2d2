// The program's strings, each held once.
#include "scenario/loader.h"

#include <xxhash.h>

guint text_hash(const void *text) {
    return (guint)XXH3_64bits(text, strlen(text));
}

static guint chars_hash(const void *key) {
    const Chars *chars = key;
    return (guint)XXH3_64bits(chars->bytes, chars->length);
}

static gboolean chars_equal(const void *left_key, const void *right_key) {
    const Chars *left = left_key;
    const Chars *right = right_key;
    return left->length == right->length && memcmp(left->bytes, right->bytes, left->length) == 0;
}

static Name *find_name(const Program *program, Chars chars) {
    return g_hash_table_lookup(program->string_index, &chars);
}

Symbol program_find_symbol(const Program *program, const char *bytes, size_t length) {
    const Name *name = find_name(program, (Chars){bytes, (uint32_t)length});
    return name ? name->symbol : NO_SYMBOL;
}

Name *intern_chars(Loader *loader, Chars chars) {
    Program *program = &loader->scenario->program;
    Name *name = find_name(program, chars);
    if (name)
        return name;
    name = NEW_KEPT(loader, Name, 1);
    name->chars = (Chars){keep_text(loader, chars.bytes, chars.length), chars.length};
    name->symbol = program->string_count++;
    *(loader->last_name ? &loader->last_name->next : &loader->first_name) = name;
    loader->last_name = name;
    g_hash_table_add(program->string_index, name);
    return name;
}

Name *intern(Loader *loader, const char *text) {
    return intern_chars(loader, (Chars){text, (uint32_t)strlen(text)});
}

Name *intern_name(Loader *loader, const char *text, Place place) {
    if (*text == '\0')
        reject(loader, place, "a name cannot be empty");
    if (*text == '$' || *text == '*')
        reject(loader, place, "a name cannot begin with %c; did you mean %s?", *text,
               quoted(loader, text + 1));
    return intern(loader, text);
}

void symbols_begin(Loader *loader) {
    loader->scenario->program.string_index = g_hash_table_new(chars_hash, chars_equal);
#define X(id, text) intern(loader, text);
    KNOWN_SYMBOLS(X)
#undef X
}

void symbols_finish(Loader *loader) {
    Program *program = &loader->scenario->program;
    Chars *strings = NEW_KEPT(loader, Chars, program->string_count);
    for (const Name *name = loader->first_name; name; name = name->next)
        strings[name->symbol] = name->chars;
    program->strings = strings;
}
