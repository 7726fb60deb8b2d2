// Which runtimes --runtime picks for a scenario.
#include "cli/command.h"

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
        cli_runtimes(invocation, scenario, runtime_bit(scenario_default_runtime(scenario)));
    if (!runtimes)
        return false;
    if (runtimes & (runtimes - 1) && invocation->runtimes != ON_CPYTHON) {
        cli_fail_with("this command takes one runtime at a time");
        return false;
    }
    *runtime = leading_runtime(runtimes);
    return true;
}
