#include "cli/options.h"

#include "search/core/search.h"
#include "vm/core/chooser.h"

#include <math.h>
#include <sched.h>
#include <stdio.h>

enum {
    MAX_JOBS = 1024
};

// X(field of CancelsimLimits, option, is in bytes, the most it can be, help)
#define LIMIT_OPTIONS(X)                                                                           \
    X(steps, "max-steps", false, INT64_MAX, "Stop a run as a runaway after N steps")               \
    X(memory_bytes, "max-memory", true, MAX_BYTES, "Stop a run that needs more memory")            \
    X(tasks, "max-tasks", false, UINT32_MAX, "Stop a run with more than N tasks alive")            \
    X(recursion, "max-recursion", false, UINT32_MAX, "Stop a run whose calls go deeper than N")    \
    X(events, "max-events", false, UINT32_MAX, "Stop a stored run after N events")                 \
    X(file_bytes, "max-file-size", true, MAX_BYTES, "Refuse a larger file")                        \
    X(nesting, "max-nesting", false, MAX_NESTING, "Refuse JSON nested deeper than N")

static const struct {
    size_t offset;
    const char *name;
    bool in_bytes;
    uint64_t most;
    const char *help;
} limit_options[] = {
#define X(field, name, in_bytes, most, help)                                                       \
    {offsetof(CancelsimLimits, field), name, in_bytes, most, help},
    LIMIT_OPTIONS(X)
#undef X
};

// The shared options as they were typed.
typedef struct TypedOptions {
    char **operands;
    char **runtimes;
    char *database;
    gboolean no_database;
    char *format;
    char *until;
    char *trace;
    char *entry;
    char **deny;
    char **allow;
    char *junit;
    char *jobs;
    char *search_seconds;
    char *search_bytes;
    char *search_states;
    char *limits[G_N_ELEMENTS(limit_options)];
    gboolean verbose;
    gboolean help;
} TypedOptions;

static uint64_t *limit_at(CancelsimLimits *limits, size_t index) {
    return (uint64_t *)(void *)((char *)limits + limit_options[index].offset);
}

static void add_option(GArray *entries, const char *name, GOptionArg type, void *target,
                       const char *value_name, const char *help) {
    GOptionEntry entry = {name, 0, 0, type, target, help, value_name};
    g_array_append_val(entries, entry);
}

static void add_limit_options(GArray *entries, TypedOptions *typed, GStringChunk *text) {
    CancelsimLimits defaults = limits_filled(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(limit_options); i++) {
        bool in_bytes = limit_options[i].in_bytes;
        char help[100];
        snprintf(help, sizeof help, "%s (default %" PRIu64 "%s)", limit_options[i].help,
                 *limit_at(&defaults, i) >> (in_bytes ? 20 : 0), in_bytes ? "M" : "");
        add_option(entries, limit_options[i].name, G_OPTION_ARG_FILENAME, &typed->limits[i],
                   in_bytes ? "SIZE" : "N", g_string_chunk_insert(text, help));
    }
}

static const char *formats_offered(uint32_t shared) {
    return shared & OPTION_SARIF ? "text, github, json or sarif"
           : shared & OPTION_CI  ? "text, github or json"
                                 : "text or json";
}

