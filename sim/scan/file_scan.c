#include "scan/file_scan.h"
#include "check/source.h"
#include "frontend/python/open/open.h"
#include "runtime/runtime.h"
#include "scan/telling.h"
#include "scan/unreached.h"
#include "search/reach/reach.h"

const char *scanned_path(const Scanner *scanner, const char *path) {
    gpointer known = NULL;
    g_hash_table_lookup_extended(scanner->scanned, g_str_has_prefix(path, "./") ? path + 2 : path,
                                 &known, NULL);
    return known;
}

static const char *path_of(const Scanner *scanner, const Program *program, SiteId site) {
    const Site *place = &program->sites[site];
    return site_is_users(place) ? scanned_path(scanner, program_text(program, place->file)) : NULL;
}

static bool is_on_same_line(const Program *program, const Suspect *left, const Suspect *right) {
    const Site *first = &program->sites[left->found.site];
    const Site *second = &program->sites[right->found.site];
    return left->found.hazard == right->found.hazard && first->line == second->line &&
           first->file == second->file;
}

static const Syntax *entry_node(const GArray *entries, guint index) {
    return g_array_index(entries, OpenEntry, index).node;
}

// The run that starts nearest to the bug tells it best, unless its waiter is only a stand-in.
static uint32_t rank(const Program *program, const GArray *entries, const Suspect *suspect) {
    const Syntax *entry = entry_node(entries, suspect->plan.entry);
    uint32_t line = program->sites[suspect->found.site].line;
    bool is_elsewhere = line < entry->line || line > entry->end_line;
    uint32_t distance =
        g_array_index(entries, OpenEntry, suspect->plan.entry).wait ? 2 : is_elsewhere;
    return (suspect->found.is_risk * 3U + distance) * (MAX_OVERRIDES + 1) +
           suspect->plan.override_count;
}

static bool is_best_of_its_kind(const Program *program, const GArray *entries,
                                const GArray *suspects, guint index) {
    const Suspect *suspect = &g_array_index(suspects, Suspect, index);
    uint32_t own = rank(program, entries, suspect);
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *other = &g_array_index(suspects, Suspect, i);
        if (is_on_same_line(program, suspect, other) &&
            rank(program, entries, other) + (i >= index) <= own)
            return false;
    }
    return true;
}

static void note_reached(const Scanner *scanner, const Program *program, const ReachObserver *reach,
                         FileOutcome *outcome) {
    g_autoptr(GArray) points = reach_points(reach);
    for (guint i = 0; i < points->len; i++) {
        const ReachPoint *point = &g_array_index(points, ReachPoint, i);
        const Site *site = &program->sites[point->site];
        const char *path = point->kind == REACH_AWAIT && point->is_reached
                               ? path_of(scanner, program, point->site)
                               : NULL;
        if (path)
            g_array_append_vals(outcome->reached, &(CancelsimPlace){path, site->line, site->column},
                                1);
    }
}

static bool calls_wait_for(const Syntax *function) {
    SYNTAX_WITHIN (node, function)
        if (syntax_callee(node) && strcmp(syntax_last_name(node->value), "wait_for") == 0)
            return true;
    return false;
}

// How much of a module's path names its top-level package; 0 for a script.
static size_t package_length(const ScanFile *file) {
    size_t depth = g_str_has_suffix(file->path, "__init__.py") ? 1 : 0;
    for (const char *at = file->module; *at; at++)
        depth += *at == '.';
    size_t length = depth ? strlen(file->path) : 0;
    while (depth && length)
        depth -= file->path[--length] == '/';
    return length ? length + 1 : 0;
}

// What a cancel does to a task that nobody awaits inline, beyond what it leaves behind, is only how
// that task ends.
static bool is_how_task_ends(const OpenEntry *entry, HazardId hazard) {
    return entry->is_spawned &&
           (hazard == HAZARD_INTERRUPTED_CLEANUP || hazard == HAZARD_STRAY_CANCEL ||
            (hazard == HAZARD_SWALLOWED_CANCEL && name_closes(entry->node->name)));
}

