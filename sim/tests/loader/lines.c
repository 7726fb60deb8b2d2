#include "base/lines.h"
#include "tests/support/support.h"

// Lines of every length near the distance between marks, and far beyond it.
static const char *random_text(GRand *random) {
    static const int longest[] = {1, 40, 40, 4100, 10000};
    GString *text = g_string_new(NULL);
    for (int left = g_rand_int_range(random, 1, 60); left > 0; left--) {
        int most = longest[g_rand_int_range(random, 0, G_N_ELEMENTS(longest))];
        for (int length = g_rand_int_range(random, MAX(most - 40, 0), most); length > 0; length--)
            g_string_append_c(text, 'x');
        g_string_append(text, left > 1 ? "\n" : "");
    }
    return keep(g_string_free(text, FALSE));
}

Test(loader_lines, every_line_is_found_where_a_plain_scan_finds_it) {
    GRand *random = g_rand_new_with_seed(1);
    for (int round = 0; round < 200; round++) {
        const char *start = random_text(random);
        Chars text = {start, (uint32_t)strlen(start)};
        Lines lines = lines_of(text, keep(g_new(LineMark, lines_most_marks(text))));
        uint32_t number = 1;
        for (; start <= text.bytes + text.length; number++) {
            Chars line = lines_at(&lines, number);
            cr_assert(line.bytes == start && line.length == strcspn(start, "\n"),
                      "round %d, line %u", round, number);
            start += line.length + 1;
        }
        cr_assert_eq(lines_at(&lines, number).length, 0);
        cr_assert_eq(lines_at(&lines, 0).length, 0);
    }
    g_rand_free(random);
}
