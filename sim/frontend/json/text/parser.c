// The calls of cJSON, and where its memory comes from.
#include "frontend/json/loader.h"

#include <cJSON.h>
#include <errno.h>

// Set only while this thread parses a scenario. Any other use of cJSON gets malloc and free.
static _Thread_local Arena **pool;

static void *pooled_malloc(size_t size) {
    return pool ? arena_allocate(pool, size) : malloc(size);
}

static void pooled_free(void *memory) {
    if (!pool)
        free(memory);
}

void scenario_pool_json_memory(void) {
    cJSON_InitHooks(&(cJSON_Hooks){pooled_malloc, pooled_free});
}

const cJSON *json_run_parser(JsonReader *reader) {
    Chars text = reader->text;
    // The place of a fault comes back in `end`. cJSON's global one is not safe among threads.
    const char *end = NULL;
    errno = 0;
    pool = &reader->pool;
    cJSON *parsed = cJSON_ParseWithLengthOpts(text.bytes, (size_t)text.length + 1, &end, true);
    pool = NULL;
    if (!parsed && errno == ENOMEM)
        reject_for_memory(reader->builder);
    if (!parsed)
        json_reject_syntax(reader, end);
    return reader->parsed = parsed;
}

void json_free_parsed(void *json_reader) {
    JsonReader *reader = json_reader;
    if (!reader->pool)
        cJSON_Delete(reader->parsed);
    arena_free(g_steal_pointer(&reader->pool));
    reader->parsed = NULL;
}
