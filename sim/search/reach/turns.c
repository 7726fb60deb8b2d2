#include "search/reach/turns.h"

#include "vm/compiler/code.h"
#include "vm/core/answer.h"
#include "vm/core/operations.h"
#include "vm/objects/objects.h"

enum {
    STEPS_OF_RUN = 1000000,
    MAX_RUNS = 100,
    LATEST_QUESTIONS = 8,
    CALLBACKS_OF_ENDLESS_RUN = 1000,
};

typedef struct TrialRun {
    Observer observer;
    Machine *machine;
    const Scenario *scenario;
    const Code *code;
    int64_t until_ns;
    GArray *asked; // of SiteId, each once, the latest last
    SiteId missed; // where a key was last taken to be missing
} TrialRun;

static void notice(Observer *self, Machine *machine, const Event *event) {
    TrialRun *trial = (TrialRun *)self;
    GArray *asked = trial->asked;
    SiteId site = machine_site(machine);
    if (event->kind == EVENT_ANSWERED && (event->reason != ASKED_KEY || event->other != NONE))
        return;
    if (event->kind == EVENT_ANSWERED)
        trial->missed = site;
    for (uint32_t i = asked->len; i-- > 0;)
        if (g_array_index(asked, SiteId, i) == site)
            g_array_remove_index(asked, i);
    g_array_append_val(asked, site);
}

static void try_run(TrialRun *trial, Turns turns) {
    Machine *machine = trial->machine;
    g_array_set_size(trial->asked, 0);
    trial->missed = 0;
    machine_load(machine, trial->code);
    machine->until_ns = trial->until_ns;
    machine->interrupt_ns = trial->scenario->interrupt_ns;
    machine->turns = turns;
    machine_observe(machine, &trial->observer);
    machine_start(machine);
    machine_run(machine);
}

bool run_has_lived(const Machine *machine) {
    Outcome outcome = machine->state.outcome;
    return outcome == OUTCOME_RETURNED || outcome == OUTCOME_RUNNING ||
           (outcome == OUTCOME_DEADLOCK && machine->state.listeners) ||
           (outcome == OUTCOME_LIMIT && machine->state.callbacks > CALLBACKS_OF_ENDLESS_RUN);
}

static bool is_raise_statement(const Code *code, SiteId site) {
    for (FunctionId id = 1; id < code->program->function_count; id++)
        for (uint32_t i = 0, pc = code->routines[id].entry; i < code->routines[id].length;
             i++, pc++)
            if (code->places[pc].site == site && code->instructions[pc].opcode == OP_NATIVE &&
                code->instructions[pc].native == operation_raise)
                return true;
    return false;
}

// Whether the question at `asked` may be what the program died of. In a script that takes a `raise`
// in the same function. A library also takes for granted that its set-up has found what it needs.
static bool may_be_to_blame(const TrialRun *trial, SiteId asked) {
    Machine *machine = trial->machine;
    const Program *program = machine->program;
    Value error = machine->state.result;
    // It calls itself for as long as the answer is the same.
    if (machine->state.outcome == OUTCOME_LIMIT && machine->state.steps_left > 0)
        return true;
    if (machine->state.outcome != OUTCOME_RAISED ||
        !exception_is_a(machine, error, CLASS_EXCEPTION))
        return false;
    SiteId died = ((const Exception *)object_of(machine, error))->site;
    bool is_in_library =
        program->sites[died].file != program->sites[program->functions[program->script].site].file;
    if (is_raise_statement(trial->code, died) ||
        (program->is_open && exception_is_a(machine, error, CLASS_ASSERTION_ERROR)))
        return is_in_library || program->is_open ||
               program->sites[died].function == program->sites[asked].function;
    // It uses the None that `table.get(unknown)` gave.
    if (asked == trial->missed && program->sites[died].function == program->sites[asked].function &&
        (exception_is_a(machine, error, CLASS_TYPE_ERROR) ||
         exception_is_a(machine, error, CLASS_ATTRIBUTE_ERROR)))
        return true;
    return is_in_library && !exception_is_a(machine, error, CLASS_RUNTIME_ERROR);
}

static void add_branches(const TrialRun *trial, Turns turns, GArray *queue) {
    uint32_t count = 0;
    while (count < MAX_TURNS && turns.at[count])
        count++;
    const GArray *asked = trial->asked;
    for (uint32_t i = 0; count < MAX_TURNS && i < MIN(asked->len, LATEST_QUESTIONS); i++) {
        turns.at[count] = g_array_index(asked, SiteId, asked->len - 1 - i);
        bool is_new = true;
        for (uint32_t j = 0; j < count; j++)
            is_new &= turns.at[j] != turns.at[count];
        if (is_new && may_be_to_blame(trial, turns.at[count]))
            g_array_append_val(queue, turns);
    }
}

Turns turns_find(Machine *machine, const Scenario *scenario, const Code *code, int64_t until_ns) {
    Turns found = {0};
    if (!scenario_has_unknowns(scenario))
        return found;
    g_autoptr(GArray) asked = g_array_new(false, false, sizeof(SiteId));
    g_autoptr(GArray) queue = g_array_new(false, false, sizeof(Turns));
    TrialRun trial = {{event_bit(EVENT_CHOSE) | event_bit(EVENT_ANSWERED), notice},
                      machine,
                      scenario,
                      code,
                      until_ns,
                      asked,
                      0};
    uint64_t steps = machine->limits.steps;
    machine->limits.steps = MIN(steps, STEPS_OF_RUN);
    g_array_append_val(queue, found);
    for (uint32_t i = 0; i < MIN(queue->len, MAX_RUNS); i++) {
        Turns turns = g_array_index(queue, Turns, i);
        try_run(&trial, turns);
        if (run_has_lived(machine)) {
            found = turns;
            break;
        }
        add_branches(&trial, turns, queue);
    }
    machine->limits.steps = steps;
    return found;
}
