// Prints a scenario's log, its outcome and what is wrong with it, on each of its runtimes.
#include <cancelsim.h>

#include <stdio.h>
#include <string.h>

static bool print_log(const CancelsimEvent *event, void *stream) {
    if (strcmp(event->kind, "log") == 0)
        fprintf(stream, "  %gs %s\n", (double)event->time_ns / 1e9, event->detail);
    return true;
}

int main(int count, char **arguments) {
    CancelsimError *error = NULL;
    CancelsimScenario *scenario = cancelsim_load(count > 1 ? arguments[1] : "app.py", NULL, &error);
    CancelsimSimulator *simulator = scenario ? cancelsim_simulator_new(NULL, &error) : NULL;
    CancelsimOptions options = {.on_event = print_log, .context = stdout};
    int status = 0;
    for (size_t i = 0; !error && (options.runtime = cancelsim_scenario_runtime(scenario, i)); i++) {
        printf("%s\n", options.runtime);
        CancelsimResult *result = cancelsim_run(simulator, scenario, &options, &error);
        if (!result)
            break;
        for (size_t j = 0; j < result->finding_count; j++)
            printf("  line %u: %s\n", result->findings[j].place.line, result->findings[j].name);
        printf("  %s\n", result->outcome);
        status |= result->failure_count > 0;
        cancelsim_result_free(result);
    }
    if (error) {
        fputs(error->message, stderr);
        status = 2;
    }
    cancelsim_error_free(error);
    cancelsim_simulator_free(simulator);
    cancelsim_scenario_free(scenario);
    return status;
}
