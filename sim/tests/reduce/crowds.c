#include "tests/reduce/crowds.h"

#include <glib.h>
#include <stdbool.h>
#include <string.h>

// In a template, `@` is a step, `%` is a mark, `^` is a digit below 3 and `~` is something to
// await. Templates are JSON with ' for ".
typedef struct Template {
    RuntimeSet runtimes;
    const char *text;
} Template;

static const Template waits[] = {
    {ON_ALL, "{'io': 'x'}"},
    {ON_ALL, "{'io': 'x'}"},
    {ON_ALL, "{'io': 'x', 'takes': [0, 2]}"},
    {ON_ALL, "{'io': 'x', 'raises': ['OSError']}"},
    {ON_ALL, "{'sleep': ^}"},
    {ON_ALL, "{'sleep': '$i'}"},
    {ON_ALL, "{'wait_on': '$event'}"},
    {ON_ALL, "{'call': 'helper'}"},
    {ON_CPYTHON, "{'get': '$queue'}"},
    {ON_CPYTHON, "{'put': '$queue', 'value': '$i'}"},
};

static const Template simple_steps[] = {
    {ON_ALL, "~"},
    {ON_ALL, "~"},
    {ON_ALL, "~"},
    {ON_ALL, "%"},
    {ON_ALL, "{'sleep': 0}"},
    {ON_ALL, "{'set': '$event'}"},
    {ON_ALL, "{'busy': 1}"},
    {ON_ALL, "{'clear': '$event'}"},
    {ON_ALL, "{'let': 'count', 'value': {'+': ['$count', 1]}}"},
    {ON_ALL,
     "{'let': 'count', 'value': {'+': ['$count', 1]}}, {'if': {'==': ['$count', ^]}, 'then': [%]}"},
    {ON_ALL, "{'let': 'last', 'value': '$i'}"},
    {ON_ALL, "{'if': {'==': ['$last', ^]}, 'then': [%]}, {'let': 'last', 'value': '$i'}"},
    {ON_ALL, "{'if': {'==': ['$last', 'stage']}, 'then': [%]}"},
    {ON_ALL, "{'let': 'last', 'value': 'stage'}"},
    {ON_ALL, "{'if': {'locked': '$lock'}, 'then': [%]}"},
    {ON_ALL, "{'append': '$order', 'value': '$i'}"},
    {ON_ALL, "{'log': '$count'}"},
    {ON_ALL, "{'if': {'>': [{'-': [{'now': null}, '$began']}, ^]}, 'then': [%]}"},
    {ON_CPYTHON, "{'if': {'locked': '$permits'}, 'then': [%]}"},
    {ON_CPYTHON, "{'if': {'==': [{'await': {'get': '$queue'}}, ^]}, 'then': [%]}"},
    {ON_CPYTHON, "{'await': '$future'}"},
    {ON_CPYTHON,
     "{'if': {'not': {'done': '$future'}}, 'then': [{'set_result': '$future', 'value': 1}]}"},
    {ON_CPYTHON, "{'call_soon': 'tick'}"},
    {ON_CPYTHON, "{'call_later': 'tick', 'delay': ^}"},
    {ON_CPYTHON, "{'shield': {'call': 'helper'}}"},
    {ON_CPYTHON, "{'await': '$other'}"},
    {ON_ALL, "{'let': 'count', 'value': {'+': ['$count', 20]}}, {'if': {'>': ['$count', 2^]}, "
             "'then': [%]}"},
    {ON_ALL, "{'let': 'count', 'value': {'-': ['$count', 1]}}"},
    {ON_ALL, "{'if': {'==': ['$i', ^]}, 'then': [~, %]}"},
    {ON_ALL, "{'if': {'&': ['$i', 1]}, 'then': [%], 'else': [~]}"},
    {ON_ALL, "{'sleep': {'**': [2, '$i']}}"},
    {ON_ALL, "{'let': {'index': '$table', 'at': '$i'}, 'value': '$last'}"},
    {ON_ALL, "{'if': {'in': ['$i', '$table']}, 'then': [%]}"},
    {ON_ALL, "{'if': {'==': [{'len': '$table'}, ^]}, 'then': [%]}"},
    {ON_CPYTHON, "{'for_each': '$table', 'as': 'k', 'do': [{'if': {'!=': ['$k', '$i']}, 'then': "
                 "[%]}, 'break']}"},
    {ON_CPYTHON, "{'let': 'reply', 'value': {'new': 'Future'}}, {'put_nowait': '$requests', "
                 "'value': {'tuple': ['$i', '$reply']}}, {'await': '$reply'}"},
};