static void add_shared_options(GArray *entries, uint32_t shared, TypedOptions *typed) {
    if (shared & OPTION_RUNTIME)
        add_option(entries, "runtime", G_OPTION_ARG_FILENAME_ARRAY, &typed->runtimes, "R",
                   "cpython-3.10 to cpython-3.15, micropython, cpython or all");
    if (shared & OPTION_ENTRY)
        add_option(entries, "entry", G_OPTION_ARG_FILENAME, &typed->entry, "NAME",
                   "In Python source, the coroutine to start");
    if (shared & OPTION_UNTIL)
        add_option(entries, "until", G_OPTION_ARG_FILENAME, &typed->until, "SECONDS",
                   "Stop an endless program at this simulated time");
    if (shared & OPTION_DENY)
        add_option(entries, "deny", G_OPTION_ARG_FILENAME_ARRAY, &typed->deny, "HAZARDS",
                   "Fail on these hazards: names between commas, or all");
    if (shared & OPTION_ALLOW)
        add_option(entries, "allow", G_OPTION_ARG_FILENAME_ARRAY, &typed->allow, "HAZARDS",
                   "Do not fail on these hazards: names between commas, or all");
    if (shared & OPTION_TRACE)
        add_option(entries, "trace", G_OPTION_ARG_FILENAME, &typed->trace, "LEVEL",
                   "standard, or all to add every suspend and resume");
    if (shared & OPTION_DB)
        add_option(entries, "db", G_OPTION_ARG_FILENAME, &typed->database, "PATH",
                   "The trace database (default " DEFAULT_STORE_PATH ")");
    if (shared & OPTION_NO_DB)
        add_option(entries, "no-db", G_OPTION_ARG_NONE, &typed->no_database, NULL, "Store nothing");
    if (shared & OPTION_FORMAT)
        add_option(entries, "format", G_OPTION_ARG_FILENAME, &typed->format, "FORMAT",
                   formats_offered(shared));
    if (shared & OPTION_CI)
        add_option(entries, "junit", G_OPTION_ARG_FILENAME, &typed->junit, "PATH",
                   "Also write JUnit XML there");
    if (shared & OPTION_VERBOSE)
        add_option(entries, "verbose", G_OPTION_ARG_NONE, &typed->verbose, NULL,
                   "List all that was assumed, and all that was not reached");
    if (shared & OPTION_JOBS)
        add_option(entries, "jobs", G_OPTION_ARG_FILENAME, &typed->jobs, "N",
                   "Use N threads (default: one for each core)");
}

static void add_budget_options(GArray *entries, TypedOptions *typed) {
    add_option(
        entries, "search-time", G_OPTION_ARG_FILENAME, &typed->search_seconds, "SECONDS",
        "Give up a search after this long (default " G_STRINGIFY(DEFAULT_SEARCH_SECONDS) ")");
    add_option(
        entries, "search-memory", G_OPTION_ARG_FILENAME, &typed->search_bytes, "SIZE",
        "Give up once its states fill this much (default " G_STRINGIFY(DEFAULT_SEARCH_GIB) "G)");
    add_option(entries, "max-states", G_OPTION_ARG_FILENAME, &typed->search_states, "N",
               "Give up after N states");
}

static GArray *entries_of(const Command *command, TypedOptions *typed, GStringChunk *text) {
    GArray *entries = g_array_new(TRUE, TRUE, sizeof(GOptionEntry));
    add_shared_options(entries, command->shared_options, typed);
    for (const GOptionEntry *own = command->options; own && own->long_name; own++)
        g_array_append_vals(entries, own, 1);
    if (command->shared_options & OPTION_BUDGETS)
        add_budget_options(entries, typed);
    if (command->shared_options & OPTION_LIMITS)
        add_limit_options(entries, typed, text);
    add_option(entries, "help", G_OPTION_ARG_NONE, &typed->help, NULL, "Show this");
    g_array_index(entries, GOptionEntry, entries->len - 1).short_name = 'h';
    add_option(entries, G_OPTION_REMAINING, G_OPTION_ARG_FILENAME_ARRAY, &typed->operands, NULL,
               NULL);
    return entries;
}

static void free_values(const GArray *entries) {
    for (const GOptionEntry *entry = (void *)entries->data; entry->long_name; entry++) {
        if (entry->arg == G_OPTION_ARG_FILENAME || entry->arg == G_OPTION_ARG_STRING)
            g_clear_pointer((char **)entry->arg_data, g_free);
        else if (entry->arg == G_OPTION_ARG_FILENAME_ARRAY)
            g_clear_pointer((char ***)entry->arg_data, g_strfreev);
    }
}

bool cli_parse_amount(const char *option, const char *text, bool in_bytes, uint64_t most,
                      uint64_t *amount) {
    char *rest;
    double number = g_ascii_strtod(text, &rest);
    const char *prefixes = "kmg";
    const char *prefix = *rest ? strchr(prefixes, g_ascii_tolower(*rest)) : NULL;
    if (prefix) {
        number *= pow(in_bytes ? 1024 : 1000, (double)(prefix - prefixes + 1));
        rest++;
    }
    bool ends_well = !*rest || (in_bytes && (g_ascii_strcasecmp(rest, "B") == 0 ||
                                             (prefix && g_ascii_strcasecmp(rest, "iB") == 0)));
    if (!ends_well || !(number >= 1 && number <= (double)most) ||
        (!prefix && number != floor(number))) {
        cli_fail_with("--%s takes a whole number from 1 to %" PRIu64 ", such as %s, not \"%s\"",
                      option, most, in_bytes ? "512M" : "100", text);
        return false;
    }
    *amount = MIN((uint64_t)round(number), most);
    return true;
}

