// What the checks are told of each call of unknown code.
#include "runtime/runtime.h"
#include "tests/objects/running.h"
#include "vm/objects/unknown/call.h"

typedef struct Listener {
    Observer observer;
    GString *calls;
} Listener;

static void notice(Observer *self, Machine *machine, const Event *event) {
    static const char *const phases[] = {"began", "returned", "raised"};
    GString *out = ((Listener *)self)->calls;
    const UnknownCall *call = unknown_call_of(machine, event);
    const Value parts[] = {call->receiver, call->name, call->arguments, call->result};
    g_string_append(out, phases[event->reason]);
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        g_string_append_c(out, ' ');
        write_logged(machine, parts[i], out);
    }
    g_string_append_c(out, '\n');
}

Test(objects_unknown_calls, each_gives_its_receiver_name_arguments_and_result) {
    Scenario *scenario = objects_import(scratch_file("app.py", "import asyncio, pool\n"
                                                               "async def main():\n"
                                                               "    link = await pool.take(1)\n"
                                                               "    async with link: pass\n"
                                                               "    pool.give(link)\n"
                                                               "asyncio.run(main())\n"));
    Code *code = runtime_compile(&scenario->program, RUNTIME_CPYTHON_3_13);
    Machine *machine = machine_new(&default_limits);
    Listener listener = {{event_bit(EVENT_UNKNOWN_CALLED), notice}, g_string_new(NULL)};
    machine_load(machine, code);
    machine->collect_always = true;
    machine_observe(machine, &listener.observer);
    machine_start(machine);
    machine_run(machine);
    cr_assert_str_eq(listener.calls->str,
                     "began <pool> take [1] <pool.take()>\n"
                     "returned <pool> take [1] <pool.take()>\n"
                     "began <pool.take()> __aenter__ [] <pool.take()>\n"
                     "returned <pool.take()> __aenter__ [] <pool.take()>\n"
                     "began <pool.take()> __aexit__ [] None\n"
                     "returned <pool.take()> __aexit__ [] None\n"
                     "returned <pool> give [<pool.take()>] <pool.give()>\n",
                     "%s", listener.calls->str);
    g_string_free(listener.calls, true);
    machine_free(machine);
    code_free(code);
    scenario_free(scenario);
}