static const Template compound_steps[] = {
    {ON_ALL, "{'with': '$lock', 'do': [@]}"},
    {ON_ALL, "{'acquire': '$lock'}, @, {'release': '$lock'}"},
    {ON_ALL, "{'try': [~], 'finally': [@]}"},
    {ON_ALL, "{'try': [@], 'except': [{'type': 'CancelledError', 'do': [@, 'raise']}]}"},
    {ON_ALL, "{'try': [~], 'except': [{'type': 'CancelledError', 'do': [@]}]}"},
    {ON_ALL, "{'try': [~], 'except': [{'type': 'CancelledError', 'do': [{'append': '$order', "
             "'value': '$i'}, 'raise']}]}"},
    {ON_ALL,
     "{'try': [{'wait_for': ~, 'timeout': ^}], 'except': [{'type': 'Exception', 'do': [@]}]}"},
    {ON_ALL,
     "{'let': 'count', 'value': {'+': ['$count', 1]}}, {'try': [~], 'finally': [{'let': 'count', "
     "'value': {'-': ['$count', 1]}}]}, {'if': {'==': ['$count', ^]}, 'then': [%]}"},
    {ON_ALL, "{'repeat': 2, 'do': [{'with': '$lock', 'do': [~]}]}, @"},
    {ON_ALL, "{'if': {'locked': '$lock'}, 'then': [{'with': '$lock', 'do': [~, @]}], 'else': "
             "[{'with': '$lock', 'do': [~]}]}"},
    {ON_ALL, "{'repeat': 2, 'do': [~, @]}"},
    {ON_ALL,
     "{'let': 'left', 'value': 2}, {'while': {'>': ['$left', 0]}, 'do': [~, {'let': 'left', "
     "'value': {'-': ['$left', 1]}}, {'if': {'==': ['$left', ^]}, 'then': [%]}]}"},
    {ON_ALL,
     "{'for_each': ['stage', 'b'], 'as': 'word', 'do': [~, {'let': 'last', 'value': '$word'}]}"},
    {ON_ALL,
     "{'repeat': 3, 'as': 'n', 'do': [~, {'if': {'==': ['$n', ^]}, 'then': [%, 'break']}]}"},
    {ON_ALL, "{'let': {'index': '$table', 'at': '$i'}, 'value': 1}, @, {'method': 'pop', 'of': "
             "'$table', 'args': ['$i', 0]}"},
    {ON_ALL, "{'let': 'count', 'value': {'+': ['$count', 1]}}, {'repeat': 2, 'as': 'n', 'do': [~, "
             "{'if': '$n', 'then': [{'let': 'count', 'value': {'-': ['$count', 1]}}]}]}"},
    {ON_CPYTHON, "{'with': '$permits', 'do': [@]}"},
    {ON_CPYTHON, "{'acquire': '$permits'}, {'try': [~], 'finally': [{'call_soon': 'give_back'}]}"},
    {SINCE_3_11, "{'try': [{'with_timeout': 2, 'do': [{'try': [{'with_timeout': 1, 'do': [~]}], "
                 "'except': [{'type': 'TimeoutError', 'do': [%]}]}]}], 'except': [{'type': "
                 "'TimeoutError', 'do': [%]}]}"},
    {SINCE_3_11, "{'try': [{'with_timeout': 1, 'do': [{'with': '$lock', 'do': [~, @]}]}], "
                 "'except': [{'type': 'TimeoutError', 'do': [@]}]}"},
    {SINCE_3_11,
     "{'try': [{'with_timeout': ^, 'do': [@]}], 'except': [{'type': 'TimeoutError', 'do': [%]}]}"},
    {SINCE_3_11, "{'try': [{'with_timeout': 1, 'do': [{'with': '$permits', 'do': [~]}]}], "
                 "'except': [{'type': 'TimeoutError', 'do': [@]}]}"},
};

#define CLIENT "{'call': 'client', 'args': ['$i']}"
#define LISTED                                                                                     \
    "{'let': 'tasks', 'value': []}, {'repeat': '$size', 'as': 'i', 'do': [{'append': '$tasks', "   \
    "'value': {'create_task': " CLIENT "}}]}, "
#define CANCELLED "{'for_each': '$tasks', 'as': 't', 'do': [{'cancel': '$t'}]}"
#define RESULTS "{'if': {'==': [{'index': '$results', 'at': 0}, ^]}, 'then': [%]}"

