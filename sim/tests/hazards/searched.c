// What a search makes of the programs in searched.txt, with nothing expected of them.
#include "tests/support/support.h"

#include <cJSON.h>

#define USUAL_MAIN                                                                                 \
    "async def main():\n    try:\n        await asyncio.wait_for(call(), 1)\n"                     \
    "    except asyncio.TimeoutError:\n        pass\n    await net.idle()\n"

static const char *source_line(const char *program, int line) {
    g_auto(GStrv) lines = g_strsplit(program, "\n", -1);
    return line > 0 && line <= (int)g_strv_length(lines) ? formatted("%s", lines[line - 1]) : "";
}

// Whether the witness of the search fails in this way when it is run.
static bool witness_has(const char *program, const char *wanted) {
    cJSON *root = cJSON_Parse(CANCELSIM("run", "w.json", "--no-db", "--format", "json").out);
    const cJSON *run = cJSON_GetArrayItem(cJSON_GetObjectItem(root, "runs"), 0);
    g_auto(GStrv) parts = g_strsplit(wanted, ": ", 2);
    bool found = false;
    const cJSON *finding = NULL;
    cJSON_ArrayForEach (finding, cJSON_GetObjectItem(run, "findings")) {
        found |=
            g_str_equal(cJSON_GetObjectItem(finding, "severity")->valuestring, "failure") &&
            g_str_equal(cJSON_GetObjectItem(finding, "name")->valuestring, parts[0]) &&
            strstr(source_line(program, cJSON_GetObjectItem(finding, "line")->valueint), parts[1]);
    }
    cJSON_Delete(root);
    return found;
}

static void search_case(const char *text) {
    g_auto(GStrv) parts = g_strsplit(text, "\n", 2);
    g_auto(GStrv) head = g_strsplit(parts[0], " ", 3);
    const char *program = formatted("import asyncio, net\n%s\n%sasyncio.run(main())\n", parts[1],
                                    strstr(parts[1], "def main") ? "" : USUAL_MAIN);
    scratch_file("app.py", program);
    Finished search = CANCELSIM("explore", "app.py", "--runtime", head[1], "--no-db", "--jobs", "1",
                                "--search-time", "20", "--witness", "w.json");
    bool holds = g_str_equal(head[2], "holds");
    cr_expect(holds ? search.status == 0 : search.status == 1 && witness_has(program, head[2]),
              "%s\n%s%s", parts[0], search.out, search.err);
}

// In parts, which can run side by side.
static void search_cases(uint32_t part) {
    g_auto(GStrv) cases = g_strsplit(file_text("sim/tests/hazards/searched.txt"), "\n### ", -1);
    for (uint32_t i = 1 + part; i < g_strv_length(cases); i += 2)
        search_case(cases[i]);
}

Test(hazard_search, odd_cases_get_their_verdicts) {
    search_cases(0);
}

Test(hazard_search, even_cases_get_their_verdicts) {
    search_cases(1);
}
