// The check that keeps each folder to those before it.
#include "tests/support/support.h"

static Finished check_layers(const char *file, const char *include) {
    scratch_file("sim/base/a.h", "#include <glib.h>\n#include <sys/stat.h>\n");
    scratch_file(formatted("sim/%s", file), formatted("// A file.\n%s\n", include));
    Finished finished = run_shell("sh '%s' sim", repository_path("sim/make/layers.sh"));
    assert_status(run_shell("rm -r sim"), 0);
    return finished;
}

Test(cli_layers, a_folder_may_include_itself_and_those_before_it) {
    assert_status(check_layers("vm/core/a.c", "#include \"vm/objects/b.h\""), 0);
    assert_status(check_layers("cli/a.c", "#include \"base/a.h\""), 0);
}

Test(cli_layers, an_include_that_goes_the_wrong_way_fails_however_it_is_spelled) {
    static const char *const includes[] = {"#include \"report/b.h\"", "# include <report/b.h>",
                                           "#include \"../report/b.h\"", "#include \"tests/b.h\""};
    for (size_t i = 0; i < G_N_ELEMENTS(includes); i++) {
        Finished finished = check_layers("store/a.c", includes[i]);
        cr_assert_neq(finished.status, 0);
        assert_contains(finished.out, "sim/store/a.c:2: error: store may not include");
    }
    assert_contains(check_layers("extra/a.c", "").out, "extra is in no layer");
}

Test(cli_layers, two_types_may_not_have_one_name) {
    assert_status(check_layers("vm/a.c", "typedef struct Span {\n} Span;"), 0);
    scratch_file("sim/cli/b.c", "typedef int Span;\n");
    Finished finished = check_layers("vm/a.c", "typedef struct Span {\n} Span;");
    cr_assert_neq(finished.status, 0);
    assert_contains(finished.out, "sim/vm/a.c:3: error: Span is a type of cli/b.c already");
}
