// cancelsim verify: the simulator's answer against a real interpreter's.
#include "verify/verify.h"
#include "cli/command.h"
#include "export/export.h"
#include "report/divergence.h"

#include <string.h>

enum {
    SPIN_MS = 1500,
    SPARE_CALLBACKS = 20000, // for a real run that goes on past the simulated one
};

static char *python_option;

typedef struct Session {
    const Invocation *invocation;
    const Scenario *scenario;
    CancelsimSimulator *simulator;
    Terminal terminal;
    Json json;
} Session;

// The first that is one of `wanted`: of the PATH, then of those that `make conformance` installs.
static Interpreter *find_interpreter(RuntimeSet wanted, RuntimeId preferred) {
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    if (preferred != RUNTIME_MICROPYTHON)
        g_ptr_array_add(paths, g_strdup("python3"));
    for (RuntimeId step = 0; step < RUNTIME_COUNT; step++) {
        RuntimeId id = (preferred + RUNTIME_COUNT - step) % RUNTIME_COUNT;
        if (!(wanted & runtime_bit(id)))
            continue;
        const char *version = strchr(runtime_name(id), '-');
        g_ptr_array_add(paths, version ? g_strconcat("python", version + 1, NULL)
                                       : g_strdup(runtime_name(id)));
        g_ptr_array_add(paths, interpreter_installed_path(id));
    }
    for (uint32_t i = 0; i < paths->len; i++) {
        CancelsimError *error = NULL;
        Interpreter *interpreter = interpreter_open(paths->pdata[i], &error);
        cancelsim_error_free(error);
        if (interpreter && (wanted & runtime_bit(interpreter->runtime)))
            return interpreter;
        interpreter_close(interpreter);
    }
    g_autoptr(GString) names = g_string_new(NULL);
    write_runtimes(names, wanted);
    cli_fail_with("found no interpreter for %s; name one with --python", names->str);
    return NULL;
}

static Interpreter *open_named_interpreter(const Session *session) {
    CancelsimError *error = NULL;
    Interpreter *interpreter = interpreter_open(python_option, &error);
    if (!interpreter) {
        cli_fail(error);
        return NULL;
    }
    Invocation narrowed = *session->invocation;
    narrowed.runtimes = runtime_bit(interpreter->runtime);
    narrowed.runtimes_loose = false;
    if (session->invocation->runtimes && !(session->invocation->runtimes & narrowed.runtimes))
        cli_fail_with("%s is %s, which --runtime does not name", python_option,
                      runtime_name(interpreter->runtime));
    else if (cli_runtimes(&narrowed, session->scenario, 0))
        return interpreter;
    interpreter_close(interpreter);
    return NULL;
}

static char *run_real(const Session *session, const Interpreter *interpreter,
                      const CancelsimOptions *options, const Transcript *simulated,
                      CancelsimError **error) {
    g_autoptr(GString) program = g_string_new(NULL);
    export_recorded(session->scenario, interpreter->runtime,
                    options_until_ns(options, session->scenario), program);
    Patience patience = {SPARE_CALLBACKS +
                             (simulated->outcome == OUTCOME_LIMIT ? 0 : simulated->callbacks),
                         SPIN_MS};
    g_autoptr(GPtrArray) transcripts =
        interpreter_run(interpreter, &(GPtrArray){(void **)&program->str, 1}, patience, error);
    return transcripts ? g_ptr_array_steal_index(transcripts, 0) : NULL;
}

static void say_verdict(const Session *session, const Interpreter *interpreter,
                        const Divergence *divergence) {
    Terminal terminal = session->terminal;
    bool agrees = divergence->shared < 0;
    uint64_t count = 0;
    Observation ending = transcript_ending(divergence->sides[1].text, &count);
    terminal_quote(terminal, STYLE_PLAIN, session->scenario->path);
    terminal_say(terminal, STYLE_PLAIN, " on %s: ", runtime_name(interpreter->runtime));
    terminal_say(terminal, agrees ? STYLE_GOOD : STYLE_BAD, agrees ? "agrees" : "differs");
    g_string_append(terminal.out, agrees ? " with " : " from ");
    terminal_quote(terminal, STYLE_PLAIN, interpreter->path);
    g_string_append(terminal.out, " (");
    terminal_quote(terminal, STYLE_PLAIN, interpreter->release);
    g_string_append(terminal.out, agrees ? "): " : ")\n");
    if (agrees) {
        write_counted(terminal.out, count, "event");
        write_ending(g_string_append(terminal.out, ", outcome "), &ending);
        g_string_append_c(terminal.out, '\n');
        return;
    }
    terminal_divergence(terminal, divergence);
    if (strcmp(interpreter->release, runtime_release(interpreter->runtime)) != 0)
        terminal_say(terminal, STYLE_PLAIN, "The model matches %s, and patch releases differ.\n",
                     runtime_release(interpreter->runtime));
}

static void json_verdict(Session *session, const Interpreter *interpreter,
                         const Divergence *divergence) {
    Json *json = &session->json;
    uint64_t count = 0;
    Observation ending = transcript_ending(divergence->sides[1].text, &count);
    json_begin_object(json, NULL);
    json_string(json, "runtime", runtime_name(interpreter->runtime));
    json_string(json, "modelled_release", runtime_release(interpreter->runtime));
    json_string(json, "python", interpreter->path);
    json_string(json, "release", interpreter->release);
    json_boolean(json, "agrees", divergence->shared < 0);
    json_integer(json, "events", (int64_t)count);
    json_bytes(json, "outcome", ending.detail.bytes, ending.detail.length);
    if (divergence->shared >= 0)
        json_divergence(json, "difference", divergence);
    json_end_object(json);
}

