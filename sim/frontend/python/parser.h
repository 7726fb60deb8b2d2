// The processes that parse, and their replies, which parse.py describes.
#pragma once

#include "frontend/python/project.h"

typedef struct Reply {
    uint32_t magic;
    uint32_t word_count;
    uint32_t byte_count;
    uint32_t words[]; // and then the bytes
} Reply;

// Any thread may ask. NULL if no Python answers, and `complaint` says why. The caller frees both.
Reply *parser_ask(bool is_directives, Chars source, char **complaint);

// Gives a file its text, and its tree or its error.
void reply_decode(const Reply *reply, SourceFile *file);
