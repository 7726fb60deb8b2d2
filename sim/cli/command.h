// What a command is, and what all of them share: options, loading, errors and output.
#pragma once

#include "scan/config.h"

typedef enum ExitStatus {
    STATUS_HOLDS,
    STATUS_FAILED,
    STATUS_BAD_INPUT,
    STATUS_UNDECIDED,
} ExitStatus;

// The options that a command may share with others.
typedef enum SharedOption {
    OPTION_RUNTIME = 1 << 0,  // --runtime
    OPTION_DB = 1 << 1,       // --db
    OPTION_NO_DB = 1 << 2,    // --no-db
    OPTION_FORMAT = 1 << 3,   // --format text or json; a command with other formats has its own
    OPTION_UNTIL = 1 << 4,    // --until
    OPTION_TRACE = 1 << 5,    // --trace
    OPTION_ENTRY = 1 << 6,    // --entry
    OPTION_DENY = 1 << 7,     // --deny
    OPTION_LIMITS = 1 << 8,   // --max-steps and the like
    OPTION_JOBS = 1 << 9,     // --jobs
    OPTION_ALLOW = 1 << 10,   // --allow
    OPTION_CI = 1 << 11,      // --junit, and github as a format
    OPTION_SARIF = 1 << 12,   // sarif as a format
    OPTION_VERBOSE = 1 << 13, // --verbose
    OPTION_BUDGETS = 1 << 14, // --search-time, --search-memory and --max-states
} SharedOption;

typedef enum OutputFormat {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_GITHUB,
    FORMAT_SARIF,
} OutputFormat;

// A command line, parsed and checked.
typedef struct Invocation {
    char **operands;
    uint32_t operand_count;
    RuntimeSet runtimes; // those that --runtime names, or 0
    bool runtimes_loose; // it said "all" or "cpython": leave out those that a scenario cannot use
    RuntimeSet project_runtimes; // those that a Python file's project is meant for, or 0
    const char *database;        // DEFAULT_STORE_PATH unless given; NULL under --no-db
    OutputFormat format;
    bool json; // that is the format
    bool verbose;
    const char *junit; // or NULL
    const char *entry; // or NULL
    HazardSet denied;
    HazardSet allowed;
    double search_seconds; // this and the next two are 0 for the default
    uint64_t search_bytes;
    uint64_t search_states;
    CancelsimLimits limits;   // with no zeros
    CancelsimOptions options; // has --until, --trace and --deny
    uint32_t jobs;            // by default the number of processors
} Invocation;

#define ANY_NUMBER UINT32_MAX

typedef struct Command {
    const char *name;
    const char *operands;    // for --help: "FILE..."
    const char *summary;     // a few words, in lower case, with no full stop
    const char *description; // for --help: what it does, then examples; lines of up to 80 columns
    uint32_t min_operands;
    uint32_t max_operands;
    uint32_t shared_options; // of SharedOption
    // Its own, or NULL. Use G_OPTION_ARG_FILENAME for all text, so that no locale converts it. The
    // strings that they set are freed once `run` returns.
    const GOptionEntry *options;
    ExitStatus (*run)(const Invocation *invocation);
} Command;

// Each is defined in the file of its name.
#define COMMANDS(X)                                                                                \
    X(scan)                                                                                        \
    X(run)                                                                                         \
    X(check) X(explore) X(merge) X(export) X(verify) X(diff) X(import) X(why) X(sql) X(report)

#define X(name) extern const Command command_##name;
COMMANDS(X)
#undef X

// Each prints on standard error, frees its argument and returns STATUS_BAD_INPUT.
ExitStatus cli_fail(CancelsimError *error);
ExitStatus cli_fail_glib(GError *error);
G_GNUC_PRINTF(1, 2) ExitStatus cli_fail_with(const char *format, ...);

// It prints only the warnings.
Scenario *cli_load_quietly(const Invocation *invocation, const char *path, CancelsimError **error);
// These print the error, and return NULL or 0, on bad input.
Scenario *cli_load(const Invocation *invocation, const char *path);
CancelsimSimulator *cli_simulator(const Invocation *invocation);
// Adds what the project of a Python file says, where the command line is silent.
bool cli_read_project(Invocation *invocation, ConfigReader *reader, const char *path,
                      CancelsimError **error);
// Where a scenario is checked without --runtime, and the one of them that `run` takes.
RuntimeSet cli_usual_runtimes(const Invocation *invocation, const Scenario *scenario);
RuntimeId cli_usual_runtime(const Invocation *invocation, const Scenario *scenario);
// The runtimes that --runtime names, checked against the scenario; without it, `fallback`.
RuntimeSet cli_runtimes(const Invocation *invocation, const Scenario *scenario,
                        RuntimeSet fallback);
// As cli_runtimes where --runtime was given, but it prints nothing.
RuntimeSet cli_choose_runtimes(const Invocation *invocation, const Scenario *scenario,
                               CancelsimError **error);
// For a command that takes just one: --runtime, else the scenario's default. "cpython" is the
// newest.
bool cli_one_runtime(const Invocation *invocation, const Scenario *scenario, RuntimeId *runtime);

// Reads an option's value from 1 to `most`, such as 5000, 1e9, 20k or 1.5G.
bool cli_parse_amount(const char *option, const char *text, bool in_bytes, uint64_t most,
                      uint64_t *amount);
// The same for a budget, which stays as it is if `text` is NULL.
bool cli_read_budget(const char *option, const char *text, bool in_bytes, uint64_t *amount);

// For before the work begins. These print the error and return false if to write `path` would
// replace the database or an operand, or that one input.
bool cli_check_output(const Invocation *invocation, const char *path);
bool cli_spares_input(const char *path, const char *input);
// Replaces a file whole or not at all, making the folders above it. The second prints its error.
bool replace_file(const char *path, const char *text, CancelsimError **error);
bool cli_write_file(const char *path, const char *text);

// Writes to standard output and empties the text.
void cli_print(GString *text);
// For main(): false, with the error printed, if some output was lost.
bool cli_flush(void);
