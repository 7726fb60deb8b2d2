// Files as people save and type them.
#include "tests/loader/loading.h"

static const char *verdict_on(const char *text) {
    const char *said = loader_verdict(text, strlen(text), &default_load_limits);
    return said ? said : "accepted";
}

Test(loader_json, names_the_cause_of_broken_json) {
    static const Rejection table[] = {
        {"`", "the file is empty"},
        {"` \n\n", "the file is empty"},
        {"`import asyncio", "a scenario is a JSON object"},
        {"`[]", "must be an object, not a list"},
        {"`// note\n{}", "JSON has no comments"},
        {"{\n  `/* note */ }", "JSON has no comments"},
        {MAIN("{'sleep': 1} `# note\n"), "JSON has no comments"},
        {MAIN("") "\n`// end", "JSON has no comments"},
        {MAIN("{'sleep': 1}`,\n"), "no trailing comma before ']'"},
        {MAIN("{'sleep': 1`,}"), "no trailing comma before '}'"},
        {MAIN("") "`,", "no trailing comma"},
        {MAIN("") " `{}", "more text after the end"},
        {MAIN("{'sleep': 1}`\n{'sleep': 2}"), "expected a comma or ']'"},
        {MAIN("{'sleep' `1}"), "expected a colon"},
        {MAIN("{`sleep: 1}"), "a key in double quotes"},
        {MAIN("'sleep'`: 1"), "a key cannot stand in a list"},
        {MAIN("{'sleep': 1`]"), "expected '}' to close the '{' on line 1"},
        {"{'coroutines': {'main': `[\n", "the file ends before this '[' is closed"},
        {"{'coroutines': `", "the file ends where a value is expected"},
        {MAIN("{'log': `'abc}\n"), "not closed"},
        {MAIN("{'log': `hello}"), "write 'hello'"},
        {MAIN("{'log': `True}"), "spells True as true"},
        {MAIN("{'log': `None}"), "spells None as null"},
        {MAIN("{'log': `NaN}"), "no number NaN"},
        {MAIN("{'log': `}"), "expected a value"},
        {MAIN("{'log': `\u201Chi\u201D}"), "curly quote"},
        {MAIN("{'log':`\xC2\xA0 1}"), "invisible character U+00A0"},
    };
    assert_rejections(table);
    assert_contains(verdict_on("{'coroutines': {}}"),
                    "s.json:1:2: error: JSON strings take double");
}

Test(loader_json, refuses_what_cjson_would_misread) {
    static const Rejection table[] = {
        {MAIN("{'sleep': `01}"), "not a JSON number"},
        {MAIN("{'sleep': `1.}"), "not a JSON number"},
        {MAIN("{'sleep': `.5}"), "not a JSON number"},
        {MAIN("{'sleep': `-.5}"), "not a JSON number"},
        {MAIN("{'sleep': `5s}"), "no unit"},
        {MAIN("{'sleep': `1_000}"), "not a JSON number"},
        {MAIN("{'sleep': `1e999}"), "too large for a float"},
        {MAIN("{'log': `4611686018427387904}"), "integer is too large"},
        {MAIN("{'log': `-99999999999999999999}"), "integer is too large"},
        {MAIN("{'log': 'a`\\u0000b'}"), "cannot hold \\u0000"},
        {MAIN("{'log': 'a`\\uZZZZ'}"), "no such escape"},
        {MAIN("{'log': 'C:`\\users'}"), "no such escape"},
        {MAIN("{'log': '`\\ud83d'}"), "half of a surrogate pair"},
        {MAIN("{'log': 'a`\tb'}"), "must be escaped"},
        {MAIN("{'log':`\f1}"), "invisible character U+000C"},
        {MAIN("{'log': 'caf`\xE9'}"), "not UTF-8"},
        {MAIN("{'log': '\\n`\xC3'}"), "not UTF-8"},
        {MAIN("{'log': 1, 'comment': {'`\x80': 1}}"), "not UTF-8"},
        {MAIN("{'log': `\xE9}"), "not UTF-8"},
        {"`\xFF\xFE{", "save the file as UTF-8"},
        {MAIN("{'sleep': 1,\n`'sleep': 2}"), "duplicate key 'sleep': it is first given on line 1"},
        {MAIN("{'sleep': 1, `'\\u0073leep': 2}"), "duplicate key"},
        {MAIN("{`'Sleep': 1}"), "did you mean 'sleep'?"},
        {MAIN_AND("", "'globals': {'a':0,'b':0,'c':0,'d':0,'e':0,'f':0,'g':0,'h':0,'i':0,'j':0,"
                      "'k':0,'l':0,'m':0,'n':0,'o':0,'p':0,'q':0,`'c':0}"),
         "duplicate key 'c'"},
        {MAIN("{'log': 'd\u00E9j\u00E0 \U0001F600'}, {`'slep': 1}"), "unknown step"},
    };
    assert_rejections(table);
    static const char with_nul[] = "{\"coroutines\": {\"main\": []}}\0{";
    assert_contains(loader_verdict(with_nul, sizeof with_nul - 1, &default_load_limits), "1:29");
    static const char nul_in_text[] = "{\"name\": \"a\0b\"}";
    assert_contains(loader_verdict(nul_in_text, sizeof nul_in_text - 1, &default_load_limits),
                    "1:12: error: the text is not UTF-8");
}

