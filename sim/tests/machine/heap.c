#include "tests/machine/fixture.h"
#include "tests/support/support.h"
#include "vm/core/memory/vector.h"

static void change_both(Machine *machine, GRand *random, GArray *model, Value value) {
    Ref *vector = &machine->state.choices;
    guint index = (guint)g_rand_int_range(random, 0, (gint32)model->len + 1);
    int change = g_rand_int_range(random, 0, 5);
    if (change < 3 || index == model->len) {
        index = change == 0 ? 0 : change == 1 ? model->len : index;
        *(Value *)vector_insert(machine, vector, TYPE_VALUES, index) = value;
        g_array_insert_val(model, index, value);
    } else {
        vector_remove(machine, *vector, change == 3 ? 0 : index);
        g_array_remove_index(model, change == 3 ? 0 : index);
    }
}

Test(machine_heap, a_vector_keeps_its_order_through_changes_and_collections) {
    MachineFixture fixture = machine_fixture_idle();
    Machine *machine = fixture.machine;
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(GArray) model = g_array_new(false, false, sizeof(Value));
    for (int64_t round = 0; round < 3000; round++) {
        change_both(machine, random, model, integer_value(round));
        if (round % 97 == 0)
            heap_collect(machine);
        cr_assert_eq(vector_length(machine, machine->state.choices), model->len);
        cr_assert(!model->len || memcmp(values_in(machine, machine->state.choices), model->data,
                                        model->len * sizeof(Value)) == 0);
    }
    machine_fixture_free(fixture);
}

Test(machine_heap, a_collection_frees_a_cycle_and_keeps_one_that_is_held) {
    MachineFixture fixture = machine_fixture_idle();
    Machine *machine = fixture.machine;
    heap_collect(machine);
    uint32_t bare_top = machine->state.heap_top;
    Ref cycles[2] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(cycles); i++) {
        vector_reserve(machine, &cycles[i], TYPE_REFS, 1);
        refs_push(machine, &cycles[i], heap_at(machine, cycles[i]));
    }
    machine->state.choices = cycles[1];
    cr_assert_not(heap_reaches(machine, heap_at(machine, cycles[0])));
    cr_assert(heap_reaches(machine, heap_at(machine, cycles[1])));

    heap_collect(machine);
    cr_assert_eq(machine->state.choices, bare_top);
    cr_assert_eq(refs_in(machine, machine->state.choices)[0], bare_top);
    cr_assert_eq(machine->state.heap_top, bare_top + cycles[1] - cycles[0]);
    machine_fixture_free(fixture);
}
