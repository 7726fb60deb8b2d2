#include "vm/core/time/timers.h"
#include "tests/machine/fixture.h"
#include "tests/support/support.h"

enum {
    COUNT = 4000
};

// The plain account: every timer in order of creation.
typedef struct Model {
    Timed *owners[COUNT];
    Instant deadlines[COUNT];
    bool running[COUNT];
    int made;
} Model;

static int earliest_in(const Model *model) {
    int earliest = -1;
    for (int i = 0; i < model->made; i++)
        if (model->running[i] && (earliest < 0 || model->deadlines[i] < model->deadlines[earliest]))
            earliest = i;
    return earliest;
}

// From a nanosecond to days, with many ties.
static int64_t any_duration(GRand *random) {
    return (int64_t)g_rand_int_range(random, 0, 6) << g_rand_int_range(random, 0, 8) * 7;
}

static int take_all_due(Machine *machine, Model *model) {
    for (int taken = 0;; taken++) {
        int next = earliest_in(model);
        Instant deadline = 0;
        Timed *owner = timers_take_due(machine, true, 0, 0, &deadline);
        if (next < 0 || model->deadlines[next] > machine->state.now) {
            cr_assert_null(owner);
            return taken;
        }
        cr_assert_eq(owner, model->owners[next]);
        cr_assert_eq(deadline, model->deadlines[next]);
        model->running[next] = false;
    }
}

static void move_clock(Machine *machine, const Model *model, GRand *random) {
    Instant deadline = 0;
    int next = earliest_in(model);
    // A Ctrl-C, or blocking work, moves it to where no deadline is.
    bool is_interrupted = g_rand_int_range(random, 0, 3) == 0;
    Instant horizon = is_interrupted ? machine->state.now + any_duration(random) / 3 : NEVER;
    if (g_rand_int_range(random, 0, 4) == 0) {
        machine->state.now += any_duration(random) / 3;
        return;
    }
    cr_assert_eq(timers_earliest(machine, horizon, &deadline), next >= 0);
    cr_assert(next < 0 || deadline == model->deadlines[next] ||
              (deadline == NEVER && model->deadlines[next] > horizon));
    machine->state.now = MAX(machine->state.now, MIN(deadline, horizon));
}

Test(machine_timers, fire_by_deadline_then_creation_and_never_once_stopped) {
    MachineFixture fixture = machine_fixture_idle();
    Machine *machine = fixture.machine;
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    g_autofree Model *model = g_new0(Model, 1);
    int fired = 0;
    while (model->made < COUNT) {
        int made = model->made++;
        int64_t sign = g_rand_int_range(random, 0, 10) ? 1 : -1;
        model->owners[made] = heap_new(machine, TYPE_TASK, sizeof(Timed));
        model->deadlines[made] = machine->state.now + sign * any_duration(random);
        model->running[made] = true;
        timer_start(machine, model->owners[made], model->deadlines[made]);
        int victim = made - g_rand_int_range(random, 0, 60);
        if (victim >= 0) {
            timer_stop(machine, model->owners[victim]);
            model->running[victim] = false;
        }
        if (g_rand_int_range(random, 0, 5) == 0)
            move_clock(machine, model, random);
        if (g_rand_int_range(random, 0, 3) == 0)
            fired += take_all_due(machine, model);
    }
    cr_assert_gt(fired, COUNT / 4);
    machine_fixture_free(fixture);
}