#define NOTE "{'attribute': 'note', 'of': '$box'}"
#define BOXED                                                                                      \
    "{'let': 'boxes', 'value': []}, {'let': 'tasks', 'value': []}, {'repeat': '$size', 'as': "     \
    "'i', "                                                                                        \
    "'do': [{'let': 'box', 'value': {'new': 'Box'}}, {'let': " NOTE ", 'value': null}, "           \
    "{'append': '$boxes', 'value': '$box'}, {'append': '$tasks', 'value': {'create_task': "        \
    "{'call': 'boxed', 'args': ['$box', '$i']}, 'name': 'client'}}]}, "
#define NOTES                                                                                      \
    "{'for_each': '$boxes', 'as': 'box', 'do': [{'if': {'==': [" NOTE ", ^]}, 'then': [%, "        \
    "'break']}, {'if': {'==': [" NOTE ", null]}, 'then': [%, 'break']}]}"

static const Template launches[] = {
    {ON_ALL, BOXED "{'gather': '$tasks', 'return_exceptions': true}, " NOTES},
    {ON_ALL, BOXED "~, " NOTES ", {'gather': '$tasks', 'return_exceptions': true}"},
    {ON_ALL, LISTED "{'gather': '$tasks'}"},
    {ON_ALL, LISTED "{'gather': '$tasks', 'return_exceptions': true}"},
    {ON_ALL, LISTED "{'gather': '$tasks', 'return_exceptions': true, 'as': 'results'}, " RESULTS},
    {ON_ALL, LISTED "@"},
    {ON_ALL, LISTED "{'try': [~], 'finally': [" CANCELLED
                    ", {'gather': '$tasks', 'return_exceptions': true}]}"},
    {ON_ALL, LISTED "~, " CANCELLED ", {'sleep': 0}, @"},
    {ON_ALL, LISTED "~, {'cancel': {'index': '$tasks', 'at': 1}}, {'gather': '$tasks', "
                    "'return_exceptions': true}"},
    {ON_ALL, LISTED "{'for_each': '$tasks', 'as': 't', 'do': [{'await': '$t'}, @]}"},
    {ON_ALL, LISTED "~, {'for_each': '$tasks', 'as': 't', 'do': [{'if': {'done': '$t'}, 'then': "
                    "[{'let': 'last', 'value': 'stage'}], 'else': [@, {'cancel': '$t'}]}]}, ~"},
    {ON_ALL, LISTED "{'for_each': '$tasks', 'as': 't', 'do': [{'cancel': '$t'}, 'break']}, ~"},
    {ON_ALL, LISTED "{'wait_for': {'gather': '$tasks'}, 'timeout': 1}"},
    {ON_CPYTHON, LISTED "{'wait': '$tasks', 'return_when': 'FIRST_COMPLETED', 'as': ['done', "
                        "'rest']}, {'for_each': '$rest', 'as': 't', 'do': [{'cancel': '$t'}]}, @"},
    {SINCE_3_11,
     "{'task_group': 'g', 'do': [{'repeat': '$size', 'as': 'i', 'do': [{'create_task': " CLIENT
     ", 'group': '$g'}]}]}"},
    {SINCE_3_11,
     "{'task_group': 'g', 'do': [{'repeat': '$size', 'as': 'i', 'do': [{'create_task': " CLIENT
     ", 'group': '$g'}]}, @]}"},
};

#define SERVER                                                                                     \
    "{'while': true, 'do': [{'get': '$requests', 'as': ['who', 'reply']}, {'io': 'z'}, {'if': "    \
    "{'done': '$reply'}, 'then': [%], 'else': [{'set_result': '$reply', 'value': 1}]}]}"

static const Template bounds[] = {
    {ON_ALL, "'cancel': ['main'], 'ties': 1"},
    {ON_ALL, "'cancel': ['main'], 'ties': true"},
    {ON_ALL, "'cancel': ['client#*'], 'ties': 1"},
    {ON_ALL, "'cancel': ['client#2'], 'ties': false"},
    {ON_ALL, "'cancel': [], 'ties': true"},
    {ON_ALL, "'cancel': [], 'ties': false, 'interrupt': true"},
    {ON_ALL, "'cancel': ['main'], 'max_cancels': 2, 'ties': false"},
};

