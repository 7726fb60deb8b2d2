// Which runtimes have all that a scenario uses.
#include "program/builder.h"

void need(Builder *builder, RuntimeSet runtimes, const char *feature) {
    Scenario *scenario = builder->scenario;
    RuntimeSet lacking = builder->context.runtimes & ~runtimes;
    for (RuntimeId id = 0; lacking && id < RUNTIME_COUNT; id++) {
        Lack *lack = &scenario->lacks[id];
        if (lacking & runtime_bit(id) && (!lack->feature || builder->context.site < lack->site))
            *lack = (Lack){feature, runtimes, builder->context.site};
    }
    scenario->supported &= ~lacking;
}

RuntimeSet scenario_runtimes(const Scenario *scenario) {
    if (scenario->replay)
        return runtime_bit(scenario->replay->runtime);
    RuntimeSet declared = 0;
    for (uint32_t index = 0; index < scenario->declared_count; index++)
        declared |= runtime_bit(scenario->declared[index]);
    return declared ? declared : scenario->supported;
}

RuntimeId scenario_default_runtime(const Scenario *scenario) {
    if (scenario->replay)
        return scenario->replay->runtime;
    if (scenario->declared_count)
        return scenario->declared[0];
    return leading_runtime(scenario->supported);
}

static void write_needed_runtimes(RuntimeSet runtimes, GString *out) {
    RuntimeId first = (RuntimeId)g_bit_nth_lsf(runtimes, -1);
    if (runtimes == ON_CPYTHON) {
        g_string_append(out, "CPython");
    } else if (runtimes == (ON_CPYTHON & ~(runtime_bit(first) - 1))) {
        g_string_append_printf(out, "%s or later", runtime_name(first));
    } else {
        for (RuntimeId id = first; id < RUNTIME_COUNT; id++)
            if (runtimes & runtime_bit(id))
                g_string_append_printf(out, "%s%s", id == first ? "" : " or ", runtime_name(id));
    }
}

// `context` goes before the cause.
static Diagnostic *diagnose_lack(const Scenario *scenario, RuntimeId runtime, const char *context) {
    const Lack *lack = &scenario->lacks[runtime];
    GString *cause = g_string_new(context);
    g_string_append_printf(cause, "%s lacks %s", runtime_name(runtime), lack->feature);
    if (lack->runtimes) {
        g_string_append(cause, ", which needs ");
        write_needed_runtimes(lack->runtimes, cause);
    }
    Diagnostic *diagnostic = scenario_diagnose(scenario, lack->site, "%s", cause->str);
    g_string_free(cause, TRUE);
    return diagnostic;
}

Diagnostic *scenario_check_runtime(const Scenario *scenario, RuntimeId runtime) {
    return scenario->supported & runtime_bit(runtime) ? NULL : diagnose_lack(scenario, runtime, "");
}

Diagnostic *check_named_runtimes(const Scenario *scenario) {
    for (uint32_t index = 0; index < scenario->declared_count; index++)
        if (!(scenario->supported & runtime_bit(scenario->declared[index])))
            return diagnose_lack(scenario, scenario->declared[index],
                                 "it is listed in \"runtimes\", but ");
    if (scenario->replay)
        return scenario_check_runtime(scenario, scenario->replay->runtime);
    if (scenario->supported)
        return NULL;
    RuntimeId newest_cpython = RUNTIME_MICROPYTHON - 1;
    const Lack *other = &scenario->lacks[RUNTIME_MICROPYTHON];
    char *context =
        g_strdup_printf("no runtime has all that it uses: micropython lacks %s (line %u), and ",
                        other->feature, scenario->program.sites[other->site].line);
    Diagnostic *diagnostic = diagnose_lack(scenario, newest_cpython, context);
    g_free(context);
    return diagnostic;
}
