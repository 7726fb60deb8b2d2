// What a baseline still knows once the code has changed.
#include "scan/baseline.h"
#include "tests/support/support.h"

// Each finding is "file|function|hazard|source", with newlines between. Their files are scanned.
static ScanResult scanned(const char *findings) {
    ScanResult result = {.findings = g_array_new(FALSE, TRUE, sizeof(ScanFinding)),
                         .files = g_array_new(FALSE, TRUE, sizeof(ScannedFile))};
    g_auto(GStrv) lines = g_strsplit(findings, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) fields = g_strsplit(*line, "|", 4);
        CancelsimFinding *finding = keep(g_new0(CancelsimFinding, 1));
        finding->place.file = scratch_file(fields[0], "");
        g_array_append_vals(result.files, &(ScannedFile){.path = finding->place.file}, 1);
        if (!fields[1])
            continue;
        finding->name = formatted("%s", fields[2]);
        finding->source = formatted("%s", fields[3]);
        ScanFinding found = {.finding = finding, .function = formatted("%s", fields[1])};
        g_array_append_val(result.findings, found);
    }
    return result;
}

static Baseline *opened(void) {
    Baseline *baseline = baseline_new(scratch_path("known.json"));
    CancelsimError *error = NULL;
    if (!baseline_read(baseline, &error))
        cancelsim_error_free(error);
    return baseline;
}

static const char *update(const char *findings) {
    ScanResult result = scanned(findings);
    g_autoptr(Baseline) baseline = opened();
    const char *text = keep(baseline_updated(baseline, &result));
    scratch_file("known.json", text);
    g_array_unref(result.findings);
    g_array_unref(result.files);
    return text;
}

// "k" for each finding that is known and "n" for each new one, then how many entries are gone.
static const char *match(const char *findings) {
    ScanResult result = scanned(findings);
    g_autoptr(Baseline) baseline = opened();
    bool is_known[8];
    uint32_t gone = baseline_match(baseline, &result, is_known);
    char marks[9] = {0};
    for (uint32_t i = 0; i < result.findings->len; i++)
        marks[i] = is_known[i] ? 'k' : 'n';
    g_array_unref(result.findings);
    g_array_unref(result.files);
    return formatted("%s%u", marks, gone);
}

#define TAKE "a.py|get|leaked-resource|await pool.take('db', n)"

Test(project_baseline, it_outlives_formatting_and_a_renamed_function) {
    update(TAKE);
    cr_expect_str_eq(match("a.py|get|leaked-resource|await  pool.take( \"db\",n )  # why"), "k0");
    cr_expect_str_eq(match("a.py|fetch|leaked-resource|await pool.take('db', n)"), "k0");
    cr_expect_str_eq(match("a.py|get|lost-cancel|await pool.take('db', n)"), "n1");
    cr_expect_str_eq(match("a.py|get|leaked-resource|await lock.acquire()"), "n1");
}

Test(project_baseline, a_copy_of_a_known_bug_is_new) {
    update(TAKE);
    cr_expect_str_eq(match(TAKE "\n" TAKE), "kn0");
    cr_expect_str_eq(match("a.py|copy|leaked-resource|await pool.take('db', n)\n" TAKE), "nk0");
    cr_expect_str_eq(match("b.py|get|leaked-resource|await pool.take('db', n)"), "n0");
    assert_status(run_shell("rm a.py"), 0);
    cr_expect_str_eq(match("b.py|get|leaked-resource|await pool.take('db', n)"), "k0");
}

Test(project_baseline, an_update_leaves_the_files_that_were_not_scanned) {
    update(TAKE "\nb.py|put|lost-cancel|await done");
    const char *text = update("b.py");
    assert_contains(text, "{\"file\": \"a.py\"");
    assert_lacks(text, "b.py");
}

Test(project_baseline, another_file_is_refused) {
    static const char *const cases[][2] = {{"{\"name\": \"app\"}", "is no baseline"},
                                           {"{\n<<<<<<< HEAD\n", "known.json:2:"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Baseline) baseline = baseline_new(scratch_file("known.json", cases[i][0]));
        CancelsimError *error = NULL;
        cr_assert_not(baseline_read(baseline, &error));
        assert_contains(error->message, cases[i][1]);
        cancelsim_error_free(error);
    }
}