// Whoever waits is mostly released in the end, or few programs would hold.
#define RELEASER "{'sleep': 3}, {'set': '$event'}, {'sleep': 3}, {'set': '$event'}"

typedef struct CrowdWriter {
    GString *out;
    GRand *dice;
    RuntimeId runtime;
    uint32_t marks;
} CrowdWriter;

static uint32_t below(CrowdWriter *writer, uint32_t count) {
    return g_rand_int(writer->dice) % count;
}

static const char *pick_from(CrowdWriter *writer, const Template *templates, uint32_t count) {
    for (;;) {
        const Template *picked = &templates[below(writer, count)];
        if (picked->runtimes & runtime_bit(writer->runtime))
            return picked->text;
    }
}

#define PICK(writer, templates) pick_from(writer, templates, G_N_ELEMENTS(templates))

static void expand(CrowdWriter *writer, const char *text, uint32_t depth) {
    for (; *text; text++) {
        if (*text == '@')
            expand(writer,
                   below(writer, 2 + 3 * depth) ? PICK(writer, simple_steps)
                                                : PICK(writer, compound_steps),
                   depth + 1);
        else if (*text == '~')
            expand(writer, PICK(writer, waits), depth + 1);
        else if (*text == '^')
            g_string_append_printf(writer->out, "%u", below(writer, 3));
        else if (*text == '%')
            g_string_append_printf(writer->out, "\n{\"open\": \"mark%u\"}", writer->marks++);
        else
            g_string_append_c(writer->out, *text == '\'' ? '"' : *text);
    }
}

char *generate_crowd(uint32_t seed, RuntimeId runtime) {
    CrowdWriter writer = {g_string_new(NULL), g_rand_new_with_seed(seed), runtime, 0};
    uint32_t size = below(&writer, 2) ? 2 : 3;
    g_string_append_printf(writer.out, "{\"globals\": {\"size\": %u, ", size);
    expand(&writer,
           "'count': 0, 'last': null, 'order': [], 'table': {'dict': []}, 'other': null, 'began': "
           "{'now': null}, 'lock': "
           "{'new': 'Lock'}, 'event': {'new': 'Event'}",
           0);
    if (runtime != RUNTIME_MICROPYTHON)
        expand(&writer,
               ", 'permits': {'new': 'Semaphore', 'size': {'+': [1, ^]}}, 'future': {'new': "
               "'Future'}, 'requests': {'new': 'Queue'}, 'queue': {'new': 'Queue', 'size': ^}",
               0);
    expand(&writer, "},\n'classes': {'Box': {}}, 'functions': {", 0);
    if (runtime != RUNTIME_MICROPYTHON)
        expand(&writer, "'give_back': [{'release': '$permits'}], ", 0);
    expand(&writer,
           "'tick': [{'if': {'==': ['$last', ^]}, 'then': [{'let': 'last', "
           "'value': 'stage'}]}]},"
           "\n'coroutines': {'boxed': {'params': ['box', 'i'], 'do': [" CLIENT ", {'let': " NOTE
           ", 'value': '$count'}, {'let': 'count', 'value': {'+': ['$count', 1]}}]}, 'helper': "
           "[{'io': 'y'}], 'bystander': [{'let': 'i', 'value': 2}, ",
           0);
    expand(&writer, below(&writer, 2) ? "@" : below(&writer, 2) ? RELEASER : "'pass'", 1);
    expand(&writer, "],\n'client': {'params': ['i'], 'do': [", 0);
    expand(&writer, size == 3 || below(&writer, 2) ? "@, @" : "@, @, @", 0);
    expand(&writer, below(&writer, 2) ? ", {'return': '$i'}]}," : "]},", 0);
    expand(&writer,
           strstr(writer.out->str, "$requests")
               ? "\n'server': [" SERVER
                 "],\n'main': [{'create_task': 'server', 'as': 'server_task'}, "
               : "\n'main': [",
           0);
    expand(&writer, "{'create_task': 'bystander', 'as': 'other'}, {'try': [", 0);
    expand(&writer, PICK(&writer, launches), 1);
    expand(&writer,
           "], 'finally': [{'if': {'==': ['$order', [1, 0]]}, 'then': [%]}, {'if': {'==': "
           "['$order', [0, 1]]}, 'then': [%]}]}]},\n'explore': {",
           0);
    expand(&writer, PICK(&writer, bounds), 0);
    expand(&writer, ", 'expect': []}}\n", 0);
    g_rand_free(writer.dice);
    return g_string_free(writer.out, false);
}
