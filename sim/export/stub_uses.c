#include "export/stub_uses.h"

#include "export/literal.h"
#include "vm/core/answer.h"
#include "vm/core/cancel.h"
#include "vm/core/task.h"
#include "vm/objects/model.h"
#include "vm/objects/text/text.h"

enum {
    QUICK_NS = 1000000,
    // An endless program goes on in the ordinary way.
    MAX_USES = 20000,
};

// Twice STUB_DELAY in regression/world.py.
#define BEYOND_A_STUBS_TIMEOUT_NS INT64_C(40000000000)

typedef struct StubUse {
    StubTable table;
    const char *name;
    const char *value; // as Python
    bool is_ordinary;  // it is what a stub does unless it is told otherwise
} StubUse;

// Unknown work that has begun.
typedef struct Work {
    uint32_t task;
    uint32_t use;
    int64_t began_ns;
} Work;

static bool is_in_name(char byte) {
    return g_ascii_isalnum(byte) || byte == '_' || byte & 0x80;
}

const char *last_name_of(GStringChunk *strings, const char *label) {
    const char *end = label + strlen(label);
    while (end > label && !is_in_name(end[-1]))
        end--;
    const char *start = end;
    while (start > label && is_in_name(start[-1]))
        start--;
    g_autofree char *name = g_utf8_make_valid(start, end - start);
    return g_string_chunk_insert_const(strings, name);
}

static StubUse *use_at(const StubUses *self, guint index) {
    return &g_array_index(self->uses, StubUse, index);
}

static void add_use(StubUses *self, StubTable table, const char *label, const char *value,
                    bool is_ordinary) {
    StubUse use = {table, last_name_of(self->strings, label),
                   g_string_chunk_insert_const(self->strings, value), is_ordinary};
    g_array_append_val(self->uses, use);
}

// Says what the latest call of that label did.
static void change_use(StubUses *self, StubTable table, const char *label, const char *value) {
    const char *name = last_name_of(self->strings, label);
    for (guint i = self->uses->len; i-- > 0;)
        if (use_at(self, i)->table == table && use_at(self, i)->name == name) {
            *use_at(self, i) =
                (StubUse){table, name, g_string_chunk_insert_const(self->strings, value), false};
            return;
        }
    add_use(self, table, label, value, false);
}

static void note_call(StubUses *self, const char *label) {
    add_use(self, STUB_ERRORS, label, "None", true);
}

static void note_error(StubUses *self, const char *label, const char *class) {
    g_autoptr(GString) error = g_string_new(NULL);
    write_string(error, last_name_of(self->strings, class));
    change_use(self, STUB_ERRORS, label, error->str);
}

static void begin_work(StubUses *self, const Machine *machine, const Event *event) {
    Work work = {event->task->serial, self->uses->len, machine->state.now};
    g_array_append_val(self->work, work);
    add_use(self, STUB_DURATIONS, string_text(machine, event->subject), "0.001", true);
    note_call(self, string_text(machine, event->subject));
}

static bool is_timeout(Machine *machine, const Event *event) {
    return event->kind == EVENT_CANCEL_DELIVERED && event->other != NONE &&
           cancel_root(machine, object_of(machine, event->other))->object.state == ORIGIN_TIMEOUT;
}

// Work that was cut short would have taken somewhat longer.
static void end_work(StubUses *self, Machine *machine, const Event *event) {
    const Task *task = event->task;
    bool is_cut = event->kind == EVENT_CANCEL_DELIVERED;
    for (guint i = self->work->len; task && i-- > 0;) {
        const Work *work = &g_array_index(self->work, Work, i);
        if (work->task != task->serial)
            continue;
        int64_t took_ns = machine->state.now - work->began_ns;
        took_ns = MAX(is_cut && took_ns >= QUICK_NS ? took_ns + took_ns / 2 : took_ns, QUICK_NS);
        if (is_timeout(machine, event))
            took_ns = MAX(took_ns, BEYOND_A_STUBS_TIMEOUT_NS);
        g_autoptr(GString) seconds = g_string_new(NULL);
        write_float(seconds, (double)took_ns / 1e9);
        use_at(self, work->use)->value = g_string_chunk_insert_const(self->strings, seconds->str);
        use_at(self, work->use)->is_ordinary = took_ns == QUICK_NS;
        g_array_remove_index(self->work, i);
    }
}

