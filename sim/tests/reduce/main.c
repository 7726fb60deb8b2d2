// Compares searches with and without the reductions, over seeded random programs.
#include "tests/reduce/compare.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SEEDS_PER_LINE = 250
};

static void print_totals(const ReductionTotals *totals) {
    printf("%u programs compared, with %" PRIu64
           " findings; %u fail and %u are proved by relaxed runs; %u skipped; %u differ\n",
           totals->compared, totals->findings, totals->failing, totals->proved, totals->skipped,
           totals->faults);
}

int main(int argc, char **argv) {
    int count = 20000;
    int first_seed = 1;
    int max_states = 3000;
    gboolean prints = false;
    const GOptionEntry entries[] = {
        {"count", 0, 0, G_OPTION_ARG_INT, &count, "How many programs to compare", "N"},
        {"seed", 0, 0, G_OPTION_ARG_INT, &first_seed, "The first program's", "N"},
        {"max-states", 0, 0, G_OPTION_ARG_INT, &max_states, "Skip one that has more, unreduced",
         "N"},
        {"print", 0, 0, G_OPTION_ARG_NONE, &prints, "Print the first program and stop", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error)) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    if (prints) {
        g_autofree char *text = reduction_program((uint32_t)first_seed);
        return fputs(text, stdout) < 0;
    }
    ReductionTotals totals = {0};
    for (uint32_t seed = (uint32_t)first_seed; totals.compared < (uint32_t)count; seed++) {
        uint32_t unreplayed = totals.unreplayed;
        g_autofree char *difference = compare_reductions(seed, (uint64_t)max_states, &totals);
        if (difference || totals.unreplayed > unreplayed)
            printf("seed %u on %s: %s\n", seed, runtime_name(reduction_runtime(seed)),
                   difference ? difference : "a failure was not replayed");
        if (seed % SEEDS_PER_LINE == 0)
            print_totals(&totals);
        fflush(stdout);
    }
    print_totals(&totals);
    return totals.faults > 0;
}
