// cancelsim scan: the cancellation bugs of a whole project, with no set-up.
#include "cli/scan.h"

#include "base/paths.h"
#include "cli/searching.h"
#include "scan/baseline.h"
#include "scan/files.h"

static struct {
    char *baseline;
    gboolean update;
    char *witnesses;
    gboolean unreached;
} typed;

typedef struct ScanCommand {
    const Invocation *invocation;
    const Config *config;
    const char *baseline_path; // or NULL
    Baseline *baseline;        // or NULL
    Store *store;              // or NULL
    int64_t began_us;
} ScanCommand;

static void show_progress(uint32_t files_done, uint32_t file_count) {
    cli_show_progress("scanning: %u of %u files", files_done, file_count);
}

static void count_files(ScanReport *report) {
    ScanTotals *totals = &report->totals;
    for (uint32_t i = 0; i < report->result->files->len; i++) {
        const ScannedFile *file = &g_array_index(report->result->files, ScannedFile, i);
        totals->files++;
        totals->unparsed_files += file->error != NULL;
        totals->coroutines += file->coroutine_count;
        for (uint32_t j = 0; file->awaits && j < file->awaits->len; j++) {
            totals->awaits++;
            totals->awaits_reached += g_array_index(file->awaits, ScanAwait, j).reached;
        }
    }
    totals->runs = report->result->run_count;
}

static void list_findings(const ScanCommand *command, ScanReport *report) {
    const GArray *findings = report->result->findings;
    ScanTotals *totals = &report->totals;
    g_autofree bool *is_known = g_new0(bool, findings->len);
    if (command->baseline && !typed.update) {
        uint32_t gone = baseline_match(command->baseline, report->result, is_known);
        totals->gone_from_baseline = report->result->was_interrupted ? 0 : gone;
    }
    for (uint32_t i = 0; i < findings->len; i++) {
        ListedFinding listed = {.found = &g_array_index(findings, ScanFinding, i)};
        if (is_known[i] || typed.update) {
            totals->in_baseline++;
            continue;
        }
        g_array_append_val(report->listed, listed);
        bool fails = listed.found->finding->severity == CANCELSIM_FAILURE;
        totals->failures += fails;
        totals->warnings += !fails;
    }
}

static bool update_baseline(const ScanCommand *command, const ScanResult *result) {
    if (result->was_interrupted) {
        cli_fail_with("the scan was interrupted, so the baseline is left as it was");
        return false;
    }
    g_autofree char *text = baseline_updated(command->baseline, result);
    return cli_write_file(command->baseline_path, text);
}

static void listed_clear(void *listed) {
    g_free(((ListedFinding *)listed)->witness_path);
}

// What was found is told even if it cannot be kept.
static ExitStatus keep_and_print(const ScanCommand *command, const ScanResult *result) {
    g_autoptr(GArray) listed = g_array_new(FALSE, FALSE, sizeof(ListedFinding));
    g_array_set_clear_func(listed, listed_clear);
    ScanReport report = {.result = result, .listed = listed};
    count_files(&report);
    list_findings(command, &report);
    report.totals.seconds = (double)(g_get_monotonic_time() - command->began_us) / G_USEC_PER_SEC;
    bool is_kept = !typed.update || update_baseline(command, result);
    is_kept &= !command->store || scan_store(command->invocation, command->store, &report);
    is_kept &= !typed.witnesses || scan_write_witnesses(typed.witnesses, &report);
    is_kept &= scan_print(command->invocation, &report, typed.unreached);
    return !is_kept || report.totals.unparsed_files ? STATUS_BAD_INPUT
           : report.totals.failures                 ? STATUS_FAILED
           : result->was_interrupted                ? STATUS_UNDECIDED
                                                    : STATUS_HOLDS;
}

static ScanOptions options_of(const ScanCommand *command) {
    const Invocation *invocation = command->invocation;
    const Config *config = command->config;
    // A project that asks for a version of CPython may hold firmware all the same.
    RuntimeSet declared = config->declared ? config->declared | ON_MICROPYTHON : 0;
    return (ScanOptions){.runtimes = invocation->runtimes ? invocation->runtimes
                                     : config->runtimes   ? config->runtimes
                                                          : declared,
                         .allowed = invocation->allowed ? invocation->allowed : config->allowed,
                         .jobs = invocation->jobs,
                         .keeps_witnesses = command->store || typed.witnesses,
                         .limits = &invocation->limits,
                         .interrupted = cli_catch_interrupt(),
                         .show_progress = show_progress};
}

static ExitStatus scan_files(const ScanCommand *command, const GPtrArray *paths) {
    g_autoptr(ImportLayout) layout = import_layout_new(command->config);
    g_autofree ScanFile *files = g_new(ScanFile, paths->len);
    for (uint32_t i = 0; i < paths->len; i++)
        files[i] = import_layout_place(layout, paths->pdata[i]);
    ScanOptions options = options_of(command);
    CancelsimError *error = NULL;
    ScanResult *result = scan_run(files, paths->len, &options, &error);
    cli_end_progress();
    if (!result)
        return cli_fail(error);
    ExitStatus status = keep_and_print(command, result);
    scan_result_free(result);
    return status;
}

