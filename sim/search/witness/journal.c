#include "search/witness/journal.h"

#include "base/json_writer.h"
#include "base/wording.h"

static void note_free(void *data) {
    Note *note = data;
    g_array_unref(note->order);
    g_string_free(note->name, true);
    g_free(note);
}

Journal *journal_new(RuntimeId runtime, int64_t grain_ns) {
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){
        g_ptr_array_new_with_free_func(note_free), constraints_new(grain_ns), runtime, false, 0, 0};
    return journal;
}

void journal_free(Journal *journal) {
    g_ptr_array_unref(journal->notes);
    constraints_free(journal->path);
    g_free(journal);
}

Note *journal_add(Journal *journal, NoteKind kind, const Machine *machine, const Timing *timing) {
    Note *note = g_new(Note, 1);
    *note = (Note){.kind = kind,
                   .site = machine_site(machine),
                   .callbacks = machine->state.callbacks,
                   .at = timing_on_path(timing, machine->state.now),
                   .order = g_array_new(false, false, sizeof(uint32_t)),
                   .name = g_string_new(NULL)};
    g_ptr_array_add(journal->notes, note);
    return note;
}

static bool is_taken(const Note *note, uint32_t place) {
    for (uint32_t i = 0; i < note->order->len; i++)
        if (g_array_index(note->order, uint32_t, i) == place)
            return true;
    return false;
}

void note_take(Note *note, uint32_t skipped) {
    note->reordered |= skipped > 0;
    uint32_t place = note->reordered ? 0 : note->order->len;
    while (note->reordered && (is_taken(note, place) || skipped-- > 0))
        place++;
    g_array_append_val(note->order, place);
}

double journal_duration(const Journal *journal, const Note *note) {
    if (note->unit_ns == 0)
        return note->low;
    int64_t duration_ns = constraints_time_ns(journal->path, note->end) -
                          constraints_time_ns(journal->path, note->at);
    double number = (double)duration_ns / (double)note->unit_ns;
    // MicroPython multiplies and cuts, which makes 1.001 seconds 1000 milliseconds.
    int64_t milliseconds = duration_ns / MILLISECOND_NS;
    if (journal->runtime == RUNTIME_MICROPYTHON && note->unit_ns == SECOND_NS &&
        (int64_t)(number * 1000) != milliseconds)
        number = (double)(10 * milliseconds + 1) / 10000;
    return CLAMP(number, note->low, note->high);
}

bool journal_has_longer_duration(const Journal *journal) {
    for (uint32_t i = 0; i < journal->notes->len; i++) {
        const Note *note = journal->notes->pdata[i];
        if (note->kind == NOTE_DURATION && journal_duration(journal, note) != note->low)
            return true;
    }
    return false;
}

void json_seconds(Json *json, const char *key, int64_t time_ns) {
    g_autoptr(GString) text = g_string_new(NULL);
    write_seconds(text, time_ns);
    json_raw(json, key, g_string_truncate(text, text->len - strlen("s"))->str);
}

static void write_order(Json *json, const char *key, const Note *note) {
    json_begin_array(json, key);
    for (uint32_t i = 0; i < note->order->len; i++)
        json_integer(json, NULL, g_array_index(note->order, uint32_t, i));
    json_end_array(json);
}

static void write_outside(Json *json, const Journal *journal, const Note *note) {
    json_integer(json, "after_callbacks", (int64_t)note->callbacks);
    json_seconds(json, "at", constraints_time_ns(journal->path, note->at));
    if (note->after_timers)
        json_boolean(json, "after_timers", true);
    if (note->option == OUTSIDE_INTERRUPT)
        json_boolean(json, "interrupt", true);
    else
        json_string(json, note->option == OUTSIDE_CANCEL ? "cancel" : "external", note->name->str);
}

// `index` counts the notes that belong to the same list.
static void write_note(Json *json, const Journal *journal, const Note *note, uint32_t index) {
    if (note->kind == NOTE_DURATION) {
        json_number(json, NULL, journal_duration(journal, note));
    } else if (note->kind == NOTE_VALUE || note->kind == NOTE_IO_ENDING ||
               note->kind == NOTE_GUESS) {
        json_integer(json, NULL, note->option);
    } else if (note->kind == NOTE_OUTSIDE) {
        json_begin_object(json, NULL);
        write_outside(json, journal, note);
        json_end_object(json);
    } else if (note->reordered || note->keeps_back) {
        bool is_set = note->kind == NOTE_SET;
        json_begin_object(json, NULL);
        json_integer(json, is_set ? "walk" : "after_callbacks",
                     is_set ? index : (int64_t)note->callbacks);
        write_order(json, is_set ? "order" : "fire", note);
        json_end_object(json);
    }
}

