#include "tests/cli/samples.h"

#include "cli/command.h"

Test(cli_usage, help_lists_every_command_and_each_has_its_own) {
    Finished help = CANCELSIM("--help");
    assert_status(help, 0);
#define X(name) #name,
    const char *const names[] = {COMMANDS(X)};
#undef X
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        assert_contains(help.out, formatted("\n  %s  ", names[i]));
        Finished own = CANCELSIM(names[i], "--help");
        assert_status(own, 0);
        assert_contains(own.out, formatted("Usage:\n  cancelsim %s ", names[i]));
    }
    cr_assert_str_eq(CANCELSIM("help", "run").out, CANCELSIM("run", "-h").out);
}

Test(cli_usage, version_names_the_releases_matched) {
    Finished finished = CANCELSIM("--version");
    assert_status(finished, 0);
    assert_contains(finished.out, "cancelsim " CANCELSIM_VERSION "\n");
    assert_contains(finished.out, runtime_release(RUNTIME_MICROPYTHON));
}

Test(cli_usage, each_mistake_exits_2_with_its_cause_and_stores_nothing) {
    write_scenario("a.json", PASSES);
    static const char *const mistakes[][2] = {
        {"", "Commands:"},
        {"chekc a.json", "did you mean \"check\"?"},
        {"a.json", "try: cancelsim run a.json"},
        {"--no-db run a.json", "a command comes before --no-db"},
        {"run", "run needs FILE..."},
        {"run .", "is a folder"},
        {"run missing.json", "missing.json: error: "},
        {"run a.json --frob", "--frob"},
        {"run a.json --runtime", "--runtime"},
        {"run a.json --runtime=", "unknown runtime \"\""},
        {"run a.json --runtime cpython-3.9", "\"cpython-3.10\""},
        {"run a.json --db x.db --no-db", "cannot go together"},
        {"run a.json --db ''", "--db needs a path"},
        {"run a.json --until soon", "--until takes seconds"},
        {"run a.json --until=-1", "--until takes seconds"},
        {"run a.json --until nan", "--until takes seconds"},
        {"run a.json --trace some", "--trace takes standard or all"},
        {"run a.json --format xml", "--format takes text or json"},
        {"run a.json --deny lost-cancle", "did you mean \"lost-cancel\"?"},
        {"run a.json --deny ''", "unknown hazard \"\""},
        {"run a.json --max-steps 0", "--max-steps takes a whole number"},
        {"run a.json --max-memory 5G", "--max-memory takes a whole number"},
        {"run a.json --max-file-size 10", "a.json: error: "},
        {"run a.json --entry grab", "only for Python source"},
        {"check a.json --update", "--update needs --golden"},
        {"check a.json --jobs 1.5", "--jobs takes a whole number"},
        {"check a.json --format xml", "--format takes text, github or json"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(mistakes); i++) {
        Finished finished = run_shell("cancelsim %s", mistakes[i][0]);
        assert_status(finished, 2);
        assert_contains(finished.err, mistakes[i][1]);
        cr_assert_str_empty(finished.out, "%s", mistakes[i][0]);
    }
    cr_assert(!scratch_has("traces") && !scratch_has("x.db"));
}

Test(cli_usage, a_closed_pipe_ends_quietly_and_lost_output_does_not) {
    write_scenario("a.json", "{'coroutines': {'main': [{'repeat': 20000, 'do': [{'log': 1}]}]}}");
    cr_assert_str_empty(run_shell("cancelsim run a.json --no-db | head -1 || true").err);
    cr_assert_str_empty(run_shell("trap '' PIPE; cancelsim run a.json --no-db | head -1").err);
    Finished finished = run_shell("cancelsim run a.json --no-db > /dev/full");
    assert_status(finished, 2);
    assert_contains(finished.err, "cannot write the output: No space left");
}
