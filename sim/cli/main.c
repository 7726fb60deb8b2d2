// Picks the command, and sees that its output arrived.
#include "cli/options.h"
#include "program/scenario.h"

#include <signal.h>
#include <stdio.h>

#define X(name) &command_##name,
static const Command *const commands[] = {COMMANDS(X)};
#undef X

static void print_help(FILE *to) {
    fputs("Usage:\n"
          "  cancelsim COMMAND [OPTION...] FILE...\n"
          "\n"
          "Simulates asyncio's cancellation, as CPython and MicroPython really do it.\n"
          "A FILE is a JSON scenario or Python source, which is parsed and never run.\n"
          "\n"
          "Commands:\n",
          to);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        fprintf(to, "  %-8s  %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n"
          "Options:\n"
          "  -h, --help     Show this, or after a command, what that command takes\n"
          "  -V, --version  Show the version, and the release that each runtime matches\n"
          "\n"
          "Exit status:\n"
          "  0  everything holds\n"
          "  1  a check failed\n"
          "  2  bad input or usage\n"
          "  3  a search stopped with no verdict\n"
          "\n"
          "Examples:\n"
          "  cancelsim scan                find the bugs in this project\n"
          "  cancelsim run app.py          see what happens\n"
          "  cancelsim explore app.py      try every cancel point and timing\n"
          "  cancelsim check scenarios     test a folder on every runtime\n",
          to);
}

static void print_version(void) {
    puts("cancelsim " CANCELSIM_VERSION);
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        printf("  %-12s  matches %s\n", runtime_name(id), runtime_release(id));
}

static ExitStatus run_command(const char *name, char **arguments) {
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (strcmp(name, commands[i]->name) == 0)
            return command_invoke(commands[i], arguments);
    if (g_file_test(name, G_FILE_TEST_EXISTS))
        return cli_fail_with("a command comes first; try: cancelsim %s %s",
                             g_file_test(name, G_FILE_TEST_IS_DIR) ? "check" : "run", name);
    Suggestion suggestion = {.written = name};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        suggestion_offer(&suggestion, commands[i]->name);
    return cli_fail(error_unknown("command", &suggestion));
}

static ExitStatus dispatch(char **arguments) {
    const char *first = arguments[0];
    if (!first) {
        print_help(stderr);
        return STATUS_BAD_INPUT;
    }
    if (strcmp(first, "help") == 0 && arguments[1])
        return run_command(arguments[1], (char *[]){arguments[1], "--help", NULL});
    if (g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, first))
        print_help(stdout);
    else if (g_strv_contains((const char *const[]){"--version", "-V", NULL}, first))
        print_version();
    else if (first[0] == '-')
        return cli_fail_with("a command comes before %s; see cancelsim --help", first);
    else
        return run_command(first, arguments);
    return STATUS_HOLDS;
}

int main(int count, char **arguments) {
    // Past `ulimit -f` a write then fails as on a full disk, and is undone.
    signal(SIGXFSZ, SIG_IGN);
    scenario_pool_json_memory();
    ExitStatus status = dispatch(arguments + (count > 0));
    return (int)(cli_flush() ? status : STATUS_BAD_INPUT);
}
