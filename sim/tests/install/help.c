// The man page and the completion, which both come from the program's help.
#include "cli/command.h"
#include "tests/support/support.h"

// What bash offers for the last of these words.
static const char *completions(const char *words) {
    Finished bash = run_shell("source '%s'; COMP_WORDS=(cancelsim %s); "
                              "COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                              "_cancelsim cancelsim \"${COMP_WORDS[-1]}\" \"${COMP_WORDS[-2]}\"; "
                              "printf %%s \"${COMPREPLY[*]}\"",
                              repository_path("sim/packaging/completion.bash"), words);
    cr_assert_str_empty(bash.err);
    return bash.out;
}

Test(install, completes_commands_options_and_values) {
    cr_assert_str_eq(completions("exp"), "explore export");
    cr_assert_str_eq(completions("check --ju"), "--junit");
    cr_assert_str_eq(completions("run --ju"), "");
    cr_assert_str_eq(completions("run --runtime mi"), "micropython");
    cr_assert_str_eq(completions("run --runtime = cpython-3.13"), "cpython-3.13");
    cr_assert_str_eq(completions("run --trace ''"), "standard all");
    cr_assert_str_eq(completions("sql --format ''"), "table csv json");
}

Test(install, leaves_file_names_to_bash) {
    cr_assert_str_eq(completions("run ''"), "");
    cr_assert_str_eq(completions("run --db ''"), "");
    cr_assert_str_eq(completions("run --no-db ''"), "");
}

Test(install, man_page_has_every_command_with_its_options) {
    Finished page = run_shell("groff -man -ww -k -Tascii -P-cbou '%s.1'", release_program());
    assert_status(page, 0);
    cr_assert_str_empty(page.err);
#define X(name) assert_contains(page.out, "cancelsim " #name " [OPTION...]");
    COMMANDS(X)
#undef X
    assert_contains(page.out, "--witness=");
    assert_contains(page.out, "EXIT STATUS");
}
