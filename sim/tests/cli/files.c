// The files that commands write.
#include "tests/cli/samples.h"

#define LEAKS_IF_CANCELLED                                                                         \
    "{'coroutines': {'main': [{'open': 'port'}, {'sleep': 1}, {'close': 'port'}]}}"

static const char *const writers[] = {"check s --junit", "check s/a.json --junit",
                                      "explore s/a.json --witness", "report s/a.json -o"};

static void assert_refused(const char *writer, const char *path, const char *cause) {
    Finished finished = run_shell("cancelsim %s %s --db t.db", writer, path);
    assert_status(finished, 2);
    assert_contains(finished.err, cause);
}

Test(cli_files, no_output_replaces_an_input_or_the_database) {
    write_scenario("s/a.json", LEAKS_IF_CANCELLED);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++)
        assert_refused(writers[i], "./t.db", "it is the database");
    assert_status(run_shell("cancelsim run s/a.json --db t.db && ln -s t.db link && "
                            "cksum t.db s/a.json >before"),
                  0);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        assert_refused(writers[i], "./s/a.json", "it would replace the input");
        assert_refused(writers[i], "link", "it is the database");
    }
    assert_status(run_shell("cksum t.db s/a.json | cmp - before"), 0);
}

Test(cli_files, a_file_is_replaced_whole_behind_its_link_and_keeps_its_mode) {
    write_scenario("s/a.json", LEAKS_IF_CANCELLED);
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        Finished finished =
            run_shell("rm -rf d; mkdir d; echo old >d/file; chmod 600 d/file; "
                      "ln d/file d/held; ln -s file d/link\n"
                      "cancelsim %s d/link >/dev/null\n"
                      "cat d/held; grep -cx old d/file; stat -c %%a d/file; ls -A d",
                      writers[i]);
        cr_assert_str_eq(finished.out, "old\n0\n600\nfile\nheld\nlink\n", "%s: %s", writers[i],
                         finished.out);
    }
}

// The pipe's reader has gone before the command starts.
Test(cli_files, every_command_ends_quietly_at_a_closed_pipe) {
    write_scenario("a.json", PASSES);
    assert_status(CANCELSIM("run", "a.json"), 0);
    const char *const commands[] = {"--help",
                                    "check a.json --junit /dev/stdout",
                                    "explore a.json",
                                    "export a.json",
                                    "diff a.json",
                                    "why",
                                    "sql 'SELECT 1'",
                                    "report -o -",
                                    "report -o /dev/stdout"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        Finished finished =
            run_shell("trap '' PIPE; exec 3> >(:); wait $!; cancelsim %s >&3", commands[i]);
        assert_status(finished, 0);
        cr_assert_str_empty(finished.err, "%s", commands[i]);
    }
}