// A cancel of the main task ends the program, and what it leaves goes with that. Only that end
// cancels a coroutine that is always shielded.
static bool is_moot(const OpenEntry *entry, const Suspect *suspect) {
    HazardId hazard = suspect->found.hazard;
    if (entry->is_shielded && suspect->plan.cancel_point)
        return true;
    return entry->is_main && suspect->plan.cancel_point && hazard != HAZARD_SWALLOWED_CANCEL &&
           hazard != HAZARD_OUTPUT_LEFT_ON && hazard != HAZARD_CANCEL_INDUCED_ERROR &&
           hazard != HAZARD_UNAWAITED_COROUTINE && hazard != HAZARD_LOST_CANCEL;
}

typedef struct Target {
    const ScanFile *file;
    const Scenario *scenario;
    const GArray *entries; // of OpenEntry
    RuntimeId runtime;
    bool only_for_lost_cancel;
    const GArray *unreached; // of lines: in a second look, the awaits that it is for; else NULL
} Target;

// Another package's objects are in states that were made up, and its own entries answer for it.
static bool is_worth_telling(const Scanner *scanner, const Target *target, const Suspect *suspect) {
    HazardId hazard = suspect->found.hazard;
    const OpenEntry *entry = &g_array_index(target->entries, OpenEntry, suspect->plan.entry);
    const char *path = path_of(scanner, &target->scenario->program, suspect->found.site);
    return path && strncmp(path, target->file->path, package_length(target->file)) == 0 &&
           !(scanner->options->allowed & 1U << hazard) &&
           (!target->only_for_lost_cancel || hazard == HAZARD_LOST_CANCEL) &&
           (!target->unreached || suspect->plan.cancel_point) && !is_how_task_ends(entry, hazard) &&
           !is_moot(entry, suspect);
}

static bool is_hunted(const Target *target, const Syntax *entry) {
    return target->only_for_lost_cancel
               ? calls_wait_for(entry)
               : !target->unreached ||
                     has_line_between(target->unreached, entry->line, entry->end_line);
}

static void hunt_entries(Scanner *scanner, const Target *target, Probe *probe,
                         FileOutcome *outcome) {
    const Program *program = &target->scenario->program;
    const GArray *entries = target->entries;
    const atomic_bool *interrupted = scanner->options->interrupted;
    g_autoptr(GArray) suspects = g_array_new(false, false, sizeof(Suspect));
    for (guint i = 0; i < entries->len && !(interrupted && *interrupted); i++) {
        g_debug("calling %s", g_array_index(entries, OpenEntry, i).name);
        if (is_hunted(target, entry_node(entries, i)))
            outcome->run_count += hunt_entry(probe, i, &g_array_index(entries, OpenEntry, i),
                                             target->unreached, suspects);
    }
    for (guint i = suspects->len; i-- > 0;)
        if (!is_worth_telling(scanner, target, &g_array_index(suspects, Suspect, i)))
            g_array_remove_index(suspects, i);
    for (guint i = 0; i < suspects->len; i++) {
        const Suspect *suspect = &g_array_index(suspects, Suspect, i);
        if (!is_best_of_its_kind(program, entries, suspects, i))
            continue;
        const OpenEntry *entry = &g_array_index(entries, OpenEntry, suspect->plan.entry);
        ScanFinding finding = {.entry = g_string_chunk_insert(outcome->strings, entry->name)};
        if (entry->wait)
            finding.cancelled_at = (CancelsimPlace){scanned_path(scanner, target->file->path),
                                                    entry->wait->line, entry->wait->column};
        tell_suspect(scanner, target->scenario, probe, suspect, outcome->strings, &finding);
        g_array_append_val(outcome->findings, finding);
    }
}

// Gives the statement of a top level that never ended, or 0.
static SiteId scan_target(Scanner *scanner, const Target *target, FileOutcome *outcome) {
    const Program *program = &target->scenario->program;
    Code *code = runtime_compile(program, target->runtime);
    g_autoptr(ReachObserver) reach = reach_new(code);
    SiteId stuck_at = 0;
    Probe *probe = probe_new(scanner->machine, code, reach_observer(reach), &stuck_at);
    if (probe) {
        g_autofree bool *awaits =
            target->unreached ? sites_on_lines(program, target->unreached) : NULL;
        probe_confine(probe, awaits);
        hunt_entries(scanner, target, probe, outcome);
        probe_free(probe);
    }
    note_reached(scanner, program, reach, outcome);
    code_free(code);
    return stuck_at;
}

