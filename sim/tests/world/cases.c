// The programs of sim/tests/cases/world. compare.py, beside this file, checks the same models
// against the real libraries.
#include "tests/support/support.h"

#include <cJSON.h>
#include <glob.h>

static const char *case_path(const char *name) {
    return repository_path(formatted("sim/tests/cases/world/%s", name));
}

static const char *runtime_for(const char *name) {
    return strstr(name, "mpy-") ? "micropython" : "cpython-3.13";
}

static Finished explore(const char *name) {
    return CANCELSIM("explore", case_path(formatted("%s.py", name)), "--runtime", runtime_for(name),
                     "--no-db", "--witness", "witness.json");
}

// It fails as it should, so does its witness, and its mended form holds.
static void check_fault(const char *name, const char *finding) {
    Finished failed = explore(name);
    assert_status(failed, 1);
    assert_contains(failed.out, finding);
    assert_status(CANCELSIM("run", "witness.json", "--runtime", runtime_for(name), "--no-db"), 1);
    assert_status(explore(formatted("%s-mended", name)), 0);
}

Test(world, scopes_and_deadlines_cancel) {
    check_fault("async-timeout", "leaked-resource");
    check_fault("anyio-clean-up", "interrupted-cleanup");
    check_fault("anyio-lock", "took an anyio.Lock");
}

Test(world, threads_go_on_after_a_cancel) {
    check_fault("thread-takes-lock", "threading.Lock");
    check_fault("worker-resolves-late", "cancel-induced-error");
    check_fault("thread-never-told", "deadlock");
}

Test(world, peers_connect_stall_and_hang_up) {
    check_fault("server-handler", "took a Lock");
    check_fault("connection-left-open", "took a connection");
    check_fault("spins-at-eof", "never give way");
    check_fault("mpy-server", "took a connection");
    check_fault("peer-resets", "readline raises ConnectionResetError");
}

Test(world, an_application_starts_at_its_lifespan) {
    check_fault("lifespan", "took a Lock");
    // Its wait_for loses cancels, which is no fault of the callbacks that it is given.
    assert_status(CANCELSIM("explore", case_path("lifespan-mended.py"), "--runtime", "cpython-3.11",
                            "--no-db"),
                  0);
}

Test(world, children_and_signals) {
    check_fault("child-process", "took the process convert");
    check_fault("communicate-twice", "dropped-result");
    check_fault("signal-leaks-lock", "signal SIGTERM");
}

Test(world, boards) {
    check_fault("mpy-button", "an interrupt of Pin(0)");
    check_fault("mpy-motor", "switched Pin(4) on");
    check_fault("mpy-heater", "switched PWM(Pin(2)) on");
    check_fault("mpy-relay", "switched Pin(4) on");
    check_fault("mpy-lamp", "switched LED(1) on");
    check_fault("mpy-watchdog", "starved-watchdog");
}

Test(world, sound_programs_hold) {
    glob_t found;
    cr_assert_eq(glob(case_path("sound-*.py"), 0, NULL, &found), 0);
    for (char **path = found.gl_pathv; *path; path++)
        assert_status(CANCELSIM("explore", *path, "--runtime", runtime_for(*path), "--no-db"), 0);
    globfree(&found);
}

static void check_prints(const char *path, const char *runtime, const cJSON *wanted) {
    cJSON *output = cJSON_Parse(
        CANCELSIM("run", path, "--runtime", runtime, "--no-db", "--format", "json").out);
    const cJSON *run = cJSON_GetArrayItem(cJSON_GetObjectItem(output, "runs"), 0);
    const cJSON *event = NULL;
    cJSON_ArrayForEach (event, cJSON_GetObjectItem(run, "events")) {
        if (strcmp(cJSON_GetObjectItem(event, "kind")->valuestring, "log") != 0)
            continue;
        cr_assert(wanted && cJSON_Compare(wanted, cJSON_GetObjectItem(event, "detail"), true),
                  "%s on %s prints %s", path, runtime,
                  cJSON_GetObjectItem(event, "detail")->valuestring);
        wanted = wanted->next;
    }
    cr_assert_null(wanted, "%s on %s prints too little", path, runtime);
    cJSON_Delete(output);
}

Test(world, programs_print_what_the_real_interpreters_do) {
    glob_t found;
    cr_assert_eq(glob(case_path("*.real"), 0, NULL, &found), 0);
    for (char **real = found.gl_pathv; *real; real++) {
        const char *path = formatted("%.*s.py", (int)(strlen(*real) - strlen(".real")), *real);
        cJSON *answers = cJSON_Parse(file_text(*real));
        for (const cJSON *answer = answers->child; answer; answer = answer->next)
            check_prints(path, cJSON_GetObjectItem(answer, "runtimes")->child->valuestring,
                         cJSON_GetObjectItem(answer, "prints")->child);
        cJSON_Delete(answers);
    }
    globfree(&found);
}

Test(world, a_marker_shows_known_arguments_and_matches_with_or_without_them) {
    scratch_file("app.py",
                 double_quoted("# cancelsim: expect=[{'order': [{'detail': 'bus.write'}]},\n"
                               "#   {'order': [{'detail': 'bus.write(60, ...)'}]}]\n"
                               "import bus\n"
                               "async def main():\n"
                               "    bus.write(60, bus.data)\n"
                               "    bus.send(b'go', 0.5)\n"
                               "    bus.close(bus.handle)\n"));
    Finished run = CANCELSIM("run", "app.py", "--no-db");
    assert_status(run, 0);
    assert_contains(run.out, "marked: bus.send(b'go', 0.5)\n");
    assert_contains(run.out, "marked: bus.close\n");
}
