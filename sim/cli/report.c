#include "cli/command.h"
#include "report/scan_picture.h"
#include "report/terminal.h"
#include "store/query.h"

#include <string.h>

enum {
    DEFAULT_LIMIT = 50000,
    MAX_LIMIT = 1000000,
};

static char *output;
static char *format_name;
static char **run_texts;
static gboolean wants_scan;
static gint64 first_seq = 1;
static int limit = DEFAULT_LIMIT;

static const GOptionEntry options[] = {
    {"output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&output,
     "Where to write; - is standard output (default: traces/NAME.html)", "PATH"},
    {"format", 0, 0, G_OPTION_ARG_FILENAME, (void *)&format_name,
     "html, or json for Perfetto (default: as PATH ends)", "FORMAT"},
    {"run", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (void *)&run_texts,
     "A stored run; repeat it for several side by side", "ID"},
    {"scan", 0, 0, G_OPTION_ARG_NONE, &wants_scan,
     "The latest scan, whatever has been stored since", NULL},
    {"from", 0, 0, G_OPTION_ARG_INT64, &first_seq, "The first event to draw (default: 1)", "SEQ"},
    {"limit", 0, 0, G_OPTION_ARG_INT, &limit, "Draw at most this many events (default: 50000)",
     "N"},
    G_OPTION_ENTRY_NULL,
};

static Seq last_seq(void) {
    return (Seq)MIN(first_seq + limit - 1, UINT32_MAX);
}

// These add pictures, or print the error and return false.

static bool add_picture(GPtrArray *pictures, Store *store, int64_t run_id, GError *error) {
    Picture *picture =
        error ? NULL : picture_read(store, run_id, (Seq)first_seq, last_seq(), &error);
    if (picture)
        g_ptr_array_add(pictures, picture);
    else
        cli_fail_glib(error);
    return picture != NULL;
}

static bool draw_run(GPtrArray *pictures, CancelsimSimulator *simulator, const Scenario *scenario,
                     const CancelsimOptions *settings) {
    Recording *recording = NULL;
    CancelsimError *fault = NULL;
    CancelsimResult *result =
        simulator_run(simulator, scenario, settings, &(RunExtras){.recording = &recording}, &fault);
    if (!result) {
        cli_fail(fault);
        return false;
    }
    GError *error = NULL;
    recording_cut(recording, last_seq());
    Store *store = store_open_run(recording, &error);
    bool is_drawn = add_picture(pictures, store, 1, error);
    if (is_drawn) {
        Picture *picture = pictures->pdata[pictures->len - 1];
        picture_add_failures(picture, result);
        picture->is_counterexample = scenario->replay && result->failure_count > 0;
    }
    store_close(store);
    recording_free(recording);
    cancelsim_result_free(result);
    return is_drawn;
}

static bool draw_file(GPtrArray *pictures, const Invocation *invocation, const char *path) {
    Scenario *scenario = cli_load(invocation, path);
    RuntimeSet runtimes =
        scenario ? cli_runtimes(invocation, scenario, scenario_runtimes(scenario)) : 0;
    CancelsimSimulator *simulator = runtimes ? cli_simulator(invocation) : NULL;
    bool is_drawn = simulator != NULL;
    CancelsimOptions settings = invocation->options;
    settings.trace_all = true;
    for (RuntimeId id = 0; is_drawn && id < RUNTIME_COUNT; id++) {
        settings.runtime = runtime_name(id);
        if (runtimes & runtime_bit(id))
            is_drawn = draw_run(pictures, simulator, scenario, &settings);
    }
    cancelsim_simulator_free(simulator);
    scenario_free(scenario);
    return is_drawn;
}

static bool draw_numbered(GPtrArray *pictures, Store *store) {
    for (char **text = run_texts; *text; text++) {
        RunChoice choice = {0};
        if (!g_ascii_string_to_signed(*text, 10, 1, INT64_MAX, &choice.run_id, NULL)) {
            cli_fail_with("--run takes the number of a stored run, not \"%s\"", *text);
            return false;
        }
        GError *error = NULL;
        int64_t run_id = store_find_run(store, &choice, &error);
        if (!add_picture(pictures, store, run_id, error))
            return false;
    }
    return true;
}

// The latest run or, under --runtime, its scenario's latest on each of those runtimes.
static bool draw_latest(GPtrArray *pictures, Store *store, RuntimeSet runtimes) {
    GError *error = NULL;
    int64_t run_id = store_find_run(store, &(RunChoice){.runtimes = runtimes}, &error);
    if (error || !runtimes)
        return add_picture(pictures, store, run_id, error);
    Trace latest = trace_open(store, run_id);
    bool is_drawn = true;
    for (RuntimeId id = 0; is_drawn && id < RUNTIME_COUNT; id++) {
        RunChoice choice = {.scenario = latest.scenario, .runtimes = runtimes & runtime_bit(id)};
        run_id = choice.runtimes ? store_find_run(store, &choice, NULL) : 0;
        if (run_id)
            is_drawn = add_picture(pictures, store, run_id, NULL);
    }
    trace_close(&latest);
    return is_drawn;
}

static bool wants_json(void) {
    return format_name ? !g_str_equal(format_name, "html")
                       : output && g_str_has_suffix(output, ".json");
}

// What there is to draw: a scan, or else runs.
typedef struct ChosenRuns {
    ScanPicture *scan;
    GPtrArray *pictures;
} ChosenRuns;

static bool draw_scan(ChosenRuns *drawn, Store *store, int64_t search_id) {
    GError *error = NULL;
    if (!search_id)
        store_fail(store, "no scan is stored there");
    drawn->scan = scan_picture_read(store, search_id, last_seq(), &error);
    if (!drawn->scan)
        cli_fail_glib(error);
    return drawn->scan != NULL;
}