// The simulator stops an endless program by itself. The real one has to be told when.
static Transcript *simulate(const Session *session, CancelsimOptions *options,
                            CancelsimError **error) {
    Transcript *run = transcript_simulate(session->simulator, session->scenario, options, error);
    if (!run || run->outcome != OUTCOME_RUNNING ||
        options_until_ns(options, session->scenario) != NO_TIME)
        return run;
    options->has_until = true;
    options->until_ns = transcript_ending(run->text->str, &(uint64_t){0}).time_ns;
    transcript_free(run);
    return transcript_simulate(session->simulator, session->scenario, options, error);
}

// Closes the interpreter, which is NULL if there was none to open.
static ExitStatus verify_on(Session *session, Interpreter *interpreter) {
    if (!interpreter)
        return STATUS_BAD_INPUT;
    CancelsimOptions options = session->invocation->options;
    options.runtime = runtime_name(interpreter->runtime);
    CancelsimError *error = NULL;
    Transcript *simulated = simulate(session, &options, &error);
    g_autofree char *real =
        simulated ? run_real(session, interpreter, &options, simulated, &error) : NULL;
    int64_t shared = real ? transcripts_part_at(simulated->text->str, real, SAME_TASKS) : -1;
    if (shared >= 0 && simulated->obstacle) {
        error = error_new("this run cannot be verified, since %s", simulated->obstacle);
        g_clear_pointer(&real, g_free);
    }
    ExitStatus status = real ? STATUS_HOLDS : cli_fail(error);
    if (real) {
        const char *text = simulated->text->str;
        Divergence divergence = {
            session->scenario,
            {{"simulated", text, simulated->task_names}, {"real", real, simulated->task_names}},
            shared};
        if (session->invocation->json)
            json_verdict(session, interpreter, &divergence);
        else
            say_verdict(session, interpreter, &divergence);
        status = divergence.shared < 0 ? STATUS_HOLDS : STATUS_FAILED;
    }
    transcript_free(simulated);
    interpreter_close(interpreter);
    return status;
}

static ExitStatus verify_all(Session *session) {
    const Scenario *scenario = session->scenario;
    if (python_option)
        return verify_on(session, open_named_interpreter(session));
    if (!session->invocation->runtimes)
        return verify_on(session, find_interpreter(scenario_runtimes(scenario),
                                                   scenario_default_runtime(scenario)));
    RuntimeSet runtimes = cli_runtimes(session->invocation, scenario, 0);
    ExitStatus worst = runtimes ? STATUS_HOLDS : STATUS_BAD_INPUT;
    for (RuntimeId id = 0; id < RUNTIME_COUNT; id++)
        if (runtimes & runtime_bit(id)) {
            ExitStatus status = verify_on(session, find_interpreter(runtime_bit(id), id));
            worst = MAX(worst, status);
            cli_print(session->terminal.out);
        }
    return worst;
}

static ExitStatus run(const Invocation *invocation) {
    g_autoptr(GString) out = g_string_new(NULL);
    Scenario *scenario = cli_load(invocation, invocation->operands[0]);
    Session session = {invocation,
                       scenario,
                       scenario ? cli_simulator(invocation) : NULL,
                       {out, terminal_has_colour()},
                       {.out = out, .line_depth = JSON_LINE_DEPTH}};
    ExitStatus status = STATUS_BAD_INPUT;
    if (session.simulator && invocation->json) {
        json_begin_object(&session.json, NULL);
        json_string(&session.json, "scenario", scenario->path);
        json_assumptions(&session.json, scenario);
        json_begin_array(&session.json, "runs");
        status = verify_all(&session);
        json_end_array(&session.json);
        json_boolean(&session.json, "agrees", status == STATUS_HOLDS);
        json_end_object(&session.json);
        g_string_append_c(out, '\n');
    } else if (session.simulator) {
        terminal_assumptions(session.terminal, scenario, NULL, invocation->verbose);
        status = verify_all(&session);
    }
    cli_print(out);
    cancelsim_simulator_free(session.simulator);
    cancelsim_scenario_free(scenario);
    return status;
}

const Command command_verify = {
    .name = "verify",
    .operands = "FILE",
    .summary = "run a scenario on a real interpreter, and compare",
    .description =
        "It runs the script that cancelsim export writes, on a virtual clock, and compares\n"
        "the outcome, log lines, cancel deliveries, catches, finally entries and\n"
        "TimeoutErrors, with their order and times. The runtime is the interpreter's.\n"
        "Without --python it looks for one on the PATH that the scenario can run on.\n"
        "\n"
        "Examples:\n"
        "  cancelsim verify witness.json\n"
        "  cancelsim verify camera.json --python /usr/bin/micropython\n",
    .min_operands = 1,
    .max_operands = 1,
    .shared_options = OPTION_VERBOSE | OPTION_RUNTIME | OPTION_FORMAT | OPTION_UNTIL |
                      OPTION_ENTRY | OPTION_LIMITS,
    .options =
        (const GOptionEntry[]){
            {"python", 0, 0, G_OPTION_ARG_FILENAME, &python_option,
             "The CPython or MicroPython to run it on", "PATH"},
            {0},
        },
    .run = run,
};
