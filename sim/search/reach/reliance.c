// The plain run is made again under a chooser that gives the ordinary answers, and notes where it
// was offered others.
#include "search/reach/reliance.h"

#include "check/expectations.h"
#include "search/reach/turns.h"
#include "vm/core/frame.h"
#include "vm/core/time/numeric.h"
#include "vm/objects/objects.h"

enum {
    STEPS_OF_RUN = 20000000
};

typedef struct Reliance {
    Chooser chooser;
    Observer observer;
    SiteId answered;  // the latest place where a question was answered, or the model had a gap
    SiteId guessed;   // the latest where a surprise was on offer
    SiteId statement; // of the top level, at that time
} Reliance;

// Every import offers surprises, and they seldom bear on the test that comes later.
static SiteId statement_under_way(const Machine *machine) {
    const Coroutine *outermost = heap_at(machine, machine->state.script);
    while (outermost->caller)
        outermost = heap_at(machine, outermost->caller);
    return frame_place(machine, (const Frame *)outermost)->site;
}

static uint32_t pick(Chooser *self, Machine *machine, ChoiceKind kind,
                     G_GNUC_UNUSED uint32_t count) {
    Reliance *reliance = (Reliance *)self;
    if (is_guess(kind)) {
        reliance->guessed = machine_site(machine);
        reliance->statement = statement_under_way(machine);
    } else if (kind >= CHOICE_TRUTH) {
        reliance->answered = machine_site(machine);
    }
    return 0;
}

static void notice(Observer *self, G_GNUC_UNUSED Machine *machine, const Event *event) {
    Reliance *reliance = (Reliance *)(void *)((char *)self - offsetof(Reliance, observer));
    if (event->reason == MARK_OF_GAP)
        reliance->answered = event->site;
}

char *reliance_of_failure(Machine *machine, const Scenario *scenario, const Code *code,
                          int64_t until_ns) {
    if (!scenario->program.is_open || scenario->replay)
        return NULL;
    Reliance reliance = {.chooser = numeric_chooser, .observer = {event_bit(EVENT_MARKED), notice}};
    reliance.chooser.pick = pick;
    reliance.chooser.doubts = 1U << DOUBT_CALLS;
    uint64_t steps = machine->limits.steps;
    machine->limits.steps = MIN(steps, STEPS_OF_RUN);
    machine_load(machine, code);
    machine->limits.steps = steps;
    machine->until_ns = until_ns;
    machine->chooser = &reliance.chooser;
    machine_observe(machine, &reliance.observer);
    machine_start(machine);
    while (machine->state.outcome == OUTCOME_PENDING)
        if (machine_step(machine) == PROGRESS_IDLE)
            machine_wait(machine);
    machine->chooser = NULL;
    if (run_has_lived(machine) || machine->state.outcome == OUTCOME_REFUSED)
        return NULL;
    if (scenario->enters_method)
        return g_strdup("its plain run fails, but the object has only been constructed; "
                        "`cancelsim import --driver` writes a script that sets it up");
    SiteId site = reliance.guessed && reliance.statement == statement_under_way(machine)
                      ? reliance.guessed
                      : reliance.answered;
    if (!site)
        return NULL;
    GString *text = g_string_new("its plain run fails, but that may come of what is unknown");
    write_site(text, " at ", &scenario->program, site);
    return g_string_free(g_string_append(text, "; replace that with a mock or a directive"), false);
}
