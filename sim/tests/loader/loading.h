// What the loader's tests share. Texts are written with ' for ".
#pragma once

#include "program/scenario.h"
#include "tests/support/support.h"

// A scenario whose main has these steps, and then more keys of the top level.
#define MAIN(steps) "{'coroutines': {'main': [" steps "]}}"
#define MAIN_AND(steps, more) "{'coroutines': {'main': [" steps "]}, " more "}"

// Fails the test unless it loads. The caller frees it.
Scenario *loader_accepted(const char *text);
// What the loader says of these very bytes as the file s.json, or NULL if it takes them.
const char *loader_verdict(const char *bytes, size_t length, const LoadLimits *limits);

typedef struct Rejection {
    const char *text; // with a ` before the character that the message must point at
    const char *cause;
} Rejection;

void loader_assert_rejections(const Rejection *rejections, size_t count);
#define assert_rejections(table) loader_assert_rejections(table, G_N_ELEMENTS(table))
