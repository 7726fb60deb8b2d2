// Which runtimes a scenario is tried on.
#include "cli/command.h"

#include "frontend/python/import.h"

bool cli_read_project(Invocation *invocation, ConfigReader *reader, const char *path,
                      CancelsimError **error) {
    if (!import_is_python(path))
        return true;
    const Config *config = config_for(reader, path, error);
    if (!config)
        return false;
    invocation->project_runtimes = config->runtimes ? config->runtimes : config->declared;
    if (!invocation->allowed) {
        invocation->allowed = config->allowed;
        invocation->options.allow = config->allow;
    }
    return true;
}

static bool names_no_runtime(const Scenario *scenario) {
    return scenario->is_python && !scenario->replay && !scenario->declared_count;
}

// No two versions of CPython behave alike, so none can stand for another.
RuntimeSet cli_usual_runtimes(const Invocation *invocation, const Scenario *scenario) {
    RuntimeSet possible = scenario_runtimes(scenario);
    if (!names_no_runtime(scenario))
        return possible;
    RuntimeSet preferences[] = {invocation->project_runtimes, ON_CPYTHON};
    for (size_t i = 0; i < G_N_ELEMENTS(preferences); i++)
        if (possible & preferences[i])
            return possible & preferences[i];
    return possible;
}

RuntimeId cli_usual_runtime(const Invocation *invocation, const Scenario *scenario) {
    return names_no_runtime(scenario) ? leading_runtime(cli_usual_runtimes(invocation, scenario))
                                      : scenario_default_runtime(scenario);
}

RuntimeSet cli_choose_runtimes(const Invocation *invocation, const Scenario *scenario,
                               CancelsimError **error) {
    RuntimeSet named = invocation->runtimes;
    if (invocation->runtimes_loose && named & scenario_runtimes(scenario))
        return named & scenario_runtimes(scenario);
    if (invocation->runtimes_loose && named & scenario->supported)
        named &= scenario->supported;
    for (RuntimeId id = RUNTIME_COUNT; id-- > 0;) {
        Diagnostic *lack = named & runtime_bit(id) ? scenario_check_runtime(scenario, id) : NULL;
        if (lack) {
            *error = error_from_diagnostic(lack);
            return 0;
        }
    }
    return named;
}

RuntimeSet cli_runtimes(const Invocation *invocation, const Scenario *scenario,
                        RuntimeSet fallback) {
    if (!invocation->runtimes)
        return fallback;
    CancelsimError *error = NULL;
    RuntimeSet runtimes = cli_choose_runtimes(invocation, scenario, &error);
    if (error)
        cli_fail(error);
    return runtimes;
}

bool cli_one_runtime(const Invocation *invocation, const Scenario *scenario, RuntimeId *runtime) {
    RuntimeSet runtimes =
        cli_runtimes(invocation, scenario, runtime_bit(cli_usual_runtime(invocation, scenario)));
    if (!runtimes)
        return false;
    if (runtimes & (runtimes - 1) && invocation->runtimes != ON_CPYTHON) {
        cli_fail_with("this command takes one runtime at a time");
        return false;
    }
    *runtime = leading_runtime(runtimes);
    return true;
}
