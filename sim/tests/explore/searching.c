#include "tests/explore/searching.h"

Finished explore_text(const char *scenario, const char *arguments) {
    scratch_file("s.json", double_quoted(scenario));
    return run_shell("cancelsim explore s.json %s", arguments);
}

const char *explore_logs(const char *scenario, const char *arguments) {
    assert_status(explore_text(scenario, formatted("--all --db logs.db %s", arguments)), 0);
    Finished query = run_shell("sqlite3 logs.db \"SELECT coalesce((SELECT group_concat(detail, ' "
                               "') FROM (SELECT detail FROM events e "
                               "WHERE e.run_id = r.run_id AND kind = 'log' ORDER BY seq)), '') "
                               "FROM runs r ORDER BY 1\" && rm logs.db");
    assert_status(query, 0);
    return query.out;
}

const char *explore_counterexample(const char *scenario, const char *arguments) {
    Finished search = explore_text(scenario, formatted("--no-db --witness w.json %s", arguments));
    assert_status(search, 1);
    assert_status(CANCELSIM("run", "w.json", "--no-db"), 1);
    return search.out;
}