// The wait_for of CPython before 3.12 can lose a cancel, which the newest runtime does not show.
static void scan_for_lost_cancel(Scanner *scanner, Target target, FileOutcome *outcome) {
    RuntimeSet faulty = scenario_runtimes(target.scenario) & ON_CPYTHON & ~(RuntimeSet)SINCE_3_12;
    if (!faulty || faulty & runtime_bit(target.runtime))
        return;
    target.runtime = leading_runtime(faulty);
    target.only_for_lost_cancel = true;
    for (guint i = 0; i < target.entries->len; i++)
        if (calls_wait_for(entry_node(target.entries, i))) {
            scan_target(scanner, &target, outcome);
            return;
        }
}

static Scenario *import_entries(Scanner *scanner, const ScanFile *file, const OpenExtent *extent,
                                GArray **entries, Diagnostic **diagnostic) {
    ImportOptions options = {.roots = file->roots, .runtimes = scanner->options->runtimes};
    return import_open_code(scanner->project, file->path, extent, &options, entries, diagnostic);
}

// The guards of other modules trip on made-up state, and hide the awaits behind them. Those awaits
// are tried again with the file alone. The rest are not, since an import may well do the clean-up.
static void take_second_look(Scanner *scanner, Target target, OpenExtent extent,
                             FileOutcome *outcome) {
    g_autoptr(GArray) lines = unreached_lines(target.entries, target.file->path, outcome->reached);
    g_autoptr(GArray) entries = NULL;
    Diagnostic *diagnostic = NULL;
    extent.is_alone = true;
    Scenario *alone =
        lines->len ? import_entries(scanner, target.file, &extent, &entries, &diagnostic) : NULL;
    diagnostic_free(diagnostic);
    if (!alone)
        return;
    if (scenario_runtimes(alone) & runtime_bit(target.runtime))
        scan_target(scanner, &(Target){target.file, alone, entries, target.runtime, false, lines},
                    outcome);
    scenario_free(alone);
}

// False if it is to be tried again, with one more statement in `skipped`.
static bool scan_without(Scanner *scanner, const ScanFile *file, GArray *skipped,
                         FileOutcome *outcome) {
    OpenExtent extent = {file->module, skipped, false};
    g_autoptr(GArray) entries = NULL;
    Diagnostic *diagnostic = NULL;
    Scenario *scenario = import_entries(scanner, file, &extent, &entries, &diagnostic);
    if (!scenario) {
        outcome->error = error_from_diagnostic(diagnostic);
        return true;
    }
    Target target = {file,  scenario, entries, leading_runtime(scenario_runtimes(scenario)),
                     false, NULL};
    SiteId stuck_at = scan_target(scanner, &target, outcome);
    const Site *site = &scenario->program.sites[stuck_at];
    if (stuck_at) {
        g_array_append_vals(
            skipped,
            &(SkippedStatement){g_strdup(program_text(&scenario->program, site->file)), site->line},
            1);
    } else {
        scan_for_lost_cancel(scanner, target, outcome);
        take_second_look(scanner, target, extent, outcome);
    }
    scenario_free(scenario);
    return !stuck_at;
}

static void skipped_clear(void *skipped) {
    g_free(((SkippedStatement *)skipped)->path);
}

// A module may fill a large table as it is imported. That table is then unknown.
void scan_file(Scanner *scanner, const ScanFile *file, FileOutcome *outcome) {
    enum {
        MAX_SKIPPED = 6
    };
    g_autoptr(GArray) skipped = g_array_new(false, false, sizeof(SkippedStatement));
    g_array_set_clear_func(skipped, skipped_clear);
    while (!scan_without(scanner, file, skipped, outcome) && skipped->len <= MAX_SKIPPED)
        continue;
}
