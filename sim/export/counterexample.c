#include "export/counterexample.h"

#include "check/source.h"
#include "export/literal.h"
#include "vm/core/answer.h"
#include "vm/objects/model.h"
#include "vm/objects/text/text.h"

enum {
    QUICK_NS = 1000000
};

// Unknown work that has begun.
typedef struct Work {
    uint32_t task;
    uint32_t use;
    int64_t began_ns;
} Work;

typedef struct Reader {
    Observer observer;
    const Scenario *witness;
    Counterexample *counterexample;
    GArray *work;            // of Work
    GArray *cancelled_sites; // of SiteId: each await that a cancel came out of
} Reader;

static const char *kept(const Reader *reader, const char *text) {
    return g_string_chunk_insert_const(reader->counterexample->strings, text);
}

// The first group of the pattern, or NULL.
static const char *kept_match(const Reader *reader, const char *pattern, const char *text) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, 0, 0);
    return parts[0] && parts[1] ? kept(reader, parts[1]) : NULL;
}

static const char *last_name(const Reader *reader, const char *label) {
    const char *name = kept_match(reader, "(\\w+)\\W*$", label);
    return name ? name : "";
}

static const char *function_at(const Reader *reader, SiteId site) {
    const Program *program = &reader->witness->program;
    FunctionId function = program->sites[site].function;
    return last_name(reader, program_text(program, program->functions[function].qualified_name));
}

static char *line_at(const Reader *reader, SiteId site) {
    Chars line = scenario_source_line(reader->witness, site);
    return g_utf8_make_valid(line.length ? line.bytes : "", line.length);
}

static void add_use(const Reader *reader, StubTable table, const char *label, const char *value,
                    bool is_ordinary) {
    StubUse use = {table, last_name(reader, label), kept(reader, value), is_ordinary};
    g_array_append_val(reader->counterexample->uses, use);
}

static void note_start(const Reader *reader, const Event *event) {
    Counterexample *counterexample = reader->counterexample;
    const Program *program = &reader->witness->program;
    if (counterexample->file || !event->site)
        return;
    counterexample->file = kept(reader, program_text(program, program->sites[event->site].file));
    g_autofree char *line = line_at(reader, event->site);
    counterexample->entry = kept_match(reader, "^\\s*async def (\\w+)", line);
}

static void note_call(const Reader *reader, const char *label) {
    add_use(reader, STUB_RESULTS, label, "...", true);
    add_use(reader, STUB_ERRORS, label, "None", true);
}

static void begin_work(const Reader *reader, Machine *machine, const Event *event) {
    Work work = {event->task->serial, reader->counterexample->uses->len, machine->state.now};
    g_array_append_val(reader->work, work);
    add_use(reader, STUB_DURATIONS, string_text(machine, event->subject), "0.001", true);
    note_call(reader, string_text(machine, event->subject));
}

// Work that was cut short would have taken somewhat longer.
static void end_work(const Reader *reader, const Machine *machine, const Task *task, bool is_cut) {
    for (guint i = reader->work->len; task && i-- > 0;) {
        const Work *work = &g_array_index(reader->work, Work, i);
        if (work->task != task->serial)
            continue;
        int64_t took_ns = machine->state.now - work->began_ns;
        took_ns = MAX(is_cut && took_ns >= QUICK_NS ? took_ns + took_ns / 2 : took_ns, QUICK_NS);
        g_autoptr(GString) seconds = g_string_new(NULL);
        write_float(seconds, (double)took_ns / 1e9);
        StubUse *use = &g_array_index(reader->counterexample->uses, StubUse, work->use);
        use->value = kept(reader, seconds->str);
        use->is_ordinary = took_ns == QUICK_NS;
        g_array_remove_index(reader->work, i);
    }
}

// Says what the latest call of that label did.
static void change_use(const Reader *reader, StubTable table, const char *label,
                       const char *value) {
    GArray *uses = reader->counterexample->uses;
    const char *name = last_name(reader, label);
    for (guint i = uses->len; i-- > 0;) {
        StubUse *use = &g_array_index(uses, StubUse, i);
        if (use->table == table && use->name == name) {
            *use = (StubUse){table, name, kept(reader, value), false};
            return;
        }
    }
}

static void note_error(const Reader *reader, const char *label, const char *class) {
    g_autoptr(GString) error = g_string_new(NULL);
    write_string(error, last_name(reader, class));
    change_use(reader, STUB_ERRORS, label, error->str);
}

static void note_ending(const Reader *reader, Machine *machine, const Event *event) {
    if (event->reason == ENDING_EXCEPTION)
        note_error(reader, string_text(machine, event->subject),
                   type_name_of(machine, event->other));
    end_work(reader, machine, event->task, false);
}

static void note_delivery(const Reader *reader, Machine *machine, const Event *event) {
    end_work(reader, machine, event->task, true);
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        g_array_append_vals(reader->cancelled_sites, &frame_place(machine, frame)->site, 1);
}

