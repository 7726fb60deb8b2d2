#include "export/counterexample.h"

#include "check/source.h"
#include "export/literal.h"
#include "vm/core/cancel.h"
#include "vm/objects/unknown/unknown.h"

typedef struct Reader {
    Observer observer;
    const Scenario *witness;
    Counterexample *counterexample;
    GArray *cancelled_sites; // of SiteId: each await that a cancel came out of
    GHashTable *labels;      // of the unknowns that were called
} Reader;

static const char *kept(const Reader *reader, const char *text) {
    return g_string_chunk_insert_const(reader->counterexample->strings, text);
}

// The first group of the pattern, or NULL.
static const char *kept_match(const Reader *reader, const char *pattern, const char *text) {
    g_auto(GStrv) parts = g_regex_split_simple(pattern, text, 0, 0);
    return parts[0] && parts[1] ? kept(reader, parts[1]) : NULL;
}

static const char *function_at(const Reader *reader, SiteId site) {
    const Program *program = &reader->witness->program;
    FunctionId function = program->sites[site].function;
    return last_name_of(reader->counterexample->strings,
                        program_text(program, program->functions[function].qualified_name));
}

static char *line_at(const Reader *reader, SiteId site) {
    Chars line = scenario_source_line(reader->witness, site);
    return g_utf8_make_valid(line.length ? line.bytes : "", line.length);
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

// A cancel from outside is more telling than a timeout on the way to it.
static void note_delivery(const Reader *reader, Machine *machine, const Event *event) {
    const Cancel *cancel =
        event->other == NONE ? NULL : cancel_root(machine, object_of(machine, event->other));
    guint at = cancel && cancel->object.state == ORIGIN_OUTSIDE ? 0 : reader->cancelled_sites->len;
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        g_array_insert_vals(reader->cancelled_sites, at++, &frame_place(machine, frame)->site, 1);
    if (cancel && cancel->scope &&
        g_str_has_suffix(type_name_of(machine, value_at(machine, cancel->scope)), "Scope"))
        reader->counterexample->library = "anyio";
}

static bool is_defined_in_source(const Scenario *witness, const char *name) {
    g_autofree char *definition = g_strconcat("def ", name, "(", NULL);
    for (uint32_t i = 0; i < witness->source_count; i++)
        if (strstr(witness->sources[i].lines.text.bytes, definition))
            return true;
    return false;
}

// A function that a scan left out is a global that holds an unknown of the function's name.
static void note_unknown_call(const Reader *reader, Machine *machine, const char *label) {
    const Program *program = machine->program;
    GString *stubbed = reader->counterexample->stubbed;
    if (!program->is_open || !g_hash_table_add(reader->labels, (char *)kept(reader, label)))
        return;
    for (uint32_t i = 0; i < program->global_count; i++) {
        Value value = values_in(machine, machine->state.globals)[i];
        const char *name = program_text(program, program->globals[i]);
        if (is_unknown(value) && g_str_equal(unknown_label(machine, value), label) &&
            *name != '?' && g_str_has_suffix(name, label) &&
            is_defined_in_source(reader->witness, label))
            write_string(g_string_append(stubbed, stubbed->len ? ", " : ""), name);
    }
}

static void notice(Observer *self, Machine *machine, const Event *event) {
    Reader *reader = (Reader *)self;
    Counterexample *counterexample = reader->counterexample;
    Observer *uses = &counterexample->uses->observer;
    uses->notice(uses, machine, event);
    if (event->kind == EVENT_ANSWERED)
        questions_notice(counterexample->questions, machine, event);
    if (event->kind == EVENT_TASK_CREATED)
        note_start(reader, event);
    else if (event->kind == EVENT_CANCEL_DELIVERED)
        note_delivery(reader, machine, event);
    else if (event->kind == EVENT_ANSWERED)
        made_up_notice(counterexample->made_up, machine, event);
    else if ((event->kind == EVENT_MARKED || event->kind == EVENT_IO_STARTED) &&
             is_string(event->subject))
        note_unknown_call(reader, machine, string_text(machine, event->subject));
    else if (event->kind == EVENT_TIMEOUT_FIRED)
        counterexample->timed_out_ns = machine->state.now;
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
    const Site *sites = reader->witness->program.sites;
    counterexample->function = function_at(reader, site);
    for (guint i = 0; i < reader->cancelled_sites->len && !counterexample->awaited; i++) {
        SiteId cancelled = g_array_index(reader->cancelled_sites, SiteId, i);
        g_autofree char *line = line_at(reader, cancelled);
        if (sites[cancelled].function == sites[site].function)
            counterexample->awaited = kept_match(
                reader, "\\b(?:await|async with|async for .* in) (?:\\w+\\.)*(\\w+)", line);
    }
}

// A run may have several findings. A scan names each witness after the one that it is for.
static const CancelsimFinding *chief_finding(const CancelsimResult *result, const char *path) {
    const CancelsimFinding *chief = NULL;
    for (size_t i = 0; result && i < result->finding_count; i++) {
        const CancelsimFinding *finding = &result->findings[i];
        g_autofree char *mark = g_strdup_printf("-%u-%s", finding->place.line, finding->name);
        if (strstr(path, mark))
            return finding;
        if (!chief && finding->severity == CANCELSIM_FAILURE)
            chief = finding;
    }
    return chief;
}

Counterexample *counterexample_replay(CancelsimSimulator *simulator, const Scenario *witness,
                                      const CancelsimOptions *options, CancelsimError **error) {
    Counterexample *counterexample = g_new(Counterexample, 1);
    *counterexample = (Counterexample){.timed_out_ns = NO_TIME,
                                       .stubbed = g_string_new(NULL),
                                       .uses = stub_uses_new(),
                                       .questions = questions_new(witness),
                                       .made_up = made_up_new(),
                                       .strings = g_string_chunk_new(256)};
    g_autoptr(GArray) cancelled_sites = g_array_new(false, false, sizeof(SiteId));
    EventSet kinds = counterexample->uses->observer.kinds | event_bit(EVENT_TASK_CREATED) |
                     event_bit(EVENT_TIMEOUT_FIRED);
    g_autoptr(GHashTable) labels = g_hash_table_new(NULL, NULL);
    Reader reader = {{kinds, notice}, witness, counterexample, cancelled_sites, labels};
    RunExtras extras = {.observer = &reader.observer, .skip_evidence = true};
    CancelsimResult *result = simulator_run(simulator, witness, options, &extras, error);
    counterexample->result = result;
    counterexample->failure = chief_finding(result, witness->path);
    if (counterexample->made_up->file) {
        counterexample->file = counterexample->made_up->file;
        counterexample->entry = NULL;
    }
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
    g_string_free(counterexample->stubbed, true);
    stub_uses_free(counterexample->uses);
    questions_free(counterexample->questions);
    made_up_free(counterexample->made_up);
    g_string_chunk_free(counterexample->strings);
    g_free(counterexample);
}
