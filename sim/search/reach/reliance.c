// The plain run is made again under a chooser that gives the ordinary answers, and notes where it
// was offered others.
#include "search/reach/reliance.h"

#include "check/expectations.h"
#include "check/source.h"
#include "search/reach/turns.h"
#include "vm/core/frame.h"
#include "vm/core/time/numeric.h"
#include "vm/objects/unknown/unknown.h"

enum {
    STEPS_OF_RUN = 20000000
};

typedef struct Reliance {
    Chooser chooser;
    Observer observer;
    SiteId answered;  // the latest place where a question was answered, or the model had a gap
    SiteId guessed;   // the latest where a surprise was on offer
    SiteId statement; // of the top level, at that time
    SiteId timed;     // the latest where the user's code read the clock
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

static Value read_clock(Chooser *self, Machine *machine, int64_t unit_ns) {
    if (!is_in_model(machine))
        ((Reliance *)self)->timed = machine_site(machine);
    return numeric_chooser.read_clock(self, machine, unit_ns);
}

static void notice(Observer *self, G_GNUC_UNUSED Machine *machine, const Event *event) {
    Reliance *reliance = (Reliance *)(void *)((char *)self - offsetof(Reliance, observer));
    if (event->reason == MARK_OF_GAP)
        reliance->answered = event->site;
}

// A library builds its tables from what it imports, and real Python gets through that.
static SiteId death_in_import(const Scenario *scenario, const Machine *machine) {
    const Program *program = machine->program;
    if (machine->state.outcome != OUTCOME_RAISED || !scenario_has_unknowns(scenario))
        return 0;
    SiteId died = ((const Exception *)object_of(machine, machine->state.result))->site;
    return g_str_has_prefix(function_name(machine, program->sites[died].function), "<import ")
               ? died
               : 0;
}

static char *blaming(const Scenario *scenario, const char *what, SiteId site, const char *advice) {
    GString *text = g_string_new(NULL);
    g_string_printf(text, "its plain run fails, but that may come of %s", what);
    write_site(text, " at ", &scenario->program, site);
    g_string_append_printf(text, "; %s", advice);
    return g_string_free(text, false);
}

char *reliance_of_failure(Machine *machine, const Scenario *scenario, const Code *code,
                          int64_t until_ns) {
    if (!scenario->program.is_open || scenario->replay)
        return NULL;
    Reliance reliance = {.chooser = numeric_chooser, .observer = {event_bit(EVENT_MARKED), notice}};
    reliance.chooser.pick = pick;
    reliance.chooser.read_clock = read_clock;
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
    site = site ? site : death_in_import(scenario, machine);
    if (site)
        return blaming(scenario, "what is unknown", site,
                       "replace that with a mock or a directive");
    // A real sleep always takes a little longer than it was asked to.
    return reliance.timed && exception_is_a(machine, machine->state.result, CLASS_ASSERTION_ERROR)
               ? blaming(scenario, "the time that is read", reliance.timed,
                         "computing takes none here")
               : NULL;
}
