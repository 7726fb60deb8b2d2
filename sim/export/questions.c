#include "export/questions.h"

#include "export/literal.h"
#include "vm/core/answer.h"
#include "vm/core/frame.h"
#include "vm/objects/unknown/unknown.h"

enum {
    ORDINARY_ITEMS = 2,
    MAX_ANSWERS = 40, // of one line; an endless program goes on with the last
};

#define NO_KEY UINT32_MAX

typedef enum Topic {
    TOPIC_TRUTH,
    TOPIC_IDENTITY,
    TOPIC_ITEMS,
    TOPIC_KEY,
    TOPIC_COUNT
} Topic;

// A line of source, and what it was told.
typedef struct Asker {
    char *text;
    GArray *answers[TOPIC_COUNT]; // of uint32_t
    bool is_unusual[TOPIC_COUNT];
    uint32_t items; // so far, in the loop that is under way
} Asker;

struct Questions {
    const Scenario *scenario;
    GPtrArray *lines;
    GHashTable *by_text;
};

static void asker_free(void *pointer) {
    Asker *line = pointer;
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++)
        g_array_unref(line->answers[topic]);
    g_free(line->text);
    g_free(line);
}

Questions *questions_new(const Scenario *scenario) {
    Questions self = {scenario, g_ptr_array_new_with_free_func(asker_free),
                      g_hash_table_new(g_str_hash, g_str_equal)};
    return g_memdup2(&self, sizeof self);
}

void questions_free(Questions *questions) {
    g_hash_table_unref(questions->by_text);
    g_ptr_array_unref(questions->lines);
    g_free(questions);
}

static Asker *line_at(Questions *self, SiteId site) {
    Chars source = scenario_source_line(self->scenario, site);
    g_autofree char *text = g_utf8_make_valid(source.length ? source.bytes : "", source.length);
    Asker *line = g_hash_table_lookup(self->by_text, g_strstrip(text));
    if (line)
        return line;
    line = g_new0(Asker, 1);
    line->text = g_steal_pointer(&text);
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++)
        line->answers[topic] = g_array_new(false, false, sizeof(uint32_t));
    g_ptr_array_add(self->lines, line);
    g_hash_table_insert(self->by_text, line->text, line);
    return line;
}

static void add_answer(Asker *line, Topic topic, uint32_t answer, bool is_ordinary) {
    if (line->answers[topic]->len < MAX_ANSWERS)
        g_array_append_val(line->answers[topic], answer);
    line->is_unusual[topic] |= !is_ordinary;
}

// A stub asks `a != b` as `not a == b`, and `not a` as `a`. Whether the line tells the same as the
// stub would by itself is judged before that.
static void note_test(Asker *line, Machine *machine, Value tested, bool truth) {
    bool is_ordinary = truth && likely_truth(machine) == UNBOUND;
    while (is_unknown(tested) && role_of(machine, tested) == ROLE_NEGATION) {
        tested = unknown_of(machine, tested)->origin;
        truth = !truth;
    }
    add_answer(line, TOPIC_TRUTH, truth, is_ordinary && truth);
}

static void note_item(Asker *line, bool has_more) {
    if (has_more) {
        line->items++;
        return;
    }
    add_answer(line, TOPIC_ITEMS, line->items, line->items == ORDINARY_ITEMS);
    line->items = 0;
}

void questions_notice(Questions *questions, Machine *machine, const Event *event) {
    const Frame *frame = frame_around(machine, machine->running);
    if (!frame || frame_is_model(frame))
        return;
    SiteId site = frame_place(machine, frame)->site;
    bool holds = event->other == VALUE_TRUE;
    if (event->reason == ASKED_TEST)
        note_test(line_at(questions, site), machine, event->subject, holds);
    else if (event->reason == ASKED_IDENTITY)
        add_answer(line_at(questions, site), TOPIC_IDENTITY, holds, !holds);
    else if (event->reason == ASKED_MORE_ITEMS)
        note_item(line_at(questions, site), holds);
    else if (event->reason == ASKED_KEY)
        add_answer(line_at(questions, site), TOPIC_KEY,
                   event->other == NONE ? NO_KEY : (uint32_t)integer_of(event->other),
                   event->other == NONE);
}

// The last answer is used again, so repeats at the end are left out.
static void write_answers(const GArray *answers, Topic topic, GString *out) {
    const uint32_t *values = (const uint32_t *)(const void *)answers->data;
    guint count = answers->len;
    while (count > 1 && values[count - 1] == values[count - 2])
        count--;
    for (guint i = 0; i < count; i++) {
        g_string_append(out, i ? ", " : ": [");
        if (values[i] == NO_KEY)
            g_string_append(out, "None");
        else if (topic >= TOPIC_ITEMS)
            g_string_append_printf(out, "%u", values[i]);
        else
            g_string_append(out, values[i] ? "True" : "False");
    }
    g_string_append(out, "],\n");
}

void questions_write(const Questions *questions, GString *out) {
    static const char *const settings[TOPIC_COUNT] = {"truths", "identities", "items", "keys"};
    for (Topic topic = 0; topic < TOPIC_COUNT; topic++) {
        g_autoptr(GString) rows = g_string_new(NULL);
        for (guint i = 0; i < questions->lines->len; i++) {
            const Asker *line = questions->lines->pdata[i];
            if (!line->is_unusual[topic] || !*line->text)
                continue;
            write_string(g_string_append(rows, "            "), line->text);
            write_answers(line->answers[topic], topic, rows);
        }
        if (rows->len)
            g_string_append_printf(out, "        %s={\n%s        },\n", settings[topic], rows->str);
    }
}
