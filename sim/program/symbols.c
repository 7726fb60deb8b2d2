// The program's strings, each held once. Their index lies in the scenario's arena, for to grow and
// free a GHashTable would take a tenth of the time of loading a small file.
#include "program/builder.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    FIRST_BUCKET_COUNT = 128
};

struct StringIndex {
    uint32_t bucket_count; // a power of two
    Name *buckets[];
};

static guint chars_hash(Chars chars) {
    return (guint)XXH3_64bits(chars.bytes, chars.length);
}

guint text_hash(const void *text) {
    return chars_hash((Chars){text, (uint32_t)strlen(text)});
}

static Name *find_name(const StringIndex *index, Chars chars, uint32_t hash) {
    Name *name = index->buckets[hash & (index->bucket_count - 1)];
    while (name && !(name->hash == hash && name->chars.length == chars.length &&
                     memcmp(name->chars.bytes, chars.bytes, chars.length) == 0))
        name = name->next_in_bucket;
    return name;
}

static void index_name(StringIndex *index, Name *name) {
    Name **bucket = &index->buckets[name->hash & (index->bucket_count - 1)];
    name->next_in_bucket = *bucket;
    *bucket = name;
}

static void make_index(Builder *builder, uint32_t bucket_count) {
    StringIndex *index =
        allocate(builder, &builder->kept, sizeof *index + bucket_count * sizeof(Name *));
    index->bucket_count = bucket_count;
    for (Name *name = builder->first_name; name; name = name->next)
        index_name(index, name);
    builder->scenario->program.string_index = index;
}

Symbol program_find_symbol(const Program *program, const char *bytes, size_t length) {
    Chars chars = {bytes, (uint32_t)length};
    const Name *name = find_name(program->string_index, chars, chars_hash(chars));
    return name ? name->symbol : NO_SYMBOL;
}

Name *intern_chars(Builder *builder, Chars chars) {
    Program *program = &builder->scenario->program;
    uint32_t hash = chars_hash(chars);
    Name *name = find_name(program->string_index, chars, hash);
    if (name)
        return name;
    if (program->string_count == program->string_index->bucket_count)
        make_index(builder, 2 * program->string_count);
    name = NEW_KEPT(builder, Name, 1);
    name->chars = (Chars){keep_text(builder, chars.bytes, chars.length), chars.length};
    name->hash = hash;
    name->symbol = program->string_count++;
    *(builder->last_name ? &builder->last_name->next : &builder->first_name) = name;
    builder->last_name = name;
    index_name(program->string_index, name);
    return name;
}

Name *intern(Builder *builder, const char *text) {
    return intern_chars(builder, (Chars){text, (uint32_t)strlen(text)});
}

void symbols_begin(Builder *builder) {
    make_index(builder, FIRST_BUCKET_COUNT);
#define X(id, text) intern(builder, text);
    KNOWN_SYMBOLS(X)
#undef X
}

void symbols_finish(Builder *builder) {
    Program *program = &builder->scenario->program;
    Chars *strings = NEW_KEPT(builder, Chars, program->string_count);
    for (const Name *name = builder->first_name; name; name = name->next)
        strings[name->symbol] = name->chars;
    program->strings = strings;
}
