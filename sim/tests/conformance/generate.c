#include "tests/conformance/grammar.h"

#include <string.h>

enum {
    MAX_DEPTH = 9,
    STEPS_PER_COROUTINE = 6,
};

typedef struct Generator {
    GRand *random;
    RuntimeSet runtime;
    uint32_t taste; // makes each program favour some rules and lack others
    GString *out;
    int32_t room;
    uint32_t labels;
    int32_t coroutine;
    int32_t coroutine_count;
} Generator;

// Each symbol, to a list of its rules.
static void *index_rules(void *unused) {
    (void)unused;
    GHashTable *index = g_hash_table_new(g_str_hash, g_str_equal);
    const Rule *tables[] = {control_rules, task_rules, synchronisation_rules, object_rules,
                            upstream_rules};
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const Rule *rule = tables[i]; rule->symbol; rule++) {
            GSList *rules = g_hash_table_lookup(index, rule->symbol);
            g_hash_table_insert(index, (char *)rule->symbol, g_slist_append(rules, (Rule *)rule));
        }
    return index;
}

static const Rule *pick_rule(Generator *generator, const char *symbol, uint32_t holds) {
    static GOnce once = G_ONCE_INIT;
    static const uint32_t likings[] = {1, 8, 8, 24};
    const Rule *picked = NULL;
    uint32_t total = 0;
    uint32_t taste = generator->taste ^ g_str_hash(symbol);
    for (GSList *link = g_hash_table_lookup(g_once(&once, index_rules, NULL), symbol); link;
         link = link->next) {
        const Rule *rule = link->data;
        taste = taste * 1664525 + 1013904223;
        if (!(rule->runtimes & generator->runtime) || (rule->needs & ~holds))
            continue;
        uint32_t weight = rule->weight * likings[taste >> 30];
        total += weight;
        if (g_rand_int(generator->random) % total < weight)
            picked = rule;
    }
    if (!picked)
        g_error("no rule for @%s", symbol);
    return picked;
}

static void expand(Generator *generator, const char *text, uint32_t holds, uint32_t depth) {
    for (const char *at; (at = strchr(text, '@'));) {
        char symbol[32] = "";
        size_t length = strspn(at + 1, G_CSET_a_2_z "_");
        memcpy(symbol, at + 1, length);
        g_string_append_len(generator->out, text, at - text);
        text = at + 1 + length;
        if (strcmp(symbol, "label") == 0) {
            g_string_append_printf(generator->out, "'L%u'", ++generator->labels);
        } else if (strcmp(symbol, "callee") == 0) {
            g_string_append_printf(generator->out, "'c%d'",
                                   g_rand_int_range(generator->random, generator->coroutine,
                                                    generator->coroutine_count) +
                                       1);
        } else {
            bool has_room = generator->room > 0 && depth < MAX_DEPTH;
            generator->room -= strcmp(symbol, "step") == 0 || strcmp(symbol, "awaitable") == 0 ||
                               strcmp(symbol, "pause") == 0;
            const Rule *rule = pick_rule(generator, symbol, holds | (has_room ? ROOM : 0));
            expand(generator, rule->text, (holds | rule->adds) & ~rule->drops, depth + 1);
        }
    }
    g_string_append(generator->out, text);
}

static void write_coroutines(Generator *generator, uint32_t steps, uint32_t holds) {
    int32_t count = generator->coroutine_count =
        1 + (int32_t)steps / STEPS_PER_COROUTINE / 2 + g_rand_int_range(generator->random, 0, 2);
    for (generator->coroutine = 0; generator->coroutine <= count; generator->coroutine++) {
        generator->room = (int32_t)steps / (count + 1);
        if (generator->coroutine)
            g_string_append_printf(generator->out, ",'c%d':", generator->coroutine);
        expand(generator, generator->coroutine ? "@body" : "'main':@main",
               holds | LEAVES | (generator->coroutine < count ? CALLEE : 0), 0);
    }
}

// They may use neither themselves nor the program's coroutines, so nothing recurs without end.
static void write_supports(Generator *generator, uint32_t holds, GString *scenario) {
    static const char *const keys[] = {"coroutines", "functions", "classes",
                                       "exceptions", "globals",   NULL};
    GString *all = generator->out;
    GString *sections[G_N_ELEMENTS(keys)] = {g_string_new(all->str)};
    for (const Support *support = supports; support->key; support++) {
        if (!strstr(all->str, support->mention))
            continue;
        size_t section = 0;
        while (strcmp(keys[section], support->key) != 0)
            section++;
        size_t start = all->len;
        generator->room = 1;
        uint32_t usable = holds & ~(uint32_t)(CALLBACKS | CLASSES | ENDLESS) &
                          (strstr(all->str, "'lock':{") ? ~0U : ~(uint32_t)LOCKS);
        expand(generator, support->text, usable, 0);
        sections[section] =
            sections[section] ? g_string_append_c(sections[section], ',') : g_string_new(NULL);
        g_string_append(sections[section], all->str + start);
    }
    for (size_t section = 0; keys[section]; section++)
        if (sections[section]) {
            g_string_append_printf(scenario, "'%s':{%s},", keys[section], sections[section]->str);
            g_string_free(sections[section], true);
        }
}

static uint32_t draw_themes(Generator *generator, uint32_t features) {
    uint32_t themes = 0;
    for (uint32_t bit = 1; bit < 1U << THEME_BITS; bit <<= 1) {
        int percent = bit == SETS ? 50 : bit == EXITS ? 10 : 18;
        themes |= g_rand_int_range(generator->random, 0, 100) < percent ? bit : 0;
    }
    return themes & (features | ~(uint32_t)EVERY_FEATURE);
}

char *generate_scenario(uint32_t seed, Profile profile) {
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autoptr(GString) text = g_string_new(NULL);
    Generator generator = {.random = random,
                           .runtime = runtime_bit(profile.runtime),
                           .taste = g_rand_int(random),
                           .out = text};
    uint32_t holds = draw_themes(&generator, profile.features);
    GString *scenario = g_string_new("{");
    int endings = holds & ENDINGS ? g_rand_int_range(random, 1, 4) : 0;
    if (endings & 1)
        g_string_append_printf(scenario, "'until':%de-2,", g_rand_int_range(random, 3, 12));
    if (endings & 2)
        g_string_append_printf(scenario, "'interrupt_at':%de-3,",
                               5 * g_rand_int_range(random, 0, 9));
    write_coroutines(&generator, profile.steps, holds | (endings & 1 ? ENDLESS : 0));
    write_supports(&generator, holds, scenario);
    scenario->str[scenario->len - 1] = '}';
    return g_strdelimit(g_string_free(scenario, false), "'", '"');
}