bool cli_read_budget(const char *option, const char *text, bool in_bytes, uint64_t *amount) {
    return !text || cli_parse_amount(option, text, in_bytes, INT64_MAX, amount);
}

static bool read_search_seconds(const char *text, double *seconds) {
    char *end;
    *seconds = g_ascii_strtod(text, &end);
    if (*seconds > 0 && (!*end || strcmp(end, "s") == 0))
        return true;
    cli_fail_with("--search-time takes a number of seconds above 0, not \"%s\"", text);
    return false;
}

static bool read_budgets(const TypedOptions *typed, Invocation *invocation) {
    return (!typed->search_seconds ||
            read_search_seconds(typed->search_seconds, &invocation->search_seconds)) &&
           cli_read_budget("search-memory", typed->search_bytes, true, &invocation->search_bytes) &&
           cli_read_budget("max-states", typed->search_states, false, &invocation->search_states);
}

static bool read_until(const char *text, CancelsimOptions *options) {
    char *unit;
    double number = g_ascii_strtod(text, &unit);
    bool in_milliseconds = strcmp(unit, "ms") == 0;
    double time_ns = round(number * (in_milliseconds ? MILLISECOND_NS : SECOND_NS));
    if (unit == text || (*unit && !in_milliseconds && strcmp(unit, "s") != 0) ||
        !(time_ns >= 0 && time_ns < (double)INT64_MAX)) {
        cli_fail_with("--until takes seconds from 0 to 9e9, such as 60 or 0.5, not \"%s\"", text);
        return false;
    }
    options->has_until = true;
    options->until_ns = (int64_t)time_ns;
    return true;
}

static bool read_runtimes(char **typed, Invocation *invocation) {
    g_autofree char *joined = g_strjoinv(",", typed);
    g_auto(GStrv) names = g_strsplit(*joined ? joined : ",", ",", -1);
    for (char **name = names; *name; name++) {
        RuntimeSet named = strcmp(g_strstrip(*name), "all") ? runtime_set_named(*name) : ON_ALL;
        if (!named) {
            cli_fail(error_unknown_runtime(*name));
            return false;
        }
        invocation->runtimes |= named;
        invocation->runtimes_loose |= (named & (named - 1)) != 0;
    }
    return true;
}

// Sets `is_second` if the text is the second of the two words.
static bool read_either(const char *option, const char *text, const char *first, const char *second,
                        bool *is_second) {
    *is_second = text && strcmp(text, second) == 0;
    if (!text || *is_second || strcmp(text, first) == 0)
        return true;
    cli_fail_with("--%s takes %s or %s, not \"%s\"", option, first, second, text);
    return false;
}

static bool read_format(uint32_t shared, const char *text, Invocation *invocation) {
    static const char *const names[] = {[FORMAT_TEXT] = "text",
                                        [FORMAT_JSON] = "json",
                                        [FORMAT_GITHUB] = "github",
                                        [FORMAT_SARIF] = "sarif"};
    bool is_on_github = shared & OPTION_CI && g_strcmp0(g_getenv("GITHUB_ACTIONS"), "true") == 0;
    const char *wanted = text ? text : names[is_on_github ? FORMAT_GITHUB : FORMAT_TEXT];
    for (OutputFormat format = 0; format < G_N_ELEMENTS(names); format++) {
        if (strcmp(wanted, names[format]) == 0 && strstr(formats_offered(shared), wanted)) {
            invocation->format = format;
            invocation->json = format == FORMAT_JSON;
            return true;
        }
    }
    cli_fail_with("--format takes %s, not \"%s\"", formats_offered(shared), text);
    return false;
}

// GLib counts every core of the machine, even under taskset or in a container.
static uint32_t core_count(void) {
    cpu_set_t usable;
    return sched_getaffinity(0, sizeof usable, &usable) == 0 ? (uint32_t)CPU_COUNT(&usable)
                                                             : g_get_num_processors();
}

