#include "frontend/json/loader.h"

enum {
    LONGEST_QUOTED_CHARACTERS = 60,
    FIRST_ARRAY_LENGTH = 64,
};

void *with_room(Loader *loader, void *items, uint32_t count, size_t item_size) {
    if (!items)
        return allocate(loader, &loader->scratch, FIRST_ARRAY_LENGTH * item_size);
    bool is_full = count >= FIRST_ARRAY_LENGTH && (count & (count - 1)) == 0;
    size_t size = count * item_size;
    return is_full ? memcpy(NEW_SCRATCH(loader, char, 2 * size), items, size) : items;
}

const char *keep_text(Loader *loader, const char *bytes, size_t length) {
    return memcpy(NEW_KEPT(loader, char, length + 1), bytes, length);
}

Chars keep_chars(Loader *loader, const char *text) {
    size_t length = strlen(text);
    return (Chars){keep_text(loader, text, length), (uint32_t)length};
}

static const char *keep_string(Loader *loader, GString *string) {
    const char *text = keep_text(loader, string->str, string->len);
    g_string_free(string, TRUE);
    return text;
}

G_GNUC_PRINTF(2, 0)
static const char *phrase_from(Loader *loader, const char *format, va_list arguments) {
    GString *text = g_string_new(NULL);
    g_string_vprintf(text, format, arguments);
    return keep_string(loader, text);
}

const char *phrase(Loader *loader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *text = phrase_from(loader, format, arguments);
    va_end(arguments);
    return text;
}

const char *quoted(Loader *loader, const char *text) {
    const char *end = text;
    for (int count = 0; *end && count < LONGEST_QUOTED_CHARACTERS; count++)
        end = g_utf8_next_char(end);
    return phrase(loader, "\"%.*s%s\"", (int)(end - text), text, *end ? "..." : "");
}

const char *suggest(Loader *loader, const Suggestion *suggestion) {
    GString *text = g_string_new(NULL);
    suggestion_write(suggestion, text);
    return keep_string(loader, text);
}

void reject_at(Loader *loader, Site site, const char *cause) {
    symbols_finish(loader);
    loader->diagnostic = diagnose_at(loader->scenario, site, cause);
    longjmp(loader->stop, 1);
}

void reject(Loader *loader, Place place, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *cause = phrase_from(loader, format, arguments);
    va_end(arguments);
    reject_at(loader, locate(loader, place), cause);
}

void reject_unknown(Loader *loader, Place place, const char *what, const Suggestion *suggestion) {
    reject(loader, place, "unknown %s %s%s", what, quoted(loader, suggestion->written),
           suggest(loader, suggestion));
}

// The diagnostic is made once the memory has been given back.
void reject_for_memory(Loader *loader) {
    longjmp(loader->stop, 1);
}