static bool can_write_outputs(const ScanCommand *command, const GPtrArray *paths) {
    const char *junit = command->invocation->junit;
    for (uint32_t i = 0; junit && i < paths->len; i++)
        if (!cli_spares_input(junit, paths->pdata[i]))
            return false;
    if (junit && command->baseline_path && !cli_spares_input(junit, command->baseline_path))
        return false;
    return !typed.update || cli_check_output(command->invocation, command->baseline_path);
}

static ExitStatus scan_project(ScanCommand *command) {
    const Invocation *invocation = command->invocation;
    const char *path = command->baseline_path;
    if (typed.update && !path)
        return cli_fail_with("--update needs --baseline FILE, or `baseline` in [tool.cancelsim]");
    CancelsimError *error = NULL;
    g_autoptr(Baseline) baseline = command->baseline = path ? baseline_new(path) : NULL;
    bool is_first = typed.update && !g_file_test(path, G_FILE_TEST_EXISTS);
    if (baseline && !is_first && !baseline_read(baseline, &error))
        return cli_fail(error);
    g_autoptr(GPtrArray) paths = scan_find_files(invocation->operands, command->config, &error);
    if (!paths)
        return cli_fail(error);
    if (!can_write_outputs(command, paths))
        return STATUS_BAD_INPUT;
    if (invocation->database)
        command->store = cancelsim_database_open(invocation->database, &error);
    ExitStatus status = error ? cli_fail(error) : scan_files(command, paths);
    cancelsim_database_close(command->store);
    return status;
}

// The innermost that is or holds each of them.
static char *common_path(char **operands) {
    char *common = g_canonicalize_filename(operands[0], NULL);
    for (char **operand = operands + 1; *operand; operand++) {
        g_autofree char *path = g_canonicalize_filename(*operand, NULL);
        while (!path_within(common, path))
            *strrchr(common, '/') = '\0';
    }
    return common;
}

static ExitStatus run(const Invocation *given) {
    if ((typed.baseline && !*typed.baseline) || (typed.witnesses && !*typed.witnesses))
        return cli_fail_with("--baseline and --witnesses each need a path");
    Invocation invocation = *given;
    char *here[] = {".", NULL};
    if (!invocation.operand_count) {
        invocation.operands = here;
        invocation.operand_count = 1;
    }
    ScanCommand command = {.invocation = &invocation, .began_us = g_get_monotonic_time()};
    g_autoptr(ConfigReader) reader = config_reader_new();
    g_autofree char *common = common_path(invocation.operands);
    CancelsimError *error = NULL;
    command.config = config_for(reader, *common ? common : "/", &error);
    if (!command.config)
        return cli_fail(error);
    g_autofree char *configured =
        command.config->baseline ? path_for_user(command.config->baseline) : NULL;
    command.baseline_path = typed.baseline ? typed.baseline : configured;
    return scan_project(&command);
}

const Command command_scan = {
    .name = "scan",
    .operands = "[PATH...]",
    .summary = "find the cancellation bugs in a project, with no set-up",
    .description =
        "Cancels every coroutine of the files and folders given, by default the current\n"
        "one, at each of its awaits. It runs none of the code, and leaves out tests,\n"
        "virtual environments and what git ignores. It exits 1 on a failure, and 2 if a\n"
        "file cannot be parsed. To find nothing is no proof: explore gives those.\n"
        "\n"
        "Examples:\n"
        "  cancelsim scan\n"
        "  cancelsim scan src --no-db --format sarif > cancelsim.sarif\n"
        "  cancelsim scan --baseline known.json --update\n",
    .max_operands = ANY_NUMBER,
    .shared_options = OPTION_RUNTIME | OPTION_DB | OPTION_NO_DB | OPTION_FORMAT | OPTION_CI |
                      OPTION_SARIF | OPTION_ALLOW | OPTION_LIMITS | OPTION_JOBS,
    .options =
        (const GOptionEntry[]){
            {"baseline", 0, 0, G_OPTION_ARG_FILENAME, &typed.baseline,
             "Leave out the findings that this file holds", "FILE"},
            {"update", 0, 0, G_OPTION_ARG_NONE, &typed.update,
             "Rewrite the baseline to hold every finding", NULL},
            {"witnesses", 0, 0, G_OPTION_ARG_FILENAME, &typed.witnesses,
             "Write a scenario that replays each finding there", "FOLDER"},
            {"unreached", 0, 0, G_OPTION_ARG_NONE, &typed.unreached,
             "List the awaits that no run reached", NULL},
            {0},
        },
    .run = run,
};
