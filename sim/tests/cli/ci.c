// JUnit XML, annotations and golden traces.
#include "tests/cli/samples.h"

#define CHECK(...) CANCELSIM("check", "--no-db", "--format", "text", __VA_ARGS__)

static const char *from_xml(const char *path) {
    Finished finished = run_shell("xmllint --xpath '%s' out/r.xml", path);
    assert_status(finished, 0);
    return g_strchomp(keep(g_strdup(finished.out)));
}

Test(cli_ci, junit_has_a_case_for_each_runtime) {
    write_scenario("s/a.json", PASSES);
    write_scenario("s/b.json", FAILS);
    write_scenario("s/c.json", LEAKS);
    write_scenario("s/d.json", BROKEN);
    assert_status(CHECK("s", "--junit", "out/r.xml"), 2);
    cr_assert_str_eq(from_xml("concat(/*/@tests, \" \", /*/@failures, \" \", /*/@errors)"),
                     "22 7 1");
    cr_assert_str_eq(from_xml("concat(count(//testcase), count(//failure), count(//error))"),
                     "2271");
    cr_assert_str_eq(from_xml("string(//testcase[failure][7]/@name)"), "micropython");
    cr_assert_str_eq(from_xml("string(//testcase[failure]/@file)"), "s/b.json");
    assert_contains(from_xml("string(//failure)"), "wanted \"closed\" after \"too long\"");
    assert_contains(from_xml("string(//system-out)"), "warning: leaked-resource");
}

// Each element, with the attributes that Jenkins' junit-10.xsd gives it.
Test(cli_ci, junit_under_jenkins_has_only_what_its_schema_allows) {
    write_scenario("s/a.json", LEAKS);
    write_scenario("s/b.json", FAILS);
    write_scenario("s/c.json", BROKEN);
    assert_status(run_shell("JENKINS_URL=x cancelsim check s --no-db --junit out/r.xml"), 2);
    cr_assert_str_eq(from_xml("count(//@*) = count(/testsuites/@name | //@tests | //@failures | "
                              "//@errors | //testsuite/@name | //testsuite/@skipped | "
                              "//testcase/@name | //testcase/@classname | //testcase/*/@message)"),
                     "true");
}

Test(cli_ci, annotations_have_paths_from_the_checkout_and_the_worst_come_first) {
    write_scenario("deep/a.json", LEAKS);
    write_scenario("deep/b.json", BROKEN);
    write_scenario("deep/c.json", FAILS);
    Finished finished =
        run_shell("export GITHUB_WORKSPACE=$PWD; cd deep; cancelsim check --no-db --format github "
                  "./a.json ../deep//b.json $PWD/c.json | grep -o '^::[a-z]* file=[^,]*'");
    cr_assert_str_eq(finished.out, "::error file=deep/c.json\n::error file=deep/b.json\n"
                                   "::warning file=deep/a.json\n");
}

Test(cli_ci, a_report_that_cannot_be_written_is_an_error) {
    write_scenario("a.json", PASSES);
    Finished finished = CHECK("a.json", "--junit", "a.json/r.xml");
    assert_status(finished, 2);
    assert_contains(finished.err, "cannot write a.json/r.xml");
    assert_contains(CHECK("a.json", "--junit", "/dev/stdout").out, "passed\n<?xml");
}

Test(cli_ci, annotations_are_the_default_under_github_actions) {
    write_scenario("a,b.json", FAILS);
    write_scenario("c.json", LEAKS);
    const char *out = run_shell("GITHUB_ACTIONS=true cancelsim check --no-db . || true").out;
    assert_contains(out,
                    "::error file=a%2Cb.json,line=6,col=14,title=expectation \"order\" failed::");
    assert_contains(out, "\n::warning file=c.json,line=2,col=13,title=leaked-resource::");
    assert_lacks(run_shell("GITHUB_ACTIONS= cancelsim check --no-db . || true").out, "::error");
}

// As JSON spells it: quotes, markup, a colour, commands for GitHub, and characters that XML
// forbids.
#define HOSTILE "\\\"<b>&]]>\\u001b[31m\\r\\n::error::%0A##[error]\\u202e\\uffff\\u009b"

