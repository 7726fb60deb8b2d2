// `library SCENARIO RUNTIME REPEATS` loads a scenario and runs it that many times through the
// public interface, with its checks and hazards, and prints the time that all of it took.
#include "bench/stopwatch.h"

#include <cancelsim.h>
#include <stdlib.h>

static CancelsimError *error;

static void *required(void *made) {
    if (!made) {
        fputs(error->message, stderr);
        exit(2);
    }
    return made;
}

int main(int argc, char **argv) {
    if (argc != 4)
        return 2;
    Stopwatch stopwatch = stopwatch_start();
    CancelsimScenario *scenario = required(cancelsim_load(argv[1], NULL, &error));
    CancelsimSimulator *simulator = required(cancelsim_simulator_new(NULL, &error));
    const CancelsimOptions options = {.runtime = argv[2]};
    for (long left = strtol(argv[3], NULL, 10); left > 0; left--) {
        CancelsimResult *result = required(cancelsim_run(simulator, scenario, &options, &error));
        if (result->failure_count > 0) {
            fprintf(stderr, "%s\n", result->findings[result->finding_count - 1].message);
            return 1;
        }
        cancelsim_result_free(result);
    }
    cancelsim_simulator_free(simulator);
    cancelsim_scenario_free(scenario);
    stopwatch_print(stopwatch);
    return 0;
}
