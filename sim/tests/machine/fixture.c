#include "tests/machine/fixture.h"
#include "runtime/runtime.h"
#include "tests/support/support.h"

MachineFixture machine_fixture_new(const char *json, RuntimeId runtime) {
    Diagnostic *diagnostic = NULL;
    MachineFixture fixture = {
        scenario_load("test.json", json, strlen(json), &default_load_limits, &diagnostic), NULL,
        machine_new(&default_limits)};
    cr_assert_not_null(fixture.scenario, "%s does not load", json);
    fixture.code = runtime_compile(&fixture.scenario->program, runtime);
    machine_load(fixture.machine, fixture.code);
    fixture.machine->until_ns = fixture.scenario->until_ns;
    fixture.machine->interrupt_ns = fixture.scenario->interrupt_ns;
    return fixture;
}

MachineFixture machine_fixture_idle(void) {
    MachineFixture fixture = machine_fixture_new(
        double_quoted("{'coroutines': {'main': [{'sleep': 1}]}}"), RUNTIME_CPYTHON_3_13);
    machine_start(fixture.machine);
    return fixture;
}

void machine_fixture_free(MachineFixture fixture) {
    machine_free(fixture.machine);
    code_free(fixture.code);
    scenario_free(fixture.scenario);
}