// The search's guesses, as tell_surprise words them.
static void note_guess(const Reader *reader, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^(\\S+) (?:is (None|False|True)|raises (\\S+)|is not (installed))$", valid, 0, 0);
    if (g_strv_length(parts) < 3)
        return;
    if (*parts[2] && g_str_has_suffix(parts[1], ")"))
        change_use(reader, STUB_RESULTS, parts[1], parts[2]);
    else if (*parts[2])
        add_use(reader, STUB_ATTRIBUTES, parts[1], parts[2], false);
    else if (*parts[3])
        note_error(reader, parts[1], parts[3]);
    else
        add_use(reader, STUB_INSTALLED, parts[1], "False", false);
}

static void note_answered(const Reader *reader, const Machine *machine, const Event *event) {
    bool truth = event->other == VALUE_TRUE;
    if (event->reason == ASKED_TRUTH || event->reason == ASKED_MORE_ITEMS)
        add_use(reader, STUB_ANSWERS, unknown_label(machine, event->subject),
                truth ? "True" : "False", truth);
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Reader *reader = (Reader *)self;
    if (event->kind == EVENT_TASK_CREATED)
        note_start(reader, event);
    else if (event->kind == EVENT_IO_STARTED && event->task)
        begin_work(reader, machine, event);
    else if (event->kind == EVENT_IO_FINISHED)
        note_ending(reader, machine, event);
    else if (event->kind == EVENT_CANCEL_DELIVERED)
        note_delivery(reader, machine, event);
    else if (event->kind == EVENT_CHOSE)
        note_guess(reader, string_text(machine, event->subject));
    else if (event->kind == EVENT_ANSWERED)
        note_answered(reader, machine, event);
    else if (event->kind == EVENT_MARKED)
        note_call(reader, string_text(machine, event->subject));
    else if (event->kind == EVENT_TIMEOUT_FIRED)
        reader->counterexample->timed_out_ns = machine->state.now;
}

static SiteId site_of(const Program *program, CancelsimPlace place) {
    for (SiteId id = 1; id < program->site_count; id++) {
        const Site *site = &program->sites[id];
        if (site->line == place.line && site->column == place.column &&
            g_str_equal(program_text(program, site->file), place.file))
            return id;
    }
    return 0;
}

static void locate_failure(const Reader *reader) {
    Counterexample *counterexample = reader->counterexample;
    SiteId site = site_of(&reader->witness->program, counterexample->failure->place);
    counterexample->function = function_at(reader, site);
    for (guint i = 0; i < reader->cancelled_sites->len && !counterexample->awaited; i++) {
        SiteId cancelled = g_array_index(reader->cancelled_sites, SiteId, i);
        g_autofree char *line = line_at(reader, cancelled);
        if (function_at(reader, cancelled) == counterexample->function)
            counterexample->awaited = kept_match(
                reader, "\\b(?:await|async with|async for .* in) (?:\\w+\\.)*(\\w+)", line);
    }
}

Counterexample *counterexample_replay(CancelsimSimulator *simulator, const Scenario *witness,
                                      const CancelsimOptions *options, CancelsimError **error) {
    Counterexample *counterexample = g_new(Counterexample, 1);
    *counterexample = (Counterexample){.timed_out_ns = NO_TIME,
                                       .uses = g_array_new(false, false, sizeof(StubUse)),
                                       .strings = g_string_chunk_new(256)};
    g_autoptr(GArray) work = g_array_new(false, false, sizeof(Work));
    g_autoptr(GArray) cancelled_sites = g_array_new(false, false, sizeof(SiteId));
    EventSet kinds = event_bit(EVENT_TASK_CREATED) | event_bit(EVENT_IO_STARTED) |
                     event_bit(EVENT_IO_FINISHED) | event_bit(EVENT_CANCEL_DELIVERED) |
                     event_bit(EVENT_CHOSE) | event_bit(EVENT_ANSWERED) | event_bit(EVENT_MARKED) |
                     event_bit(EVENT_TIMEOUT_FIRED);
    Reader reader = {{kinds, notice}, witness, counterexample, work, cancelled_sites};
    RunExtras extras = {.observer = &reader.observer, .skip_evidence = true};
    CancelsimResult *result = simulator_run(simulator, witness, options, &extras, error);
    counterexample->result = result;
    for (size_t i = 0; result && i < result->finding_count && !counterexample->failure; i++)
        if (result->findings[i].severity == CANCELSIM_FAILURE)
            counterexample->failure = &result->findings[i];
    if (counterexample->failure) {
        locate_failure(&reader);
        return counterexample;
    }
    if (result)
        *error =
            error_new("nothing fails when %s is replayed, so a test would have nothing to assert",
                      witness->path);
    counterexample_free(counterexample);
    return NULL;
}

void counterexample_free(Counterexample *counterexample) {
    if (!counterexample)
        return;
    cancelsim_result_free(counterexample->result);
    g_array_unref(counterexample->uses);
    g_string_chunk_free(counterexample->strings);
    g_free(counterexample);
}
