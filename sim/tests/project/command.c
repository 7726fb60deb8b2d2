// The scan command: its outputs, its baseline and its exit statuses.
#include "tests/support/support.h"

#define POOL(last)                                                                                 \
    "class Pool:\n"                                                                                \
    "    def __init__(self):\n"                                                                    \
    "        self.busy = 0\n"                                                                      \
    "    async def query(self, link):\n"                                                           \
    "        self.busy += 1\n" last
#define BROKEN POOL("        await link.fetch()\n        self.busy -= 1\n")
#define SOUND POOL("        try: await link.fetch()\n        finally: self.busy -= 1\n")

static const char *queried(const char *arguments, const char *query) {
    return run_shell("cancelsim scan --no-db %s | jq -rc '%s'", arguments, query).out;
}

Test(project_command, a_clean_scan_exits_0_and_never_says_that_it_holds) {
    scratch_file("pool.py", SOUND "async def idle(link):\n    if len([]): await link.drop()\n");
    Finished finished = CANCELSIM("scan", "--no-db", "--unreached");
    assert_status(finished, 0);
    assert_contains(finished.out,
                    "pool.py:9:17: note: no run reached this await\n"
                    "no failure found; 1 file, 2 coroutines, 50% of 2 awaits reached");
    assert_lacks(finished.out, "holds");
}

Test(project_command, a_file_that_cannot_be_parsed_is_named_and_the_rest_are_scanned) {
    scratch_file("a.py", "async def (\n");
    scratch_file("pool.py", BROKEN);
    Finished finished = CANCELSIM("scan", "--no-db", "--junit", "r.xml");
    assert_status(finished, 2);
    assert_contains(finished.err, "a.py:1:");
    assert_contains(finished.out, "1 failure; 2 files (1 not parsed)");
    cr_assert_str_eq(
        run_shell("xmllint --xpath 'concat(count(//error), //testcase[failure]/@name)' r.xml").out,
        "1half-done-state in Pool.query\n");
    cr_assert_str_eq(queried("--format json", "[.errors[0].file, .totals.unparsed_files]"),
                     "[\"a.py\",1]\n");
}

Test(project_command, a_file_with_other_line_endings_gives_the_same_finding) {
    scratch_file("pool.py", BROKEN);
    const char *command = "cancelsim scan --no-db | head -n -1";
    const char *clean = run_shell("%s", command).out;
    assert_contains(clean,
                    "    6 | await link.fetch()\n      | ------------------ the cancel lands");
    assert_status(run_shell("sed -i -e 's/$/\\r/' -e '1s/^/\\xEF\\xBB\\xBF/' pool.py"), 0);
    cr_assert_str_eq(run_shell("%s", command).out, clean);
    assert_status(run_shell("tr -d '\\n' < pool.py > old && mv old pool.py"), 0);
    cr_assert_str_eq(run_shell("%s", command).out, clean);
}

Test(project_command, json_and_sarif_have_the_place_and_the_timeline) {
    scratch_file("my app/pool.py", BROKEN);
    cr_assert_str_eq(queried("--format json", ".findings[] | [.file, .line, .severity, .function, "
                                              ".cancelled_at.line]"),
                     "[\"my app/pool.py\",5,\"failure\",\"Pool.query\",6]\n");
    cr_assert_str_eq(
        queried("--format sarif",
                ".runs[0] | .tool.driver.rules as $rules | .results[] | .ruleId as $id | "
                "[.level, ($rules | any(.id == $id)), (.locations[0].physicalLocation | "
                ".artifactLocation.uri, .region.startLine), ([.codeFlows[0].threadFlows[0]."
                "locations[].location | select(.message.text | test(\"cancel delivered\"))][0]"
                ".physicalLocation.region.startLine)]"),
        "[\"error\",true,\"my%20app/pool.py\",5,6]\n");
    assert_contains(
        CANCELSIM("scan", "--no-db", "--format", "github").out,
        "\n::error file=my app/pool.py,line=5,col=9,title=half-done-state in Pool.query::");
}

Test(project_command, a_finding_is_stored_and_its_witness_replays) {
    scratch_file("pool.py", BROKEN);
    assert_status(CANCELSIM("scan", "--witnesses", "found"), 1);
    assert_contains(CANCELSIM("why").out, "\n\nWhy is there a hazard half-done-state (pool.py:5)?");
    assert_contains(CANCELSIM("sql", "SELECT name FROM hazards").out, "half-done-state");
    assert_contains(CANCELSIM("merge", "traces/cancelsim.db", "--no-db").err, "holds no search");
    Finished replayed = CANCELSIM("run", "found/pool-5-half-done-state.json", "--no-db");
    assert_status(replayed, 1);
    assert_contains(replayed.out, "pool.py:5:9: error: half-done-state");
}

Test(project_command, with_a_baseline_only_new_findings_fail) {
    scratch_file("src/pool.py", BROKEN);
    scratch_file("pyproject.toml", "[tool.cancelsim]\nbaseline = 'known.json'\n");
    assert_contains(CANCELSIM("scan", "--no-db").err, "there is no baseline known.json");
    assert_status(CANCELSIM("scan", "--no-db", "--update"), 0);
    scratch_file("src/pool.py", "import asyncio\n\n\n" BROKEN);
    assert_status(run_shell("cd src && cancelsim scan --no-db"), 0);
    scratch_file("src/copy.py", BROKEN);
    Finished finished = CANCELSIM("scan", "--no-db");
    assert_status(finished, 1);
    assert_contains(finished.out, "1 new failure, 1 in the baseline;");
    assert_lacks(finished.out, "pool.py");
    scratch_file("src/pool.py", SOUND);
    assert_contains(CANCELSIM("scan", "--no-db", "src/pool.py").out, "no longer makes");
}

Test(project_command, a_hazard_is_allowed_by_an_option_a_setting_or_a_comment) {
    scratch_file("pool.py", BROKEN);
    assert_status(CANCELSIM("scan", "--no-db", "--allow", "half-done-state"), 0);
    scratch_file("pyproject.toml", "[tool.cancelsim]\nallow = 'half-done-state'\n");
    assert_status(CANCELSIM("scan", "--no-db"), 0);
    assert_status(CANCELSIM("scan", "--no-db", "--allow", "lost-cancel"), 1);
    assert_status(
        run_shell("rm pyproject.toml; sed -i '5s/$/  # cancelsim: allow=\"half-done-state\"/' "
                  "pool.py; cancelsim scan --no-db"),
        0);
}

Test(project_command, no_output_replaces_a_source_file) {
    scratch_file("pool.py", BROKEN);
    assert_status(CANCELSIM("scan", "--no-db", "--junit", "pool.py"), 2);
    assert_status(CANCELSIM("scan", "--no-db", "--baseline", "pool.py", "--update"), 2);
    cr_assert_str_eq(file_text(scratch_path("pool.py")), BROKEN);
}