// The search's guesses, as tell_surprise words them.
static void note_guess(StubUses *self, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(\\S+) (?:is going to call (\\S+)|raises (\\S+)|is not (installed))$", valid, 0, 0);
    g_autoptr(GString) callback = g_string_new(NULL);
    if (g_strv_length(parts) < 3) {
        add_use(self, STUB_GUESSES, g_strcanon(valid, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'),
                "True", false);
    } else if (*parts[2]) {
        write_string(callback, parts[2]);
        add_use(self, STUB_CALLBACKS, parts[1], callback->str, false);
    } else if (*parts[3]) {
        note_error(self, parts[1], parts[3]);
    } else {
        add_use(self, STUB_INSTALLED, parts[1], "False", false);
    }
}

bool stub_can_follow(const char *surprise) {
    return !g_regex_match_simple(
        " is going to call | has changed$|^a base class has set | has the "
        "(key|opposite) |^\\S+ (sets|changes the) |^\\S+ is b?['\"\\d]| after all$",
        surprise, G_REGEX_RAW, 0);
}

static void note_answered(StubUses *self, const Machine *machine, const Event *event) {
    bool truth = event->other == VALUE_TRUE;
    const char *word = truth ? "True" : "False";
    if (event->reason == ASKED_TRUTH || event->reason == ASKED_MORE_ITEMS) {
        add_use(self, STUB_ANSWERS, unknown_label(machine, event->subject), word,
                truth && event->reason == ASKED_TRUTH);
    } else if (event->reason == ASKED_IDENTITY) {
        add_use(self, STUB_IDENTITIES, unknown_label(machine, event->subject), word, !truth);
    } else if (event->reason == ASKED_CHOICE) {
        g_autofree char *index = g_strdup_printf("%" G_GINT64_FORMAT, integer_of(event->other));
        add_use(self, STUB_CHOICES, "choose", index, integer_of(event->other) == 0);
    }
}

static void notice(Observer *observer, Machine *machine, const Event *event) {
    StubUses *self = (StubUses *)observer;
    const char *text = is_string(event->subject) ? string_text(machine, event->subject) : NULL;
    if (self->uses->len >= MAX_USES)
        return;
    if (event->kind == EVENT_IO_FINISHED && text && event->reason == ENDING_EXCEPTION)
        note_error(self, text, type_name_of(machine, event->other));
    if (event->kind == EVENT_IO_FINISHED || event->kind == EVENT_CANCEL_DELIVERED)
        end_work(self, machine, event);
    else if (event->kind == EVENT_IO_STARTED && text && event->task)
        begin_work(self, machine, event);
    else if (event->kind == EVENT_MARKED && text)
        note_call(self, text);
    else if (event->kind == EVENT_CHOSE && text && !g_ascii_isdigit(*text))
        note_guess(self, text);
    else if (event->kind == EVENT_ANSWERED)
        note_answered(self, machine, event);
}

StubUses *stub_uses_new(void) {
    EventSet kinds = event_bit(EVENT_IO_STARTED) | event_bit(EVENT_IO_FINISHED) |
                     event_bit(EVENT_CANCEL_DELIVERED) | event_bit(EVENT_CHOSE) |
                     event_bit(EVENT_ANSWERED) | event_bit(EVENT_MARKED);
    StubUses self = {{kinds, notice},
                     g_array_new(false, false, sizeof(StubUse)),
                     g_array_new(false, false, sizeof(Work)),
                     g_string_chunk_new(256)};
    return g_memdup2(&self, sizeof self);
}

void stub_uses_free(StubUses *uses) {
    g_array_unref(uses->uses);
    g_array_unref(uses->work);
    g_string_chunk_free(uses->strings);
    g_free(uses);
}

// Whether a table has to say what this stub does. A call that raises does so when
// it is awaited if it has durations, and otherwise at once.
static bool is_unusual(const StubUses *self, const StubUse *use) {
    for (guint i = 0; i < self->uses->len; i++) {
        const StubUse *other = use_at(self, i);
        bool bears = other->table == use->table ||
                     (use->table == STUB_DURATIONS && other->table == STUB_ERRORS);
        if (bears && other->name == use->name && !other->is_ordinary)
            return true;
    }
    return false;
}

static void write_values(const StubUses *self, guint first, bool is_list, GString *out) {
    const StubUse *use = use_at(self, first);
    g_string_append_printf(out, is_list ? "[%s" : "%s", use->value);
    for (guint i = first + 1; is_list && i < self->uses->len; i++)
        if (use_at(self, i)->table == use->table && use_at(self, i)->name == use->name)
            g_string_append_printf(out, ", %s", use_at(self, i)->value);
    g_string_append(out, is_list ? "]" : "");
}

void stub_uses_write(const StubUses *uses, StubTable table, const char *before, const char *after,
                     GString *out) {
    static const struct {
        const char *name;
        bool has_lists;
    } tables[] = {
#define X(id, name, has_lists) {name, has_lists},
        STUB_TABLES(X)
#undef X
    };
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) rows = g_string_new(NULL);
    for (guint i = 0; i < uses->uses->len; i++) {
        const StubUse *use = use_at(uses, i);
        if (use->table != table || !g_hash_table_add(seen, (void *)use->name) ||
            !is_unusual(uses, use))
            continue;
        write_string(g_string_append(rows, rows->len ? ", " : ""), use->name);
        write_values(uses, i, tables[table].has_lists, g_string_append(rows, ": "));
    }
    if (rows->len)
        g_string_append_printf(out, "%s%s={%s}%s", before, tables[table].name, rows->str, after);
}
