#include "api/run.h"

#include "check/endless.h"
#include "check/hazards.h"
#include "check/source.h"
#include "search/reach/turns.h"
#include "search/witness/replay.h"

void run_load(const Run *run) {
    Machine *machine = run->machine;
    Turns turns = run->scenario->replay
                      ? (Turns){0}
                      : turns_find(machine, run->scenario, run->code, run->until_ns);
    machine_load(machine, run->code);
    machine->turns = turns;
    machine->until_ns = run->until_ns;
    machine->interrupt_ns = run->scenario->interrupt_ns;
    machine->trace_all = run->trace_all;
    checker_watch(run->checker, machine);
}

static void step_with_checks(Machine *machine, Checker *checker) {
    for (;;) {
        Progress progress = machine_step(machine);
        if (progress == PROGRESS_IDLE) {
            checker_when_idle(checker, machine);
            machine_wait(machine);
        } else {
            checker_after_callback(checker, machine);
        }
        if (machine->state.outcome != OUTCOME_PENDING)
            return;
    }
}

void run_play(const Run *run) {
    Machine *machine = run->machine;
    bool is_left_alone = !run->scenario->replay && machine->interrupt_ns == NO_TIME;
    (is_left_alone ? hazards_watch_alone : hazards_watch)(machine);
    if (run->scenario->replay) {
        replay_run(machine, run->scenario->replay, run->checker);
        return;
    }
    if (program_is_python(machine->program)) {
        checker_forbid_death(run->checker);
        endless_stop_by_itself(machine);
    }
    machine_start(machine);
    if (checker_needs_steps(run->checker))
        step_with_checks(machine, run->checker);
    else
        machine_run(machine);
}