static bool read_amounts(const TypedOptions *typed, Invocation *invocation) {
    invocation->limits = limits_filled(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(limit_options); i++)
        if (typed->limits[i] &&
            !cli_parse_amount(limit_options[i].name, typed->limits[i], limit_options[i].in_bytes,
                              limit_options[i].most, limit_at(&invocation->limits, i)))
            return false;
    uint64_t jobs = 0;
    if (typed->jobs && !cli_parse_amount("jobs", typed->jobs, false, MAX_JOBS, &jobs))
        return false;
    invocation->jobs = jobs ? (uint32_t)jobs : core_count();
    return true;
}

static bool read_operands(const Command *command, const TypedOptions *typed,
                          Invocation *invocation) {
    static char *none[] = {NULL};
    invocation->operands = typed->operands ? typed->operands : none;
    invocation->operand_count = g_strv_length(invocation->operands);
    if (invocation->operand_count < command->min_operands)
        cli_fail_with("%s needs %s; see cancelsim %s --help", command->name, command->operands,
                      command->name);
    else if (invocation->operand_count > command->max_operands)
        cli_fail_with("%s takes %s, so \"%s\" is one too many", command->name, command->operands,
                      invocation->operands[command->max_operands]);
    else
        return true;
    return false;
}

static bool read_database(const TypedOptions *typed, Invocation *invocation) {
    if (typed->database && typed->no_database)
        cli_fail_with("--db and --no-db cannot go together");
    else if (typed->database && !*typed->database)
        cli_fail_with("--db needs a path");
    else if (!typed->no_database)
        invocation->database = typed->database ? typed->database : DEFAULT_STORE_PATH;
    return invocation->database || (typed->no_database && !typed->database);
}

static ExitStatus run_typed(const Command *command, const TypedOptions *typed) {
    g_autofree char *deny = typed->deny ? g_strjoinv(",", typed->deny) : NULL;
    g_autofree char *allow = typed->allow ? g_strjoinv(",", typed->allow) : NULL;
    Invocation invocation = {.entry = typed->entry,
                             .verbose = typed->verbose,
                             .junit = typed->junit,
                             .options = {.deny = deny, .allow = allow}};
    CancelsimError *error = NULL;
    if (!hazards_named(deny, &invocation.denied, &error) ||
        !hazards_named(allow, &invocation.allowed, &error))
        return cli_fail(error);
    bool is_usable =
        read_operands(command, typed, &invocation) && read_database(typed, &invocation) &&
        read_amounts(typed, &invocation) && read_budgets(typed, &invocation) &&
        (!typed->runtimes || read_runtimes(typed->runtimes, &invocation)) &&
        (!typed->until || read_until(typed->until, &invocation.options)) &&
        read_format(command->shared_options, typed->format, &invocation) &&
        (!typed->junit || cli_check_output(&invocation, typed->junit)) &&
        read_either("trace", typed->trace, "standard", "all", &invocation.options.trace_all);
    return is_usable ? command->run(&invocation) : STATUS_BAD_INPUT;
}

static ExitStatus print_help(const Command *command, GOptionContext *context) {
    g_autofree char *summary =
        g_strdup_printf("%c%s.", g_ascii_toupper(command->summary[0]), command->summary + 1);
    g_autofree char *description = g_strchomp(g_strdup(command->description));
    g_option_context_set_summary(context, summary);
    g_option_context_set_description(context, description);
    g_autofree char *help = g_option_context_get_help(context, FALSE, NULL);
    fputs(help, stdout);
    return STATUS_HOLDS;
}

ExitStatus command_invoke(const Command *command, char **arguments) {
    TypedOptions typed = {0};
    g_autoptr(GStringChunk) text = g_string_chunk_new(1024);
    g_autoptr(GArray) entries = entries_of(command, &typed, text);
    g_autoptr(GOptionContext) context = g_option_context_new(command->operands);
    g_option_context_set_help_enabled(context, FALSE);
    g_option_context_add_main_entries(context, (GOptionEntry *)(void *)entries->data, NULL);
    g_autofree char *name = g_strconcat("cancelsim ", command->name, NULL);
    g_set_prgname(name);

    int count = (int)g_strv_length(arguments);
    g_autoptr(GError) error = NULL;
    ExitStatus status;
    if (!g_option_context_parse(context, &count, &arguments, &error))
        status = cli_fail_with("%s; see %s --help", error->message, name);
    else if (typed.help)
        status = print_help(command, context);
    else
        status = run_typed(command, &typed);
    free_values(entries);
    return status;
}