// Guesses past the last that is written are 0.
static uint32_t end_of_surprises(const Journal *journal) {
    uint32_t end = journal->notes->len;
    for (const Note *note; end > 0; end--)
        if ((note = journal->notes->pdata[end - 1])->kind == NOTE_GUESS && note->option)
            break;
    return end;
}

static void json_doubts(Json *json, DoubtSet doubts) {
    json_begin_array(json, "doubts");
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++)
        if (doubts >> doubt & 1)
            json_string(json, NULL, doubt_names[doubt]);
    json_end_array(json);
}

char *journal_replay_block(const Journal *journal, int64_t until_ns) {
    static const struct {
        const char *key;
        uint32_t kinds;
    } lists[] = {
        {"durations", 1 << NOTE_DURATION}, {"choices", 1 << NOTE_VALUE | 1 << NOTE_IO_ENDING},
        {"timers", 1 << NOTE_TIMERS},      {"sets", 1 << NOTE_SET},
        {"outside", 1 << NOTE_OUTSIDE},    {"guesses", 1 << NOTE_GUESS},
    };
    Json json = {.out = g_string_new(NULL), .line_depth = 1};
    json_begin_object(&json, NULL);
    json_integer(&json, "version", WITNESS_VERSION);
    json_string(&json, "runtime", runtime_name(journal->runtime));
    if (until_ns != NO_TIME)
        json_seconds(&json, "until", until_ns);
    if (journal->repeats_after)
        json_integer(&json, "repeats_after", (int64_t)journal->repeats_after);
    for (size_t list = 0; list < G_N_ELEMENTS(lists); list++) {
        json_begin_array(&json, lists[list].key);
        uint32_t end =
            lists[list].kinds == 1 << NOTE_GUESS ? end_of_surprises(journal) : journal->notes->len;
        for (uint32_t i = 0, index = 0; i < end; i++) {
            const Note *note = journal->notes->pdata[i];
            if (lists[list].kinds >> note->kind & 1)
                write_note(&json, journal, note, index++);
        }
        json_end_array(&json);
    }
    json_doubts(&json, journal->doubts);
    json_end_object(&json);
    g_string_replace(json.out, "\n", "\n  ", 0);
    return g_strchomp(g_string_free(json.out, false));
}

static bool is_plain(const Journal *journal, const Note *note) {
    switch (note->kind) {
    case NOTE_DURATION:
        return journal_duration(journal, note) == note->low;
    case NOTE_VALUE:
    case NOTE_IO_ENDING:
    case NOTE_GUESS:
        return note->option == 0;
    case NOTE_TIMERS:
    case NOTE_SET:
        return !note->reordered && !note->keeps_back;
    default:
        return false;
    }
}

static void deviation_clear(void *data) {
    Deviation *deviation = data;
    g_clear_pointer(&deviation->order, g_array_unref);
    g_string_free(deviation->name, true);
}

GArray *journal_deviations(const Journal *journal) {
    GArray *deviations = g_array_new(false, false, sizeof(Deviation));
    g_array_set_clear_func(deviations, deviation_clear);
    for (uint32_t i = 0; i < journal->notes->len; i++) {
        const Note *note = journal->notes->pdata[i];
        if (is_plain(journal, note))
            continue;
        Deviation deviation = {.kind = note->kind,
                               .site = note->site,
                               .at_ns = constraints_time_ns(journal->path, note->at),
                               .callbacks = note->callbacks,
                               .option = note->option,
                               .order = note->reordered ? g_array_ref(note->order) : NULL,
                               .keeps_back = note->keeps_back,
                               .name = g_string_new_len(note->name->str, (gssize)note->name->len)};
        if (note->kind == NOTE_DURATION)
            deviation.duration_ns = constraints_time_ns(journal->path, note->end) - deviation.at_ns;
        g_array_append_val(deviations, deviation);
    }
    return deviations;
}
