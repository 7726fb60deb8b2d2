// A search spreads its states over every way, so it never sees the thousandth item of a stream.
// Here each place that asks a question has a habit, such as "one more item" or "raise the second
// class", and keeps it for a whole run. Habits are drawn from the run's number, and those that a
// find can do without are then dropped.
#include "search/reach/deep_runs.h"

#include "vm/core/time/numeric.h"
#include "vm/objects/objects.h"

enum {
    MAX_RUNS = 256,
    STEPS_OF_RUN = 300000,
    STEPS_OF_ALL = 6000000,
    LONG_SECONDS = 100000,
    ASKED_DURATION = 15, // in place of a ChoiceKind
};

typedef struct Habit {
    uint64_t question;
    uint32_t option; // taken modulo the number of options; 0 is the ordinary answer
    bool wavers;     // it goes through the options in turn
} Habit;

typedef struct DeepRun {
    Chooser chooser;
    Observer observer;
    const Scenario *scenario;
    const SearchOptions *options;
    const Code *code;
    Machine *machine;
    const GArray *wanted;
    GRand *dice;
    uint32_t rarity; // of a habit other than the ordinary; 0 for never
    GArray *habits;
    uint32_t askings;
    uint32_t guesses;
    bool has_found;
    DeepFind find;
    int64_t steps_left;
} DeepRun;

static uint32_t answer(DeepRun *run, uint32_t kind, uint32_t count) {
    uint64_t question = (uint64_t)machine_site(run->machine) << 4 | kind;
    uint32_t i = 0;
    while (i < run->habits->len && g_array_index(run->habits, Habit, i).question != question)
        i++;
    if (i == run->habits->len) {
        Habit habit = {.question = question};
        if (run->rarity && g_rand_int(run->dice) % run->rarity == 0) {
            habit.option = 1 + g_rand_int(run->dice) % 4096;
            habit.wavers = g_rand_int(run->dice) % 4 == 0;
        }
        g_array_append_val(run->habits, habit);
    }
    const Habit *habit = &g_array_index(run->habits, Habit, i);
    if (!habit->option || count < 2)
        return 0;
    return habit->wavers ? (habit->option + ++run->askings / 3) % count
                         : 1 + habit->option % (count - 1);
}

static uint32_t pick(Chooser *self, G_GNUC_UNUSED Machine *machine, ChoiceKind kind,
                     uint32_t count) {
    DeepRun *run = (DeepRun *)self;
    uint32_t option = answer(run, kind, count);
    run->guesses += is_guess(kind) && option;
    return option;
}

static Value draw(Chooser *self, G_GNUC_UNUSED Machine *machine, Value low, Value high) {
    if (!answer((DeepRun *)self, ASKED_DURATION, 2))
        return low;
    return high == NONE ? integer_value(LONG_SECONDS) : high;
}

static void notice(Observer *self, G_GNUC_UNUSED Machine *machine, const Event *event) {
    DeepRun *run = (DeepRun *)(void *)((char *)self - offsetof(DeepRun, observer));
    for (uint32_t i = 0; !run->has_found && i < run->wanted->len; i++) {
        const ReachPoint *point = &g_array_index(run->wanted, ReachPoint, i);
        if (point->is_reached || !reach_point_is_at(&run->scenario->program, point, event))
            continue;
        run->has_found = true;
        run->find = (DeepFind){i, run->guesses, run->chooser.doubts};
    }
}

static bool play(DeepRun *run) {
    Machine *machine = run->machine;
    run->has_found = false;
    run->askings = run->guesses = 0;
    machine_load(machine, run->code);
    machine->until_ns = search_until_ns(run->scenario, run->options);
    machine->chooser = &run->chooser;
    machine_observe(machine, &run->observer);
    machine_start(machine);
    while (machine->state.outcome == OUTCOME_PENDING && !run->has_found)
        if (machine_step(machine) == PROGRESS_IDLE)
            machine_wait(machine);
    run->steps_left -= STEPS_OF_RUN - CLAMP(machine->state.steps_left, 0, STEPS_OF_RUN);
    return run->has_found;
}

static DeepFind simplified(DeepRun *run) {
    DeepFind best = run->find;
    run->rarity = 0;
    run->steps_left = STEPS_OF_ALL;
    for (uint32_t i = 0; i < run->habits->len && run->steps_left > 0; i++) {
        Habit habit = g_array_index(run->habits, Habit, i);
        g_array_index(run->habits, Habit, i).option = 0;
        if (habit.option && play(run))
            best = run->find;
        else
            g_array_index(run->habits, Habit, i) = habit;
    }
    for (Doubt doubt = 0; doubt < DOUBT_COUNT; doubt++) {
        run->chooser.doubts = (best.doubts & ~(1U << doubt)) | run->scenario->explore.doubts;
        if (run->chooser.doubts != best.doubts && play(run))
            best = run->find;
    }
    return best;
}

bool deep_runs_find(const Scenario *scenario, const SearchOptions *options, const Code *code,
                    const GArray *wanted, DeepFind *find) {
    Limits limits = options->limits;
    limits.steps = MIN(limits.steps, STEPS_OF_RUN);
    DeepRun run = {.chooser = numeric_chooser,
                   .observer = {event_bit(EVENT_AWAIT_BEGAN) | event_bit(EVENT_CAUGHT), notice},
                   .scenario = scenario,
                   .options = options,
                   .code = code,
                   .machine = machine_new(&limits),
                   .wanted = wanted,
                   .dice = g_rand_new_with_seed(0),
                   .habits = g_array_new(false, false, sizeof(Habit)),
                   .steps_left = STEPS_OF_ALL};
    run.chooser.pick = pick;
    run.chooser.draw = draw;
    bool has_found = false;
    for (uint32_t i = 0; run.machine && !has_found && i < MAX_RUNS && run.steps_left > 0; i++) {
        g_array_set_size(run.habits, 0);
        run.rarity = 2U << i / 2 % 4;
        run.chooser.doubts = scenario->explore.doubts | (i % 2 ? (1U << DOUBT_COUNT) - 1 : 0);
        has_found = play(&run);
        // With nothing to answer under any doubt, every run is the same.
        if (i == 1 && run.habits->len == 0)
            break;
    }
    if (run.machine && has_found)
        *find = simplified(&run);
    machine_free(run.machine);
    g_rand_free(run.dice);
    g_array_unref(run.habits);
    return has_found;
}