Test(loader_json, takes_a_byte_order_mark_and_crlf) {
    Scenario *scenario =
        loader_accepted("\xEF\xBB\xBF" MAIN("\r\n\t{'log': '\\ud83d\\ude00'}\r\n"));
    const Program *program = &scenario->program;
    SiteId site = program->functions[2].body.at[0]->site;
    cr_assert_eq(program->sites[site].line, 2);
    cr_assert_eq(program->sites[site].column, 3);
    Chars line = scenario_source_line(scenario, site);
    cr_assert_str_eq(formatted("%.*s", (int)line.length, line.bytes),
                     "\t{\"log\": \"\\ud83d\\ude00\"}");
    cr_assert_neq(program_find_symbol(program, "\U0001F600 and more", 4), NO_SYMBOL);
    cr_assert_eq(program_find_symbol(program, "mai", 3), NO_SYMBOL);
    scenario_free(scenario);
}

Test(loader_json, shows_the_offending_text_safely) {
    cr_assert_str_eq(verdict_on(double_quoted(
                         MAIN("\n    {'log': '\u65E5\u672C'}, {'x\\u001b[2J\\u202e': 1}\n"))),
                     "s.json:2:21: error: unknown step \"x\\x1b[2J\\u202e\"\n"
                     "    {\"log\": \"\u65E5\u672C\"}, {\"x\\u001b[2J\\u202e\": 1}\n"
                     "                      ^\n");
    const char *filler = keep(g_strnfill(100000, 'x'));
    const char *said =
        verdict_on(double_quoted(formatted(MAIN("{'log': '%s'}, {'%s': 1}"), filler, filler)));
    assert_contains(said, "s.json:1:100040:");
    cr_assert_lt(strlen(said), 400);
}

static const char *nested(size_t depth) {
    return double_quoted(formatted(MAIN("{'log': %s%s}"), (char *)keep(g_strnfill(depth - 4, '[')),
                                   (char *)keep(g_strnfill(depth - 4, ']'))));
}

Test(loader_json, stops_at_its_limits) {
    cr_assert_str_eq(verdict_on(nested(default_load_limits.nesting)), "accepted");
    assert_contains(verdict_on(nested(default_load_limits.nesting + 1)), "the limit is 512");
    assert_contains(verdict_on(nested(1000000)), "nesting is too deep");
    const char *deepest = nested(MAX_NESTING);
    size_t length = strlen(deepest);
    cr_assert_null(loader_verdict(deepest, length, &(LoadLimits){length, MAX_NESTING}));
    assert_contains(loader_verdict(deepest, length, &(LoadLimits){length - 1, MAX_NESTING}),
                    "too large");
}

Test(loader_json, says_why_a_file_cannot_be_read) {
    const char *const cases[][2] = {
        {"/dev/zero", "too large"}, {"sim", "directory"}, {"missing.json", "No such file"}};
    for (size_t index = 0; index < G_N_ELEMENTS(cases); index++) {
        Diagnostic *diagnostic = NULL;
        cr_assert_null(scenario_load_file(cases[index][0], &(LoadLimits){100000, 10}, &diagnostic));
        assert_contains(diagnostic->cause, cases[index][1]);
        diagnostic_free(diagnostic);
    }
}

Test(loader_json, points_into_the_file_whatever_byte_is_damaged) {
    static const char damage[] = "{}[]\",:\\$#0.e-u \n\x01\xC3";
    const char *text = file_text("sim/tests/loader/everything.json");
    size_t length = strlen(text);
    cr_assert_str_eq(verdict_on(text), "accepted");
    GRand *random = g_rand_new_with_seed(1);
    for (int round = 0; round < 500; round++) {
        char *damaged = keep(g_strdup(text));
        damaged[g_rand_int_range(random, 0, (int)length)] =
            damage[g_rand_int_range(random, 0, sizeof damage - 1)];
        const char *said = verdict_on(damaged);
        cr_assert(
            g_regex_match_simple("^accepted$|^(s\\.json|.*py.*):\\d+:\\d+: error: ", said, 0, 0),
            "%s", said);
        assert_lacks(said, "this is not valid JSON");
    }
    g_rand_free(random);
}