Test(cli_ci, hostile_names_and_logs_stay_text) {
    write_scenario("s/\033<&\n\xff.json",
                   "{'description': '" HOSTILE
                   "', 'coroutines': {'main': [{'create_task': 'w', 'name': '" HOSTILE
                   "'}, {'sleep': 1}], 'w': [{'log': '" HOSTILE "'}, {'open': '" HOSTILE "'}]},"
                   " 'expect': [{'logs': []}]}");
    const char *const commands[] = {"run s/*", "run s/* --format json", "check s --format json",
                                    "check s --format text --junit out/r.xml --golden g",
                                    "check s --format github --golden g --update; cat g/*"};
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *out = run_shell("cancelsim %s || true", commands[i]).out;
        cr_assert(g_utf8_validate(out, -1, NULL));
        assert_contains(out, "&]]>");
        const char *const raw[] = {"\033", "\r", "\n::error::", "\xe2\x80\xae", "\xc2\x9b"};
        for (size_t j = 0; j < G_N_ELEMENTS(raw); j++)
            assert_lacks(out, raw[j]);
    }
    assert_contains(from_xml("string(//testcase[@name=\"micropython\"]/failure)"),
                    "\"<b>&]]>\\x1b[31m\\r\\n::error::");
    cr_assert_str_eq(from_json("run s/*", "ascii(report['runs'][0]['events'][2]['detail'])"),
                     "'\"<b>&]]>\\x1b[31m\\r\\n::error::%0A##[error]\\u202e\\uffff\\x9b'");
    const char *live = run_shell("{ cancelsim check s --format github || true; } | "
                                 "sed '/^::stop-commands::/,/^::[0-9a-f]*::$/d' | cut -c1-12")
                           .out;
    cr_assert_str_eq(live, "::error file\n::warning fi\n1 scenario, \n");
}

Test(cli_ci, a_golden_trace_survives_reformatting_and_catches_a_change) {
    write_scenario("s/sub/a.json", PASSES);
    Finished finished = CHECK("s", "--golden", "g");
    assert_status(finished, 1);
    assert_contains(finished.out, "g/sub/a.json.txt: error: no golden trace on ");
    assert_contains(CHECK("s", "--golden", "g", "--update").out, "1 golden trace updated");
    assert_status(run_shell("python3 -m json.tool --sort-keys s/sub/a.json b && mv b s/sub/a.json"
                            " && sed -i 's/$/\\r/' g/sub/a.json.txt"),
                  0);
    assert_status(CHECK("s", "--golden", "g"), 0);
    assert_status(CHECK("s/sub/a.json", "--golden", "g", "--runtime", "micropython"), 0);
    assert_status(run_shell("sed -i s/closed/shut/ s/sub/a.json"), 0);
    finished = CHECK("s", "--golden", "g");
    assert_status(finished, 1);
    assert_contains(finished.out, "error: golden trace differs on micropython\n");
    assert_contains(finished.out, "  - 0.25s grab | log: closed\n  + 0.25s grab | log: shut\n");
}

Test(cli_ci, update_on_one_runtime_keeps_the_others) {
    write_scenario("a.json", PASSES);
    assert_status(CHECK("a.json", "--golden", "g", "--update"), 0);
    const char *before = file_text(scratch_path("g/a.json.txt"));
    assert_lacks(CHECK("a.json", "--golden", "g", "--update", "--runtime", "micropython").out,
                 "updated");
    cr_assert_str_eq(file_text(scratch_path("g/a.json.txt")), before);
}

Test(cli_ci, update_replaces_the_file_and_never_writes_into_it) {
    write_scenario("a.json", PASSES);
    scratch_file("g/a.json.txt", "old");
    assert_status(run_shell("ln g/a.json.txt held"), 0);
    assert_status(CHECK("a.json", "--golden", "g", "--update"), 0);
    cr_assert_str_eq(file_text(scratch_path("held")), "old");
    cr_assert_str_eq(run_shell("ls -A g").out, "a.json.txt\n");
    assert_status(CHECK("a.json", "--golden", "g"), 0);
}

Test(cli_ci, namesakes_have_golden_traces_of_their_own) {
    write_scenario("x/a.json", PASSES);
    write_scenario("y/a.json", LEAKS);
    assert_status(CHECK("x", "y/a.json", "--golden", "g", "--update"), 0);
    cr_assert(scratch_has("g/x/a.json.txt") && scratch_has("g/y/a.json.txt"));
    assert_status(CHECK("y", "--golden", "g"), 0);
}

Test(cli_ci, a_long_golden_trace_still_catches_a_change_at_its_end) {
    const char *start = "{'runtimes': ['micropython'], 'coroutines': {'main': [{'repeat': 70000, "
                        "'do': [{'log': 0}]},";
    write_scenario("a.json", formatted("%s {'log': 1}]}}", start));
    assert_status(CHECK("a.json", "--golden", "g", "--update"), 0);
    assert_status(CHECK("a.json", "--golden", "g"), 0);
    write_scenario("a.json", formatted("%s {'log': 2}]}}", start));
    assert_status(CHECK("a.json", "--golden", "g"), 1);
}

Test(cli_ci, the_catalogue_passes_and_matches_its_golden_traces) {
    Finished finished =
        CHECK(repository_path("scenarios"), "--golden", repository_path("traces/golden"));
    assert_status(finished, 0);
    assert_lacks(finished.out, "warning");
}