static bool draw_stored(ChosenRuns *drawn, const Invocation *invocation) {
    GError *error = NULL;
    Store *store = store_open(invocation->database, STORE_READ, &error);
    if (!store) {
        cli_fail_glib(error);
        return false;
    }
    bool may_be_scan = !run_texts && !invocation->runtimes && !wants_json();
    int64_t scan = wants_scan || may_be_scan ? store_latest_scan(store, !wants_scan) : 0;
    bool is_drawn = wants_scan || scan ? draw_scan(drawn, store, scan)
                    : run_texts        ? draw_numbered(drawn->pictures, store)
                                       : draw_latest(drawn->pictures, store, invocation->runtimes);
    store_close(store);
    return is_drawn;
}

static char *default_path(const ChosenRuns *drawn, bool is_json) {
    if (drawn->scan)
        return g_strdup("traces/scan.html");
    const Picture *picture = drawn->pictures->pdata[0];
    g_autofree char *name = g_path_get_basename(picture->trace.scenario);
    char *extension = strrchr(name, '.');
    if (extension && extension != name)
        *extension = '\0';
    return g_strdup_printf("traces/%s.%s", name, is_json ? "perfetto.json" : "html");
}

static ExitStatus write_report(const ChosenRuns *drawn) {
    const GPtrArray *pictures = drawn->pictures;
    bool is_json = wants_json();
    g_autoptr(GString) text = g_string_new(NULL);
    if (drawn->scan)
        html_write_scan(text, drawn->scan);
    else
        (is_json ? perfetto_write : html_write)(text, pictures);
    if (g_strcmp0(output, "-") == 0) {
        cli_print(text);
        return STATUS_HOLDS;
    }
    g_autofree char *path = output ? g_strdup(output) : default_path(drawn, is_json);
    if (!cli_write_file(path, text->str))
        return STATUS_BAD_INPUT;
    Terminal terminal = {g_string_truncate(text, 0), false};
    terminal_say(terminal, STYLE_PLAIN, "Wrote ");
    terminal_quote(terminal, STYLE_PLAIN, path);
    for (guint i = 0; i < pictures->len; i++) {
        const Picture *picture = pictures->pdata[i];
        if (picture->last_seq < picture->trace.last_seq) {
            terminal_say(terminal, STYLE_PLAIN,
                         ", with events %u to %u of %u; --from and --limit choose others",
                         picture->first_seq, picture->last_seq, picture->trace.last_seq);
            break;
        }
    }
    terminal_say(terminal, STYLE_PLAIN, "\n");
    cli_print(text);
    return STATUS_HOLDS;
}

static const char *misuse(const Invocation *invocation) {
    static const char *const formats[] = {"html", "json", "perfetto", NULL};
    if (format_name && !g_strv_contains(formats, format_name))
        return "--format must be html or json";
    if (first_seq < 1 || first_seq > UINT32_MAX)
        return "--from takes the seq of an event, from 1";
    if (limit < 1 || limit > MAX_LIMIT)
        return "--limit must be from 1 to 1000000";
    if (run_texts && invocation->operand_count > 0)
        return "give files to run, or --run for stored runs, but not both";
    if (wants_scan && (run_texts || invocation->operand_count > 0 || wants_json()))
        return "--scan writes a page of the whole scan, so it takes no file, --run or --format "
               "json";
    if (invocation->operand_count > 0 && g_str_has_suffix(invocation->operands[0], ".db"))
        return "a database goes after --db";
    return NULL;
}

static void free_picture(void *picture) {
    picture_free(picture);
}

static ExitStatus run(const Invocation *invocation) {
    const char *cause = misuse(invocation);
    if (cause)
        return cli_fail_with("%s", cause);
    if (output && !g_str_equal(output, "-") && !cli_check_output(invocation, output))
        return STATUS_BAD_INPUT;
    g_autoptr(GPtrArray) pictures = g_ptr_array_new_with_free_func(free_picture);
    ChosenRuns drawn = {NULL, pictures};
    if (invocation->operand_count == 0 && !draw_stored(&drawn, invocation))
        return STATUS_BAD_INPUT;
    for (uint32_t i = 0; i < invocation->operand_count; i++)
        if (!draw_file(pictures, invocation, invocation->operands[i]))
            return STATUS_BAD_INPUT;
    Seq last = drawn.scan ? 0 : ((const Picture *)pictures->pdata[0])->trace.last_seq;
    if (!drawn.scan && first_seq > 1 && first_seq > last)
        return cli_fail_with("--from is past the run's last event, %u", last);
    ExitStatus status = write_report(&drawn);
    g_clear_pointer(&drawn.scan, scan_picture_free);
    return status;
}

const Command command_report = {
    .name = "report",
    .operands = "[FILE...]",
    .summary = "draw timelines as HTML or for Perfetto",
    .description =
        "Writes one self-contained HTML file, or Chrome trace JSON for Perfetto.\n"
        "It runs each scenario, Python file or witness, and shows its runtimes side by\n"
        "side. Without a file it draws the latest stored run or scan, or what --run names.\n"
        "\n"
        "Examples:\n"
        "  cancelsim report app.py -o app.html\n"
        "  cancelsim report --run 3 --run 4\n"
        "  cancelsim report app.py --runtime micropython --format json",
    .max_operands = ANY_NUMBER,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_UNTIL | OPTION_ENTRY | OPTION_LIMITS,
    .options = options,
    .run = run,
};
