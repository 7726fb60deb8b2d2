#include "tests/fuzz/fuzz.h"
#include "tests/support/support.h"

#include <glob.h>

// A target aborts on a fault. Returns how many of the files it accepted.
static size_t replay(const FuzzTarget *target, const char *pattern) {
    glob_t found;
    glob(pattern, GLOB_BRACE, NULL, &found);
    size_t accepted = 0;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        g_autofree char *bytes = NULL;
        size_t length;
        cr_assert(g_file_get_contents(found.gl_pathv[i], &bytes, &length, NULL));
        cr_log_info("%s", found.gl_pathv[i]);
        accepted += target->run(bytes, length);
    }
    globfree(&found);
    return accepted;
}

Test(fuzz, loader_survives_its_findings) {
    cr_assert_gt(replay(&fuzz_loader, "{sim/tests/fuzz/findings/loader-*,scenarios/gather/*}"), 0);
}

Test(fuzz, lowering_survives_its_findings) {
    cr_assert_gt(replay(&fuzz_lowering, "sim/tests/fuzz/findings/lowering-*"), 0);
}

Test(fuzz, engine_survives_its_findings_and_the_catalogue) {
    cr_assert_gt(replay(&fuzz_engine, "{sim/tests/fuzz/findings/engine-*,scenarios/*/*.json}"), 0);
}
