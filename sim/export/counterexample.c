#include "export/counterexample.h"

#include "check/source.h"

typedef struct Reader {
    Observer observer;
    const Scenario *witness;
    Counterexample *counterexample;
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

static void note_delivery(const Reader *reader, const Machine *machine) {
    for (const Frame *frame = users_frame(machine, machine->running); frame;
         frame = users_caller(machine, frame))
        g_array_append_vals(reader->cancelled_sites, &frame_place(machine, frame)->site, 1);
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
        note_delivery(reader, machine);
    else if (event->kind == EVENT_ANSWERED)
        made_up_notice(counterexample->made_up, machine, event);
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
                                       .uses = stub_uses_new(),
                                       .questions = questions_new(witness),
                                       .made_up = made_up_new(),
                                       .strings = g_string_chunk_new(256)};
    g_autoptr(GArray) cancelled_sites = g_array_new(false, false, sizeof(SiteId));
    EventSet kinds = counterexample->uses->observer.kinds | event_bit(EVENT_TASK_CREATED) |
                     event_bit(EVENT_TIMEOUT_FIRED);
    Reader reader = {{kinds, notice}, witness, counterexample, cancelled_sites};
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
    stub_uses_free(counterexample->uses);
    questions_free(counterexample->questions);
    made_up_free(counterexample->made_up);
    g_string_chunk_free(counterexample->strings);
    g_free(counterexample);
}
